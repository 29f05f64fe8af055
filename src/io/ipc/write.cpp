#include <arrow/array/array_dict.h>
#include <arrow/ipc/dictionary.h>
#include <arrow/ipc/writer.h>
#include <arrow/record_batch.h>
#include <arrow/table.h>

#include "core/column.h"
#include "core/dictionary.h"
#include "core/errors.h"
#include "core/hidden_values.h"
#include "io/formats.h"

namespace shoal::io {
namespace {

class StreamWriter final : public FormatWriter {
 public:
  StreamWriter(OutputStream& output, const std::shared_ptr<arrow::Schema>& schema)
      : writer_(unwrap(arrow::ipc::MakeStreamWriter(&output, schema))) {}

  void append(const arrow::Table& table) override {
    check(writer_->WriteTable(*without_hidden_values(table)));
  }

  void finish() override { check(writer_->Close()); }

 private:
  std::shared_ptr<arrow::ipc::RecordBatchWriter> writer_;
};

// A file holds one dictionary per column. So each grows as rows come, and is written after them.
class FileWriter final : public FormatWriter {
 public:
  FileWriter(OutputStream& output, const std::shared_ptr<arrow::Schema>& schema)
      : writer_(unwrap(arrow::ipc::internal::MakePayloadFileWriter(&output, schema))),
        schema_(schema),
        mapper_(*schema) {
    for (const auto& field : schema->fields()) levels_.push_back(in_one_piece(no_rows(field->type())));
    check(writer_->Start());
    write([&](auto* payload) { return arrow::ipc::GetSchemaPayload(*schema, settings_, mapper_, payload); });
  }

  void append(const arrow::Table& table) override {
    arrow::ChunkedArrayVector columns = without_hidden_values(table)->columns();
    for (size_t index = 0; index < columns.size(); ++index) {
      if (holds_dictionary(*columns[index]->type()))
        columns[index] = with_known_levels(columns[index], levels_[index]);
    }
    arrow::TableBatchReader batches(arrow::Table::Make(schema_, columns, table.num_rows()));
    for (const auto& batch : unwrap(batches.ToRecordBatches())) {
      write([&](auto* payload) { return arrow::ipc::GetRecordBatchPayload(*batch, settings_, payload); });
    }
  }

  void finish() override {
    for (const auto& entry :
         unwrap(CollectDictionaries(*arrow::RecordBatch::Make(schema_, 0, levels_), mapper_))) {
      write([&](auto* payload) {
        return arrow::ipc::GetDictionaryPayload(entry.first, entry.second, settings_, payload);
      });
    }
    check(writer_->Close());
  }

 private:
  template <class Make>
  void write(const Make& make) {
    arrow::ipc::IpcPayload payload;
    check(make(&payload));
    check(writer_->WritePayload(payload));
  }

  // `known` has no rows. Its levels keep their places, and the column's new ones are added to them.
  static Column with_known_levels(const Column& column, std::shared_ptr<arrow::Array>& known) {
    if (column->length() == 0) return column;
    arrow::ArrayVector chunks = column->chunks();
    chunks.insert(chunks.begin(), known);
    Column unified = std::make_shared<arrow::ChunkedArray>(chunks);
    const bool is_flat = column->type()->id() == arrow::Type::DICTIONARY &&
                         !Type(known->data()->dictionary->type).is(Family::Opaque);
    unified = is_flat ? with_distinct_levels(unified)
                      : unwrap(arrow::DictionaryUnifier::UnifyChunkedArray(unified));
    if (!unified->type()->Equals(column->type())) {
      fail_data("A column has more distinct values than its type, {}, can number",
                column->type()->ToString());
    }
    known = unified->chunk(0)->Slice(0, 0);
    return unified;
  }

  arrow::ipc::IpcWriteOptions settings_ = arrow::ipc::IpcWriteOptions::Defaults();
  std::unique_ptr<arrow::ipc::internal::IpcPayloadWriter> writer_;
  std::shared_ptr<arrow::Schema> schema_;
  arrow::ipc::DictionaryFieldMapper mapper_;
  arrow::ArrayVector levels_;
};

}  // namespace

std::unique_ptr<FormatWriter> ipc_writer(OutputStream& output, const std::shared_ptr<arrow::Schema>& schema,
                                         Format format) {
  if (format == Format::ArrowStream) return std::make_unique<StreamWriter>(output, schema);
  return std::make_unique<FileWriter>(output, schema);
}

}  // namespace shoal::io

#include <algorithm>

#include <arrow/array/array_dict.h>
#include <arrow/array/builder_base.h>
#include <arrow/array/concatenate.h>
#include <arrow/array/util.h>
#include <arrow/device.h>
#include <arrow/io/memory.h>
#include <arrow/ipc/reader.h>
#include <arrow/record_batch.h>
#include <arrow/table.h>
#include <arrow/util/byte_size.h>

#include "core/array.h"
#include "core/errors.h"
#include "core/threads.h"
#include "io/formats.h"

namespace shoal::io {
namespace {

using Batch = std::shared_ptr<arrow::RecordBatch>;

// An offset is a batch's number, and below it in these bits a row of that batch.
constexpr int kRowBits = 36;

// Some columns of a file or a stream, a batch at a time. The arrays may point into the file.
class Batches {
 public:
  // Arrow copies the columns of a file if it is told which to read. That pays only where it has to unpack
  // them.
  Batches(Source source, std::vector<int> fields, bool is_packed)
      : source_(std::move(source)), fields_(std::move(fields)), is_selected_(is_packed && !fields_.empty()) {
    auto settings = arrow::ipc::IpcReadOptions::Defaults();
    settings.use_threads = false;
    if (is_selected_) settings.included_fields = fields_;
    const auto input = std::make_shared<arrow::io::BufferReader>(source_.bytes);
    if (format_of_content(source_.text()) == Format::ArrowStream) {
      stream_ = unwrap(arrow::ipc::RecordBatchStreamReader::Open(input, settings));
    } else {
      file_ = unwrap(arrow::ipc::RecordBatchFileReader::Open(input, settings));
    }
  }

  /// All fields, unless Arrow selects them.
  std::shared_ptr<arrow::Schema> schema() const { return file_ ? file_->schema() : stream_->schema(); }
  void release() const { source_.release(source_.text()); }

  bool can_reach(int64_t number, const std::vector<int>& fields) const {
    return fields == fields_ && (file_ || number >= number_);
  }

  // Null after the last.
  Batch at(int64_t number) {
    if (file_ && number != number_) {
      batch_ = number < file_->num_record_batches() ? unwrap(file_->ReadRecordBatch(static_cast<int>(number)))
                                                    : nullptr;
      number_ = number;
    }
    for (; number_ < number; ++number_) {
      release();
      batch_ = unwrap(stream_->Next());
    }
    return batch_ && !is_selected_ ? unwrap(batch_->SelectColumns(fields_)) : batch_;
  }

 private:
  Source source_;
  std::vector<int> fields_;
  bool is_selected_;  // by Arrow
  std::shared_ptr<arrow::ipc::RecordBatchFileReader> file_;
  std::shared_ptr<arrow::ipc::RecordBatchStreamReader> stream_;
  int64_t number_ = -1;
  Batch batch_;
};

// The arrays point into the file, which another program may change, and nothing has checked them yet.
Array checked_copy(const Array& array) {
  check(array->ValidateFull());
  return unwrap(array->CopyTo(arrow::default_cpu_memory_manager()));
}

class IpcReader final : public FormatReader {
 public:
  explicit IpcReader(Input& input) : input_(input) {}

  std::shared_ptr<arrow::Schema> schema() override {
    if (!schema_)
      schema_ = blaming(input_, [&](const Source& source) { return Batches(source, {}, false).schema(); });
    return schema_;
  }

  std::vector<Extent> extents(const Names& columns) override {
    const std::vector<int> fields = fields_of(columns);
    return blaming(input_, [&](const Source& source) {
      Batches batches(source, fields, is_packed(source));
      std::vector<Extent> result;
      for (uint64_t number = 0; const Batch batch = batches.at(static_cast<int64_t>(number)); ++number) {
        const uint64_t begin = number << kRowBits;
        const int64_t bytes = std::max(batch->num_rows(), arrow::util::TotalBufferSize(*batch));
        result.push_back({{0, begin, begin + batch->num_rows()}, static_cast<double>(bytes)});
        batches.release();
      }
      return result;
    });
  }

  TablePointer read(std::span<const Range> ranges, const Names& columns) override {
    const std::vector<int> fields = fields_of(columns);
    return blaming(input_, [&](const Source& source) {
      const Range range = ranges.front();
      const auto first = static_cast<int64_t>(range.begin >> kRowBits);
      std::unique_ptr<Batches> batches = std::move(cursor_);
      if (!batches || !batches->can_reach(first, fields))
        batches = std::make_unique<Batches>(source, fields, is_packed(source));
      arrow::RecordBatchVector slices;
      std::vector<bool> is_whole;
      for (uint64_t number = first; (number << kRowBits) < range.end; ++number) {
        const Batch batch = batches->at(static_cast<int64_t>(number));
        if (!batch) break;
        check(batch->Validate());
        const uint64_t start = number << kRowBits;
        const auto begin = static_cast<int64_t>(std::max(range.begin, start) - start);
        const auto end = static_cast<int64_t>(std::min<uint64_t>(range.end - start, batch->num_rows()));
        slices.push_back(batch->Slice(begin, end - begin));
        is_whole.push_back(end - begin == batch->num_rows());
      }
      arrow::FieldVector chosen;
      for (const int field : fields) chosen.push_back(schema_->field(field));
      TablePointer table = copied(slices, is_whole, arrow::schema(chosen));
      batches->release();
      if (range.end != Range::kEnd) cursor_ = std::move(batches);
      return table;
    });
  }

 private:
  // Whether the first column is compressed, so that it does not point into the file.
  bool is_packed(const Source& source) {
    if (!is_packed_) {
      const Batch first = schema_->num_fields() == 0 ? nullptr : Batches(source, {0}, false).at(0);
      auto lies_elsewhere = [&](const std::shared_ptr<arrow::Buffer>& buffer) {
        return buffer && buffer->size() > 0 &&
               buffer->address() - source.bytes->address() >= source.text().size();
      };
      is_packed_ = first && std::ranges::any_of(first->column_data(0)->buffers, lies_elsewhere);
    }
    return *is_packed_;
  }

  std::vector<int> fields_of(const Names& columns) {
    std::vector<int> fields = field_indices(*schema(), columns);
    std::ranges::sort(fields);
    return fields;
  }

  static TablePointer copied(const arrow::RecordBatchVector& slices, const std::vector<bool>& is_whole,
                             const std::shared_ptr<arrow::Schema>& schema) {
    int64_t rows = 0;
    for (const Batch& slice : slices) rows += slice->num_rows();
    arrow::ChunkedArrayVector columns(schema->num_fields());
    parallel_for(columns.size(), [&](size_t index) {
      arrow::ArrayVector chunks;
      std::shared_ptr<arrow::ArrayData> levels;  // in the file, of the last chunk
      for (size_t slice = 0; slice < slices.size(); ++slice) {
        Array array = slices[slice]->column(static_cast<int>(index));
        const DataType type = array->type();
        // Batches mostly share a dictionary, and their copies should too.
        const auto own_levels = type->id() == arrow::Type::DICTIONARY ? array->data()->dictionary : nullptr;
        if (own_levels) array = static_cast<const arrow::DictionaryArray&>(*array).indices();
        if (!is_whole[slice]) array = compacted(array);
        array = checked_copy(array);
        if (own_levels) {
          const Array copy = own_levels == levels ? arrow::MakeArray(chunks.back()->data()->dictionary)
                                                  : checked_copy(arrow::MakeArray(own_levels));
          array = unwrap(arrow::DictionaryArray::FromArrays(type, array, copy));
          levels = own_levels;
        }
        chunks.push_back(array);
      }
      columns[index] = std::make_shared<arrow::ChunkedArray>(chunks, schema->fields()[index]->type());
    });
    return arrow::Table::Make(schema, columns, rows);
  }

  // Copying a slice would copy all of its buffers.
  static Array compacted(const Array& slice) {
    check(slice->ValidateFull());
    if (!arrow::is_binary_view_like(slice->type_id())) return unwrap(arrow::Concatenate({slice}));
    const auto builder = unwrap(arrow::MakeBuilder(slice->type()));
    check(builder->AppendArraySlice(*slice->data(), 0, slice->length()));
    return unwrap(builder->Finish());
  }

  Input& input_;
  std::shared_ptr<arrow::Schema> schema_;
  std::optional<bool> is_packed_;
  std::unique_ptr<Batches> cursor_;
};

}  // namespace

std::unique_ptr<FormatReader> ipc_reader(Input& input) { return std::make_unique<IpcReader>(input); }

}  // namespace shoal::io

#include <arrow/array/array_nested.h>
#include <arrow/record_batch.h>

#include "core/errors.h"
#include "io/formats.h"
#include "io/spell.h"

namespace shoal::io {
namespace {

class JsonLinesWriter final : public FormatWriter {
 public:
  explicit JsonLinesWriter(OutputStream& output) : output_(output) {}

  void append(const arrow::Table& table) override {
    write_batches(table, output_, [](const arrow::RecordBatch& batch, std::string& out) {
      const Speller spell = make_speller(unwrap(batch.ToStructArray()), Style::Json);
      for (int64_t row = 0; row < batch.num_rows(); ++row) {
        spell(row, out);
        out += '\n';
      }
    });
  }

 private:
  OutputStream& output_;
};

}  // namespace

std::unique_ptr<FormatWriter> json_lines_writer(OutputStream& output) {
  return std::make_unique<JsonLinesWriter>(output);
}

}  // namespace shoal::io

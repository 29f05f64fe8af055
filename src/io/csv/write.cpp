#include <algorithm>
#include <array>

#include <arrow/io/interfaces.h>
#include <arrow/record_batch.h>
#include <arrow/table.h>
#include <arrow/type_traits.h>

#include "core/errors.h"
#include "io/csv/records.h"
#include "io/readers_writers.h"
#include "io/spell.h"
#include "io/text.h"

namespace shoal::io {
namespace {

// Quotes the cells that would not read back as they are. Arrow's writer quotes either all text or none.
class Quoter {
 public:
  Quoter(char delimiter, char decimal) {
    // A reader that has to guess the delimiter should find no other outside quotes.
    for (const char c : csv::kDelimiters) special_[static_cast<unsigned char>(c)] = c != decimal;
    for (const char c : {delimiter, '"', '\n', '\r'}) special_[static_cast<unsigned char>(c)] = true;
  }

  /// Quotes what `out` holds from `start` on, if it needs that.
  void protect(std::string& out, size_t start) const {
    const std::string_view cell = std::string_view(out).substr(start);
    const bool plain = !cell.empty() && trimmed(cell).size() == cell.size() && !csv::is_missing_word(cell) &&
                       std::ranges::none_of(cell, [&](unsigned char c) { return special_[c]; });
    if (!plain) quote(out, start);
  }

  static void quote(std::string& out, size_t start) {
    const std::string cell = out.substr(start);
    out.resize(start);
    out += '"';
    for (const char c : cell) out.append(c == '"' ? 2 : 1, c);
    out += '"';
  }

 private:
  std::array<bool, 256> special_{};
};

}  // namespace

void write_delimited(const arrow::Table& table, const Output& output, char delimiter,
                     const WriteOptions& options) {
  if (table.num_columns() == 0) return;
  // Alone on its line, a decimal comma would pass for the delimiter.
  const Quoter quoter(delimiter, table.num_columns() > 1 ? options.decimal : '.');
  std::string header;
  std::vector<bool> has_decimal_comma;
  for (const auto& field : table.fields()) {
    const size_t start = header.size();
    header += field->name();
    if (field->name().starts_with(kByteOrderMark)) {
      Quoter::quote(header, start);
    } else {
      quoter.protect(header, start);
    }
    header += delimiter;
    const arrow::Type::type id = value_type(*field->type()).id();
    has_decimal_comma.push_back(options.decimal == ',' && (arrow::is_floating(id) || arrow::is_decimal(id)));
  }
  header.back() = '\n';
  if (options.header) check(output->Write(header));

  write_batches(table, *output, [&](const arrow::RecordBatch& batch, std::string& out) {
    std::vector<Speller> spellers;
    for (const auto& column : batch.columns()) spellers.push_back(make_speller(column, Style::Plain));
    for (int64_t row = 0; row < batch.num_rows(); ++row) {
      for (size_t column = 0; column < spellers.size(); ++column) {
        const size_t start = out.size();
        if (spellers[column](row, out)) {
          if (has_decimal_comma[column]) std::replace(out.data() + start, out.data() + out.size(), '.', ',');
          quoter.protect(out, start);
        }
        out += delimiter;
      }
      out.back() = '\n';
    }
  });
}

}  // namespace shoal::io

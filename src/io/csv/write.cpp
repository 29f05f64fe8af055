#include <algorithm>
#include <array>

#include <arrow/io/interfaces.h>
#include <arrow/record_batch.h>
#include <arrow/table.h>
#include <arrow/type_traits.h>

#include "core/errors.h"
#include "io/csv/records.h"
#include "io/formats.h"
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

  bool spares_numbers() const {
    return std::ranges::none_of(std::string_view("0123456789+-.einfNa"),
                                [&](unsigned char c) { return special_[c]; });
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

class DelimitedWriter final : public FormatWriter {
 public:
  DelimitedWriter(OutputStream& output, const arrow::Schema& schema, char delimiter,
                  const WriteOptions& options)
      : output_(output),
        delimiter_(delimiter),
        // Alone on its line, a decimal comma would pass for the delimiter.
        quoter_(delimiter, schema.num_fields() > 1 ? options.decimal : '.') {
    std::string header;
    for (const auto& field : schema.fields()) {
      const size_t start = header.size();
      header += field->name();
      if (field->name().starts_with(kByteOrderMark)) {
        Quoter::quote(header, start);
      } else {
        quoter_.protect(header, start);
      }
      header += delimiter;
      const arrow::Type::type id = value_type(*field->type()).id();
      has_decimal_comma_.push_back(options.decimal == ',' &&
                                   (arrow::is_floating(id) || arrow::is_decimal(id)));
      needs_no_quotes_.push_back(
          arrow::is_numeric(id) && !has_decimal_comma_.back() && quoter_.spares_numbers() ? 1 : 0);
    }
    if (header.empty() || !options.header) return;
    header.back() = '\n';
    check(output.Write(header));
  }

  void append(const arrow::Table& table) override {
    if (table.num_columns() == 0) return;
    write_batches(table, output_, [&](const arrow::RecordBatch& batch, std::string& out) {
      std::vector<Speller> spellers;
      for (const auto& column : batch.columns()) spellers.push_back(make_speller(column, Style::Plain));
      for (int64_t row = 0; row < batch.num_rows(); ++row) {
        for (size_t column = 0; column < spellers.size(); ++column) {
          const size_t start = out.size();
          if (spellers[column](row, out) && needs_no_quotes_[column] == 0) {
            if (has_decimal_comma_[column])
              std::replace(out.data() + start, out.data() + out.size(), '.', ',');
            quoter_.protect(out, start);
          }
          out += delimiter_;
        }
        out.back() = '\n';
      }
    });
  }

 private:
  OutputStream& output_;
  char delimiter_;
  Quoter quoter_;
  std::vector<bool> has_decimal_comma_;
  std::vector<uint8_t> needs_no_quotes_;
};

}  // namespace

std::unique_ptr<FormatWriter> delimited_writer(OutputStream& output, const arrow::Schema& schema,
                                               char delimiter, const WriteOptions& options) {
  return std::make_unique<DelimitedWriter>(output, schema, delimiter, options);
}

}  // namespace shoal::io

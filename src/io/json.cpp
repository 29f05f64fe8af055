#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <unordered_set>

#include <arrow/array.h>
#include <arrow/compute/cast.h>
#include <arrow/io/memory.h>
#include <arrow/json/reader.h>
#include <arrow/record_batch.h>
#include <arrow/table.h>

#include "core/errors.h"
#include "core/threads.h"
#include "io/readers_writers.h"
#include "io/spell.h"
#include "io/text.h"

namespace shoal::io {
namespace {

using TablePointer = std::shared_ptr<arrow::Table>;

arrow::Result<TablePointer> parse(const Source& source, const std::shared_ptr<arrow::Schema>& schema) {
  auto parse_blocks = [&](int64_t block_size) {
    auto parsing = arrow::json::ParseOptions::Defaults();
    parsing.explicit_schema = schema;
    const arrow::json::ReadOptions reading{threads() > 1, static_cast<int32_t>(block_size)};
    const auto input = std::make_shared<arrow::io::BufferReader>(source.bytes);
    return unwrap(arrow::json::TableReader::Make(arrow::default_memory_pool(), input, reading, parsing))
        ->Read();
  };
  constexpr int64_t kBlock = 1 << 20;
  constexpr int64_t kLargestBlock = 1 << 30;
  // A line must fit in a block, and Arrow counts the rows in its messages from the start of one.
  const auto table = parse_blocks(kBlock);
  return table.ok() ? table : parse_blocks(kLargestBlock);
}

// The position of the quote that closes a string, or of the line break that shows it to be unclosed.
size_t string_end(std::string_view text, size_t open) {
  size_t at = open + 1;
  while (at < text.size() && text[at] != '"' && text[at] != '\n') at += text[at] == '\\' ? 2 : 1;
  return at;
}

[[noreturn]] void fail_at(const Source& source, size_t position, std::string_view cause) {
  const std::string_view rest = source.text().substr(position);
  fail_data("{}: {}: {}.", source.place(rest.data()), cause,
            excerpt(rest.substr(0, rest.find_first_of("\r\n"))));
}

bool is_in_number(char c) { return is_digit(c) || c == '.' || c == 'e' || c == 'E' || c == '+' || c == '-'; }

// What Arrow does not tell.
struct Outline {
  size_t last_object = 0;
  std::vector<double> long_integers;  // their sizes, as a float rounds them
};

// Looks at the first objects. Arrow overflows its stack on deep nesting, and names no line for stray text.
Outline outline_of(const Source& source, int64_t objects = std::numeric_limits<int64_t>::max()) {
  constexpr int kDeepest = 500;
  constexpr size_t kExactDigits = std::numeric_limits<double>::digits10;
  const std::string_view text = source.text();
  Outline outline;
  int depth = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (is_space(c) || is_line_break(c)) continue;
    if (depth == 0) {
      if (c != '{') fail_at(source, at, "JSON Lines has one object on each line, but this is none");
      outline.last_object = at;
      if (--objects == 0) break;
    }
    if (c == '"') {
      at = string_end(text, at);
    } else if (c == '{' || c == '[') {
      if (++depth > kDeepest)
        fail_at(source, outline.last_object, fmt::format("The nesting is deeper than {}", kDeepest));
    } else if (c == '}' || c == ']') {
      --depth;
    } else if (is_digit(c)) {
      const std::string_view number{text.begin() + at,
                                    std::find_if_not(text.begin() + at, text.end(), is_in_number)};
      if (number.size() > kExactDigits && std::ranges::all_of(number, is_digit)) {
        std::from_chars(number.begin(), number.end(), outline.long_integers.emplace_back());
      }
      at += number.size() - 1;
    }
  }
  return outline;
}

// Arrow's messages end with the number of the object, where people look for a line.
TablePointer parse_or_fail(const Source& source, const std::shared_ptr<arrow::Schema>& schema) {
  const auto table = parse(source, schema);
  if (table.ok()) return *table;
  constexpr std::string_view kRow = " in row ";
  const std::string message = printable(table.status().message());
  const size_t suffix = message.rfind(kRow);
  if (suffix == std::string::npos) fail_data("Cannot read {}: {}", source.name, message);
  const int64_t row = std::strtoll(&message[suffix + kRow.size()], nullptr, 10);
  fail_at(source, outline_of(source, row + 1).last_object,
          message.substr(0, message.find_last_not_of('.', suffix - 1) + 1));
}

// Where Arrow infers types, it takes text that looks like a date for a timestamp and drops its zone, and it
// miscounts the nulls that a list starts with. Either calls for a second reading, with types given.
std::shared_ptr<arrow::Field> reliable_field(const std::shared_ptr<arrow::Field>& field) {
  const auto& type = *field->type();
  if (type.id() == arrow::Type::TIMESTAMP) return field->WithType(arrow::utf8());
  arrow::FieldVector children = type.fields();
  std::ranges::transform(children, children.begin(), reliable_field);
  if (type.id() == arrow::Type::STRUCT) return field->WithType(arrow::struct_(children));
  if (type.id() != arrow::Type::LIST) return field;
  const bool untyped = children.front()->type()->id() == arrow::Type::NA;
  return field->WithType(untyped ? arrow::list(arrow::utf8()) : arrow::list(children.front()));
}

bool holds_list(const std::shared_ptr<arrow::Field>& field) {
  return field->type()->id() == arrow::Type::LIST || std::ranges::any_of(field->type()->fields(), holds_list);
}

void collect_large_floats(const std::shared_ptr<arrow::ArrayData>& data, std::unordered_set<double>& sizes) {
  for (const auto& child : data->child_data) collect_large_floats(child, sizes);
  if (data->type->id() != arrow::Type::DOUBLE) return;
  for (const std::optional<double> value : arrow::DoubleArray(data)) {
    if (value && std::abs(*value) >= 0x1p53) sizes.insert(std::abs(*value));
  }
}

// Arrow rounds an integer to a float if it is beyond int64, or in a column with fractions.
bool has_rounded_integer(const arrow::ChunkedArray& column, const Outline& outline) {
  if (outline.long_integers.empty()) return false;
  std::unordered_set<double> sizes;
  for (const auto& chunk : column.chunks()) collect_large_floats(chunk->data(), sizes);
  return std::ranges::any_of(outline.long_integers, [&](double size) { return sizes.contains(size); });
}

TablePointer with_exact_integers(TablePointer table, int column, const Source& source,
                                 const ReadOptions& options) {
  const auto field = table->field(column);
  for (const auto& type : {arrow::uint64(), arrow::decimal128(arrow::Decimal128Type::kMaxPrecision, 0)}) {
    const auto exact = parse(source, unwrap(table->schema()->SetField(column, field->WithType(type))));
    if (exact.ok()) return *exact;
  }
  warn(options, fmt::format("{}: Column {} holds numbers too long to be exact, which are rounded.",
                            source.name, excerpt(field->name())));
  return table;
}

// JSON has no dates, so a column of ISO dates or times is taken for one.
std::shared_ptr<arrow::ChunkedArray> with_dates(const std::shared_ptr<arrow::ChunkedArray>& column) {
  if (column->type()->id() != arrow::Type::STRING) return column;
  using arrow::TimeUnit;
  for (const auto& type :
       {arrow::date32(), arrow::timestamp(TimeUnit::MICRO), arrow::timestamp(TimeUnit::MICRO, "UTC"),
        arrow::timestamp(TimeUnit::NANO), arrow::timestamp(TimeUnit::NANO, "UTC")}) {
    // The first row spares ordinary text a cast of the whole column.
    if (!arrow::compute::Cast(column->Slice(0, 1), type).ok()) continue;
    if (const auto dates = arrow::compute::Cast(column, type); dates.ok()) return dates->chunked_array();
  }
  return column;
}

}  // namespace

TablePointer read_json_lines(const Source& source, const ReadOptions& options) {
  source.check_utf8(source.text());
  if (source.text().find_first_not_of(" \t\r\n") == std::string_view::npos) {
    return arrow::Table::Make(arrow::schema({}), arrow::ChunkedArrayVector{}, 0);
  }
  const Outline outline = outline_of(source);
  TablePointer table = parse_or_fail(source, nullptr);
  arrow::FieldVector fields = table->fields();
  std::ranges::transform(fields, fields.begin(), reliable_field);
  if (const auto schema = arrow::schema(fields);
      !schema->Equals(*table->schema()) || std::ranges::any_of(fields, holds_list)) {
    table = parse_or_fail(source, schema);
  }
  fields.clear();
  arrow::ChunkedArrayVector columns;
  for (const int column : wanted_fields(source, *table->schema(), options)) {
    if (has_rounded_integer(*table->column(column), outline)) {
      table = with_exact_integers(table, column, source, options);
    }
    columns.push_back(with_dates(table->column(column)));
    fields.push_back(arrow::field(table->field(column)->name(), columns.back()->type()));
  }
  return arrow::Table::Make(arrow::schema(fields), columns, table->num_rows());
}

void write_json_lines(const arrow::Table& table, const Output& output) {
  write_batches(table, *output, [](const arrow::RecordBatch& batch, std::string& out) {
    const Speller spell = make_speller(unwrap(batch.ToStructArray()), Style::Json);
    for (int64_t row = 0; row < batch.num_rows(); ++row) {
      spell(row, out);
      out += '\n';
    }
  });
}

}  // namespace shoal::io

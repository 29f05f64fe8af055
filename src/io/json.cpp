#include <algorithm>
#include <cmath>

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

// Arrow takes text that looks like a date for a timestamp, and drops its zone.
std::shared_ptr<arrow::Field> with_times_as_text(const std::shared_ptr<arrow::Field>& field) {
  const auto& type = *field->type();
  if (type.id() == arrow::Type::TIMESTAMP) return field->WithType(arrow::utf8());
  arrow::FieldVector children = type.fields();
  std::ranges::transform(children, children.begin(), with_times_as_text);
  if (type.id() == arrow::Type::LIST) return field->WithType(arrow::list(children.front()));
  return type.id() == arrow::Type::STRUCT ? field->WithType(arrow::struct_(children)) : field;
}

// Arrow rounds an integer beyond int64 to a float.
bool may_be_rounded_integers(const arrow::ChunkedArray& column) {
  if (column.type()->id() != arrow::Type::DOUBLE) return false;
  bool large = false;
  for (const auto& chunk : column.chunks()) {
    for (const std::optional<double> value : static_cast<const arrow::DoubleArray&>(*chunk)) {
      if (value && *value != std::trunc(*value)) return false;
      large = large || std::abs(value.value_or(0)) >= 0x1p63;
    }
  }
  return large;
}

bool has_long_integer(std::string_view text) {
  constexpr size_t kDigitsOfInt64 = 19;
  return std::search_n(text.begin(), text.end(), kDigitsOfInt64, true,
                       [](char c, bool /*digit*/) { return is_digit(c); }) != text.end();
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
  const size_t start = source.text().find_first_not_of(" \t\r\n");
  if (start == std::string_view::npos)
    return arrow::Table::Make(arrow::schema({}), arrow::ChunkedArrayVector{}, 0);
  if (source.text()[start] == '[')
    fail_data("It holds a JSON array, but JSON Lines has one object on each line.");

  TablePointer table = unwrap(parse(source, nullptr));
  arrow::FieldVector fields = table->fields();
  std::ranges::transform(fields, fields.begin(), with_times_as_text);
  if (const auto schema = arrow::schema(fields); !schema->Equals(*table->schema())) {
    table = unwrap(parse(source, schema));
  }
  fields.clear();
  arrow::ChunkedArrayVector columns;
  for (const int column : wanted_fields(source, *table->schema(), options)) {
    if (may_be_rounded_integers(*table->column(column)) && has_long_integer(source.text())) {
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

#include "io/print_layout.h"

#include <algorithm>
#include <span>

#include <arrow/array/array_base.h>
#include <arrow/table.h>
#include <arrow/type_traits.h>
#include <fmt/ranges.h>

#include "core/errors.h"
#include "io/spell.h"
#include "io/text.h"

namespace shoal::io::print {
namespace {

std::string type_label(const arrow::DataType& type) {
  switch (type.id()) {
    case arrow::Type::STRING:
    case arrow::Type::LARGE_STRING:
    case arrow::Type::STRING_VIEW: return "text";
    case arrow::Type::FLOAT: return "float32";
    case arrow::Type::DOUBLE: return "float64";
    case arrow::Type::DATE32: return "date";
    case arrow::Type::DICTIONARY: return fmt::format("dictionary<{}>", type_label(value_type(type)));
    default: return arrow::is_nested(type.id()) ? type.name() : type.ToString();
  }
}

// Pads the shorter fractions, so that right-aligned numbers have their points in line.
void align_points(std::span<Cell> cells) {
  auto fraction = [](const Cell& cell) {
    return cell.text.size() - std::min(cell.text.find('.'), cell.text.size());
  };
  auto is_fixed = [](const Cell& cell) {
    return cell.text.find('.') != std::string::npos && cell.text.find('e') == std::string::npos;
  };
  size_t longest = 0;
  for (const Cell& cell : cells) longest = std::max(longest, is_fixed(cell) ? fraction(cell) : 0);
  for (Cell& cell : cells) {
    if (is_fixed(cell)) cell.text.append(longest - fraction(cell), ' ');
  }
}

Column lay_out_column(const arrow::Field& field, const arrow::ChunkedArray& values,
                      const PrintOptions& options) {
  const arrow::Type::type id = value_type(*field.type()).id();
  Column column;
  column.right_aligned = arrow::is_numeric(id) || arrow::is_decimal(id) || id == arrow::Type::DURATION;
  const int widest = std::max(1, std::min(options.max_cell_width, options.width));
  auto add = [&](std::string_view text, Look look) {
    column.cells.push_back({shortened(printable(text), widest), look});
  };
  auto add_rows = [&](int64_t first, int64_t count) {
    const auto slice = values.Slice(first, count);
    for (const auto& chunk : slice->chunks()) {
      const Speller spell = make_speller(chunk, Style::Display);
      for (int64_t row = 0; row < chunk->length(); ++row) {
        std::string text;
        if (!spell(row, text)) {
          add("null", Look::Faint);
        } else {
          add(text.empty() || text == "null" ? fmt::format("\"{}\"", text) : text, Look::Plain);
        }
      }
    }
  };
  add(field.name(), Look::Strong);
  add(type_label(*field.type()), Look::Faint);
  if (const int64_t shown = std::max<int64_t>(0, options.max_rows); values.length() <= shown) {
    add_rows(0, values.length());
  } else {
    add_rows(0, shown - shown / 2);
    add("…", Look::Faint);
    add_rows(values.length() - shown / 2, shown / 2);
  }
  if (arrow::is_floating(id)) align_points(std::span(column.cells).subspan(kHeadingRows));
  for (const Cell& cell : column.cells) column.width = std::max(column.width, display_width(cell.text));
  return column;
}

std::string listed(std::span<const std::string> names) {
  return printable(fmt::format("{}", fmt::join(names, ", ")));
}

}  // namespace

Layout lay_out(const arrow::Table& table, const std::vector<std::string>& group_keys,
               const PrintOptions& options) {
  Layout layout;
  layout.shape =
      fmt::format("{}, {}", counted(table.num_rows(), "row"), counted(table.num_columns(), "column"));
  if (!group_keys.empty()) layout.grouping = "grouped by " + listed(group_keys);
  const std::vector<std::string> names = table.ColumnNames();
  for (int index = 0, used = 0; index < table.num_columns(); ++index) {
    Column column = lay_out_column(*table.field(index), *table.column(index), options);
    if (index > 0 && used + column.width > options.width) break;
    used += column.width + static_cast<int>(kGap.size());
    column.is_key = std::ranges::count(group_keys, names[index]) > 0;
    layout.columns.push_back(std::move(column));
  }
  if (const auto hidden = std::span(names).subspan(layout.columns.size()); !hidden.empty()) {
    layout.hidden = shortened(
        fmt::format("{}: {}", counted(std::ssize(hidden), "more column"), listed(hidden)), options.width);
  }
  return layout;
}

}  // namespace shoal::io::print

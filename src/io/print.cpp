// A table for a terminal.

#include <fmt/ranges.h>

#include "io/io.h"
#include "io/print_layout.h"
#include "io/text.h"

namespace shoal::io {
namespace {

using print::Cell, print::Column, print::kGap, print::Look;

std::string styled(const Cell& cell, const PrintOptions& options) {
  if (!options.color || cell.look == Look::Plain) return cell.text;
  return fmt::format("\x1b[{}m{}\x1b[0m", cell.look == Look::Strong ? 1 : 2, cell.text);
}

std::string line_of(const std::vector<Column>& columns, size_t row, const PrintOptions& options) {
  std::string line;
  for (const Column& column : columns) {
    const Cell& cell = column.cells[row];
    const std::string padding(column.width - display_width(cell.text), ' ');
    line += column.right_aligned ? padding + styled(cell, options) : styled(cell, options) + padding;
    line += kGap;
  }
  line.erase(line.find_last_not_of(' ') + 1);
  return line;
}

}  // namespace

std::string to_text(const arrow::Table& table, const std::vector<std::string>& group_keys,
                    const PrintOptions& options) {
  const print::Layout layout = print::lay_out(table, group_keys, options);
  std::vector<std::string> lines = {styled({layout.shape, Look::Faint}, options)};
  if (!layout.grouping.empty()) lines.front() += styled({", " + layout.grouping, Look::Strong}, options);
  for (size_t row = 0; row < layout.rows(); ++row) lines.push_back(line_of(layout.columns, row, options));
  if (!layout.hidden.empty()) lines.push_back(styled({layout.hidden, Look::Faint}, options));
  return fmt::format("{}", fmt::join(lines, "\n"));
}

}  // namespace shoal::io

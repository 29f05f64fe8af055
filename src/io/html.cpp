// A table for a notebook.

#include "io/html.h"

#include <fmt/format.h>

#include "io/print_layout.h"

namespace shoal::io {
namespace {

using print::Column, print::kHeadingRows, print::Look;

// Text takes the page's colour and tints are translucent, so light and dark themes need no rules of their
// own.
constexpr std::string_view kStyle = R"(<style>
div.shoal{overflow-x:auto;font-size:13px;line-height:1.5}
div.shoal p{margin:4px 0}
div.shoal table{border-collapse:collapse;table-layout:auto;width:auto;margin:0;color:inherit;font-size:inherit}
div.shoal table th,div.shoal table td{padding:2px 10px;border:0;text-align:left;white-space:pre;max-width:none}
div.shoal table td{font-family:ui-monospace,Menlo,Consolas,monospace}
div.shoal table thead{border-bottom:1px solid #8888}
div.shoal table tbody tr:nth-child(odd){background:none}
div.shoal table tbody tr:nth-child(even){background:#8881}
div.shoal table .number{text-align:right}
div.shoal table .key{background:#3b82f630}
div.shoal .faint{opacity:.65;font-weight:normal}
div.shoal .grouping{margin-left:6px;padding:2px 10px;border-radius:10px;background:#2563eb;color:#fff}
</style>)";

std::string escaped(std::string_view text) {
  std::string safe;
  for (const char byte : text) {
    if (std::string_view("&<>\"'").find(byte) == std::string_view::npos) {
      safe += byte;
    } else {
      safe += fmt::format("&#{};", static_cast<int>(byte));
    }
  }
  return safe;
}

std::string shown(const print::Cell& cell) {
  return cell.look == Look::Faint ? fmt::format(R"(<span class="faint">{}</span>)", escaped(cell.text))
                                  : escaped(cell.text);
}

std::string rows_of(const std::vector<Column>& columns, size_t begin, size_t end, std::string_view tag) {
  std::string html;
  for (size_t row = begin; row < end; ++row) {
    html += "<tr>";
    for (const Column& column : columns) {
      html += fmt::format(R"(<{0} class="{1}{2}">{3}</{0}>)", tag, column.right_aligned ? "number" : "text",
                          column.is_key ? " key" : "", shown(column.cells[row]));
    }
    html += "</tr>\n";
  }
  return html;
}

}  // namespace

std::string to_html(const arrow::Table& table, const std::vector<std::string>& group_keys,
                    const PrintOptions& options) {
  const print::Layout layout = print::lay_out(table, group_keys, options);
  // The further classes keep MathJax 2 and 3 from setting text between dollar signs as mathematics.
  std::string html = fmt::format(R"(<div class="shoal tex2jax_ignore mathjax_ignore">{}<p>{})", kStyle,
                                 shown({layout.shape, Look::Faint}));
  if (!layout.grouping.empty())
    html += fmt::format(R"( <strong class="grouping">{}</strong>)", escaped(layout.grouping));
  html += fmt::format("</p>\n<table>\n<thead>\n{}</thead>\n<tbody>\n{}</tbody>\n</table>",
                      rows_of(layout.columns, 0, kHeadingRows, "th"),
                      rows_of(layout.columns, kHeadingRows, layout.rows(), "td"));
  if (!layout.hidden.empty()) html += fmt::format("<p>{}</p>", shown({layout.hidden, Look::Faint}));
  return html + "</div>";
}

}  // namespace shoal::io

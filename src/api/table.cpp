#include "shoal/table.h"

#include <arrow/table.h>

#include "core/errors.h"
#include "exec/frame.h"
#include "io/html.h"
#include "io/io.h"

namespace shoal {
namespace {

const arrow::Table& checked(const std::shared_ptr<arrow::Table>& table) {
  if (!table) fail_query("A Table cannot be made from a null pointer.");
  for (const Column& column : table->columns()) {
    if (column->length() != table->num_rows()) fail_data("The columns differ in length.");
  }
  return *table;
}

}  // namespace

Table::Table(Frame frame) : frame_(std::make_shared<const Frame>(std::move(frame))) {}

Table::Table(const std::shared_ptr<arrow::Table>& table) : Table(frame_of(checked(table))) {
  for (const NamedColumn& each : frame_->columns()) check(each.column->Validate());
}

std::shared_ptr<arrow::Table> Table::to_arrow() const { return shoal::to_arrow(*frame_); }
int64_t Table::nrow() const { return static_cast<int64_t>(frame_->rows()); }
std::vector<std::string> Table::columns() const { return frame_->names(); }
std::shared_ptr<arrow::Schema> Table::schema() const { return to_arrow()->schema(); }
const std::vector<std::string>& Table::group_keys() const { return frame_->keys(); }
TableGroups Table::groups() const { return TableGroups(*frame_); }

Table Table::query(std::string_view pipeline, const Tables& tables) const {
  return lazy().query(pipeline, tables).collect();
}

Table Table::apply(const std::string& verb, Arguments arguments) const {
  return lazy().apply(verb, std::move(arguments)).collect();
}

void Table::write(const std::string& path, const WriteOptions& options) const {
  io::write(*to_arrow(), path, options);
}

std::string Table::to_text(const PrintOptions& options) const {
  return io::to_text(*to_arrow(), group_keys(), options);
}

std::string Table::to_html(const PrintOptions& options) const {
  return io::to_html(*to_arrow(), group_keys(), options);
}

Table read(const std::vector<std::string>& paths, const ReadOptions& options) {
  return Table(io::read(paths, options));
}

}  // namespace shoal

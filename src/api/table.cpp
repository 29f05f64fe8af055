#include "shoal/table.h"

#include <arrow/table.h>

#include "core/dictionary.h"
#include "core/errors.h"
#include "exec/frame.h"
#include "io/html.h"
#include "io/io.h"

namespace shoal {
namespace {

bool has_extension_levels(const arrow::DataType& type) {
  return type.id() == arrow::Type::DICTIONARY &&
         static_cast<const arrow::DictionaryType&>(type).value_type()->id() == arrow::Type::EXTENSION;
}

bool nests_extension_levels(const arrow::DataType& type) {
  return std::ranges::any_of(type.fields(), [](const auto& field) {
    return has_extension_levels(*field->type()) || nests_extension_levels(*field->type());
  });
}

// Arrow's own format reads a dictionary of an extension type back as other values, so none is let in.
Frame imported(const std::shared_ptr<arrow::Table>& table) {
  if (!table) fail_query("A Table cannot be made from a null pointer.");
  for (const Column& column : table->columns()) {
    if (column->length() != table->num_rows()) fail_data("The columns differ in length.");
  }
  const Frame frame = frame_of(*table);
  NamedColumns changed;
  for (const auto& [name, column, metadata] : frame.columns()) {
    check(column->Validate());
    if (nests_extension_levels(*column->type()))
      fail_data("Column {:?} holds a dictionary of an extension type. Decode that first.", name);
    if (has_extension_levels(*column->type())) changed.push_back({name, decoded(column)});
  }
  return changed.empty() ? frame : frame.with(changed);
}

}  // namespace

Table::Table(Frame frame) : frame_(std::make_shared<const Frame>(std::move(frame))) {}

Table::Table(const std::shared_ptr<arrow::Table>& table) : Table(imported(table)) {}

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

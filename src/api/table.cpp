#include "shoal/table.h"

#include <arrow/array/array_base.h>
#include <arrow/table.h>

#include "core/errors.h"
#include "io/io.h"
#include "lang/parser.h"
#include "plan/plan.h"

namespace shoal {
namespace {

// Arrow's importer gives an empty slice no buffers but leaves its offset, which its own kernels then refuse.
// So none comes in or goes out. An empty column may keep a chunk, for its dictionary.
Column without_empty_slices(const Column& column) {
  arrow::ArrayVector chunks = column->chunks();
  std::erase_if(chunks, [&](const auto& chunk) {
    return chunk->length() == 0 && (chunk->offset() > 0 || column->length() > 0);
  });
  return std::make_shared<arrow::ChunkedArray>(std::move(chunks), column->type());
}

Frame frame_of(const std::shared_ptr<arrow::Table>& pointer) {
  if (!pointer) fail_query("A Table cannot be made from a null pointer.");
  const arrow::Table& table = *pointer;
  NamedColumns columns;
  for (int index = 0; index < table.num_columns(); ++index) {
    const auto& field = table.field(index);
    const Column column = without_empty_slices(table.column(index));
    check(column->Validate());
    if (column->length() != table.num_rows()) fail_data("The columns differ in length.");
    columns.push_back({field->name(), column, field->metadata()});
  }
  return {std::move(columns), static_cast<size_t>(table.num_rows())};
}

}  // namespace

Table::Table(Frame frame) : frame_(std::make_shared<const Frame>(std::move(frame))) {}
Table::Table(const std::shared_ptr<arrow::Table>& table) : Table(frame_of(table)) {}

std::shared_ptr<arrow::Table> Table::to_arrow() const {
  arrow::FieldVector fields;
  arrow::ChunkedArrayVector columns;
  for (const auto& [name, column, metadata] : frame_->columns()) {
    fields.push_back(arrow::field(name, column->type(), metadata));
    columns.push_back(without_empty_slices(column));
  }
  return arrow::Table::Make(arrow::schema(std::move(fields)), std::move(columns), nrow());
}

int64_t Table::nrow() const { return static_cast<int64_t>(frame_->rows()); }
std::vector<std::string> Table::columns() const { return frame_->names(); }
const std::vector<std::string>& Table::group_keys() const { return frame_->keys(); }

Table Table::query(std::string_view pipeline, const Tables& tables) const {
  return Pipeline(pipeline).run(*this, tables);
}

Table Table::apply(const std::string& verb, Arguments arguments, const Tables& tables) const {
  return Pipeline({call(verb, std::move(arguments))}).run(*this, tables);
}

void Table::write(const std::string& path, const WriteOptions& options) const {
  io::write(*to_arrow(), path, options);
}

std::string Table::to_text(const PrintOptions& options) const {
  return io::to_text(*to_arrow(), group_keys(), options);
}

Pipeline::Pipeline(std::string_view text) : Pipeline(parse_pipeline(text)) {}
Pipeline::Pipeline(std::vector<Expr> verbs) : plan_(std::make_shared<const Plan>(std::move(verbs))) {}

Frames Pipeline::frames_of(const Tables& tables) {
  Frames frames;
  for (const auto& [name, table] : tables) frames.emplace(name, *table.frame_);
  return frames;
}

Table Pipeline::run(const Table& input, const Tables& tables) const {
  return Table(plan_->run(*input.frame_, frames_of(tables)));
}

std::string Pipeline::explain(const Table& input, const Tables& tables) const {
  return plan_->explain(*input.frame_, frames_of(tables));
}

bool Pipeline::needs_column(const std::string& name) const { return plan_->needs_column(name); }

Table read(const std::vector<std::string>& paths, const ReadOptions& options) {
  return Table(io::read(paths, options));
}

}  // namespace shoal

#include <algorithm>

#include <arrow/table.h>

#include "core/errors.h"
#include "io/io.h"
#include "io/readers_writers.h"
#include "io/text.h"

namespace shoal::io {
namespace {

// The rows of one file, or of consecutive delimited files.
struct Part {
  const Source* source;
  std::shared_ptr<arrow::Table> table;
};

std::shared_ptr<arrow::Table> read_typed(const Source& source, const ReadOptions& options) {
  if (source.format == Format::JsonLines) return read_json_lines(source, options);
  try {
    return source.format == Format::Parquet ? read_parquet(source, options) : read_ipc(source, options);
  } catch (const Error& error) {
    if (error.kind() == Error::Kind::Query) throw;
    fail_data("Cannot read {}: {}", source.name, printable(error.what()));
  }
}

std::shared_ptr<arrow::Table> concatenated(const std::vector<Part>& parts) {
  const Part& first = parts.front();
  if (parts.size() == 1) return first.table;
  arrow::ConcatenateTablesOptions widening{true, arrow::Field::MergeOptions::Permissive()};
  std::shared_ptr<arrow::Schema> schema = first.table->schema();
  std::vector<std::shared_ptr<arrow::Table>> tables;
  int64_t rows = 0;
  for (const auto& [source, table] : parts) {
    check_same_columns(*first.source, first.table->ColumnNames(), *source, table->ColumnNames());
    const auto unified = arrow::UnifySchemas({schema, table->schema()}, widening.field_merge_options);
    if (!unified.ok()) {
      fail_data("{} does not match {}: {}", source->name, first.source->name,
                printable(unified.status().message()));
    }
    schema = *unified;
    tables.push_back(table);
    rows += table->num_rows();
  }
  // The row count is given because a table without columns would lose it.
  return arrow::Table::Make(schema, unwrap(arrow::ConcatenateTables(tables, widening))->columns(), rows);
}

std::shared_ptr<arrow::Table> in_order(const arrow::Table& table, const std::vector<std::string>& names) {
  std::vector<int> fields;
  for (const std::string& name : names) {
    for (const int field : table.schema()->GetAllFieldIndices(name)) {
      if (std::ranges::count(fields, field) == 0) fields.push_back(field);
    }
  }
  return unwrap(table.SelectColumns(fields));
}

}  // namespace

std::shared_ptr<arrow::Table> read(const std::vector<std::string>& paths, const ReadOptions& options) {
  if (paths.empty()) fail_query("There is no file to read: the list of paths is empty.");
  check_marks(options.delimiter, options.quote, options.decimal);
  std::vector<Source> sources;
  for (const std::string& path : expand_globs(paths)) sources.push_back(load(path, options));

  auto delimited = [](const Source& source) { return is_delimited(source.format); };
  if (!options.types.empty() && std::ranges::none_of(sources, delimited)) {
    fail_query("The option types is for CSV and TSV, but {} has types of its own. Cast in the pipeline.",
               sources.front().name);
  }
  std::vector<Part> parts;
  for (auto source = sources.begin(); source != sources.end();) {
    const auto end = delimited(*source) ? std::find_if_not(source, sources.end(), delimited) : source + 1;
    parts.push_back({&*source, delimited(*source) ? read_delimited({source, end}, options)
                                                  : read_typed(*source, options)});
    source = end;
  }
  const auto table = concatenated(parts);
  return options.columns.empty() ? table : in_order(*table, options.columns);
}

}  // namespace shoal::io

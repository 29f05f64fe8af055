#include "io/formats.h"

#include <algorithm>
#include <set>

#include <arrow/compute/cast.h>
#include <arrow/table.h>

#include "core/column.h"
#include "core/errors.h"
#include "io/text.h"

namespace shoal::io {

bool is_wanted(const std::string& column, const ReadOptions& options) {
  return options.columns.empty() || std::ranges::count(options.columns, column) > 0;
}

void check_named_columns(const std::string& file, const std::vector<std::string>& names,
                         const ReadOptions& options) {
  auto require = [&](const std::string& name, std::string_view option) {
    if (std::ranges::count(names, name) > 0) return;
    fail_query("The option {} names {}, which is no column of {}.{}", option, excerpt(name), file,
               printable(did_you_mean(name, names)));
  };
  for (const std::string& name : options.columns) require(name, "columns");
  for (const auto& [name, type] : options.types) require(name, "types");
}

void check_same_columns(const std::string& first, const std::vector<std::string>& first_names,
                        const std::string& other, const std::vector<std::string>& other_names) {
  auto require = [](const std::string& owner, const auto& names, const std::string& lacking,
                    const auto& its_names) {
    const std::set<std::string_view> present(its_names.begin(), its_names.end());
    for (const std::string& name : names) {
      if (present.contains(name)) continue;
      fail_data("{} lacks the column {} that {} has. Read them apart, and use concat with fill = true.",
                lacking, excerpt(name), owner);
    }
  };
  require(first, first_names, other, other_names);
  require(other, other_names, first, first_names);
}

std::vector<int> field_indices(const arrow::Schema& schema, const Names& names) {
  std::vector<int> fields;
  std::set<std::string_view> seen;
  for (const std::string& name : names) {
    if (!seen.insert(name).second) continue;
    const std::vector<int> named = schema.GetAllFieldIndices(name);
    fields.insert(fields.end(), named.begin(), named.end());
  }
  return fields;
}

std::shared_ptr<arrow::Schema> select_fields(const arrow::Schema& schema, const Names& names) {
  arrow::FieldVector fields;
  for (const int field : field_indices(schema, names)) fields.push_back(schema.field(field));
  return arrow::schema(fields, schema.metadata());
}

TablePointer concatenated(const std::vector<TablePointer>& tables,
                          const std::shared_ptr<arrow::Schema>& schema) {
  std::vector<arrow::ArrayVector> chunks(schema->num_fields());
  int64_t rows = 0;
  for (TablePointer table : tables) {
    rows += table->num_rows();
    if (!table->schema()->Equals(*schema)) {
      use_arrow_compute();
      table = unwrap(arrow::PromoteTableToSchema(table, schema, arrow::compute::CastOptions::Safe()));
    }
    for (size_t column = 0; column < chunks.size(); ++column) {
      std::ranges::copy(table->columns()[column]->chunks(), std::back_inserter(chunks[column]));
    }
  }
  arrow::ChunkedArrayVector columns;
  for (size_t column = 0; column < chunks.size(); ++column) {
    columns.push_back(
        std::make_shared<arrow::ChunkedArray>(chunks[column], schema->fields()[column]->type()));
  }
  return arrow::Table::Make(schema, columns, rows);
}

std::string name_of(const std::vector<Input*>& inputs) {
  return inputs.front()->name() + (inputs.size() > 1 ? " and others" : "");
}

std::vector<Range> cut_into_blocks(std::span<const Range> ranges, std::span<const uint64_t> sizes) {
  std::vector<Range> blocks;
  for (const Range& range : ranges) {
    for (uint64_t begin = range.begin; begin < std::min(range.end, sizes[range.file]);) {
      const uint64_t end = std::min(range.end, (begin / kBlockBytes + 1) * kBlockBytes);
      blocks.push_back({range.file, std::exchange(begin, end), end});
    }
  }
  return blocks;
}

}  // namespace shoal::io

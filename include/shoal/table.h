#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <arrow/type_fwd.h>

#include "shoal/file_options.h"
#include "shoal/lazy.h"
#include "shoal/verbs.h"

namespace shoal {

class Frame;
class TableGroups;

/// An immutable table of Arrow columns, which may be grouped. Copies are cheap, and threads may share one.
/// Each verb runs at once, never copies a column that it leaves alone, and throws `Error` if it fails.
class Table : public WithVerbs<Table> {
 public:
  explicit Table(const std::shared_ptr<arrow::Table>& table);
  std::shared_ptr<arrow::Table> to_arrow() const;

  int64_t nrow() const;
  std::vector<std::string> columns() const;
  std::shared_ptr<arrow::Schema> schema() const;
  const std::vector<std::string>& group_keys() const;
  TableGroups groups() const;

  /// Runs pipeline text, such as `group_by(g) | summarize(total = sum(x))`.
  Table query(std::string_view pipeline, const Tables& tables = {}) const;
  /// Runs one verb by its name.
  Table apply(const std::string& verb, Arguments arguments) const;
  LazyTable lazy() const { return *this; }
  /// As the argument of a verb that takes another table.
  explicit operator Expr() const { return Expr(lazy()); }

  /// Replaces the file whole or not at all. The path `-` is standard output.
  void write(const std::string& path, const WriteOptions& options = {}) const;
  /// An aligned table that shows the types and the grouping.
  std::string to_text(const PrintOptions& options = {}) const;
  /// The same as a fragment of HTML, for a light or a dark page.
  std::string to_html(const PrintOptions& options = {}) const;

 private:
  friend class LazyTable;
  friend class TableGroups;
  explicit Table(Frame frame);

  std::shared_ptr<const Frame> frame_;
};

/// A table's groups, in group order. Each is an ungrouped table with all the columns.
class TableGroups {
 public:
  size_t size() const;
  /// A row per group.
  Table keys() const;
  Table operator[](size_t position) const;
  /// The group with these values in its keys. It is an error if there is none.
  Table find(const std::vector<Expr>& key) const;

 private:
  friend class Table;
  struct Rows;
  explicit TableGroups(const Frame& frame);

  std::shared_ptr<const Rows> rows_;
};

/// The files' rows end to end. A path may be a glob, or `-` for standard input.
Table read(const std::vector<std::string>& paths, const ReadOptions& options = {});

}  // namespace shoal

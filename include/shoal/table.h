#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <arrow/type_fwd.h>

#include "shoal/expr.h"
#include "shoal/file_options.h"

namespace shoal {

class Frame;
class Plan;
class Table;

/// Other tables, by the names that a pipeline calls them.
using Tables = std::map<std::string, Table>;

/// An immutable table of Arrow columns, which may be grouped. Copies are cheap, and threads may share one.
/// Each verb runs at once, never copies a column that it leaves alone, and throws `Error` if it fails.
class Table {
 public:
  explicit Table(const std::shared_ptr<arrow::Table>& table);
  std::shared_ptr<arrow::Table> to_arrow() const;

  int64_t nrow() const;
  std::vector<std::string> columns() const;
  const std::vector<std::string>& group_keys() const;

  /// Runs pipeline text, such as `group_by(g) | summarize(total = sum(x))`.
  Table query(std::string_view pipeline, const Tables& tables = {}) const;
  /// Runs one verb by its name.
  Table apply(const std::string& verb, Arguments arguments, const Tables& tables = {}) const;

  // The verbs take the arguments that they take in a pipeline: `mutate({{"z", col("x") + 1}})`.
  Table group_by(Arguments keys) const { return apply("group_by", std::move(keys)); }
  Table ungroup() const { return apply("ungroup", {}); }
  Table summarize(Arguments definitions) const { return apply("summarize", std::move(definitions)); }
  Table count(Arguments keys = {}) const { return apply("count", std::move(keys)); }
  Table mutate(Arguments definitions) const { return apply("mutate", std::move(definitions)); }
  Table select(Arguments columns) const { return apply("select", std::move(columns)); }
  Table drop(Arguments columns) const { return apply("drop", std::move(columns)); }
  Table rename(Arguments columns) const { return apply("rename", std::move(columns)); }
  Table filter(Arguments conditions) const { return apply("filter", std::move(conditions)); }
  Table filter_groups(Arguments conditions) const { return apply("filter_groups", std::move(conditions)); }
  Table sort(Arguments keys) const { return apply("sort", std::move(keys)); }
  Table cluster(Arguments keys) const { return apply("cluster", std::move(keys)); }
  Table distinct(Arguments keys = {}) const { return apply("distinct", std::move(keys)); }

  /// Replaces the file whole or not at all. The path `-` is standard output.
  void write(const std::string& path, const WriteOptions& options = {}) const;
  /// An aligned table that shows the types and the grouping.
  std::string to_text(const PrintOptions& options = {}) const;

 private:
  friend class Pipeline;
  explicit Table(Frame frame);

  std::shared_ptr<const Frame> frame_;
};

/// Verbs that can run on many tables.
class Pipeline {
 public:
  explicit Pipeline(std::string_view text);
  /// From calls of verbs, such as `call("head", {Expr(5)})`.
  explicit Pipeline(std::vector<Expr> verbs);

  Table run(const Table& input, const Tables& tables = {}) const;
  /// Runs it, and says for each verb which strategy it took and why.
  std::string explain(const Table& input, const Tables& tables = {}) const;
  /// False promises that this column of the input need not be read.
  bool needs_column(const std::string& name) const;

 private:
  static std::map<std::string, Frame> frames_of(const Tables& tables);

  std::shared_ptr<const Plan> plan_;
};

/// The files' rows end to end. A path may be a glob, or `-` for standard input.
Table read(const std::vector<std::string>& paths, const ReadOptions& options = {});

}  // namespace shoal

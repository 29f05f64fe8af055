#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <arrow/type_fwd.h>

#include "shoal/file_options.h"
#include "shoal/verbs.h"

namespace shoal {

class Cluster;
class LazyTable;
class Table;
struct Plan;

/// Other tables, by the names that a pipeline calls them.
using Tables = std::map<std::string, LazyTable>;

/// Where a lazy table's work runs. None of this changes its rows or their order.
struct RunOptions {
  /// The bytes past which work spills to disk; on a cluster, for each task. 0 means half of what the machine
  /// or the control group allows.
  size_t memory = 0;
  /// Unset, TMPDIR or else /var/tmp.
  std::string spill_directory;
  Cluster* cluster = nullptr;
};

/// A size such as "512MB" or "1.5 GiB".
size_t parse_bytes(std::string_view size);

/// A table or files, and verbs that have not run yet. They are checked and planned together, so only the
/// columns that the result needs are read, and filters run early. Copies are cheap.
class LazyTable : public WithVerbs<LazyTable> {
 public:
  LazyTable(const Table& table);  // NOLINT(google-explicit-constructor)

  LazyTable query(std::string_view pipeline, const Tables& tables = {}) const;
  LazyTable apply(const std::string& verb, Arguments arguments) const;
  /// As the argument of a verb that takes another table.
  explicit operator Expr() const;

  /// Checks the names and types. That reads a text file through, and runs the verbs where the columns depend
  /// on the rows, as after `pivot_wider`.
  std::shared_ptr<arrow::Schema> schema() const;
  std::vector<std::string> group_keys() const;

  Table collect(const RunOptions& run = {}) const;
  /// Replaces the file whole or not at all. The path `-` is standard output.
  void write(const std::string& path, const WriteOptions& options = {}, const RunOptions& run = {}) const;
  /// Runs it, and gives the plan with the strategy that each verb took and why.
  std::string explain(const RunOptions& run = {}) const;

 private:
  friend LazyTable scan(const std::vector<std::string>& paths, const ReadOptions& options,
                        const std::string& spill_directory);
  explicit LazyTable(Plan plan);

  std::shared_ptr<const Plan> plan_;
};

/// Like `read`, but the files are streamed when the result is asked for, so they need not fit in memory.
/// A large pipe or compressed file is first unpacked into `spill_directory`.
LazyTable scan(const std::vector<std::string>& paths, const ReadOptions& options = {},
               const std::string& spill_directory = {});

}  // namespace shoal

#pragma once

#include <memory>
#include <string>

#include <arrow/type_fwd.h>

#include "shoal/file_options.h"

namespace shoal::io {

/// Writes tables end to end as one file, which replaces `path` on `commit` and otherwise leaves no trace.
/// The path `-` is standard output.
class Writer {
 public:
  Writer(const std::string& path, const std::shared_ptr<arrow::Schema>& schema, const WriteOptions& options);
  ~Writer();

  /// The table has the schema's types. Its dictionaries may differ from those before.
  void append(const arrow::Table& table);
  void commit();

  /// False for pipes, devices and standard output, which get the rows as they come. They get nothing before
  /// the first `append` or `commit`.
  bool can_be_undone() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace shoal::io

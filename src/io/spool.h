#pragma once

#include <atomic>
#include <functional>
#include <string>

#include <arrow/result.h>
#include <arrow/util/io_util.h>

#include "io/source.h"

namespace shoal::io {

/// The chosen directory, or else TMPDIR, or else /var/tmp.
std::string temporary_directory(const std::string& chosen);
/// A file there that only this process can reach, and that vanishes with it. Its error is the bare cause.
arrow::internal::FileDescriptor open_unnamed_file(const std::string& directory);

/// Keeps bytes that cannot be read twice: the first few megabytes in memory, and the rest in unnamed files.
class Spool {
 public:
  using Read = std::function<arrow::Result<int64_t>(uint8_t* into, int64_t size)>;

  /// Without a directory, the system's one for temporary files is used.
  explicit Spool(std::string directory) : directory_(std::move(directory)) {}

  /// What `read` gives until it gives nothing.
  Source collect(const std::string& name, const Read& read);

 private:
  std::string directory_;
  std::atomic<int64_t> in_memory_ = 0;
};

}  // namespace shoal::io

#pragma once

#include <array>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "core/encoding.h"
#include "io/format.h"
#include "io/spool.h"
#include "shoal/file_options.h"

namespace shoal::io {

/// The paths, with each glob replaced by its matches and each directory by its files, in byte order.
std::vector<std::string> list_files(const std::vector<std::string>& paths);

/// A file, or a pipe, that any thread can open any number of times. A file is held only while it is open.
/// What came from a pipe, or had to be unpacked, is kept.
class Input {
 public:
  Input(const std::string& path, const ReadOptions& options, Spool& spool);
  Input(Decoder& decoder, const ReadOptions& options, Spool& spool);
  void encode(Encoder& encoder) const;

  /// Fails if the file is no longer what it was.
  Source open();

  const std::string& name() const { return name_; }
  // These two are known after the first `open`.
  Format format() const { return format_.value_or(Format::Csv); }
  bool is_shareable() const;

 private:
  Source raw_bytes();

  std::string name_;
  const ReadOptions& options_;
  Spool& spool_;
  std::string path_;
  std::optional<Format> format_;

  mutable std::mutex mutex_;
  std::optional<int64_t> size_;                     // of a regular file
  std::optional<std::array<int64_t, 2>> modified_;  // not encoded: each machine may have a copy of its own
  std::weak_ptr<arrow::Buffer> mapping_;
  std::optional<Source> unpacked_;
};

}  // namespace shoal::io

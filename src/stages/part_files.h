#pragma once

#include <filesystem>

#include "stages/executor.h"

namespace shoal {

/// A directory with a numbered file for each part, which takes the destination's place on `commit` and
/// otherwise leaves no trace. It replaces a file, or a directory that holds nothing but such parts.
class PartFiles {
 public:
  PartFiles(const Destination& destination, size_t parts);
  PartFiles(const PartFiles&) = delete;
  PartFiles& operator=(const PartFiles&) = delete;
  ~PartFiles();

  Destination part(size_t number) const;
  void commit();

 private:
  void refuse_other_contents() const;
  [[noreturn]] void fail(const std::string& cause) const;

  std::filesystem::path target_;
  std::filesystem::path draft_;
  std::string extension_;
  WriteOptions options_;
  size_t digits_;
};

}  // namespace shoal

#pragma once

#include <filesystem>
#include <string>

#include <arrow/io/interfaces.h>
#include <arrow/util/io_util.h>

namespace shoal::io {

constexpr std::string_view kDraftPrefix = ".shoal-";
/// A fresh name in the same directory, from which a rename cannot fail halfway.
std::filesystem::path draft_beside(const std::filesystem::path& target);

/// An output that takes the place of `path` on `commit`, and otherwise leaves no trace.
/// Standard output (`-`), pipes and devices cannot be replaced, so they get the bytes as they come.
/// A terminal gets control characters as escapes.
class Sink final : public arrow::io::OutputStream {
 public:
  explicit Sink(const std::string& path);
  ~Sink() override;

  bool is_terminal() const;
  bool can_be_undone() const { return !target_.empty(); }
  void commit();
  /// Drops whatever is written from now on.
  void abandon() { is_abandoned_ = true; }

  using OutputStream::Write;
  arrow::Status Write(const void* data, int64_t size) override;
  arrow::Result<int64_t> Tell() const override { return written_; }
  // Arrow's writers close their stream even when they fail, so closing must not commit.
  arrow::Status Close() override { return arrow::Status::OK(); }
  bool closed() const override { return file_.closed(); }

 private:
  int open_draft();

  arrow::internal::FileDescriptor file_;
  std::filesystem::path target_;  // empty if nothing is to be replaced
  std::filesystem::path draft_;   // the name under which the bytes wait
  bool draft_exists_ = false;
  bool is_abandoned_ = false;
  int64_t written_ = 0;
  int64_t started_ = 0;  // the bytes that are on their way to the disk
};

}  // namespace shoal::io

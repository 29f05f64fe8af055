#include "io/sink.h"

#include <cerrno>
#include <cstring>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/errors.h"
#include "shoal/file_options.h"

namespace shoal::io {
namespace {

constexpr mode_t kNewFileMode = 0666;  // less the umask
constexpr mode_t kPermissionBits = 0777;

int checked(int result) {
  if (result < 0) fail_data("{}", std::strerror(errno));
  return result;
}

}  // namespace

std::filesystem::path draft_beside(const std::filesystem::path& target) {
  return target.parent_path() /
         fmt::format("{}{:x}", kDraftPrefix, static_cast<uint64_t>(arrow::internal::GetRandomSeed()));
}

Sink::Sink(const std::string& path) {
  using arrow::internal::FileDescriptor;
  if (path == "-" || path == "/dev/stdout") {
    file_ = FileDescriptor(checked(dup(STDOUT_FILENO)));
    return;
  }
  struct stat existing{};
  const bool exists = stat(path.c_str(), &existing) == 0;
  if (exists && !S_ISREG(existing.st_mode)) {
    file_ = FileDescriptor(checked(open(path.c_str(), O_WRONLY | O_CLOEXEC)));
    return;
  }
  // A rename would ignore that the file is read-only, and would replace a link instead of its target.
  if (exists) checked(access(path.c_str(), W_OK));
  std::error_code error;
  target_ = exists ? std::filesystem::canonical(path, error) : std::filesystem::absolute(path, error);
  if (error) fail_data("{}", error.message());
  draft_ = draft_beside(target_);
  file_ = FileDescriptor(open_draft());
  // Some file systems have no permissions to keep, so this may fail.
  if (exists) fchmod(file_.fd(), existing.st_mode & kPermissionBits);
}

Sink::~Sink() {
  if (draft_exists_) unlink(draft_.c_str());
}

int Sink::open_draft() {
#ifdef O_TMPFILE
  // A file without a name vanishes even if the process is killed. Naming it later takes /proc.
  if (access("/proc/self/fd", F_OK) == 0) {
    const int unnamed = open(target_.parent_path().c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, kNewFileMode);
    if (unnamed >= 0) return unnamed;
  }
#endif
  const int named = checked(open(draft_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, kNewFileMode));
  draft_exists_ = true;
  return named;
}

bool Sink::is_terminal() const { return target_.empty() && isatty(file_.fd()) != 0; }

arrow::Status Sink::Write(const void* data, int64_t size) {
  std::string_view bytes(static_cast<const char*>(data), size);
  std::string escaped;
  if (is_terminal()) bytes = escaped = safe_for_terminal(bytes);
  while (!bytes.empty() && !is_abandoned_) {
    const ssize_t count = ::write(file_.fd(), bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) return arrow::Status::IOError(std::strerror(errno));
    if (count > 0) bytes.remove_prefix(count);
  }
  written_ += size;
  // The disk gets to work now, or else `commit` would wait for all of it.
  constexpr int64_t kStretch = 8 << 20;
  if (can_be_undone() && written_ - started_ >= kStretch) {
    sync_file_range(file_.fd(), started_, written_ - started_, SYNC_FILE_RANGE_WRITE);
    started_ = written_;
    // Pages that are on the disk by now are given back, since fresh ones cost more than filling them does.
    constexpr int64_t kStayCached = 256 << 20;
    if (written_ > 2 * kStayCached)
      posix_fadvise(file_.fd(), written_ - 2 * kStayCached, kStayCached, POSIX_FADV_DONTNEED);
  }
  return arrow::Status::OK();
}

void Sink::commit() {
  if (target_.empty()) return;
  checked(fsync(file_.fd()));  // else a power cut could keep the rename and lose the bytes
  if (!draft_exists_) {
    const std::string unnamed = fmt::format("/proc/self/fd/{}", file_.fd());
    checked(linkat(AT_FDCWD, unnamed.c_str(), AT_FDCWD, draft_.c_str(), AT_SYMLINK_FOLLOW));
    draft_exists_ = true;
  }
  checked(rename(draft_.c_str(), target_.c_str()));
  draft_exists_ = false;
}

}  // namespace shoal::io

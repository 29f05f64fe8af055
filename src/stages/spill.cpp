#include "stages/spill.h"

#include <cstring>
#include <unistd.h>

#include <arrow/buffer.h>
#include <arrow/table.h>

#include "core/errors.h"
#include "io/spool.h"

namespace shoal {
namespace {

struct Extent {
  size_t offset;
  size_t size;
};

// Calls `pread` or `pwrite` until all the bytes have moved.
template <class Move, class Byte>
void move_all(Move move, int file, Byte* bytes, Extent extent) {
  while (extent.size > 0) {
    const ssize_t count = move(file, bytes, extent.size, static_cast<off_t>(extent.offset));
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) fail_data("{}", std::strerror(count < 0 ? errno : EIO));
    bytes += count;
    extent = {extent.offset + count, extent.size - count};
  }
}

}  // namespace

/// Space that has been read is used again while its pages are still cached, which spares the disk most
/// writes.
class Spill::File {
 public:
  explicit File(const std::string& directory) : descriptor_(io::open_unnamed_file(directory)) {}

  int descriptor() const { return descriptor_.fd(); }

  std::vector<Extent> allocate(size_t bytes) {
    constexpr size_t kPage = 4096;
    const std::lock_guard lock(mutex_);
    std::vector<Extent> extents;
    for (size_t left = (bytes + kPage - 1) / kPage * kPage; left > 0; left -= extents.back().size) {
      if (free_.empty()) free_.push_back({std::exchange(end_, end_ + left), left});
      Extent& next = free_.back();
      extents.push_back({next.offset, std::min(next.size, left)});
      next = {next.offset + extents.back().size, next.size - extents.back().size};
      if (next.size == 0) free_.pop_back();
    }
    return extents;
  }

  void release(const std::vector<Extent>& extents) {
    const std::lock_guard lock(mutex_);
    free_.insert(free_.end(), extents.begin(), extents.end());
  }

 private:
  arrow::internal::FileDescriptor descriptor_;
  std::mutex mutex_;
  std::vector<Extent> free_;
  size_t end_ = 0;
};

class Spill::Stored final : public Parcel::Place {
 public:
  Stored(std::shared_ptr<File> file, const arrow::Buffer& bytes)
      : file_(std::move(file)), size_(bytes.size()), extents_(file_->allocate(size_)) {
    move(pwrite, bytes.data());
  }
  Stored(const Stored&) = delete;
  Stored& operator=(const Stored&) = delete;
  ~Stored() override { file_->release(extents_); }

  Frame load() const override {
    const Memory bytes(size_);
    try {
      move(pread, bytes.bytes());
    } catch (const Error& error) {
      fail_data("Cannot read what was spilled to disk: {}.", error.what());
    }
    return unpacked(bytes.to_arrow());
  }

 private:
  void move(auto system_call, auto* bytes) const {
    size_t done = 0;
    for (const auto [offset, size] : extents_) {
      move_all(system_call, file_->descriptor(), bytes + done, {offset, std::min(size, size_ - done)});
      done += size;
    }
  }

  std::shared_ptr<File> file_;
  size_t size_;
  std::vector<Extent> extents_;
};

std::shared_ptr<const Parcel::Place> Spill::keep(const Frame& frame) {
  const Bytes bytes = packed(frame);
  try {
    std::unique_lock lock(mutex_);
    std::shared_ptr<File>& next = files_[turn_++ % files_.size()];
    if (!next) next = std::make_shared<File>(directory_);
    const std::shared_ptr<File> file = next;
    lock.unlock();
    return std::make_shared<Stored>(file, *bytes);
  } catch (const Error& error) {
    fail_data(
        "Cannot spill to {:?}: {}. Make room there, choose another spill directory, or allow more memory.",
        io::temporary_directory(directory_), error.what());
  }
}

}  // namespace shoal

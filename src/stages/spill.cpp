#include "stages/spill.h"

#include <cstring>
#include <fcntl.h>
#include <unistd.h>

#include <arrow/buffer.h>
#include <arrow/io/interfaces.h>
#include <arrow/table.h>

#include "core/errors.h"
#include "core/ipc.h"
#include "io/spool.h"

namespace shoal {
namespace {

/// Appends to an open file, which it leaves open.
class Appender final : public arrow::io::OutputStream {
 public:
  explicit Appender(int file) : file_(file) {}

  using OutputStream::Write;
  arrow::Status Write(const void* data, int64_t size) override {
    written_ += size;
    const arrow::Status status = arrow::internal::FileWrite(file_, static_cast<const uint8_t*>(data), size);
    return status.ok() ? status
                       : arrow::Status::IOError(std::strerror(arrow::internal::ErrnoFromStatus(status)));
  }
  arrow::Result<int64_t> Tell() const override { return written_; }
  arrow::Status Close() override { return arrow::Status::OK(); }
  bool closed() const override { return false; }

 private:
  int file_;
  int64_t written_ = 0;
};

}  // namespace

struct Spill::File {
  arrow::internal::FileDescriptor descriptor;
  std::mutex appending;
};

class Spill::Stretch final : public Parcel::Place {
 public:
  Stretch(std::shared_ptr<File> file, const arrow::Table& table) : file_(std::move(file)) {
    // Only whole blocks of a file can be given back.
    constexpr int64_t kBlock = 4096;
    const int descriptor = file_->descriptor.fd();
    const std::lock_guard lock(file_->appending);
    begin_ = (unwrap(arrow::internal::FileTell(descriptor)) + kBlock - 1) / kBlock * kBlock;
    check(arrow::internal::FileSeek(descriptor, begin_));
    Appender output(descriptor);
    write_stream(table, output);
    size_ = *output.Tell();
  }
  Stretch(const Stretch&) = delete;
  Stretch& operator=(const Stretch&) = delete;
  ~Stretch() override {
    fallocate(file_->descriptor.fd(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, begin_, size_);
  }

  Frame load() const override {
    const Memory bytes(size_);
    check(arrow::internal::FileReadAt(file_->descriptor.fd(), reinterpret_cast<uint8_t*>(bytes.bytes()),
                                      begin_, size_)
              .status());
    return unpacked(*from_stream(bytes.to_arrow()));
  }

 private:
  std::shared_ptr<File> file_;
  int64_t begin_ = 0;
  int64_t size_ = 0;
};

std::shared_ptr<const Parcel::Place> Spill::keep(const Frame& frame) {
  const auto table = packed(frame);
  try {
    std::unique_lock lock(mutex_);
    std::shared_ptr<File>& next = files_[turn_++ % files_.size()];
    if (!next) next = std::make_shared<File>(io::open_unnamed_file(directory_));
    const std::shared_ptr<File> file = next;
    lock.unlock();
    return std::make_shared<Stretch>(file, *table);
  } catch (const Error& error) {
    fail_data(
        "Cannot spill to {:?}: {}. Make room there, choose another spill directory, or allow more memory.",
        io::temporary_directory(directory_), error.what());
  }
}

}  // namespace shoal

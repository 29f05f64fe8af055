#include "io/spool.h"

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <fcntl.h>
#include <unistd.h>

#include <arrow/buffer_builder.h>
#include <arrow/util/io_util.h>

#include "core/errors.h"
#include "core/watch.h"
#include "io/text.h"

namespace shoal::io {

std::string temporary_directory(const std::string& chosen) {
  const char* usual = std::getenv("TMPDIR");
  // Many systems keep /tmp in memory.
  return !chosen.empty() ? chosen : usual != nullptr && *usual != '\0' ? usual : "/var/tmp";
}

arrow::internal::FileDescriptor open_unnamed_file(const std::string& directory) {
  std::string path = temporary_directory(directory) + "/shoal-XXXXXX";
  arrow::internal::FileDescriptor file(mkostemp(path.data(), O_CLOEXEC));
  if (file.closed() || unlink(path.c_str()) != 0) fail_data("{}", std::strerror(errno));
  return file;
}

Source Spool::collect(const std::string& name, const Read& read) {
  constexpr int64_t kStep = 1 << 20;
  constexpr int64_t kMostInMemory = 16 << 20;
  const Activity activity("reading");
  arrow::BufferBuilder bytes;
  auto read_more = [&] {
    keep_watch();
    check(bytes.Reserve(kStep));
    const arrow::Result<int64_t> size = read(bytes.mutable_data() + bytes.length(), kStep);
    if (!size.ok()) fail_data("Cannot read {}: {}.", name, size.status().message());
    bytes.UnsafeAdvance(*size);
    return *size;
  };
  for (int64_t size = read_more(); (in_memory_ += size) <= kMostInMemory || bytes.length() == 0;
       size = read_more()) {
    if (size == 0) return {name, unwrap(bytes.Finish())};
  }
  in_memory_ -= bytes.length();

  auto fail = [&](const std::string& cause) {
    fail_data("Cannot keep {} in a temporary file in {}: {}.", name, excerpt(temporary_directory(directory_)),
              cause);
  };
  arrow::internal::FileDescriptor file;
  try {
    file = open_unnamed_file(directory_);
  } catch (const Error& error) {
    fail(error.what());
  }
  size_t size = 0;
  do {
    const arrow::Status written = arrow::internal::FileWrite(file.fd(), bytes.data(), bytes.length());
    if (!written.ok()) fail(std::strerror(arrow::internal::ErrnoFromStatus(written)));
    size += bytes.length();
    bytes.Rewind(0);
  } while (read_more() > 0);
  return map_file(name, file.fd(), size);
}

}  // namespace shoal::io

#include "io/input.h"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fcntl.h>
#include <filesystem>
#include <glob.h>
#include <iconv.h>
#include <set>
#include <sys/stat.h>
#include <unistd.h>

#include <arrow/buffer.h>
#include <arrow/io/compressed.h>
#include <arrow/io/memory.h>
#include <arrow/util/compression.h>
#include <arrow/util/io_util.h>

#include "core/errors.h"
#include "io/text.h"

namespace shoal::io {
namespace {

Source decompressed(const Source& source, Spool& spool) {
  const Compression compression = compression_of_content(source.text());
  if (compression == Compression::UNCOMPRESSED) return source;
  const auto codec = unwrap(arrow::util::Codec::Create(compression));
  const auto packed = std::make_shared<arrow::io::BufferReader>(source.bytes);
  const auto stream = unwrap(arrow::io::CompressedInputStream::Make(codec.get(), packed));
  return spool.collect(source.name, [&](uint8_t* into, int64_t size) {
    source.release(source.text().substr(0, unwrap(packed->Tell())));
    return stream->Read(size, into);
  });
}

Source decoded(const Source& source, const std::string& encoding, Spool& spool) {
  // Python's spelling is the one most people know, and iconv lacks it.
  iconv_t opened = iconv_open("UTF-8", lowered(encoding) == "latin-1" ? "latin1" : encoding.c_str());
  if (reinterpret_cast<intptr_t>(opened) == -1) {
    fail_query("No encoding is named {}. Common ones are windows-1252, latin1 and utf-16.",
               excerpt(encoding));
  }
  const std::unique_ptr<void, int (*)(iconv_t)> converter(opened, iconv_close);
  char* input = const_cast<char*>(source.text().data());
  size_t input_left = source.text().size();
  return spool.collect(source.name, [&](uint8_t* into, int64_t size) {
    source.release({source.text().data(), input});
    char* output = reinterpret_cast<char*>(into);
    size_t room = size;
    if (input_left > 0 && iconv(opened, &input, &input_left, &output, &room) == static_cast<size_t>(-1) &&
        errno != E2BIG) {
      fail_data("{}: The text is not {}. Check the option encoding.", source.place(input), encoding);
    }
    return size - static_cast<int64_t>(room);
  });
}

// These would otherwise be blamed on their encoding.
void reject_other_containers(const Source& source) {
  const std::string_view bytes = source.text();
  if (bytes.starts_with("PK\x03\x04") || bytes.starts_with("\xD0\xCF\x11\xE0")) {
    fail_data("{} is a workbook or a ZIP archive. Save or unpack it as CSV first.", source.name);
  }
  if (bytes.starts_with("\xFD\x37zXZ") || (bytes.starts_with("BZh") && bytes.find("1AY&SY") == 4)) {
    fail_data("{} is compressed with xz or bzip2. Unpack it first, or use gzip or zstd.", source.name);
  }
}

// Names that start with a point or an underscore are how Spark and others mark what is no data.
void add_files(const std::filesystem::path& path, std::vector<std::string>& files) {
  std::error_code error;
  if (path == "-" || !std::filesystem::is_directory(path, error)) return files.push_back(path.string());
  std::vector<std::filesystem::path> entries;
  for (std::filesystem::directory_iterator entry(path, error), end; entry != end; entry.increment(error)) {
    const std::string name = entry->path().filename().string();
    if (name.starts_with('.') || name.starts_with('_')) continue;
    if (name.find('=') != std::string::npos && entry->is_directory(error)) {
      fail_data(
          "The name of {} holds a column, which would be lost. Read each such directory apart, and add it "
          "with mutate.",
          printable(entry->path().string()));
    }
    entries.push_back(entry->path());
  }
  if (error) fail_data("Cannot read {}: {}.", printable(path.string()), error.message());
  std::ranges::sort(entries);
  for (const std::filesystem::path& entry : entries) add_files(entry, files);
}

}  // namespace

std::vector<std::string> list_files(const std::vector<std::string>& paths) {
  std::vector<std::string> files;
  for (const std::string& path : paths) {
    std::error_code ignored;
    if (path.find_first_of("*?[") == std::string::npos || std::filesystem::exists(path, ignored)) {
      add_files(path, files);
      continue;
    }
    glob_t matches{};
    const std::unique_ptr<glob_t, void (*)(glob_t*)> release(&matches, globfree);
    if (glob(path.c_str(), GLOB_NOSORT, nullptr, &matches) != 0)
      fail_data("No file matches {}.", printable(path));
    // glob's own order depends on the locale.
    for (const std::string& match :
         std::set<std::string>(matches.gl_pathv, matches.gl_pathv + matches.gl_pathc))
      add_files(match, files);
  }
  if (files.empty()) fail_data("There is no file in the directory {}.", printable(paths.front()));
  return files;
}

Input::Input(const std::string& path, const ReadOptions& options, Spool& spool)
    : name_(path == "-" ? "standard input" : printable(path)), options_(options), spool_(spool) {
  if (path.find('\0') != std::string::npos) fail_query("The path {} holds a NUL.", excerpt(path));
  format_ = chosen_format(options.format, path);
  std::error_code ignored;
  path_ = path == "-" ? path : std::filesystem::absolute(path, ignored).string();
}

Input::Input(Decoder& decoder, const ReadOptions& options, Spool& spool) : options_(options), spool_(spool) {
  decoder(name_, path_, format_, size_);
}

void Input::encode(Encoder& encoder) const {
  const std::lock_guard lock(mutex_);
  encoder(name_, path_, format_, size_);
}

bool Input::is_shareable() const {
  const std::lock_guard lock(mutex_);
  return size_ && !path_.starts_with("/dev/fd/") && path_ != "/dev/stdin";
}

Source Input::open() {
  const std::lock_guard lock(mutex_);
  if (unpacked_) return *unpacked_;
  const Source raw = raw_bytes();
  Source source = decompressed(raw, spool_);
  if (!format_) format_ = format_of_content(source.text());
  if (is_text(*format_)) {
    reject_other_containers(source);
    if (!options_.encoding.empty()) source = decoded(source, options_.encoding, spool_);
  }
  const bool can_reopen = size_ && source.bytes == raw.bytes;
  if (is_text(*format_) && source.text().starts_with(kByteOrderMark)) {
    source.bytes = arrow::SliceBuffer(source.bytes, kByteOrderMark.size());
  }
  if (!can_reopen) unpacked_ = source;
  return source;
}

Source Input::raw_bytes() {
  const arrow::internal::FileDescriptor file(path_ == "-" ? dup(STDIN_FILENO)
                                                          : ::open(path_.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status{};
  if (file.closed() || fstat(file.fd(), &status) != 0) {
    fail_data("Cannot read {}: {}.", name_, std::strerror(errno));
  }
  const std::array<int64_t, 2> modified = {status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
  if (size_.value_or(status.st_size) != status.st_size || modified_.value_or(modified) != modified) {
    fail_data("{} has changed since it was first opened. Scan it again.", name_);
  }
  if (path_ == "-" || !S_ISREG(status.st_mode) || status.st_size == 0) {
    // Only an empty file is known to give the same again.
    const Source source = spool_.collect(
        name_, [&](uint8_t* into, int64_t size) { return arrow::internal::FileRead(file.fd(), into, size); });
    if (path_ != "-" && S_ISREG(status.st_mode) && source.text().empty()) size_ = 0;
    return source;
  }
  size_ = status.st_size;
  modified_ = modified;
  if (auto bytes = mapping_.lock()) return {name_, std::move(bytes), true};
  const Source source = map_file(name_, file.fd(), status.st_size);
  mapping_ = source.bytes;
  return source;
}

}  // namespace shoal::io

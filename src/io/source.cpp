#include "io/source.h"

#include <cerrno>
#include <cstring>
#include <sys/mman.h>

#include <arrow/buffer.h>
#include <arrow/util/io_util.h>

#include "core/errors.h"
#include "io/text.h"

namespace shoal::io {
namespace {

// Unlike Arrow's, it keeps no file descriptor, of which a process has few.
struct Mapping : arrow::Buffer {
  using Buffer::Buffer;
  ~Mapping() override { munmap(const_cast<uint8_t*>(data()), size()); }
};

}  // namespace

Source map_file(const std::string& name, int file, size_t size) {
  const void* start = mmap(nullptr, size, PROT_READ, MAP_SHARED, file, 0);
  if (start == MAP_FAILED) fail_data("Cannot read {}: {}.", name, std::strerror(errno));
  return {name, std::make_shared<Mapping>(static_cast<const uint8_t*>(start), size), true};
}

std::string_view Source::text() const { return std::string_view(*bytes); }

void Source::release(std::string_view part) const {
  if (!is_mapped) return;
  const size_t into_page = reinterpret_cast<uintptr_t>(part.data()) % arrow::internal::GetPageSize();
  madvise(const_cast<char*>(part.data()) - into_page, part.size() + into_page, MADV_DONTNEED);
}

std::string Source::place(const char* position) const {
  constexpr size_t kStep = 1 << 22;
  int64_t line = 1;
  for (std::string_view rest(text().data(), position); !rest.empty();) {
    const std::string_view lines = rest.substr(0, line_end(rest, kStep));
    line += count_line_breaks(lines);
    release(lines);
    rest.remove_prefix(lines.size());
  }
  return fmt::format("{}, line {}", name, line);
}

void Source::check_utf8(std::string_view part) const {
  if (is_utf8(part)) return;
  while (is_utf8(part.substr(0, line_end(part, 0)))) part.remove_prefix(line_end(part, 0));
  const bool wide = text().starts_with("\xFF\xFE") || text().starts_with("\xFE\xFF");
  fail_data("{}: The text is not UTF-8: {}. Set the option encoding, perhaps to {}.", place(part.data()),
            excerpt(part.substr(0, part.find_first_of("\r\n"))), wide ? "utf-16" : "windows-1252");
}

}  // namespace shoal::io

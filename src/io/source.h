#pragma once

#include <memory>
#include <string>
#include <string_view>

#include <arrow/type_fwd.h>

namespace shoal::io {

/// The bytes of one input, decompressed, and as UTF-8 without a byte-order mark if its format is text.
struct Source {
  std::string name;                      ///< As messages show it.
  std::shared_ptr<arrow::Buffer> bytes;  ///< May map a file, so tables must not point into it.
  bool is_mapped = false;

  std::string_view text() const;

  /// Lets this part of `text()` leave resident memory. It can still be read.
  void release(std::string_view part) const;

  /// "name, line 3" for a position in `text()`.
  std::string place(const char* position) const;

  /// Fails with the line unless this part of `text()` is UTF-8.
  void check_utf8(std::string_view part) const;
};

/// The first `size` bytes of an open file.
Source map_file(const std::string& name, int file, size_t size);

}  // namespace shoal::io

#include "io/source.h"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fcntl.h>
#include <filesystem>
#include <glob.h>
#include <iconv.h>
#include <set>
#include <unistd.h>

#include <arrow/buffer.h>
#include <arrow/buffer_builder.h>
#include <arrow/io/compressed.h>
#include <arrow/io/file.h>
#include <arrow/io/memory.h>
#include <arrow/type.h>
#include <arrow/util/compression.h>
#include <arrow/util/io_util.h>

#include "core/errors.h"
#include "io/text.h"

namespace shoal::io {
namespace {

using Bytes = std::shared_ptr<arrow::Buffer>;

// Collects what `read(destination, size)` gives until it gives nothing.
template <class Read>
Bytes read_to_end(const Source& source, Read read) {
  constexpr int64_t kStep = 1 << 20;
  arrow::BufferBuilder bytes;
  while (true) {
    check(bytes.Reserve(kStep));
    const arrow::Result<int64_t> size = read(bytes.mutable_data() + bytes.length(), kStep);
    if (!size.ok()) fail_data("Cannot read {}: {}.", source.name, size.status().message());
    if (*size == 0) return unwrap(bytes.Finish(/*shrink_to_fit=*/false));
    bytes.UnsafeAdvance(*size);
  }
}

Bytes read_file(const Source& source, const std::string& path) {
  std::error_code ignored;
  if (path != "-" && std::filesystem::is_directory(path, ignored)) {
    fail_data("{} is a directory. Name its files with a glob, like \"{}\".", source.name,
              (std::filesystem::path(source.name) / "*.parquet").string());
  }
  if (path != "-" && std::filesystem::is_regular_file(path, ignored)) {
    const auto file = arrow::io::MemoryMappedFile::Open(path, arrow::io::FileMode::READ);
    const int64_t size = file.ok() ? unwrap((*file)->GetSize()) : 0;
    if (size > 0) return unwrap((*file)->ReadAt(0, size));
  }
  const arrow::internal::FileDescriptor file(path == "-" ? dup(STDIN_FILENO)
                                                         : open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (file.closed()) fail_data("Cannot read {}: {}.", source.name, std::strerror(errno));
  return read_to_end(
      source, [&](uint8_t* into, int64_t size) { return arrow::internal::FileRead(file.fd(), into, size); });
}

Bytes decompressed(const Source& source) {
  const Compression compression = compression_of_content(source.text());
  if (compression == Compression::UNCOMPRESSED) return source.bytes;
  const auto codec = unwrap(arrow::util::Codec::Create(compression));
  const auto stream = unwrap(arrow::io::CompressedInputStream::Make(
      codec.get(), std::make_shared<arrow::io::BufferReader>(source.bytes)));
  return read_to_end(source, [&](uint8_t* into, int64_t size) { return stream->Read(size, into); });
}

Bytes decoded(const Source& source, const std::string& encoding) {
  // Python's spelling is the one most people know, and iconv lacks it.
  iconv_t opened = iconv_open("UTF-8", lowered(encoding) == "latin-1" ? "latin1" : encoding.c_str());
  if (reinterpret_cast<intptr_t>(opened) == -1) {
    fail_query("No encoding is named {}. Common ones are windows-1252, latin1 and utf-16.",
               excerpt(encoding));
  }
  const std::unique_ptr<void, int (*)(iconv_t)> converter(opened, iconv_close);
  char* input = const_cast<char*>(source.text().data());
  size_t input_left = source.text().size();
  return read_to_end(source, [&](uint8_t* into, int64_t size) {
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

}  // namespace

std::string_view Source::text() const { return std::string_view(*bytes); }

std::string Source::place(const char* position) const {
  return fmt::format("{}, line {}", name, 1 + count_line_breaks({text().data(), position}));
}

void Source::check_utf8(std::string_view part) const {
  if (is_utf8(part)) return;
  while (is_utf8(part.substr(0, line_end(part, 0)))) part.remove_prefix(line_end(part, 0));
  const bool wide = text().starts_with("\xFF\xFE") || text().starts_with("\xFE\xFF");
  fail_data("{}: The text is not UTF-8: {}. Set the option encoding, perhaps to {}.", place(part.data()),
            excerpt(part.substr(0, part.find_first_of("\r\n"))), wide ? "utf-16" : "windows-1252");
}

std::vector<std::string> expand_globs(const std::vector<std::string>& paths) {
  std::vector<std::string> files;
  for (const std::string& path : paths) {
    std::error_code ignored;
    if (path.find_first_of("*?[") == std::string::npos || std::filesystem::exists(path, ignored)) {
      files.push_back(path);
      continue;
    }
    glob_t matches{};
    const std::unique_ptr<glob_t, void (*)(glob_t*)> release(&matches, globfree);
    if (glob(path.c_str(), GLOB_NOSORT, nullptr, &matches) != 0)
      fail_data("No file matches {}.", printable(path));
    const auto first = files.insert(files.end(), matches.gl_pathv, matches.gl_pathv + matches.gl_pathc);
    std::sort(first, files.end());  // glob's own order depends on the locale
  }
  return files;
}

Source load(const std::string& path, const ReadOptions& options) {
  if (path.find('\0') != std::string::npos) fail_query("The path {} holds a NUL.", excerpt(path));
  const std::optional<Format> format = chosen_format(options.format, path);
  Source source{path == "-" ? "standard input" : printable(path), Format::Csv, nullptr};
  source.bytes = read_file(source, path);
  source.bytes = decompressed(source);
  source.format = format ? *format : format_of_content(source.text());
  if (!is_text(source.format)) return source;

  reject_other_containers(source);
  if (!options.encoding.empty()) source.bytes = decoded(source, options.encoding);
  if (source.text().starts_with(kByteOrderMark)) {
    source.bytes = arrow::SliceBuffer(source.bytes, kByteOrderMark.size());
  }
  return source;
}

bool is_wanted(const std::string& column, const ReadOptions& options) {
  return (options.columns.empty() || std::ranges::count(options.columns, column) > 0) &&
         (!options.needs_column || options.needs_column(column));
}

void check_named_columns(const Source& source, const std::vector<std::string>& names,
                         const ReadOptions& options) {
  auto require = [&](const std::string& name, std::string_view option) {
    if (std::ranges::count(names, name) > 0) return;
    fail_query("The option {} names {}, which is no column of {}.{}", option, excerpt(name), source.name,
               printable(did_you_mean(name, names)));
  };
  for (const std::string& name : options.columns) require(name, "columns");
  for (const auto& [name, type] : options.types) require(name, "types");
}

std::vector<int> wanted_fields(const Source& source, const arrow::Schema& schema,
                               const ReadOptions& options) {
  check_named_columns(source, schema.field_names(), options);
  std::vector<int> fields;
  for (int field = 0; field < schema.num_fields(); ++field) {
    if (is_wanted(schema.field(field)->name(), options)) fields.push_back(field);
  }
  return fields;
}

void check_same_columns(const Source& first, const std::vector<std::string>& first_names, const Source& other,
                        const std::vector<std::string>& other_names) {
  auto require = [](const Source& owner, const auto& names, const Source& lacking, const auto& its_names) {
    const std::set<std::string_view> present(its_names.begin(), its_names.end());
    for (const std::string& name : names) {
      if (present.contains(name)) continue;
      fail_data("{} lacks the column {} that {} has. Read them apart, and use concat with fill = true.",
                lacking.name, excerpt(name), owner.name);
    }
  };
  require(first, first_names, other, other_names);
  require(other, other_names, first, first_names);
}

void warn(const ReadOptions& options, const std::string& message) {
  if (options.warn) return options.warn(message);
  fmt::print(stderr, "warning: {}\n", message);
}

}  // namespace shoal::io

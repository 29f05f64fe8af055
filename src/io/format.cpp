#include "io/format.h"

#include <filesystem>
#include <map>
#include <string>

#include "core/errors.h"
#include "io/text.h"

namespace shoal::io {
namespace {

std::optional<Format> format_named(const std::string& name) {
  static const std::map<std::string, Format> formats = {
      {"csv", Format::Csv},           {"tsv", Format::Tsv},          {"tab", Format::Tsv},
      {"parquet", Format::Parquet},   {"pq", Format::Parquet},       {"arrow", Format::ArrowFile},
      {"feather", Format::ArrowFile}, {"ipc", Format::ArrowFile},    {"arrows", Format::ArrowStream},
      {"jsonl", Format::JsonLines},   {"ndjson", Format::JsonLines}, {"json", Format::JsonLines},
  };
  const auto found = formats.find(name);
  return found == formats.end() ? std::nullopt : std::optional(found->second);
}

std::string extension_of(const std::filesystem::path& path) {
  const std::string extension = lowered(path.extension().string());
  return extension.empty() ? extension : extension.substr(1);
}

}  // namespace

std::optional<Format> chosen_format(std::string_view option, std::string_view path) {
  if (!option.empty()) {
    if (const auto format = format_named(lowered(option))) return format;
    fail_query("No format is named {}. Use csv, tsv, parquet, arrow, arrows or jsonl.", excerpt(option));
  }
  const std::filesystem::path file = path;
  return format_named(
      extension_of(compression_of_path(path) == Compression::UNCOMPRESSED ? file : file.stem()));
}

Format format_of_content(std::string_view bytes) {
  if (bytes.starts_with("PAR1\x15")) return Format::Parquet;
  if (bytes.starts_with(std::string_view("ARROW1\0", 7))) return Format::ArrowFile;
  if (bytes.starts_with("\xFF\xFF\xFF\xFF")) return Format::ArrowStream;
  if (bytes.starts_with('{') && trimmed(bytes.substr(1)).starts_with('"')) return Format::JsonLines;
  return Format::Csv;
}

Compression compression_named(std::string_view name) {
  static const std::map<std::string, Compression> compressions = {
      {"none", Compression::UNCOMPRESSED}, {"gzip", Compression::GZIP}, {"zstd", Compression::ZSTD},
      {"snappy", Compression::SNAPPY},     {"lz4", Compression::LZ4},
  };
  if (const auto found = compressions.find(lowered(name)); found != compressions.end()) return found->second;
  fail_query("No compression is named {}. Use none, gzip, zstd, snappy or lz4.", excerpt(name));
}

Compression compression_of_path(std::string_view path) {
  const std::string extension = extension_of(path);
  if (extension == "gz") return Compression::GZIP;
  return extension == "zst" ? Compression::ZSTD : Compression::UNCOMPRESSED;
}

Compression compression_of_content(std::string_view bytes) {
  if (bytes.starts_with("\x1F\x8B")) return Compression::GZIP;
  return bytes.starts_with("\x28\xB5\x2F\xFD") ? Compression::ZSTD : Compression::UNCOMPRESSED;
}

void check_marks(std::optional<char> delimiter, std::optional<char> quote, std::optional<char> decimal) {
  for (const std::optional<char> mark : {delimiter, quote}) {
    if (mark && (is_line_break(*mark) || static_cast<unsigned char>(*mark) >= 0x80)) {
      fail_query("The delimiter and the quote must be ASCII characters other than a line break.");
    }
  }
  if (quote && is_space(*quote)) fail_query("The quote cannot be a space or a tab.");
  if (delimiter && delimiter == quote) fail_query("The delimiter and the quote must differ.");
  if (decimal && decimal != '.' && decimal != ',') {
    fail_query("The option decimal must be a point or a comma, not {}.", excerpt({&*decimal, 1}));
  }
}

}  // namespace shoal::io

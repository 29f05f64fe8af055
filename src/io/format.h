#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include <arrow/util/type_fwd.h>

namespace shoal::io {

enum class Format : uint8_t { Csv, Tsv, Parquet, ArrowFile, ArrowStream, JsonLines };
using Compression = arrow::Compression::type;

inline bool is_delimited(Format format) { return format == Format::Csv || format == Format::Tsv; }
inline bool is_text(Format format) { return is_delimited(format) || format == Format::JsonLines; }

/// The format that the option names if it is set, else the one that the path's extension does, if any.
std::optional<Format> chosen_format(std::string_view option, std::string_view path);
Format format_of_content(std::string_view bytes);

Compression compression_named(std::string_view name);
Compression compression_of_path(std::string_view path);
Compression compression_of_content(std::string_view bytes);

/// Fails unless these characters can shape a delimited file.
void check_marks(std::optional<char> delimiter, std::optional<char> quote, std::optional<char> decimal);

}  // namespace shoal::io

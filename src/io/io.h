#pragma once

#include <memory>
#include <string>
#include <vector>

#include <arrow/type_fwd.h>

#include "shoal/file_options.h"

namespace shoal::io {

/// The files' rows end to end, with columns matched by name. A path may be a glob, or `-` for standard input.
std::shared_ptr<arrow::Table> read(const std::vector<std::string>& paths, const ReadOptions& options);

/// Replaces the file whole or not at all. The path `-` is standard output.
void write(const arrow::Table& table, const std::string& path, const WriteOptions& options);

/// An aligned table that is safe to show in a terminal, without a final line break.
std::string to_text(const arrow::Table& table, const std::vector<std::string>& group_keys,
                    const PrintOptions& options);

}  // namespace shoal::io

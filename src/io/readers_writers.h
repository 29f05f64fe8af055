#pragma once

#include <memory>
#include <span>

#include <arrow/io/type_fwd.h>
#include <arrow/type_fwd.h>

#include "io/source.h"

namespace shoal::io {

/// Several delimited files are read together, so that a column gets one type that fits them all.
std::shared_ptr<arrow::Table> read_delimited(std::span<const Source> sources, const ReadOptions& options);
std::shared_ptr<arrow::Table> read_parquet(const Source& source, const ReadOptions& options);
std::shared_ptr<arrow::Table> read_ipc(const Source& source, const ReadOptions& options);
std::shared_ptr<arrow::Table> read_json_lines(const Source& source, const ReadOptions& options);

using Output = std::shared_ptr<arrow::io::OutputStream>;

void write_delimited(const arrow::Table& table, const Output& output, char delimiter,
                     const WriteOptions& options);
void write_parquet(const arrow::Table& table, const Output& output, Compression compression);
void write_ipc(const arrow::Table& table, const Output& output, Format format);
void write_json_lines(const arrow::Table& table, const Output& output);

}  // namespace shoal::io

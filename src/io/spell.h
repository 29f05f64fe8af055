#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include <arrow/io/type_fwd.h>
#include <arrow/type_fwd.h>

namespace shoal::io {

/// Appends the text of an array's value and returns true, or returns false for a null.
using Speller = std::function<bool(int64_t row, std::string& out)>;

enum class Style : uint8_t {
  Plain,    ///< Every digit, and zoned times in UTC. Nested values are JSON.
  Json,     ///< The same, with all but numbers, booleans and nested values in JSON's quotes.
  Display,  ///< Long floats rounded for the eye, and times in their zone.
};

Speller make_speller(const std::shared_ptr<arrow::Array>& array, Style style);

/// The type of the values that a dictionary, a run-end encoding or an extension stands for.
const arrow::DataType& value_type(const arrow::DataType& type);

/// Writes the text that `append(batch, out)` gives for consecutive slices of the table, made in parallel.
void write_batches(const arrow::Table& table, arrow::io::OutputStream& output,
                   const std::function<void(const arrow::RecordBatch&, std::string&)>& append);

}  // namespace shoal::io

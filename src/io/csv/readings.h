#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <arrow/type_fwd.h>

#include "io/csv/records.h"

namespace shoal::io::csv {

/// One way to read a column: a type and a spelling.
struct Reading {
  std::shared_ptr<arrow::DataType> type;
  /// Whether one value fits.
  std::function<bool(std::string_view)> fits;
  /// The cells' values, or null if one of them does not fit.
  std::function<std::shared_ptr<arrow::Array>(std::span<const Cell>)> convert;
  /// Set if the cells that fit could mean two things, and so stay text. It says which option decides.
  std::string doubt = {};
  char decimal = 0;  ///< The mark of a reading that gives floats.
};

/// Readings in order of preference. A column gets the first that fits all its cells; the last, text, fits
/// any. Whether points may group changes what one of them gives, but no reading's place or what it fits.
using Readings = std::vector<Reading>;

Readings readings_for_any_type(const ReadOptions& options, bool points_may_group);

/// The readings that give `type`, or a wider type that casts to it.
Readings readings_for(const std::shared_ptr<arrow::DataType>& type, const ReadOptions& options,
                      bool points_may_group);

}  // namespace shoal::io::csv

#pragma once

#include <map>
#include <optional>

#include <arrow/type.h>

#include "core/type.h"

namespace shoal::io::json {

using Fields = arrow::FieldVector;

/// What is tried in turn for a column in which floats round an integer. The last one gives up.
const std::vector<DataType>& exact_types();
/// JSON has no dates, so a column of ISO dates or times is taken for one.
const std::vector<DataType>& types_of_text();

/// Fields that take the values of both, if there are any.
std::optional<Fields> merged(Fields fields, const Fields& others);
/// The fields that Arrow inferred, as JSON itself tells them apart.
Fields without_timestamps(const Fields& inferred);
/// With these, only what no wider type would take is an error.
Fields widened(const Fields& fields);

/// What the rows so far have shown.
struct Guesses {
  Fields fields;
  std::map<std::string, uint8_t> exact;  // the first of `exact_types` that no row has refuted
  std::map<std::string, uint8_t> text;   // the same for `types_of_text`

  static uint8_t step(const std::map<std::string, uint8_t>& steps, const std::string& column);
  std::shared_ptr<arrow::Schema> to_parse() const;
  std::shared_ptr<arrow::Schema> schema() const;
};

}  // namespace shoal::io::json

#include "io/csv/type_names.h"

#include <cstdio>
#include <map>

#include <arrow/type.h>

#include "core/errors.h"
#include "io/text.h"

namespace shoal::io::csv {

DataType type_named(const std::string& name) {
  std::map<std::string, DataType> types = {
      {"text", arrow::utf8()},
      {"str", arrow::utf8()},
      {"string", arrow::utf8()},
      {"int", arrow::int64()},
      {"integer", arrow::int64()},
      {"float", arrow::float64()},
      {"float64", arrow::float64()},
      {"double", arrow::float64()},
      {"float32", arrow::float32()},
      {"bool", arrow::boolean()},
      {"boolean", arrow::boolean()},
      {"date", arrow::date32()},
      {"time", arrow::time64(arrow::TimeUnit::MICRO)},
      {"timestamp", arrow::timestamp(arrow::TimeUnit::MICRO)},
      {"datetime", arrow::timestamp(arrow::TimeUnit::MICRO)},
  };
  for (const DataType& type : arrow::IntTypes()) types.emplace(type->name(), type);
  const std::string word = lowered(name);
  if (const auto found = types.find(word); found != types.end()) return found->second;
  int precision = 0;
  int scale = 0;
  size_t length = 0;
  // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): two digits always fit
  if (std::sscanf(word.c_str(), "decimal(%2d ,%2d )%zn", &precision, &scale, &length) == 2 &&
      length == word.size() && scale >= 0 && scale <= precision) {
    if (const auto type = arrow::Decimal128Type::Make(precision, scale); type.ok()) return *type;
  }
  fail_query(
      "The option types has no type {}. Use text, int, float, bool, date, time, timestamp, decimal(10, 2), "
      "or a width like int32.",
      excerpt(name));
}

}  // namespace shoal::io::csv

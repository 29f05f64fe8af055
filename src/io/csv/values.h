#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <arrow/type_fwd.h>

// Each function gives the value that a cell spells, or nothing if it spells none or if reading it would lose
// something.

namespace shoal::io::csv {

struct NumberStyle {
  char decimal = '.';
  bool grouped = false;       ///< Thousands may be set apart by the other mark, or by no-break spaces.
  bool forced = false;        ///< The user asked for a number, so leading zeros and excess digits may go.
  double lowest = -HUGE_VAL;  ///< Of the type that the user asked for.
  double highest = HUGE_VAL;

  bool holds(double value) const { return value >= lowest && value <= highest; }
};

/// The number with a decimal point, no groups, and no sign but an ASCII minus. It may point into `scratch`.
std::optional<std::string_view> plain_number(std::string_view text, const NumberStyle& style,
                                             std::string& scratch);

std::optional<int64_t> parse_integer(std::string_view text, const NumberStyle& style);
std::optional<uint64_t> parse_unsigned(std::string_view text, const NumberStyle& style);
std::optional<double> parse_float(std::string_view text, const NumberStyle& style);
std::optional<bool> parse_boolean(std::string_view text);

/// ISO 8601.
std::optional<int32_t> parse_date(std::string_view text);
std::optional<int64_t> parse_time(std::string_view text, const arrow::Time64Type& type);
std::optional<int64_t> parse_timestamp(std::string_view text, const arrow::TimestampType& type);

/// Seconds since 1970 of a date or time that is spelled as a `strptime` format says.
std::optional<int64_t> parse_formatted(std::string_view text, const std::string& format);

}  // namespace shoal::io::csv

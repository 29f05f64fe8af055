#include "io/csv/values.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <ctime>

#include <arrow/util/value_parsing.h>

#include "io/text.h"

namespace shoal::io::csv {
namespace {

using Text = std::string_view;

bool consume(Text& text, Text prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

Text consume_digits(Text& text) {
  const Text digits(text.begin(), std::ranges::find_if_not(text, is_digit));
  text.remove_prefix(digits.size());
  return digits;
}

// After a plus sign, which a number would lose.
bool is_phone_number(Text text) {
  constexpr size_t kFewestDigits = 10;
  return text.size() >= kFewestDigits && std::ranges::all_of(text, is_digit);
}

// Most numbers start with a digit that is no leading zero, and Arrow can have them as they are.
bool starts_plainly(Text text) {
  if (text.starts_with('-')) text.remove_prefix(1);
  return !text.empty() && is_digit(text[0]) && (text[0] != '0' || text.size() == 1 || text[1] == '.');
}

template <class Type>
std::optional<typename Type::c_type> convert(Text text) {
  typename Type::c_type value{};
  if (!arrow::internal::ParseValue<Type>(text.data(), text.size(), &value)) return std::nullopt;
  return value;
}

template <class Type>
std::optional<typename Type::c_type> parse_whole(Text text, const NumberStyle& style) {
  if (!style.grouped && starts_plainly(text)) return convert<Type>(text);
  std::string scratch;
  const auto plain = plain_number(text, style, scratch);
  return plain ? convert<Type>(*plain) : std::nullopt;
}

// Beyond 2^53, a float holds only some of the integers.
bool loses_digits(Text plain, double value) {
  if (std::isinf(value)) return true;
  if (plain.find_first_of("eE") != Text::npos) return false;
  const size_t point = std::min(plain.find('.'), plain.size());
  if (plain.find_first_not_of(".0", point) != Text::npos) return true;
  const auto whole = convert<arrow::Int64Type>(plain.substr(0, point));
  return !whole || value >= 0x1p63 || static_cast<int64_t>(value) != *whole;
}

inline std::optional<double> parse_plain_float(Text plain, const NumberStyle& style) {
  double value = 0;
  if (!arrow::internal::StringToFloat(plain.data(), plain.size(), '.', &value)) return std::nullopt;
  if (style.forced) return style.holds(value) ? std::optional(value) : std::nullopt;
  if (std::abs(value) >= 0x1p53 && loses_digits(plain, value)) return std::nullopt;
  // An exponent too small for a float, as in the code 1E-999, would read as zero.
  if (value == 0 && plain.find_first_of("123456789") < plain.find_first_of("eE")) return std::nullopt;
  return value;
}

std::optional<double> parse_non_finite(Text text) {
  const bool negative = consume(text, "-");
  if (!negative) consume(text, "+");
  if (text.size() > Text("infinity").size()) return std::nullopt;
  const std::string word = lowered(text);
  if (word == "inf" || word == "infinity") return negative ? -HUGE_VAL : HUGE_VAL;
  // "Nan" is a name.
  return word == "nan" && text != "Nan" ? std::optional(std::nan("")) : std::nullopt;
}

}  // namespace

std::optional<Text> plain_number(Text text, const NumberStyle& style, std::string& scratch) {
  scratch.clear();
  if (consume(text, "-") || consume(text, "\u2212")) {
    scratch += '-';
  } else if (consume(text, "+") && !style.forced && is_phone_number(text)) {
    return std::nullopt;
  }
  const Text lead = consume_digits(text);
  if (lead.size() > 1 && lead[0] == '0' && !style.forced) return std::nullopt;
  scratch += lead;
  if (style.grouped && !lead.empty() && lead.size() <= 3 && lead[0] != '0') {
    while (consume(text, style.decimal == '.' ? "," : ".") || consume(text, "\u00A0") ||
           consume(text, "\u202F")) {
      const Text group = consume_digits(text);
      if (group.size() != 3) return std::nullopt;
      scratch += group;
    }
  }
  Text fraction;
  if (consume(text, {&style.decimal, 1})) {
    fraction = consume_digits(text);
    scratch.append(".").append(fraction);
  }
  if (lead.empty() && fraction.empty()) return std::nullopt;
  // What remains can only be an exponent, which Arrow checks.
  if (!text.empty() && text[0] != 'e' && text[0] != 'E') return std::nullopt;
  return scratch.append(text);
}

std::optional<int64_t> parse_integer(Text text, const NumberStyle& style) {
  const auto value = parse_whole<arrow::Int64Type>(text, style);
  return value && style.holds(static_cast<double>(*value)) ? value : std::nullopt;
}

std::optional<uint64_t> parse_unsigned(Text text, const NumberStyle& style) {
  return parse_whole<arrow::UInt64Type>(text, style);
}

std::optional<double> parse_float(Text text, const NumberStyle& style) {
  if (style.decimal == '.' && !style.grouped && starts_plainly(text)) return parse_plain_float(text, style);
  std::string scratch;
  const std::optional<Text> plain = plain_number(text, style, scratch);
  return plain ? parse_plain_float(*plain, style) : parse_non_finite(text);
}

std::optional<bool> parse_boolean(Text text) {
  // Arrow would also take 0 and 1.
  return text.size() > 1 ? convert<arrow::BooleanType>(text) : std::nullopt;
}

std::optional<int32_t> parse_date(Text text) { return convert<arrow::Date32Type>(text); }

std::optional<int64_t> parse_time(Text text, const arrow::Time64Type& type) {
  int64_t value = 0;
  // Without seconds, 12:30 may as well be a duration or a score.
  if (text.size() < Text("hh:mm:ss").size()) return std::nullopt;
  return arrow::internal::ParseValue(type, text.data(), text.size(), &value) ? std::optional(value)
                                                                             : std::nullopt;
}

std::optional<int64_t> parse_timestamp(Text text, const arrow::TimestampType& type) {
  int64_t value = 0;
  bool zoned = false;
  if (!arrow::internal::ParseTimestampISO8601(text.data(), text.size(), type.unit(), &value, &zoned))
    return std::nullopt;
  return zoned == type.timezone().empty() ? std::nullopt : std::optional(value);
}

// Arrow's wrapper of strptime takes 31 February for a day in March, and 24 for a year of the first century.
std::optional<int64_t> parse_formatted(Text text, const std::string& format) {
  constexpr int kFirstYear = 1000;
  const std::string terminated(text);
  std::tm time{};
  time.tm_mday = 1;
  if (strptime(terminated.c_str(), format.c_str(), &time) != terminated.c_str() + terminated.size())
    return std::nullopt;
  const auto date = std::chrono::year(time.tm_year + 1900) / (time.tm_mon + 1) / time.tm_mday;
  if (!date.ok() || date.year() < std::chrono::year(kFirstYear)) return std::nullopt;
  const auto moment = std::chrono::sys_days(date) + std::chrono::hours(time.tm_hour) +
                      std::chrono::minutes(time.tm_min) + std::chrono::seconds(time.tm_sec - time.tm_gmtoff);
  return moment.time_since_epoch().count();
}

}  // namespace shoal::io::csv

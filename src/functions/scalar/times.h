#pragma once

#include <chrono>

#include "functions/registry.h"
#include "functions/scalar/elementwise.h"
#include "functions/scalar/zone.h"

namespace shoal {

// What the functions of dates and times share. Lengths of time are in nanoseconds, as `Type::tick` is.

constexpr Int kSecond = 1'000'000'000;
constexpr Int kDay = kDaySeconds * kSecond;

/// The calendar reaches this far from the year 0, and about this far from 1970.
constexpr Int kMostYears = 32000;
constexpr Int kMostDays = 10'950'000;

struct Civil {
  Int year;
  Int month;
  Int day;
};

inline Civil civil_of(Int day) {
  const std::chrono::year_month_day date{std::chrono::sys_days(std::chrono::days(static_cast<int32_t>(day)))};
  return {static_cast<int>(date.year()), static_cast<unsigned>(date.month()),
          static_cast<unsigned>(date.day())};
}

inline std::chrono::year_month month_of(Civil date) {
  return std::chrono::year(static_cast<int>(date.year)) / static_cast<int>(date.month);
}

/// Days since 1970.
inline Int day_number(Civil date) {
  return std::chrono::sys_days(month_of(date) / static_cast<int>(date.day)).time_since_epoch().count();
}

inline Int days_in_month(Civil date) {
  return static_cast<unsigned>((month_of(date) / std::chrono::last).day());
}

inline bool exists(Civil date) {
  return date.year >= -kMostYears && date.year <= kMostYears && date.month >= 1 && date.month <= 12 &&
         date.day >= 1 && (date.day <= 28 || date.day <= days_in_month(date));
}

/// From 0 for Monday.
inline Int weekday_of(Int day) { return (static_cast<uint32_t>(day) + 7 * uint32_t{kMostDays} + 3) % 7; }
inline Int day_of_year(Int day) { return day - day_number({civil_of(day).year, 1, 1}) + 1; }
/// An ISO week belongs to the year of its Thursday.
inline Int thursday_of(Int day) { return static_cast<int32_t>(day) - weekday_of(day) + 3; }
inline Int iso_week(Int day) { return static_cast<uint32_t>(day_of_year(thursday_of(day)) + 6) / 7; }

/// Calls `visit` with a type's steps in a second as a constant, which makes dividing by it cheap.
template <class Visit>
auto with_steps_per_second(Int steps, Visit visit) {
  switch (steps) {
    case 1: return visit(std::integral_constant<Int, 1>());
    case 1000: return visit(std::integral_constant<Int, 1000>());
    case 1'000'000: return visit(std::integral_constant<Int, 1'000'000>());
    default: return visit(std::integral_constant<Int, kSecond>());
  }
}

inline Int whole_seconds(Int steps, Int per_second) {
  return with_steps_per_second(per_second, [=](auto constant) { return floor_quotient(steps, constant); });
}

/// What to do with a time that a zone's clocks repeat or skip.
enum class Ambiguous : uint8_t { Error, Earlier, Later, Null, Forward };

// time_casts.cpp

/// A date or a timestamp.
Term to_moment(Term term);
/// The same, or a time of day.
Term to_clock_or_moment(Term term);
/// What the clocks in its zone show, as a timestamp without one. Other terms stay as they are.
Term local_time(Term time);
/// The instant at which a zone's clocks show `local`. `Forward` takes the first of a repeated time, and moves
/// a skipped one on by the gap.
Term in_zone(Term local, const std::string& zone, Ambiguous ambiguous);
/// The same for one time, in a type with so many steps per second. It may `refuse`.
std::optional<Int> instant_of(Int local, Int per_second, const Zone& zone, Ambiguous ambiguous);
/// The local day of a date or timestamp as a date32, within the calendar's reach.
Term day_of(Term moment);
/// The steps of a timestamp or a time since its clock last showed a whole `cycle`, such as a day.
Term steps_since(Term time, Int cycle);
/// A time of any kind as its count of steps.
inline Term steps_of(Term time) { return retype(time, arrow::int64()); }
/// From parts like "1h30m" or "1.5d".
std::optional<Wide> parse_duration(Text text);

// Arguments of that name.
Ambiguous ambiguous_of(Call& call);
arrow::TimeUnit::type unit_of(Call& call);
std::string zone_of(Call& call);

// time_parsing.cpp

struct TimeReading {
  /// As for strptime, or nothing for ISO 8601.
  std::optional<std::string> format;
  /// A date32, a time64 or a timestamp.
  Type type;
  Ambiguous ambiguous = Ambiguous::Error;
  bool strict = true;
};

Term parse_time(Term text, const TimeReading& reading);

// time_text.cpp

/// A format's letters, with those such as %F spelled out, and the bytes between them.
struct FormatItem {
  /// Or 0 for a plain byte.
  char letter;
  /// The byte, or the digits of %f: 0 unless it says %3f, %6f or %9f.
  char detail;
};
/// Fails for a letter that is not among `letters`.
std::vector<FormatItem> split_format(Text format, Text letters);

constexpr Text kMonthNames[] = {"January", "February", "March",     "April",   "May",      "June",
                                "July",    "August",   "September", "October", "November", "December"};
constexpr Text kWeekdayNames[] = {"Monday", "Tuesday",  "Wednesday", "Thursday",
                                  "Friday", "Saturday", "Sunday"};

/// A date, a time or a timestamp in ISO 8601, with all the digits of its unit.
Term iso_text(Term time);

}  // namespace shoal

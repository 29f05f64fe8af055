// The parts of dates and times, as the clocks and calendars of their zones show them.

#include "functions/scalar/times.h"

namespace shoal {
namespace {

template <class Part>
void add_date_part(Registry& registry, const char* signature, const char* summary, Part part) {
  registry.scalar(signature, summary, [=](Call& call) {
    return elementwise<Int>({signature, arrow::int32(), {day_of(call.get("x", to_moment))}}, part);
  });
}

// The whole `unit`s since the last whole `cycle`.
void add_clock_part(Registry& registry, const char* signature, const char* summary, Int unit, Int cycle) {
  registry.scalar(signature, summary, [=](Call& call) {
    const Term time = call.get("x", to_clock_or_moment);
    const Int tick = time->type.tick();
    const Term steps = steps_since(time, cycle);
    return retype(unit > tick ? floor_divide(steps, call.graph.constant(unit / tick))
                              : multiply(steps, call.graph.constant(tick / unit)),
                  arrow::int32());
  });
}

}  // namespace

void add_time_parts(Registry& registry) {
  add_date_part(registry, "year(x)", "The year of a date or timestamp.",
                [](Int day) { return civil_of(day).year; });
  add_date_part(registry, "quarter(x)", "The quarter of the year, 1 to 4.",
                [](Int day) -> Int { return static_cast<uint32_t>(civil_of(day).month + 2) / 3; });
  add_date_part(registry, "month(x)", "The month, 1 to 12.", [](Int day) { return civil_of(day).month; });
  add_date_part(registry, "day(x)", "The day of the month, from 1.",
                [](Int day) { return civil_of(day).day; });
  add_date_part(registry, "day_of_year(x)", "The day of the year, from 1.",
                [](Int day) { return day_of_year(day); });
  add_date_part(registry, "weekday(x)", "The day of the week as in Python: 0 for Monday to 6 for Sunday.",
                [](Int day) { return weekday_of(day); });
  add_date_part(registry, "week(x)", "The ISO week, 1 to 53. Weeks start on Monday, and go with iso_year.",
                [](Int day) { return iso_week(day); });
  add_date_part(registry, "iso_year(x)", "The year that the ISO week belongs to.",
                [](Int day) { return civil_of(thursday_of(day)).year; });
  add_clock_part(registry, "hour(x)", "The hour of a timestamp or time, 0 to 23.", 3600 * kSecond, kDay);
  add_clock_part(registry, "minute(x)", "The minute, 0 to 59.", 60 * kSecond, 3600 * kSecond);
  add_clock_part(registry, "second(x)", "The whole second, 0 to 59.", kSecond, 60 * kSecond);
  add_clock_part(registry, "millisecond(x)", "The milliseconds since the whole second.", 1'000'000, kSecond);
  add_clock_part(registry, "microsecond(x)", "The microseconds since the whole second.", 1000, kSecond);
  add_clock_part(registry, "nanosecond(x)", "The nanoseconds since the whole second.", 1, kSecond);
}

}  // namespace shoal

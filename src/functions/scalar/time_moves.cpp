// Moving times along the calendar. They move on their zone's clocks, so a day may have 23 or 25 hours.

#include "functions/scalar/times.h"

namespace shoal {
namespace {

constexpr std::pair<Text, Int> kMonthsIn[] = {{"year", 12}, {"quarter", 3}, {"month", 1}};
constexpr std::pair<Text, Int> kLengths[] = {{"week", 7 * kDay},       {"day", kDay},
                                             {"hour", 3600 * kSecond}, {"minute", 60 * kSecond},
                                             {"second", kSecond},      {"millisecond", 1'000'000},
                                             {"microsecond", 1000}};

// The instant at which the span that holds `time` began, given that start on the zone's clocks. Where the
// clocks repeat it, each pass starts a short span of its own, but a day starts once.
Term start_in_zone(Term time, Term local_start, bool is_short) {
  const Zone& zone = Zone::named(time->type.zone());
  if (zone.is_fixed()) return retype(in_zone(local_start, zone.name(), Ambiguous::Error), time->type);
  return rowwise<Int, Int>({fmt::format("start in zone {}", is_short), time->type, {time, local_start}},
                           [=, &zone, per_second = kSecond / time->type.tick()](Int steps, Int local) {
                             const Int seconds = whole_seconds(local, per_second);
                             const Zone::Instants found = zone.instants_of(seconds);
                             auto at = [&](Int instant) {
                               return local + (Wide{instant} - seconds) * per_second;
                             };
                             const Wide start = found.is_skipped ? Wide{found.change} * per_second
                                                : is_short && at(found.later) <= steps ? at(found.later)
                                                                                       : at(found.earlier);
                             if (start != static_cast<Int>(start)) refuse("The time overflows its type.");
                             return std::optional(static_cast<Int>(start));
                           },
                           {.can_fail = true});
}

Term truncate_to_months(Term time, Int months) {
  const Term first = elementwise<Int>(
      {fmt::format("first of {} months", months), arrow::date32(), {day_of(time)}}, [months](Int day) {
        const Civil date = civil_of(day);
        const Int quarter = static_cast<uint32_t>(date.month - 1) / 3;
        return day_number({date.year, months == 1 ? date.month : months == 3 ? 3 * quarter + 1 : 1, 1});
      });
  return start_in_zone(time, convert(first, local_time(time)->type), false);
}

Wide length_of(Call& call) {
  const Term unit =
      call.constant("unit", "a unit like \"month\" or a duration", {Family::Text, Family::Duration});
  if (unit->type.is(Family::Duration)) return Wide{unit->value<Int>().value_or(0)} * unit->type.tick();
  const std::string name = call.text("unit");
  for (const auto& [known, length] : kLengths) {
    if (name == known) return length;
  }
  if (const std::optional<Wide> length = parse_duration(name)) return *length;
  call.reject("unit",
              "unit must be \"year\", \"quarter\", \"month\", \"week\", \"day\", \"hour\", \"minute\", "
              "\"second\", \"millisecond\", \"microsecond\", or a duration like \"15m\".");
}

Term truncate(Call& call) {
  const Term time = call.get("x", [](Term x) {
    if (decode(x)->type.is_number()) fail_query("This needs a time. To drop a number's fraction, use trunc.");
    return decode(x)->type.is_temporal() ? decode(x) : to_moment(x);
  });
  for (const auto& [name, months] : kMonthsIn) {
    if (call["unit"]->type.is(Family::Text) && call.text("unit") == name)
      return truncate_to_months(call.get("x", to_moment), months);
  }
  const Wide length = length_of(call);
  if (length <= 0) call.reject("unit", "This must be longer than zero.");
  const Int tick = time->type.tick();
  const Int finest = time->type.is(Family::Date) ? kDay : tick;
  if (finest % length == 0) return time;
  if (length % finest != 0)
    call.reject("unit", fmt::format("This is not a whole number of the steps of {}.", time->type.name()));

  // Weeks start on Monday, and 1970 on a Thursday.
  const bool counts_weeks = length % (Wide{7} * kDay) == 0 && time->type.is(Family::Date, Family::Timestamp);
  const Term local = local_time(time);
  const Term counted =
      counts_weeks ? add(steps_of(local), call.graph.constant(3 * kDay / tick)) : steps_of(local);
  const Term excess = modulo(counted, fit(call.graph.constant(length / tick), arrow::int64()));
  const Term start = subtract(steps_of(local), excess);
  return start_in_zone(time,
                       time->type.is(Family::Date) ? fit(start, local->type) : retype(start, local->type),
                       length < kDay);
}

Term add_days(Term time, Term days) {
  const Term local = local_time(time);
  const Term steps = add(steps_of(local), fit(days, arrow::int64(), kDay / time->type.tick()));
  const Term moved = in_zone(fit(steps, local->type), time->type.zone(), Ambiguous::Forward);
  if (time->type.zone().empty()) return moved;
  // A time in the second pass of a repeated hour should not move to the first.
  return choose(compare(Comparison::Equal, days, time->graph->constant(Int{0})), time, moved);
}

Term add_months(Call& call) {
  const Term time = call.get("x", to_moment);
  const Term days = rowwise<Int, Int>(
      {"days in months", arrow::int64(), {day_of(time), call.get("n", to_whole)}},
      [](Int day, Int months) {
        const Civil from = civil_of(day);
        const Int month = from.year * 12 + from.month - 1 + std::clamp(months, -kMostDays, kMostDays);
        Civil to{floor_quotient(month, 12), month - 12 * floor_quotient(month, 12) + 1, 1};
        if (!exists(to)) refuse("Moving by {} months leads beyond the calendar.", months);
        to.day = std::min(from.day, days_in_month(to));
        return std::optional(day_number(to) - day);
      },
      {.can_fail = true});
  return add_days(time, days);
}

}  // namespace

void add_time_moves(Registry& registry) {
  registry.scalar(
      "truncate(x, unit)",
      "The start of the \"year\", \"quarter\", \"month\", \"week\" (Monday), \"day\", \"hour\", "
      "\"minute\" or \"second\" that holds a time, or of a span like \"15m\", on its zone's clocks.",
      truncate);
  registry.scalar("add_days(x, n)", "The same time on the clock, n days later.", [](Call& call) {
    const Term time = call.get("x", to_moment);
    return add_days(time, call.get("n", to_whole));
  });
  registry.scalar("add_months(x, n)",
                  "The same day and time, n months later, or that month's last day if it is shorter.",
                  add_months);
}

}  // namespace shoal

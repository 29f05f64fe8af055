// Conversions to and between dates, times and durations, which also spell their literals.

#include <charconv>
#include <cmath>

#include "functions/scalar/times.h"

namespace shoal {
namespace {

Type timestamp_like(const Type& type, const std::string& zone) {
  return arrow::timestamp(unit_for(type.tick()), zone);
}

Term refuse_numbers(Term x) {
  x = decode(x);
  if (x->type.is(Family::Null)) return convert(x, arrow::utf8());
  if (x->type.is(Family::Text) || x->type.is_temporal()) return x;
  fail_query("This needs text or a time, not {}.{}", x->type.name(),
             x->type.is_number() ? " For a count since 1970, use from_epoch(..)." : "");
}

// The same times in another unit. Dropping digits is an error.
Term in_unit(Term time, const Type& type) {
  if (type.tick() <= time->type.tick()) return convert(time, type);
  const Term factor = time->graph->constant(type.tick() / time->type.tick());
  return checked<Int, Int, Int, Int>(
      {"in unit", type, {time, floor_divide(steps_of(time), factor), factor}},
      [](Int& result, Int steps, Int quotient, Int by) {
        result = quotient;
        return static_cast<uint64_t>(quotient) * by != static_cast<uint64_t>(steps);
      },
      [from = time->type](Int steps, Int, Int) {
        return show_value({&steps}, from) +
               " has digits that this unit lacks. Drop them with truncate first.";
      });
}

// A literal gets the unit and the zone that it needs. A column's type cannot depend on its values.
Term timestamp_of_text(Call& call, Term text) {
  const Text literal = text->value<Text>().value_or("");
  const Text fraction = literal.substr(std::min(literal.find('.'), literal.size()));
  const bool is_fine = fraction.substr(0, fraction.find_first_of("Z+-")).size() > Text(".123456").size();
  const bool has_offset = literal.find_first_of("Z+-", std::size("2024-01-31")) != Text::npos;
  const auto unit = call.has("unit") ? unit_of(call) : unit_for(is_fine ? 1 : 1000);
  const std::string zone = has_offset && !call.has("zone") ? "UTC" : zone_of(call);
  return parse_time(text,
                    {std::nullopt, arrow::timestamp(unit, zone), ambiguous_of(call), call.flag("strict")});
}

Term to_timestamp(Call& call) {
  Term x = call.get("x", refuse_numbers);
  if (x->type.is(Family::Text)) return timestamp_of_text(call, x);
  x = call.get("x", to_moment);
  const auto usual = unit_for(x->type.is(Family::Date) ? 1000 : x->type.tick());
  x = in_unit(x, arrow::timestamp(call.has("unit") ? unit_of(call) : usual, x->type.zone()));
  const Ambiguous ambiguous = ambiguous_of(call);
  if (!call.has("zone")) return x;
  return x->type.zone().empty() ? in_zone(x, zone_of(call), ambiguous)
                                : retype(x, timestamp_like(x->type, zone_of(call)));
}

Term to_date(Call& call) {
  const Term x = call.get("x", refuse_numbers);
  if (!x->type.is(Family::Text)) return day_of(call.get("x", to_moment));
  return parse_time(x, {.type = arrow::date32(), .strict = call.flag("strict")});
}

Term time_of_day(Term x) {
  x = refuse_numbers(x);
  if (x->type.is(Family::Text)) return parse_time(x, {.type = arrow::time64(arrow::TimeUnit::MICRO)});
  if (x->type.is(Family::Time)) return x;
  const Term steps = steps_since(x, kDay);
  const auto unit = unit_for(x->type.tick());
  return retype(steps, x->type.tick() > 1000 ? arrow::time32(unit) : arrow::time64(unit));
}

Term duration(Call& call) {
  const std::optional<Wide> nanoseconds = parse_duration(call.text("length"));
  if (!nanoseconds)
    call.reject(
        "length",
        "This is not a duration like \"30m\" or \"1d 12h\". The units are w, d, h, m, s, ms, us and ns.");
  Type type;
  for (const auto unit : arrow::TimeUnit::values()) {
    type = arrow::duration(unit);
    if (*nanoseconds % type.tick() == 0) break;
  }
  return fit(call.graph.constant(*nanoseconds / type.tick()), type);
}

Term total_seconds(Term x) {
  x = decode(x);
  if (x->type.is(Family::Null)) return to_float(x);
  if (!x->type.is(Family::Duration, Family::Time))
    fail_query("This needs a duration, such as the difference of two times, not {}.", x->type.name());
  return divide(steps_of(x), x->graph->constant(kSecond / x->type.tick()));
}

Term to_epoch(Call& call) {
  const Term x = call.get("x", to_moment);
  const Int tick = Type(arrow::duration(unit_of(call))).tick();
  if (tick <= x->type.tick()) return fit(x, arrow::int64(), x->type.tick() / tick);
  return floor_divide(steps_of(x), call.graph.constant(tick / x->type.tick()));
}

// Fractional counts of a unit, as the nearest steps of a type.
Term nearest_steps(Term count, Int tick, const Type& type) {
  return checked<Int, Float>(
      {fmt::format("nearest steps {}", tick), type, {to_float(count)}},
      [factor = tick / type.tick()](Int& steps, Float x) {
        const bool fits = std::abs(x) * static_cast<Float>(factor) < 0x1.fffp62;
        const Float whole = fits ? std::floor(x) : 0;
        const Float rest = std::nearbyint((fits ? x - whole : 0) * static_cast<Float>(factor));
        steps = static_cast<Int>(whole) * factor + static_cast<Int>(rest);
        return !fits;
      },
      [name = type.name()](Float x) { return fmt::format("{} does not fit in {}.", x, name); });
}

Term from_epoch(Call& call) {
  const Term count = call.get("x", to_number);
  const Type type = arrow::timestamp(unit_of(call), zone_of(call));
  if (count->type.is(Family::Integer)) return retype(to_whole(count), type);
  return nearest_steps(count, type.tick(),
                       arrow::timestamp(unit_for(std::min<Int>(type.tick(), 1000)), type.zone()));
}

Term make_date(Call& call) {
  const Terms parts = {call.get("year", to_whole), call.get("month", to_whole), call.get("day", to_whole)};
  return checked<Int, Int, Int, Int>(
      {"make date", arrow::date32(), parts},
      [](Int& number, Int year, Int month, Int day) {
        const bool is_real = exists({year, month, day});
        number = is_real ? day_number({year, month, day}) : 0;
        return !is_real;
      },
      [](Int year, Int month, Int day) {
        return fmt::format("There is no date with year {}, month {} and day {}.", year, month, day);
      });
}

Term make_time(Call& call) {
  const Terms parts = {call.get("hour", to_whole), call.get("minute", to_whole),
                       call.get("second", to_float)};
  return checked<Int, Int, Int, Float>(
      {"make time", arrow::time64(arrow::TimeUnit::MICRO), parts},
      [](Int& steps, Int hour, Int minute, Float second) {
        const bool is_real =
            hour >= 0 && hour < 24 && minute >= 0 && minute < 60 && second >= 0 && second < 60;
        const auto within = static_cast<Int>(is_real ? std::min(std::nearbyint(second * 1e6), 6e7 - 1) : 0);
        steps = is_real ? (hour * 60 + minute) * 60'000'000 + within : 0;
        return !is_real;
      },
      [](Int hour, Int minute, Float second) {
        return fmt::format("There is no time with hour {}, minute {} and second {}.", hour, minute, second);
      });
}

Term make_timestamp(Call& call) {
  const Term day = make_date(call);
  const Term local = add(day, retype(make_time(call), arrow::duration(arrow::TimeUnit::MICRO)));
  return in_zone(convert(local, arrow::timestamp(arrow::TimeUnit::MICRO)), zone_of(call), ambiguous_of(call));
}

}  // namespace

Ambiguous ambiguous_of(Call& call) {
  return static_cast<Ambiguous>(call.choice("ambiguous", {"error", "earlier", "later", "null"}));
}

arrow::TimeUnit::type unit_of(Call& call) {
  return arrow::TimeUnit::values()[call.choice("unit", {"s", "ms", "us", "ns"})];
}

std::string zone_of(Call& call) {
  if (!call.has("zone")) return "";
  std::string zone = call.text("zone");
  Zone::named(zone);
  return zone;
}

Term to_moment(Term term) {
  term = decode(term);
  if (term->type.is(Family::Null)) return convert(term, arrow::timestamp(arrow::TimeUnit::MICRO));
  if (term->type.is(Family::Date, Family::Timestamp)) return term;
  fail_query("This needs a date or a timestamp, not {}.{}", term->type.name(),
             term->type.is(Family::Text)
                 ? " Convert it with date(..) or parse_date(.., format), or read the file with a date_format."
             : term->type.is_number() ? " For a count since 1970, use from_epoch(..)."
                                      : "");
}

Term to_clock_or_moment(Term term) {
  return decode(term)->type.is(Family::Time) ? decode(term) : to_moment(term);
}

Term local_time(Term time) {
  if (time->type.zone().empty()) return time;
  const Zone& zone = Zone::named(time->type.zone());
  const Type type = timestamp_like(time->type, "");
  const Int per_second = kSecond / type.tick();
  if (zone.is_fixed()) {
    const Term offset =
        time->graph->constant(zone.at(0).offset * per_second, arrow::duration(unit_for(type.tick())));
    return zone.at(0).offset == 0 ? retype(time, type) : add(retype(time, type), offset);
  }
  return rowwise<Int>({"local time", type, {time}},
                      [=, &zone](Int steps) {
                        if (__builtin_add_overflow(
                                steps, zone.at(whole_seconds(steps, per_second)).offset * per_second, &steps))
                          refuse("The local time overflows its type.");
                        return std::optional(steps);
                      },
                      {.can_fail = true});
}

std::optional<Int> instant_of(Int local, Int per_second, const Zone& zone, Ambiguous ambiguous) {
  const Int seconds = whole_seconds(local, per_second);
  const Zone::Instants found = zone.instants_of(seconds);
  if (found.earlier != found.later && ambiguous == Ambiguous::Null) return std::nullopt;
  if (found.earlier != found.later && ambiguous == Ambiguous::Error) {
    refuse("{} is {} by the clocks in {}. Pass ambiguous = \"earlier\", \"later\" or \"null\".",
           show_value({&seconds}, arrow::timestamp(arrow::TimeUnit::SECOND)),
           found.is_skipped ? "skipped" : "repeated", zone.name());
  }
  const bool is_later =
      ambiguous == Ambiguous::Later || (ambiguous == Ambiguous::Forward && found.is_skipped);
  const Wide steps = local + (Wide{is_later ? found.later : found.earlier} - seconds) * per_second;
  if (steps != static_cast<Int>(steps)) refuse("The time overflows its type.");
  return static_cast<Int>(steps);
}

Term in_zone(Term local, const std::string& zone, Ambiguous ambiguous) {
  if (zone.empty()) return local;
  const Type type = timestamp_like(local->type, zone);
  if (zone == "UTC") return retype(local, type);
  return rowwise<Int>({fmt::format("in zone {}", static_cast<int>(ambiguous)),
                       type,
                       {local},
                       ambiguous == Ambiguous::Null ? Nulls::Possible : Nulls::FromArguments},
                      [=, per_second = kSecond / type.tick(), &rules = Zone::named(zone)](Int steps) {
                        return instant_of(steps, per_second, rules, ambiguous);
                      },
                      {.can_fail = true});
}

Term day_of(Term moment) {
  Term day = steps_of(local_time(moment));
  if (moment->type.tick() < kDay)
    day = floor_divide(day, moment->graph->constant(kDay / moment->type.tick()));
  return checked<Int, Int>(
      {"day", arrow::date32(), {day}},
      [](Int& result, Int number) {
        result = number;
        return (number < -kMostDays) | (number > kMostDays);
      },
      [](Int number) { return fmt::format("A time {} days from 1970 is beyond the calendar.", number); });
}

Term steps_since(Term time, Int cycle) {
  if (to_clock_or_moment(time)->type.is(Family::Date))
    fail_query("A date has no time of day. For its midnight, use timestamp(..).");
  return modulo(steps_of(local_time(time)), time->graph->constant(cycle / time->type.tick()));
}

std::optional<Wide> parse_duration(Text text) {
  constexpr std::pair<std::string_view, Int> kUnits[] = {
      {"ns", 1},           {"us", 1000},          {"ms", 1'000'000},      {"s", kSecond},
      {"m", 60 * kSecond}, {"h", 3600 * kSecond}, {"d", 86400 * kSecond}, {"w", 604800 * kSecond}};
  const bool negative = text.starts_with('-');
  text.remove_prefix(negative ? 1 : 0);
  Wide total = 0;
  do {
    std::string digits(text.substr(0, text.find_first_not_of("0123456789.")));
    text.remove_prefix(digits.size());
    const size_t point = std::min(digits.find('.'), digits.size());
    digits.erase(point, 1);
    const auto* unit =
        std::ranges::find_if(kUnits, [&](const auto& known) { return text.starts_with(known.first); });
    Int number = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
    if (unit == std::end(kUnits) || error != std::errc() || *end != '\0') return std::nullopt;
    const Wide parts = power_of_ten(static_cast<int>(digits.size() - point));
    if (Wide{number} * unit->second % parts != 0) return std::nullopt;
    total += Wide{number} * unit->second / parts;
    text.remove_prefix(std::min(text.find_first_not_of(' ', unit->first.size()), text.size()));
  } while (!text.empty());
  return negative ? -total : total;
}

void add_time_casts(Registry& registry) {
  registry.scalar("date(x, *, strict = true)",
                  "The date in text like \"2024-01-31\", or a timestamp's day in its zone. Unless strict, "
                  "other text gives null.",
                  to_date);
  registry.scalar("timestamp(x, zone = null, *, unit = null, ambiguous = \"error\", strict = true)",
                  "The time in text like \"2024-01-31 09:30\", or a date's midnight, in \"s\", \"ms\", "
                  "\"us\" (the usual unit) or \"ns\". With a zone, a time that has none is taken as local to "
                  "it, and one that has a zone is shown in it. Where the clocks skip or repeat a time, "
                  "ambiguous may be \"earlier\", \"later\" or \"null\".",
                  to_timestamp);
  registry.scalar("local_time(x)", "What the clocks in a timestamp's zone show, as a timestamp with no zone.",
                  [](Call& call) { return local_time(call.get("x", to_moment)); });
  registry.scalar("time_of_day(x)", "The time in text like \"09:30\", or a timestamp's time in its zone.",
                  [](Call& call) { return call.get("x", time_of_day); });
  registry.scalar("duration(length)",
                  "A length of time like \"30m\" or \"1d 12h\", in w, d, h, m, s, ms, us or ns.", duration);
  registry.scalar("total_seconds(x)", "A duration in seconds, as a float.",
                  [](Call& call) { return call.get("x", total_seconds); });
  registry.scalar("to_epoch(x, unit = \"s\")",
                  "The whole \"s\", \"ms\", \"us\" or \"ns\" since 1970 began in UTC, rounded down.",
                  to_epoch);
  registry.scalar("from_epoch(x, unit = \"s\", zone = null)",
                  "The timestamp so many units after 1970 began in UTC. Fractions count to the microsecond.",
                  from_epoch);
  registry.scalar("make_date(year, month, day)", "A date from its parts. An impossible one is an error.",
                  make_date);
  registry.scalar("make_time(hour, minute = 0, second = 0)",
                  "A time of day from its parts. The second may have a fraction.", make_time);
  registry.scalar(
      "make_timestamp(year, month, day, hour = 0, minute = 0, second = 0, *, zone = null, ambiguous = "
      "\"error\")",
      "A timestamp from its parts, which are local to the zone.", make_timestamp);
}

}  // namespace shoal

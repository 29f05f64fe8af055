// Conversions that are asked for, which also spell the literals of dates, times and durations.

#include <charconv>

#include <arrow/compute/api_scalar.h>
#include <arrow/compute/cast.h>

#include "functions/registry.h"
#include "functions/scalar/arrow_kernel.h"
#include "functions/scalar/elementwise.h"

namespace shoal {
namespace {

Term cast(Term x, const DataType& type, const std::string& complaint, bool drops_time = false) {
  auto options = std::make_shared<arrow::compute::CastOptions>(arrow::compute::CastOptions::Safe(type));
  options->allow_time_truncate = drops_time;
  return call_arrow("cast", x, options, complaint);
}

// Arrow's cast would read 0x1F as a number and 1e999 as infinity.
template <class Number>
Term parse_number(Term text, const char* wanted) {
  auto parse = [](Number& number, Text digits) {
    digits.remove_prefix(std::min(digits.find_first_not_of(' '), digits.size()));
    digits = digits.substr(0, digits.find_last_not_of(' ') + 1);
    if (digits.starts_with('+') && !digits.starts_with("+-")) digits.remove_prefix(1);
    number = 0;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number);
    return error != std::errc() || end != digits.end();
  };
  return checked<Number, Text>({"parse", plain_type(kLaneOf<Number>), {text}}, parse, [=](Text digits) {
    return fmt::format("{:?} is not {}.", digits.substr(0, 200), wanted);
  });
}

Term to_int(Term x) {
  x = decode(x);
  if (x->type.is(Family::Integer, Family::Bool, Family::Null)) return convert(x, arrow::int64());
  if (x->type.is(Family::Text)) return parse_number<Int>(x, "a whole number that fits in int64");
  if (x->type.is_temporal())
    fail_query("A {} has no one value as a number. Divide a duration by another.", x->type.name());
  return cast(x, arrow::int64(),
              "cannot become an int64 without loss. To drop a fraction, use round or floor first.");
}

Term parse_float(Term x) {
  x = decode(x);
  if (x->type.is(Family::Opaque)) return cast(x, arrow::float64(), "cannot become a float.");
  return x->type.is(Family::Text) ? parse_number<Float>(x, "a number that a float can hold") : to_float(x);
}

Term to_text(Term x) {
  x = decode(x);
  if (x->type.is(Family::Duration))
    fail_query("As text, a duration would lose its unit. Divide it by one first, such as duration(\"1s\").");
  return x->type.is(Family::Text) ? retype(x, x->type.arrow) : cast(x, arrow::utf8(), "cannot become text.");
}

Term refuse_numbers(Term x) {
  if (decode(x)->type.is_number()) fail_query("This needs text or a time, not {}.", x->type.name());
  return decode(x);
}

Term to_date(Term x) {
  return cast(refuse_numbers(x), arrow::date32(), "is not a date like \"2024-01-31\".", true);
}

// Whether text like "2024-01-31T09:30+01:00" or "..Z" says where its clock was.
Term has_offset(Term text) {
  return elementwise<Text>({"has offset", arrow::boolean(), {text}}, [](Text time) -> Bool {
    return time.find_first_of("Z+-", std::size("2024-01-31")) != Text::npos;
  });
}

Term local_time(Term x) {
  if (x->type.is(Family::Timestamp)) return x;
  return cast(x, arrow::timestamp(arrow::TimeUnit::MICRO),
              "is not a time like \"2024-01-31 09:30:00\". If it has an offset, pass a zone.");
}

Term in_zone(Term local, const std::string& zone) {
  try {
    return call_arrow("assume_timezone", local, std::make_shared<arrow::compute::AssumeTimezoneOptions>(zone),
                      fmt::format("is skipped or repeated by the clocks in {}.", zone));
  } catch (const Error& error) {
    if (Text(error.what()).starts_with("Cannot locate")) fail_query("No time zone is named {:?}.", zone);
    throw;
  }
}

Term to_timestamp(Call& call) {
  Graph& graph = call.graph;
  const Term x = call.get("x", refuse_numbers);
  const Term is_absolute =
      x->type.is(Family::Text) ? has_offset(x) : graph.constant(Bool{!x->type.zone().empty()});
  const bool is_literal_instant = x->type.is(Family::Text) && is_absolute->value<Bool>() == 1;
  if (!call.has("zone") && !is_literal_instant) return local_time(x);
  const std::string zone = call.has("zone") ? call.text("zone") : "UTC";
  if (!x->type.zone().empty()) {
    const auto unit = static_cast<const arrow::TimestampType&>(*x->type.arrow).unit();
    return retype(x, in_zone(graph.null(arrow::timestamp(unit)), zone)->type);
  }
  const Term local = in_zone(local_time(mask(x, is_true(negate(is_absolute)))), zone);
  if (!x->type.is(Family::Text)) return local;
  return choose(is_absolute,
                cast(mask(x, is_true(is_absolute)), local->type.arrow,
                     "is not a time like \"2024-01-31T09:30:00+01:00\"."),
                local);
}

// In nanoseconds, from parts like "1h30m" or "1.5d".
std::optional<Wide> parse_duration(std::string_view text) {
  constexpr Int kSecond = 1'000'000'000;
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

}  // namespace

void add_casts(Registry& registry) {
  registry.scalar("int(x)", "A number, a boolean or text as an int64. Losing a value is an error.",
                  [](Call& call) { return call.get("x", to_int); });
  registry.scalar("float(x)", "A number, a boolean or text as the nearest float64.",
                  [](Call& call) { return call.get("x", parse_float); });
  registry.scalar("text(x)", "Any plain value as text.", [](Call& call) { return call.get("x", to_text); });
  registry.scalar("date(x)", "The date in text like \"2024-01-31\", or a timestamp's day in its zone.",
                  [](Call& call) { return call.get("x", to_date); });
  registry.scalar(
      "timestamp(x, zone = null)",
      "The time in text like \"2024-01-31 09:30\", or a date's midnight. With a zone, a time that has none "
      "is taken as local to it, and one that has a zone is shown in it.",
      to_timestamp);
  registry.scalar("duration(length)",
                  "A length of time like \"30m\" or \"1d 12h\", in w, d, h, m, s, ms, us or ns.", duration);
}

}  // namespace shoal

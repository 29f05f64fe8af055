// Dates and times as text, in the letters of strftime. Names are English, whatever the locale.

#include "functions/scalar/text_kernel.h"
#include "functions/scalar/times.h"

namespace shoal {
namespace {

constexpr Text kDateLetters = "YymdejbBaAuwVG";
constexpr Text kClockLetters = "HIMSfp";
constexpr Text kZoneLetters = "zZ";

// No item takes more, not even the name of a zone.
constexpr size_t kLongestItem = 16;

char* put_two(char* out, Int value) {
  const auto small = static_cast<uint32_t>(value);
  out[0] = static_cast<char>('0' + small / 10);
  out[1] = static_cast<char>('0' + small % 10);
  return out + 2;
}

char* put_digits(char* out, uint32_t value, int digits) {
  for (int i = digits; i-- > 0; value /= 10) out[i] = static_cast<char>('0' + value % 10);
  return out + digits;
}

char* put_year(char* out, Int year) {
  if (year < 0) *out++ = '-';
  const auto size = static_cast<uint32_t>(std::abs(year));
  if (size > 9999) *out++ = static_cast<char>('0' + size / 10000);
  return put_two(put_two(out, size / 100 % 100), size % 100);
}

char* put_offset(char* out, Int offset) {
  *out++ = offset < 0 ? '-' : '+';
  offset = std::abs(offset);
  out = put_two(put_two(out, offset / 3600), offset / 60 % 60);
  return offset % 60 == 0 ? out : put_two(out, offset % 60);
}

char* put_text(char* out, Text text) { return std::ranges::copy(text.substr(0, kLongestItem), out).out; }

struct Moment {
  Int day;
  Civil date;
  uint32_t second;
  uint32_t nanosecond;
  const Zone::Period* period;
};

char* put_item(char* out, FormatItem item, const Moment& at) {
  if (item.letter == 0) {
    *out = item.detail;
    return out + 1;
  }
  switch (item.letter) {
    case 'Y': return put_year(out, at.date.year);
    case 'G': return put_year(out, civil_of(thursday_of(at.day)).year);
    case 'y': return put_two(out, (at.date.year % 100 + 100) % 100);
    case 'm': return put_two(out, at.date.month);
    case 'd': return put_two(out, at.date.day);
    case 'e':
      put_two(out, at.date.day);
      if (at.date.day < 10) *out = ' ';
      return out + 2;
    case 'j': return put_digits(out, day_of_year(at.day), 3);
    case 'V': return put_two(out, iso_week(at.day));
    case 'u': return put_digits(out, weekday_of(at.day) + 1, 1);
    case 'w': return put_digits(out, (weekday_of(at.day) + 1) % 7, 1);
    case 'b': return put_text(out, kMonthNames[at.date.month - 1].substr(0, 3));
    case 'B': return put_text(out, kMonthNames[at.date.month - 1]);
    case 'a': return put_text(out, kWeekdayNames[weekday_of(at.day)].substr(0, 3));
    case 'A': return put_text(out, kWeekdayNames[weekday_of(at.day)]);
    case 'H': return put_two(out, at.second / 3600);
    case 'I': return put_two(out, (at.second / 3600 + 11) % 12 + 1);
    case 'M': return put_two(out, at.second / 60 % 60);
    case 'S': return put_two(out, at.second % 60);
    case 'p': return put_text(out, at.second < kDaySeconds / 2 ? "AM" : "PM");
    case 'f': return put_digits(out, at.nanosecond, 9) - 9 + (item.detail == 0 ? 6 : item.detail);
    case 'z': return put_offset(out, at.period->offset);
    default: return put_text(out, at.period->abbreviation);
  }
}

void check_letters(const std::vector<FormatItem>& items, const Type& type) {
  for (const FormatItem item : items) {
    if (type.is(Family::Time) && kDateLetters.find(item.letter) != Text::npos)
      fail_query("A time of day has no date, which %{} needs.", item.letter);
    if (type.zone().empty() && kZoneLetters.find(item.letter) != Text::npos)
      fail_query("{} has no zone, which %{} needs.", type.name(), item.letter);
  }
}

Term format_time(Term time, const std::string& format) {
  const std::vector<FormatItem> items =
      split_format(format, fmt::format("{}{}{}", kDateLetters, kClockLetters, kZoneLetters));
  check_letters(items, time->type);
  if (time->type.is(Family::Date)) time = convert(time, arrow::timestamp(unit_for(time->type.tick())));
  auto write = [items, tick = time->type.tick(), per_second = kSecond / time->type.tick(),
                &zone = Zone::named(time->type.zone())](TextWriter& out, Int steps) {
    const Int instant = whole_seconds(steps, per_second);
    if (instant < -kMostDays * kDaySeconds || instant > kMostDays * kDaySeconds)
      refuse("A time {} days from 1970 is beyond the calendar.", instant / kDaySeconds);
    const Zone::Period& period = zone.at(instant);
    const Int day = floor_quotient(instant + period.offset, kDaySeconds);
    const Moment moment{
        day, civil_of(day), static_cast<uint32_t>(instant + period.offset - day * kDaySeconds),
        static_cast<uint32_t>((steps - static_cast<uint64_t>(instant) * per_second) * tick), &period};
    char* next = out.reserve(items.size() * kLongestItem);
    for (const FormatItem item : items) next = put_item(next, item, moment);
    out.advance_to(next);
  };
  return written<Int>({"format " + format, arrow::utf8(), {time}}, write, true);
}

}  // namespace

std::vector<FormatItem> split_format(Text format, Text letters) {
  std::vector<FormatItem> items;
  for (size_t at = 0; at < format.size(); ++at) {
    const Text rest = format.substr(at);
    if (rest[0] != '%' || rest.starts_with("%%")) {
      items.push_back({0, rest[0]});
      at += rest[0] == '%' ? 1 : 0;
    } else if (rest.starts_with("%F") || rest.starts_with("%T")) {
      std::ranges::copy(split_format(format[++at] == 'F' ? "%Y-%m-%d" : "%H:%M:%S", letters),
                        std::back_inserter(items));
    } else if (rest.starts_with("%3f") || rest.starts_with("%6f") || rest.starts_with("%9f")) {
      items.push_back({'f', static_cast<char>(rest[1] - '0')});
      at += 2;
    } else if (rest.size() > 1 && letters.find(rest[1]) != Text::npos) {
      items.push_back({format[++at], 0});
    } else {
      fail_query("The format cannot have {:?}. After % comes one of the letters {}FT, or another %.",
                 rest.substr(0, 2), letters);
    }
  }
  if (std::ranges::count(items, 0, &FormatItem::letter) == std::ssize(items))
    fail_query("A format is written with %, as in \"%Y-%m-%d %H:%M:%S\".");
  return items;
}

Term iso_text(Term time) {
  const Type& type = time->type;
  if (type.is(Family::Date)) return format_time(time, "%F");
  const Text fraction = type.tick() == 1        ? ".%9f"
                        : type.tick() == 1000   ? ".%6f"
                        : type.tick() < kSecond ? ".%3f"
                                                : "";
  const Text offset = type.zone().empty() ? "" : type.zone() == "UTC" ? "Z" : "%z";
  return format_time(time, fmt::format("{}{}{}", type.is(Family::Time) ? "%T" : "%F %T", fraction, offset));
}

void add_time_text(Registry& registry) {
  registry.scalar("format_time(x, format)",
                  "A date, time or timestamp as text, in a format for strftime like \"%d %b %Y %H:%M\".",
                  [](Call& call) {
                    const Term time = call.get("x", to_clock_or_moment);
                    const std::string format = call.text("format");
                    return blaming(call.expr("format"), [&] { return format_time(time, format); });
                  });
}

}  // namespace shoal

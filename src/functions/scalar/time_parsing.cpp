// Reading dates and times from text. Unlike strptime, this refuses what the calendar does not have.

#include "functions/scalar/text_kernel.h"
#include "functions/scalar/times.h"

namespace shoal {
namespace {

struct Fields {
  Civil date = {1970, 1, 1};
  Int day_of_year = 0;
  Int weekday = -1;
  Int hour = 0;
  Int minute = 0;
  Int second = 0;
  Int nanosecond = 0;
  bool is_afternoon = false;
  std::optional<Int> offset;
};

/// Takes things off the front of a text. Each method says whether they were there.
class Cursor {
 public:
  explicit Cursor(Text text) : text_(text) {}

  bool at_end() const { return text_.empty(); }

  bool byte(char wanted) {
    if (!text_.starts_with(wanted)) return false;
    text_.remove_prefix(1);
    return true;
  }

  bool spaces() {
    const size_t before = text_.size();
    while (byte(' ') || byte('\t')) continue;
    return text_.size() < before;
  }

  template <size_t kFewest, size_t kMost = kFewest>
  bool number(Int& value) {
    size_t digits = 0;
    Int read = 0;
    for (; digits < kMost && digits < text_.size() && static_cast<uint8_t>(text_[digits] - '0') < 10;
         ++digits)
      read = read * 10 + text_[digits] - '0';
    text_.remove_prefix(digits);
    value = read;
    return digits >= kFewest;
  }

  bool fraction(Int& nanoseconds) {
    const size_t before = text_.size();
    if (!number<1, 9>(nanoseconds)) return false;
    for (size_t digits = before - text_.size(); digits < 9; ++digits) nanoseconds *= 10;
    return true;
  }

  bool offset(std::optional<Int>& seconds) {
    Text rest = text_;
    seconds = take_offset(rest);
    text_ = rest;
    return seconds.has_value();
  }

  /// One of the names in any case, whole or its first three letters.
  bool name(std::span<const Text> names, Int first, Int& value) {
    auto same_letter = [](char a, char b) { return (a | 0x20) == (b | 0x20); };
    for (size_t index = 0; index < names.size(); ++index) {
      for (const Text spelling : {names[index], names[index].substr(0, 3)}) {
        if (!std::ranges::equal(text_.substr(0, spelling.size()), spelling, same_letter)) continue;
        text_.remove_prefix(spelling.size());
        value = first + static_cast<Int>(index);
        return true;
      }
    }
    return false;
  }

 private:
  Text text_;
};

bool read_iso_clock(Cursor& in, Fields& read) {
  if (!in.number<2>(read.hour)) return false;
  if (!in.byte(':')) return true;
  if (!in.number<2>(read.minute)) return false;
  if (!in.byte(':')) return true;
  return in.number<2>(read.second) && (!in.byte('.') || in.fraction(read.nanosecond));
}

bool read_iso(Cursor& in, Family family, Fields& read) {
  if (family == Family::Time) return read_iso_clock(in, read);
  if (!(in.number<4>(read.date.year) && in.byte('-') && in.number<2>(read.date.month) && in.byte('-') &&
        in.number<2>(read.date.day))) {
    return false;
  }
  if (family == Family::Date || in.at_end()) return true;
  return (in.byte(' ') || in.byte('T')) && read_iso_clock(in, read) &&
         (in.at_end() || in.offset(read.offset));
}

bool read_item(Cursor& in, FormatItem item, Fields& read) {
  constexpr Text kHalves[] = {"AM", "PM"};
  Int value = 0;
  switch (item.letter) {
    case 0: return item.detail == ' ' ? in.spaces() : in.byte(item.detail);
    case 'Y': return in.number<4>(read.date.year);
    case 'y':
      if (!in.number<2>(value)) return false;
      read.date.year = value + (value < 69 ? 2000 : 1900);
      return true;
    case 'm': return in.number<1, 2>(read.date.month);
    case 'e': in.spaces(); [[fallthrough]];
    case 'd': return in.number<1, 2>(read.date.day);
    case 'j': return in.number<1, 3>(read.day_of_year) && read.day_of_year > 0;
    case 'b':
    case 'B': return in.name(kMonthNames, 1, read.date.month);
    case 'a':
    case 'A': return in.name(kWeekdayNames, 0, read.weekday);
    case 'H': return in.number<1, 2>(read.hour);
    case 'I':
      if (!in.number<1, 2>(value) || value < 1 || value > 12) return false;
      read.hour = value % 12;
      return true;
    case 'p':
      if (!in.name(kHalves, 0, value)) return false;
      read.is_afternoon = value == 1;
      return true;
    case 'M': return in.number<1, 2>(read.minute);
    case 'S': return in.number<1, 2>(read.second);
    case 'f': return in.fraction(read.nanosecond);
    default: return in.offset(read.offset);
  }
}

// Seconds since 1970 on the text's own clock, if there is such a time.
std::optional<Int> seconds_of(const Fields& read) {
  if (!exists(read.date) || read.hour > 23 || read.minute > 59 || read.second > 59) return std::nullopt;
  Int day = day_number(read.date);
  if (read.day_of_year > 0) {
    day = day_number({read.date.year, 1, 1}) + read.day_of_year - 1;
    if (civil_of(day).year != read.date.year) return std::nullopt;
  }
  if (read.weekday >= 0 && read.weekday != weekday_of(day)) return std::nullopt;
  return day * kDaySeconds + (read.hour + (read.is_afternoon ? 12 : 0)) * 3600 + read.minute * 60 +
         read.second;
}

std::vector<FormatItem> items_to_read(const std::string& format) {
  std::vector<FormatItem> items = split_format(format, "YymdejbBaAHIMSfpz");
  auto is_space = [](FormatItem item) { return item.letter == 0 && item.detail == ' '; };
  items.erase(
      std::unique(items.begin(), items.end(), [&](auto a, auto b) { return is_space(a) && is_space(b); }),
      items.end());
  auto has = [&](Text letters) {
    return std::ranges::any_of(items,
                               [&](FormatItem item) { return letters.find(item.letter) != Text::npos; });
  };
  if (!has("Yy")) fail_query("The format needs a year: %Y, or %y for two digits.");
  if (has("de") && !has("mbB"))
    fail_query("The format has a day but no month. %m is the month, %M the minute.");
  if (has("M") && !has("HI"))
    fail_query("The format has a minute but no hour. %m is the month, %M the minute.");
  if (has("I") != has("p")) fail_query("%I, the hour from 1 to 12, and %p, AM or PM, need each other.");
  return items;
}

class TimeParser {
 public:
  explicit TimeParser(const TimeReading& reading)
      : reading_(reading),
        items_(reading.format ? items_to_read(*reading.format) : std::vector<FormatItem>()),
        zone_(reading.type.zone().empty() ? nullptr : &Zone::named(reading.type.zone())),
        per_second_(kSecond / reading.type.tick()) {}

  [[gnu::flatten]] std::optional<Int> operator()(Text text) const {
    Cursor in(text);
    Fields read;
    const bool fits =
        items_.empty()
            ? read_iso(in, reading_.type.family, read)
            : std::ranges::all_of(items_, [&](FormatItem item) { return read_item(in, item, read); });
    const std::optional<Int> seconds = fits && in.at_end() ? seconds_of(read) : std::nullopt;
    if (!seconds) {
      if (reading_.strict) refuse_text(text, fits && in.at_end());
      return std::nullopt;
    }
    if (reading_.type.is(Family::Date)) return floor_quotient(*seconds, kDaySeconds);
    // The text is sound in these cases, so they are errors even where unreadable text is not.
    if (read.offset && !zone_) complain(text, "has an offset, so pass a zone, such as zone = \"UTC\"");
    const Int fraction = whole_seconds(read.nanosecond * per_second_, kSecond);
    if (fraction * kSecond != read.nanosecond * per_second_)
      complain(text, reading_.type.is(Family::Time)
                         ? "has digits beyond the microsecond"
                         : "has digits that this unit lacks. Pass a finer one, such as unit = \"ns\"");
    const Wide steps = Wide{*seconds - read.offset.value_or(0)} * per_second_ + fraction;
    if (steps != static_cast<Int>(steps))
      complain(text, "is outside the years 1677 to 2262 that nanoseconds reach");
    if (!zone_ || read.offset) return static_cast<Int>(steps);
    return instant_of(static_cast<Int>(steps), per_second_, *zone_, reading_.ambiguous);
  }

 private:
  [[noreturn, gnu::noinline]] static void complain(Text text, Text complaint) {
    refuse("{} {}.", show_value({&text}, arrow::utf8()), complaint);
  }

  [[noreturn, gnu::noinline]] void refuse_text(Text text, bool has_the_form) const {
    if (has_the_form) complain(text, "does not exist on the calendar or the clock");
    if (reading_.format)
      complain(text, fmt::format("does not fit the format {:?}. To make it null, pass strict = false",
                                 *reading_.format));
    if (reading_.type.is(Family::Time)) complain(text, "is not a time of day like \"09:30:00\"");
    complain(text, reading_.type.is(Family::Date)
                       ? "is not a date like \"2024-01-31\". Use parse_date with its format, or read the "
                         "file with a date_format"
                       : "is not a time like \"2024-01-31 09:30:00\". Use parse_timestamp with its format");
  }

  TimeReading reading_;
  std::vector<FormatItem> items_;
  const Zone* zone_;
  Int per_second_;
};

Term parse_with_format(Call& call, const Type& type, Ambiguous ambiguous) {
  const Term text = call.get("x", to_characters);
  const TimeReading reading{call.text("format"), type, ambiguous, call.flag("strict")};
  blaming(call.expr("format"), [&] { items_to_read(call.text("format")); });
  return parse_time(text, reading);
}

}  // namespace

Term parse_time(Term text, const TimeReading& reading) {
  const std::string name = fmt::format("parse time {} {} {}", static_cast<int>(reading.ambiguous),
                                       reading.strict, reading.format.value_or(""));
  const bool gives_nulls = !reading.strict || reading.ambiguous == Ambiguous::Null;
  return rowwise<Text>({name, reading.type, {text}, gives_nulls ? Nulls::Possible : Nulls::FromArguments},
                       TimeParser(reading), {.can_fail = true});
}

void add_time_parsing(Registry& registry) {
  registry.scalar("parse_date(x, format, *, strict = true)",
                  "The date in text of a format for strptime, like \"%d/%m/%Y\". Text that does not fit, or "
                  "an impossible date, is an error, or null unless strict.",
                  [](Call& call) { return parse_with_format(call, arrow::date32(), Ambiguous::Error); });
  registry.scalar(
      "parse_timestamp(x, format, zone = null, *, unit = \"us\", ambiguous = \"error\", strict = true)",
      "The same for a time, like \"%d/%m/%Y %H:%M\". It is local to the zone, unless the format has %z.",
      [](Call& call) {
        const auto items = blaming(call.expr("format"), [&] { return items_to_read(call.text("format")); });
        const bool has_offset = std::ranges::count(items, 'z', &FormatItem::letter) > 0;
        const std::string zone = has_offset && !call.has("zone") ? "UTC" : zone_of(call);
        return parse_with_format(call, arrow::timestamp(unit_of(call), zone), ambiguous_of(call));
      });
}

}  // namespace shoal

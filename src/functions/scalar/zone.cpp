#include "functions/scalar/zone.h"

#include <map>
#include <mutex>

#include <arrow/vendored/datetime.h>

#include "core/errors.h"

namespace shoal {
namespace {

namespace date = arrow_vendored::date;

// Files of zones list their yearly changes up to this year, and Arrow does not read the rule that follows.
constexpr int kLastListedYear = 2037;

Int first_of_march(int year) {
  return date::sys_days(date::year(year) / 3 / 1).time_since_epoch().count() * kDaySeconds;
}

std::optional<Int> take_two_digits(Text& text, Int limit) {
  if (text.size() < 2 || text.substr(0, 2).find_first_not_of("0123456789") != Text::npos) return std::nullopt;
  const Int value = (text[0] - '0') * 10 + text[1] - '0';
  text.remove_prefix(2);
  return value < limit ? std::optional(value) : std::nullopt;
}

}  // namespace

std::optional<Int> take_offset(Text& text) {
  if (text.empty() || Text("Z+-").find(text[0]) == Text::npos) return std::nullopt;
  const char sign = text[0];
  text.remove_prefix(1);
  if (sign == 'Z') return 0;
  const std::optional<Int> hours = take_two_digits(text, 24);
  if (!hours) return std::nullopt;
  Int seconds = *hours * 3600;
  for (const Int unit : {60, 1}) {
    Text rest = text.substr(text.starts_with(':') ? 1 : 0);
    const std::optional<Int> count = take_two_digits(rest, 60);
    if (!count) break;
    seconds += *count * unit;
    text = rest;
  }
  return sign == '-' ? -seconds : seconds;
}

const Zone& Zone::named(Text name) {
  static std::mutex mutex;
  static std::map<std::string, Zone, std::less<>> zones;
  const std::lock_guard lock(mutex);
  const auto known = zones.find(name);
  return known != zones.end() ? known->second : zones.emplace(name, Zone(std::string(name))).first->second;
}

Zone::Zone(const std::string& name) : name_(name) {
  Text rest = name;
  const std::optional<Int> offset = name.empty() || name == "UTC" ? 0 : take_offset(rest);
  // Arrow's other functions know an offset as a zone only in the forms +01:00 and +0100.
  if (offset && (rest == name || (rest.empty() && (name.size() == 5 || name.size() == 6)))) {
    periods_.push_back({-kFar, *offset, name});
  } else {
    read_database(name);
    continue_yearly_changes();
    first_change_ = periods_.size() > 1 ? periods_[1].begin : 0;
  }
  buckets_ = {0};
  for (size_t index = 1; index < periods_.size(); ++index)
    buckets_.resize(((periods_[index].begin - first_change_) >> kBucketBits) + 1, index - 1);
  periods_.push_back({kFar, 0, ""});
}

void Zone::read_database(const std::string& name) {
  const date::time_zone* zone = nullptr;
  try {
    zone = date::locate_zone(name);
  } catch (const std::runtime_error&) {
    fail_query("No time zone is named {:?}.", name);
  }
  const date::sys_seconds end = date::sys_days(date::year(9999) / 1 / 1);
  for (date::sys_seconds time = date::sys_days(date::year(1) / 1 / 1); time < end;) {
    const date::sys_info info = zone->get_info(time);
    periods_.push_back(
        {periods_.empty() ? -kFar : time.time_since_epoch().count(), info.offset.count(), info.abbrev});
    time = info.end;
  }
}

// Rules name a weekday of a month. So each later year, taken from March on to leave the leap day last, copies
// a listed year that starts on the same weekday.
void Zone::continue_yearly_changes() {
  // Some files end in an entry that changes nothing.
  while (periods_.size() > 1 && periods_.back().offset == periods_.end()[-2].offset &&
         periods_.back().abbreviation == periods_.end()[-2].abbreviation) {
    periods_.pop_back();
  }
  const std::vector<Period> listed = periods_;
  const Int last = listed.back().begin;
  if (last < first_of_march(kLastListedYear) || last >= first_of_march(kLastListedYear + 1)) return;
  repeats_from_ = first_of_march(kLastListedYear + 1);
  for (int year = kLastListedYear + 1; year <= kLastListedYear + 402; ++year) {
    int model = kLastListedYear;
    while ((first_of_march(year) - first_of_march(model)) % (7 * kDaySeconds) != 0) --model;
    auto period = std::ranges::lower_bound(listed, first_of_march(model), {}, &Period::begin);
    for (; period != listed.end() && period->begin < first_of_march(model + 1); ++period) {
      periods_.push_back(*period);
      periods_.back().begin += first_of_march(year) - first_of_march(model);
    }
  }
}

Zone::Instants Zone::instants_of(Int local) const {
  if (local < -kFar / 2 || local > kFar / 2) throw ValueFailure{0, "The time is beyond the calendar."};
  const Int cycles = cycles_before(local);
  const Int time = local - cycles;
  // No offset reaches a day.
  const Period* period = period_at(time - kDaySeconds);
  while (period[1].begin + period->offset <= time) ++period;
  const Int instant = local - period->offset;
  if (time < period->begin + period->offset)
    return {instant, local - period[-1].offset, true, period->begin + cycles};
  const bool is_repeated = time >= period[1].begin + period[1].offset;
  return {instant, is_repeated ? local - period[1].offset : instant, false, 0};
}

}  // namespace shoal

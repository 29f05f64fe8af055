#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/values.h"

namespace shoal {

constexpr Int kDaySeconds = 86400;

/// Rounded down, for a positive divisor.
constexpr Int floor_quotient(Int value, Int divisor) {
  return value / divisor - (value % divisor < 0 ? 1 : 0);
}

/// A time zone's rules, as a table that answers in a few steps. Times are seconds since 1970.
class Zone {
 public:
  struct Period {
    Int begin;
    Int offset;
    std::string abbreviation;
  };

  /// When the clocks show a time. The two differ where the clocks repeat or skip it; a skipped time is
  /// taken by the offsets after and before the `change`.
  struct Instants {
    Int earlier;
    Int later;
    bool is_skipped;
    Int change;
  };

  /// "Europe/Oslo", "UTC" or "+01:00". No name gives UTC. Zones last as long as the process.
  static const Zone& named(Text name);

  const std::string& name() const { return name_; }
  bool is_fixed() const { return periods_.size() == 2; }
  const Period& at(Int instant) const { return *period_at(instant - cycles_before(instant)); }
  Instants instants_of(Int local) const;

 private:
  // The calendar repeats after 400 years, weekdays included.
  static constexpr Int kCycle = 146097 * kDaySeconds;
  static constexpr int kBucketBits = 22;
  static constexpr Int kFar = Int{1} << 62;

  explicit Zone(const std::string& name);
  void read_database(const std::string& name);
  void continue_yearly_changes();

  Int cycles_before(Int time) const {
    return time < repeats_from_ + kCycle ? 0 : (time - repeats_from_) / kCycle * kCycle;
  }
  const Period* period_at(Int instant) const {
    instant = std::clamp(instant, -kFar, kFar - 1);
    const Int bucket = std::clamp<Int>((instant - first_change_) >> kBucketBits, 0, std::ssize(buckets_) - 1);
    const Period* period = &periods_[buckets_[bucket]];
    while (period[1].begin <= instant) ++period;
    return period;
  }

  std::string name_;
  /// The last one only marks the end.
  std::vector<Period> periods_;
  /// For each stretch of 48 days, the period that ends in it or spans it.
  std::vector<uint16_t> buckets_;
  Int first_change_ = 0;
  Int repeats_from_ = kFar;
};

/// Takes an offset like "Z", "+01", "+0100" or "+01:00" off the front of a text, and gives its seconds.
std::optional<Int> take_offset(Text& text);

}  // namespace shoal

#pragma once

#include "graph/graph.h"

namespace shoal {

/// Room for one block of every step of a sweep.
class Registers {
 public:
  Registers(size_t ids, size_t steps, size_t block_rows)
      : values(ids),
        data_bytes_(round_up(block_rows * sizeof(Wide))),
        stride_(data_bytes_ + round_up(block_rows)),
        rooms_(steps * stride_) {}

  Output room(size_t position) const {
    std::byte* start = rooms_.bytes() + position * stride_;
    return {start, reinterpret_cast<Bool*>(start + data_bytes_)};
  }

  /// By the steps' ids.
  std::vector<Values> values;

 private:
  static size_t round_up(size_t bytes) { return (bytes + kCacheLine - 1) / kCacheLine * kCacheLine; }

  size_t data_bytes_;
  size_t stride_;
  Memory rooms_;
};

/// Where the arguments of a sweep's steps lie, listed once: a block pushes the graph out of the first-level
/// cache, and following it anew took a tenth of a simple sweep.
class Wiring {
 public:
  struct Range {
    uint32_t begin = 0;
    uint32_t size = 0;
  };

  explicit Wiring(const Registers& registers) : registers_(registers) {}

  Range connect(const Terms& arguments) {
    const Range range{static_cast<uint32_t>(sources_.size()), static_cast<uint32_t>(arguments.size())};
    for (const Term argument : arguments)
      sources_.push_back({&registers_.values[argument->id], width_of(argument->type.lane)});
    latest_.resize(std::max(latest_.size(), arguments.size()));
    return range;
  }

  /// The block's values from the row `from` on, until the next call.
  Inputs read(Range range, size_t from = 0) {
    for (size_t index = 0; index < range.size; ++index) {
      const auto [values, width] = sources_[range.begin + index];
      latest_[index] = values->from(from, width);
    }
    return {latest_.data(), range.size};
  }

 private:
  const Registers& registers_;
  std::vector<std::pair<const Values*, size_t>> sources_;
  std::vector<Values> latest_;
};

}  // namespace shoal

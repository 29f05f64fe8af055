#include "stages/executor.h"

#include "core/errors.h"

namespace shoal {

void address(const std::vector<Frame>& slices, Outcome& outcome) {
  for (size_t target = 0; target < slices.size(); ++target) {
    const Frame& slice = slices[target];
    if (slice.rows() > 0) outcome.parcels.push_back({target, {nullptr, slice.rows(), bytes_of(slice)}});
  }
}

void check_collected(double bytes) {
  if (bytes > static_cast<double>(memory_limit())) {
    fail_data(
        "The result needs more than the {} of memory that this machine allows. Write it to a file instead.",
        show_bytes(static_cast<double>(memory_limit())));
  }
}

Expr conforming_to(const Frame& shape, const Expr& fill) {
  return call("conform to", {object("shape", share({shape})), fill});
}

std::string show_bytes(double bytes) {
  constexpr std::array kUnits = {"bytes", "kB", "MB", "GB", "TB"};
  size_t unit = 0;
  for (; bytes >= 999.5 && unit + 1 < kUnits.size(); ++unit) bytes /= 1000;
  return fmt::format("{:.3g} {}", bytes, kUnits[unit]);
}

}  // namespace shoal

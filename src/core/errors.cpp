#include "core/errors.h"

#include <algorithm>
#include <cctype>
#include <vector>

namespace shoal {
namespace {

// Edits that turn one name into the other. Case is free, and swapping two neighbours is one edit.
size_t edit_distance(std::string_view a, std::string_view b) {
  auto same = [&](size_t i, size_t j) {
    return std::tolower(static_cast<unsigned char>(a[i])) == std::tolower(static_cast<unsigned char>(b[j]));
  };
  std::vector<std::vector<size_t>> cost(a.size() + 1, std::vector<size_t>(b.size() + 1));
  for (size_t i = 0; i <= a.size(); ++i) {
    for (size_t j = 0; j <= b.size(); ++j) {
      if (i == 0 || j == 0) {
        cost[i][j] = i + j;
        continue;
      }
      const size_t replace = cost[i - 1][j - 1] + (same(i - 1, j - 1) ? 0 : 1);
      cost[i][j] = std::min({cost[i - 1][j] + 1, cost[i][j - 1] + 1, replace});
      if (i > 1 && j > 1 && same(i - 1, j - 2) && same(i - 2, j - 1)) {
        cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
      }
    }
  }
  return cost.back().back();
}

}  // namespace

void check(const arrow::Status& status) {
  if (status.ok()) return;
  if (status.IsOutOfMemory())
    fail_data(
        "There is not enough memory: {}. To stream files and spill to disk, use scan, or set a lower memory.",
        status.message());
  fail_data("{}", status.message());
}

std::string did_you_mean(std::string_view name, std::span<const std::string> known) {
  constexpr size_t kLongestName = 200;  // the distance is quadratic
  const std::string* best = nullptr;
  size_t best_distance = (name.size() + 1) / 3 + 1;
  for (const std::string& candidate : known) {
    if (std::max(name.size(), candidate.size()) > kLongestName) continue;
    if (const size_t distance = edit_distance(name, candidate); distance < best_distance) {
      best = &candidate;
      best_distance = distance;
    }
  }
  return best ? fmt::format(" Did you mean \"{}\"?", *best) : "";
}

std::string counted(int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", fmt::group_digits(count), noun, count == 1 ? "" : "s");
}

}  // namespace shoal

// Prints the seconds of a pipeline's best call, and its rows. Usage: time_query PIPELINE INPUT LOOKUP

#include <chrono>
#include <iostream>
#include <shoal/shoal.h>

int main(int count, char** arguments) try {
  using Clock = std::chrono::steady_clock;
  if (count != 4) return 2;
  const auto input = shoal::read({arguments[2]}).to_arrow();
  const shoal::Table lookup = shoal::read({arguments[3]});
  auto best = Clock::duration::max();
  int64_t rows = 0;
  const auto end = Clock::now() + std::chrono::milliseconds(500);
  for (int call = 0; call < 4 || Clock::now() < end; ++call) {
    const shoal::Table fresh(input);  // a Table remembers its grouping
    const auto start = Clock::now();
    const shoal::Table result = fresh.query(arguments[1], {{"lookup", lookup}});
    best = std::min(best, Clock::now() - start);
    rows = result.nrow();
  }
  std::cout << std::chrono::duration<double>(best).count() << ' ' << rows << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

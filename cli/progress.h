#pragma once

#include <chrono>

#include "shoal/watch.h"

namespace shoal::cli {

/// While it lives, work that takes more than a moment shows a bar on standard error, which is a terminal.
class ProgressBar {
 public:
  ProgressBar();
  ~ProgressBar() { erase(); }

  /// To be called before anything else is written to the terminal. A signal handler may call it.
  static void erase();

 private:
  void draw(const Progress& progress) const;

  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  Watch watch_;
};

/// The columns of the terminal behind a file descriptor, if it tells them.
std::optional<int> terminal_width(int file);

}  // namespace shoal::cli

#include "progress.h"

#include <algorithm>
#include <atomic>
#include <csignal>
#include <sys/ioctl.h>
#include <unistd.h>

#include <fmt/format.h>

namespace shoal::cli {
namespace {

constexpr std::string_view kEraseLine = "\r\x1b[K";

std::atomic<bool> is_shown = false;

// A bar that cannot be written is no reason to stop the work.
void put(std::string_view text) {
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, text.data(), text.size());
}

void erase_and_end(int signal) {
  ProgressBar::erase();
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

}  // namespace

std::optional<int> terminal_width(int file) {
  winsize size{};
  return ioctl(file, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? std::optional(size.ws_col) : std::nullopt;
}

ProgressBar::ProgressBar() : watch_([this](const Progress& progress) { draw(progress); }) {
  for (const int signal : {SIGINT, SIGTERM}) {
    if (std::signal(signal, erase_and_end) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
}

void ProgressBar::erase() {
  if (is_shown.exchange(false)) put(kEraseLine);
}

void ProgressBar::draw(const Progress& progress) const {
  constexpr double kDelay = 0.5;
  constexpr int kCells = 24;
  constexpr int kRunner = 4;  // the cells that move to and fro where the share is not known
  const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  if (seconds < kDelay) return;
  std::string cells(kCells, ' ');
  std::string share;
  if (progress.share) {
    const double done = std::clamp(*progress.share, 0.0, 1.0);
    std::fill_n(cells.begin(), static_cast<int>(done * kCells), '#');
    share = fmt::format(" {:2}%", static_cast<int>(done * 100));
  } else {
    constexpr int kWay = kCells - kRunner;
    std::fill_n(cells.begin() + std::abs(static_cast<int>(seconds * kWay) % (2 * kWay) - kWay), kRunner, '#');
  }
  const std::string line = fmt::format("[{}]{} {:.0f}s {}", cells, share, seconds, progress.activity);
  // A line that wrapped could not be erased.
  const size_t room = terminal_width(STDERR_FILENO).value_or(80) - 1;
  is_shown = true;
  put(fmt::format("\r{}\x1b[K", line.substr(0, room)));
}

}  // namespace shoal::cli

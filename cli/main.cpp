#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <set>
#include <sys/ioctl.h>
#include <unistd.h>

#include <arrow/array/array_base.h>
#include <arrow/table.h>
#include <fmt/format.h>

#include "command.h"
#include "shoal/shoal.h"

namespace shoal::cli {
namespace {

constexpr int kBadData = 1;
constexpr int kBadCommand = 2;

bool wants_color() {
  auto variable = [](const char* name) {
    const char* value = std::getenv(name);
    return std::string_view(value == nullptr ? "" : value);
  };
  return isatty(STDOUT_FILENO) != 0 && variable("NO_COLOR").empty() && variable("TERM") != "dumb";
}

void report(std::string_view message) { std::fputs((safe_for_terminal(message) + "\n").c_str(), stderr); }

void print(const std::string& text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw Error(Error::Kind::Data, fmt::format("Cannot write standard output: {}.", std::strerror(errno)));
  }
}

LazyTable scan_input(Input input) {
  if (input.paths.empty()) {
    if (isatty(STDIN_FILENO) != 0)
      throw Error(Error::Kind::Query, "Name a file to read, or pipe one in. See shoal --help.");
    input.paths = {"-"};
  }
  return scan(input.paths, input.options);
}

void show(const LazyTable& result, const Command& command) {
  const bool for_terminal =
      command.output == "-" && command.write_options.format.empty() && isatty(STDOUT_FILENO) != 0;
  if (!for_terminal && !command.rows) return result.write(command.output, command.write_options);
  PrintOptions options;
  options.max_rows = command.rows.value_or(options.max_rows);
  options.color = wants_color();
  if (winsize size{}; ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0)
    options.width = size.ws_col;
  print(result.collect().to_text(options) + "\n");
}

void run(const Command& command) {
  if (command.threads) set_threads(*command.threads);
  const LazyTable input = scan_input(command.input);
  Tables tables;
  for (const auto& [name, table] : command.tables) tables.emplace(name, scan_input(table));
  const LazyTable result = input.query(command.pipeline, tables);
  if (!command.explain) return show(result, command);
  const std::string plan = safe_for_terminal(result.explain());
  print(plan.ends_with('\n') ? plan : plan + "\n");
}

}  // namespace
}  // namespace shoal::cli

int main(int argc, char** argv) {
  using namespace shoal::cli;
  // A reader that has seen enough, such as head, is no failure; a file size limit is one, with a message.
  std::signal(SIGPIPE, [](int /*signal*/) { _exit(0); });
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    const auto request = parse_command(argc, argv);
    if (const auto* text = std::get_if<std::string>(&request)) {
      print(*text);
    } else {
      run(std::get<Command>(request));
    }
    return 0;
  } catch (const shoal::Error& error) {
    report(error.what());
    return error.kind() == shoal::Error::Kind::Query ? kBadCommand : kBadData;
  } catch (const std::bad_alloc&) {
    report("There is not enough memory.");
  } catch (const std::exception& error) {
    report(error.what());
  }
  return kBadData;
}

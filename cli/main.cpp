#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <unistd.h>

#include <arrow/table.h>
#include <fmt/format.h>

#include "command.h"
#include "progress.h"
#include "shoal/shoal.h"

namespace shoal::cli {
namespace {

constexpr int kBadData = 1;
constexpr int kBadCommand = 2;

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

bool obeys_escapes(int file) { return isatty(file) != 0 && variable("TERM") != "dumb"; }

void report(std::string_view message) {
  ProgressBar::erase();
  std::fputs((safe_for_terminal(message) + "\n").c_str(), stderr);
}

void print(const std::string& text) {
  ProgressBar::erase();
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw Error(Error::Kind::Data, fmt::format("Cannot write standard output: {}.", std::strerror(errno)));
  }
}

LazyTable scan_input(Input input, const RunOptions& run) {
  if (input.paths.empty()) {
    if (isatty(STDIN_FILENO) != 0)
      throw Error(Error::Kind::Query, "Name a file to read, or pipe one in. See shoal --help.");
    input.paths = {"-"};
  }
  input.options.warn = [](const std::string& message) { report("warning: " + message); };
  return scan(input.paths, input.options, run.spill_directory);
}

bool wants_aligned_table(const Command& command) {
  return command.rows ||
         (command.output == "-" && command.write_options.format.empty() && isatty(STDOUT_FILENO) != 0);
}

// Rows that go to a terminal as they come, or to a program that may print there, would mix with the bar.
bool wants_progress(const Command& command) {
  if (!obeys_escapes(STDERR_FILENO)) return false;
  if (command.explain || wants_aligned_table(command)) return true;
  std::error_code ignored;
  const auto output =
      std::filesystem::status(command.output == "-" ? "/dev/stdout" : command.output, ignored);
  return !is_fifo(output) && !is_socket(output) && !(command.output == "-" && isatty(STDOUT_FILENO) != 0);
}

void show(const LazyTable& result, const Command& command) {
  if (!wants_aligned_table(command))
    return result.write(command.output, command.write_options, command.run_options);
  PrintOptions options;
  options.max_rows = command.rows.value_or(options.max_rows);
  options.color = obeys_escapes(STDOUT_FILENO) && variable("NO_COLOR").empty();
  options.width = terminal_width(STDOUT_FILENO).value_or(options.width);
  print(result.collect(command.run_options).to_text(options) + "\n");
}

// Reading a pipe may take long, and cannot be done twice, so a slip in the pipeline is reported first.
void check_syntax(const Command& command) {
  const LazyTable nothing = Table(arrow::Table::MakeEmpty(arrow::schema({})).ValueOrDie());
  Tables tables;
  for (const auto& [name, table] : command.tables) tables.emplace(name, nothing);
  try {
    static_cast<void>(nothing.query(command.pipeline, tables));
  } catch (const Error&) {
    if (access(command.pipeline.c_str(), F_OK) != 0) throw;
    throw Error(Error::Kind::Query,
                fmt::format("The pipeline comes first, as in: shoal 'head(10)' {}", command.pipeline));
  }
}

void run(const Command& command) {
  check_syntax(command);
  if (command.threads) set_threads(*command.threads);
  std::optional<ProgressBar> bar;
  if (wants_progress(command)) bar.emplace();
  const LazyTable input = scan_input(command.input, command.run_options);
  Tables tables;
  for (const auto& [name, table] : command.tables)
    tables.emplace(name, scan_input(table, command.run_options));
  const LazyTable result = input.query(command.pipeline, tables);
  if (!command.explain) return show(result, command);
  const std::string plan = safe_for_terminal(result.explain(command.run_options));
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

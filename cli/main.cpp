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

Table read_input(Input input) {
  if (input.paths.empty()) {
    if (isatty(STDIN_FILENO) != 0)
      throw Error(Error::Kind::Query, "Name a file to read, or pipe one in. See shoal --help.");
    input.paths = {"-"};
  }
  return read(input.paths, input.options);
}

// Stands in for the columns that were not read, so that an error about a misspelt name can suggest them.
Table with_empty_columns(const Table& table, const std::set<std::string>& names) {
  arrow::FieldVector fields = table.to_arrow()->fields();
  arrow::ChunkedArrayVector columns = table.to_arrow()->columns();
  for (const std::string& name : names) {
    fields.push_back(arrow::field(name, arrow::null()));
    columns.push_back(
        std::make_shared<arrow::ChunkedArray>(std::make_shared<arrow::NullArray>(table.nrow())));
  }
  return Table(arrow::Table::Make(arrow::schema(fields), columns, table.nrow()));
}

void show(const Table& result, const Command& command) {
  const bool for_terminal =
      command.output == "-" && command.write_options.format.empty() && isatty(STDOUT_FILENO) != 0;
  if (!for_terminal && !command.rows) return result.write(command.output, command.write_options);
  PrintOptions options;
  options.max_rows = command.rows.value_or(options.max_rows);
  options.color = wants_color();
  if (winsize size{}; ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0)
    options.width = size.ws_col;
  print(result.to_text(options) + "\n");
}

void run(Command command) {
  if (command.threads) set_threads(*command.threads);
  const Pipeline pipeline(command.pipeline);
  std::set<std::string> unread;
  command.input.options.needs_column = [&](const std::string& name) {
    if (pipeline.needs_column(name)) return true;
    unread.insert(name);
    return false;
  };
  const Table input = read_input(command.input);
  Tables tables;
  for (const auto& [name, table] : command.tables) tables.emplace(name, read_input(table));

  auto answer = [&](const Table& table) {
    if (!command.explain) return show(pipeline.run(table, tables), command);
    const std::string plan = safe_for_terminal(pipeline.explain(table, tables));
    print(plan.ends_with('\n') ? plan : plan + "\n");
  };
  try {
    answer(input);
  } catch (const Error& error) {
    // The same error again, now with every name to suggest.
    if (error.kind() == Error::Kind::Query && !unread.empty()) {
      static_cast<void>(pipeline.explain(with_empty_columns(input, unread), tables));
    }
    throw;
  }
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

#pragma once

#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "shoal/lazy.h"

namespace shoal::cli {

struct Input {
  std::vector<std::string> paths;
  ReadOptions options;
};

/// What the command line asks for.
struct Command {
  std::string pipeline;
  Input input;
  std::map<std::string, Input> tables;
  std::string output = "-";
  WriteOptions write_options;
  RunOptions run_options;
  std::optional<int64_t> rows;  ///< Of an aligned table.
  std::optional<int> threads;
  bool explain = false;
};

/// The command to run, or the text that answers `--help`, `--list` or `--version`.
/// A bad command is an Error of the kind Query.
std::variant<Command, std::string> parse_command(int argc, const char* const* argv);

}  // namespace shoal::cli

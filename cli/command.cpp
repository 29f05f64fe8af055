#include "command.h"

#include <algorithm>
#include <fstream>
#include <sstream>

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include "shoal/shoal.h"

namespace shoal::cli {
namespace {

constexpr std::string_view kIntroduction = R"(Run a pipeline on CSV, TSV, Parquet, Arrow or JSON Lines files.

Usage: shoal 'PIPELINE' [FILE...] [OPTIONS]

Examples:
  shoal 'head(5)' flights.csv
  shoal 'group_by(carrier) | summarize(delay = mean(arr_delay))' flights.csv
  shoal 'group_by(day) | mutate(share = x / sum(x))' '*.csv.gz' -o out.parquet
  shoal 'join(planes, on = tailnum)' flights.csv -t planes=planes.tsv
  cat codes.csv | shoal 'count(zip)' --types zip=text
  shoal 'sort(time)' 'log/*.parquet' -o sorted.parquet --memory 2GB
  shoal --list verbs

No file means standard input, and several files are one table. A terminal gets
an aligned table, and a pipe gets every row as CSV. The exit status is 1 for
bad data or I/O, and 2 for a bad command or pipeline.
)";

[[noreturn]] void reject(const std::string& message) { throw Error(Error::Kind::Query, message); }

// Fits 80 columns. CLI11 would wrap the examples, and let the options run over.
class NarrowHelp : public CLI::Formatter {
 public:
  std::string make_help(const CLI::App* app, std::string /*name*/, CLI::AppFormatMode mode) const override {
    return std::string(kIntroduction) + make_groups(app, mode);
  }

  std::string make_option(const CLI::Option* option, bool /*is_positional*/) const override {
    const std::string value = option->get_items_expected_max() == 0 ? "" : " " + option->get_type_name();
    return fmt::format("  {}{}\n     {}\n", option->get_name(false, true), value, option->get_description());
  }
};

std::pair<std::string, std::string> split_at(char mark, const std::string& text, std::string_view usage) {
  const size_t at = text.find(mark);
  if (at == 0 || at == std::string::npos) reject(fmt::format("Expected {}, not \"{}\".", usage, text));
  return {text.substr(0, at), text.substr(at + 1)};
}

std::string replaced(std::string text, char from, char to) {
  std::ranges::replace(text, from, to);
  return text;
}

// Each use of such a flag takes one value, so that files may follow it.
CLI::Option* add_repeatable(CLI::App& app, const std::string& flag, const std::string& help,
                            const std::function<void(const std::string&)>& apply) {
  const CLI::callback_t apply_all = [apply](const CLI::results_t& values) {
    std::ranges::for_each(values, apply);
    return true;
  };
  return app.add_option(flag, apply_all, help)->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
}

template <class Options>
void add_file_options(CLI::App& app, Options& options, const std::string& group,
                      const std::function<std::string(const std::string&)>& flag_of) {
  for (const OptionHelp& option : Options::help()) {
    add_repeatable(app, flag_of(replaced(option.name, '_', '-')),
                   option.help + (option.repeats ? " (repeatable)" : ""),
                   [&options, name = option.name](const std::string& value) { options.set(name, value); })
        ->type_name(option.value)
        ->group(group);
  }
}

void add_table_options(CLI::App& app, std::map<std::string, Input>& tables) {
  add_repeatable(app, "-t,--table", "Another table, for the pipeline to name", [&](const std::string& text) {
    const auto [name, path] = split_at('=', text, "-t NAME=FILE");
    tables[name].paths.push_back(path);
  })->type_name("NAME=FILE");
  add_repeatable(app, "--table-option", "A reading option for such a table, like codes.types=zip=text",
                 [&](const std::string& text) {
                   constexpr std::string_view kUsage = "--table-option NAME.OPTION=VALUE";
                   const auto [target, value] = split_at('=', text, kUsage);
                   const auto [name, option] = split_at('.', target, kUsage);
                   if (!tables.contains(name))
                     reject(fmt::format("--table-option names \"{}\", but no -t does.", name));
                   tables[name].options.set(replaced(option, '-', '_'), value);
                 })
      ->type_name("NAME.OPTION=VALUE");
}

std::string listing(const std::string& what) {
  std::string text;
  for (const Entry& entry : catalog()) {
    const std::string group = entry.kind == "verb" ? "verbs" : "functions";
    if (what == group || what == entry.kind + "s" || what == entry.name) {
      text += fmt::format("{}\n    {}\n", entry.signature, entry.summary);
    }
  }
  if (text.empty()) {
    reject(fmt::format(
        "Nothing is named \"{}\". --list takes verbs, functions, aggregates, windows, scalars, or one name.",
        what));
  }
  return text;
}

std::string text_of(const std::string& path) {
  const std::ifstream file(path);
  std::ostringstream text;
  if (!(text << file.rdbuf())) reject(fmt::format("Cannot read a pipeline from {}.", path));
  return text.str();
}

}  // namespace

std::variant<Command, std::string> parse_command(int argc, const char* const* argv) {
  Command command;
  std::vector<std::string> arguments;
  std::optional<std::string> pipeline_file;
  std::optional<std::string> list;

  CLI::App app("", "shoal");
  app.formatter(std::make_shared<NarrowHelp>());
  app.set_help_flag("-h,--help", "Show this help");
  app.set_version_flag("--version", fmt::format("shoal {}", version()), "Show the version");
  // Taken as they are: CLI11 would split an argument in brackets, such as a glob, into a list.
  app.allow_extras();
  app.add_option("--list", list, "Describe the verbs, the functions, or one by name")->type_name("WHAT");
  app.add_option("-f,--file", pipeline_file, "Read the pipeline from a file")->type_name("FILE");
  add_table_options(app, command.tables);
  app.add_option("-o,--output", command.output, "Write to a file, whole or not at all")->type_name("FILE");
  app.add_option("--rows", command.rows, "Show an aligned table of up to N rows, even in a pipe")
      ->type_name("N")
      ->excludes("--output");
  app.add_flag("--explain", command.explain, "Show the plan in place of the result");
  app.add_option("--threads", command.threads, "The number of threads; by default every core")
      ->type_name("N");
  app.add_option_function<std::string>(
         "--memory", [&](const std::string& size) { command.run_options.memory = parse_bytes(size); },
         "Spill to disk past this, like 2GB; by default half of the machine's memory")
      ->type_name("SIZE");
  app.add_option("--spill-directory", command.run_options.spill_directory,
                 "Where to spill; by default TMPDIR, else /var/tmp")
      ->type_name("DIRECTORY")
      ->check(CLI::ExistingDirectory.description(""));
  add_file_options(app, command.input.options, "READING",
                   [](const std::string& name) { return name == "format" ? "--input-format" : "--" + name; });
  add_file_options(app, command.write_options, "WRITING", [](const std::string& name) {
    return name == "format" || name == "compression" ? "--" + name : "--output-" + name;
  });

  try {
    app.parse(argc, argv);
  } catch (const CLI::CallForHelp&) {
    return app.help();
  } catch (const CLI::CallForVersion& answer) {
    return fmt::format("{}\n", answer.what());
  } catch (const CLI::ParseError& error) {
    reject(fmt::format("{}. See shoal --help.", error.what()));
  }
  bool options_ended = false;
  for (const std::string& argument : app.remaining()) {
    if (options_ended || argument == "-" || !argument.starts_with('-')) {
      arguments.push_back(argument);
    } else if (argument == "--") {
      options_ended = true;
    } else {
      reject(fmt::format("There is no option {}. See shoal --help.", argument));
    }
  }
  if (list) return listing(*list);
  if (command.rows && *command.rows < 0) reject("--rows must be a whole number.");

  if (pipeline_file) {
    command.pipeline = text_of(*pipeline_file);
  } else if (arguments.empty()) {
    reject("Give a pipeline, as in: shoal 'head(5)' data.csv. See shoal --help.");
  } else {
    command.pipeline = arguments.front();
    arguments.erase(arguments.begin());
  }
  command.input.paths = arguments;
  return command;
}

}  // namespace shoal::cli

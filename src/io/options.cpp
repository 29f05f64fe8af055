#include <charconv>
#include <span>

#include <fmt/ranges.h>

#include "core/errors.h"
#include "io/text.h"
#include "shoal/file_options.h"

namespace shoal {
namespace {

// An option's value as it was typed.
struct Setting {
  std::string name;
  std::string text;

  [[noreturn]] void reject(std::string_view expected) const {
    fail_query("The option {} must be {}, not {}.", name, expected, io::excerpt(text));
  }

  char character() const {
    if (text == "\\t" || text == "tab") return '\t';
    if (text.size() != 1) reject("one ASCII character");
    return text.front();
  }

  std::optional<char> character_or_none() const {
    if (text.empty() || io::lowered(text) == "none") return std::nullopt;
    return character();
  }

  bool boolean() const {
    const std::string word = io::lowered(text);
    if (word != "true" && word != "false") reject("true or false");
    return word == "true";
  }

  int64_t count() const {
    int64_t value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc() || end != text.data() + text.size() || value < 0) reject("a whole number");
    return value;
  }
};

template <class Options>
struct Option {
  OptionHelp help;
  void (*apply)(Options&, const Setting&);
};

void add_type(ReadOptions& options, const Setting& value) {
  const size_t equals = value.text.rfind('=');
  if (equals == std::string::npos) value.reject("a column and its type, like zip=text");
  options.types[value.text.substr(0, equals)] = value.text.substr(equals + 1);
}

void add_null_value(ReadOptions& options, const Setting& value) {
  if (!options.null_values) options.null_values.emplace();
  options.null_values->push_back(value.text);
}

std::vector<Option<ReadOptions>> read_options() {
  return {
      {{"format", "FORMAT", "csv, tsv, parquet, arrow or jsonl, whatever the extension"},
       [](auto& options, auto& value) { options.format = value.text; }},
      {{"columns", "NAME", "Read only this column", true},
       [](auto& options, auto& value) { options.columns.push_back(value.text); }},
      {{"encoding", "NAME", "The encoding of text that is not UTF-8, like windows-1252"},
       [](auto& options, auto& value) { options.encoding = value.text; }},
      {{"delimiter", "CHAR", "The character between cells, or tab"},
       [](auto& options, auto& value) { options.delimiter = value.character(); }},
      {{"quote", "CHAR", "The character around quoted cells, or none"},
       [](auto& options, auto& value) { options.quote = value.character_or_none(); }},
      {{"decimal", "CHAR", "The decimal mark: a point or a comma"},
       [](auto& options, auto& value) { options.decimal = value.character(); }},
      {{"skip", "N", "The number of lines above the header"},
       [](auto& options, auto& value) { options.skip = value.count(); }},
      {{"header", "BOOL", "false if the first row is data"},
       [](auto& options, auto& value) { options.header = value.boolean(); }},
      {{"trim", "BOOL", "false to keep the spaces around unquoted text"},
       [](auto& options, auto& value) { options.trim = value.boolean(); }},
      {{"empty_rows", "BOOL", "false to drop rows whose cells are all empty"},
       [](auto& options, auto& value) { options.empty_rows = value.boolean(); }},
      {{"types", "NAME=TYPE", "A column's type: text, int, float, bool, date, ..", true}, add_type},
      {{"null_values", "TEXT", "What means null in every column, in place of NA, N/A and null", true},
       add_null_value},
      {{"date_format", "FORMAT", "How dates are spelled, like %d/%m/%Y"},
       [](auto& options, auto& value) { options.date_format = value.text; }},
  };
}

std::vector<Option<WriteOptions>> write_options() {
  return {
      {{"format", "FORMAT", "csv, tsv, parquet, arrow, arrows or jsonl, whatever the extension"},
       [](auto& options, auto& value) { options.format = value.text; }},
      {{"compression", "NAME", "none, gzip or zstd; inside Parquet also snappy or lz4"},
       [](auto& options, auto& value) { options.compression = value.text; }},
      {{"delimiter", "CHAR", "The character between cells, or tab"},
       [](auto& options, auto& value) { options.delimiter = value.character(); }},
      {{"decimal", "CHAR", "The decimal mark: a point or a comma"},
       [](auto& options, auto& value) { options.decimal = value.character(); }},
      {{"header", "BOOL", "false to leave out the column names"},
       [](auto& options, auto& value) { options.header = value.boolean(); }},
  };
}

template <class Options>
void set_option(const std::vector<Option<Options>>& known, Options& options, const Setting& setting) {
  std::vector<std::string> names;
  for (const auto& option : known) {
    if (option.help.name == setting.name) return option.apply(options, setting);
    names.push_back(option.help.name);
  }
  fail_query(
      "No option is named \"{}\".{} The options are {}.", setting.name,
      did_you_mean(setting.name == "sep" || setting.name == "separator" ? "delimiter" : setting.name, names),
      fmt::format("{}", fmt::join(names, ", ")));
}

template <class Options>
std::vector<OptionHelp> help_of(const std::vector<Option<Options>>& known) {
  std::vector<OptionHelp> result;
  result.reserve(known.size());
  for (const auto& option : known) result.push_back(option.help);
  return result;
}

}  // namespace

void ReadOptions::set(std::string_view name, std::string_view value) {
  set_option(read_options(), *this, {std::string(name), std::string(value)});
}

void WriteOptions::set(std::string_view name, std::string_view value) {
  set_option(write_options(), *this, {std::string(name), std::string(value)});
}

std::vector<OptionHelp> ReadOptions::help() { return help_of(read_options()); }
std::vector<OptionHelp> WriteOptions::help() { return help_of(write_options()); }

}  // namespace shoal

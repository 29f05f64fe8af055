#include "io/json/parse.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <unordered_set>

#include <arrow/array.h>
#include <arrow/io/memory.h>
#include <arrow/json/reader.h>
#include <arrow/table.h>

#include "core/errors.h"
#include "io/text.h"

namespace shoal::io::json {
namespace {

constexpr std::string_view kBlanks = " \t\r\n";

// The position of the quote that closes a string, or of the line break that shows it to be unclosed.
size_t string_end(std::string_view text, size_t open) {
  size_t at = open + 1;
  while (at < text.size() && text[at] != '"' && text[at] != '\n') at += text[at] == '\\' ? 2 : 1;
  return at;
}

[[noreturn]] void fail_at(const Source& source, std::string_view rest, std::string_view cause) {
  fail_data("{}: {}: {}.", source.place(rest.data()), cause,
            excerpt(rest.substr(0, rest.find_first_of("\r\n"))));
}

bool is_in_number(char c) { return is_digit(c) || c == '.' || c == 'e' || c == 'E' || c == '+' || c == '-'; }

// What Arrow does not tell.
struct Outline {
  size_t last_object = 0;
  std::vector<double> long_integers;  // their sizes, as a float rounds them
};

// Looks at the first objects. Arrow overflows its stack on deep nesting, and names no line for stray text.
Outline outline_of(const Source& source, std::string_view text,
                   int64_t objects = std::numeric_limits<int64_t>::max()) {
  constexpr int kDeepest = 500;
  constexpr size_t kExactDigits = std::numeric_limits<double>::digits10;
  Outline outline;
  int depth = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (is_space(c) || is_line_break(c)) continue;
    if (depth == 0) {
      if (c != '{')
        fail_at(source, text.substr(at), "JSON Lines has one object on each line, but this is none");
      outline.last_object = at;
      if (--objects == 0) break;
    }
    if (c == '"') {
      at = string_end(text, at);
    } else if (c == '{' || c == '[') {
      if (++depth > kDeepest)
        fail_at(source, text.substr(outline.last_object),
                fmt::format("The nesting is deeper than {}", kDeepest));
    } else if (c == '}' || c == ']') {
      --depth;
    } else if (is_digit(c)) {
      const std::string_view number{text.begin() + at,
                                    std::find_if_not(text.begin() + at, text.end(), is_in_number)};
      if (number.size() > kExactDigits && std::ranges::all_of(number, is_digit)) {
        std::from_chars(number.begin(), number.end(), outline.long_integers.emplace_back());
      }
      at += number.size() - 1;
    }
  }
  return outline;
}

void collect_large_floats(const std::shared_ptr<arrow::ArrayData>& data, std::unordered_set<double>& sizes) {
  for (const auto& child : data->child_data) collect_large_floats(child, sizes);
  if (data->type->id() != arrow::Type::DOUBLE) return;
  for (const std::optional<double> value : arrow::DoubleArray(data)) {
    if (value && std::abs(*value) >= 0x1p53) sizes.insert(std::abs(*value));
  }
}

}  // namespace

size_t object_start(std::string_view text, uint64_t offset) {
  if (offset == 0) return 0;
  for (size_t at = line_end(text, offset); at < text.size(); at = line_end(text, at)) {
    const size_t before = text.find_last_not_of(kBlanks, at - 1);
    at = std::min(text.find_first_not_of(kBlanks, at), text.size());
    // An object may span lines, and hold others.
    const bool is_inner = before != std::string_view::npos &&
                          std::string_view("[,:").find(text[before]) != std::string_view::npos;
    if (!is_inner && text.substr(at).starts_with('{')) return at;
  }
  return text.size();
}

Objects::Objects(const Source& source, std::string_view text) : source_(source), text_(text) {
  source.check_utf8(text);
  if (text.size() >= std::numeric_limits<int32_t>::max())
    fail_at(source, text, "An object from here on is longer than 2 GB");
  long_integers_ = outline_of(source, text).long_integers;
}

arrow::Result<TablePointer> Objects::parse(const std::shared_ptr<arrow::Schema>& schema) const {
  if (text_.find_first_not_of(kBlanks) == std::string_view::npos) return arrow::Table::MakeEmpty(schema);
  auto parsing = arrow::json::ParseOptions::Defaults();
  parsing.explicit_schema = schema;
  // One block, since Arrow counts the rows in its messages from the start of one.
  const arrow::json::ReadOptions reading{false, static_cast<int32_t>(text_.size() + 1)};
  const auto input = std::make_shared<arrow::io::BufferReader>(std::make_shared<arrow::Buffer>(text_));
  return unwrap(arrow::json::TableReader::Make(arrow::default_memory_pool(), input, reading, parsing))
      ->Read();
}

// Arrow's messages end with the number of the object, where people look for a line.
TablePointer Objects::parse_or_fail(const std::shared_ptr<arrow::Schema>& schema) const {
  const auto table = parse(schema);
  if (table.ok()) return *table;
  constexpr std::string_view kRow = " in row ";
  const std::string message = printable(table.status().message());
  const size_t suffix = message.rfind(kRow);
  if (suffix == std::string::npos) fail_data("Cannot read {}: {}", source_.name, message);
  const int64_t row = std::strtoll(&message[suffix + kRow.size()], nullptr, 10);
  fail_at(source_, text_.substr(outline_of(source_, text_, row + 1).last_object),
          message.substr(0, message.find_last_not_of('.', suffix - 1) + 1));
}

bool Objects::has_rounded_integer(const arrow::ChunkedArray& column) const {
  if (long_integers_.empty()) return false;
  std::unordered_set<double> sizes;
  for (const auto& chunk : column.chunks()) collect_large_floats(chunk->data(), sizes);
  return std::ranges::any_of(long_integers_, [&](double size) { return sizes.contains(size); });
}

}  // namespace shoal::io::json

// Patterns in RE2's syntax, through Arrow. RE2 never backtracks, so the time is linear in the text.
// It takes 70 ns or more for each text, so it sees only those that have the pattern's plain parts.

#include <arrow/compute/api_scalar.h>

#include "functions/registry.h"
#include "functions/scalar/arrow_kernel.h"
#include "functions/scalar/pattern_outline.h"
#include "functions/scalar/text_kernel.h"

namespace shoal {
namespace {

using enum ArrowCall::Otherwise;

template <class Options>
Term call_re2(const char* function, Term text, const Options& options, const Outline& outline,
              ArrowCall::Otherwise without_match) {
  ArrowCall call{function, std::make_shared<Options>(options), "is too much for this pattern."};
  call.otherwise = without_match;
  if (!outline.alternatives.empty()) call.sift = std::bind_front(&Outline::sift, outline);
  return call_arrow(call, text, without_match == Null ? Nulls::Possible : Nulls::FromArguments);
}

std::string pattern_of(Call& call) {
  const std::string pattern = call.text("pattern");
  try {
    call_arrow({"match_substring_regex", std::make_shared<arrow::compute::MatchSubstringOptions>(pattern)},
               call.graph.null(arrow::utf8()));
  } catch (const Error& error) {
    const Text cause = error.what();
    const bool looks_around = pattern.find("(?=") != Text::npos || pattern.find("(?!") != Text::npos ||
                              pattern.find("(?<=") != Text::npos || pattern.find("(?<!") != Text::npos;
    call.reject("pattern", fmt::format("This is not a pattern that RE2 accepts: {}. {}",
                                       cause.substr(cause.find(": ") + 2),
                                       looks_around ? "RE2 cannot look ahead or behind."
                                                    : "For plain text, use contains or replace."));
  }
  return pattern;
}

// The one text that a pattern matches, wherever it stands, if that is all it does.
std::optional<std::string> plain_text_of(Text pattern) {
  const Outline outline = outline_of(pattern);
  if (!outline.is_exact || outline.alternatives.size() > 1) return std::nullopt;
  const Clue& clue = outline.alternatives[0][0];
  return clue.at_start || clue.at_end ? std::nullopt : std::optional(clue.text);
}

Term contains(Call& call) {
  const Term x = call.get("x", to_characters);
  const std::string pattern = pattern_of(call);
  const Outline outline = outline_of(pattern);
  if (!outline.is_exact)
    return call_re2("match_substring_regex", x, arrow::compute::MatchSubstringOptions(pattern), outline,
                    False);
  return row_step({"has plain " + pattern, arrow::boolean(), {x}},
                  [outline](Inputs arguments, size_t count, Output room) {
                    outline.sift({arguments[0].as<Text>(), count}, room.as<Bool>());
                    return Values{room.data, arguments[0].valid};
                  });
}

Term replace_all(Term text, const std::string& pattern, const std::string& replacement) {
  return call_re2("replace_substring_regex", text,
                  arrow::compute::ReplaceSubstringOptions(pattern, replacement), outline_of(pattern), Itself);
}

size_t group_number(Call& call, const std::vector<CapturingGroup>& groups) {
  if (!call.has("group")) return std::min<size_t>(groups.size(), 1);
  if (call.constant("group", "a number or a name", {Family::Integer, Family::Text})->type.is(Family::Text)) {
    const std::string name = call.text("group");
    const auto found = std::ranges::find(groups, name, &CapturingGroup::name);
    if (found == groups.end() || name.empty())
      call.reject("group", fmt::format("The pattern has no group named {:?}.", name));
    return found - groups.begin() + 1;
  }
  const size_t number = call.whole("group", 0);
  if (number > groups.size())
    call.reject("group", fmt::format("The pattern has {}.", counted(std::ssize(groups), "group")));
  return number;
}

// Arrow extracts all groups, and only named ones. So the wanted one gets a name, and no other captures.
Term extract(Call& call) {
  const Term x = call.get("x", to_characters);
  std::string pattern = pattern_of(call);
  const std::vector<CapturingGroup> groups = groups_of(pattern);
  const size_t wanted = group_number(call, groups);
  const Outline outline = outline_of(pattern);
  for (size_t number = groups.size(); number > 0; --number) {
    const CapturingGroup& group = groups[number - 1];
    pattern.replace(group.begin, group.end - group.begin, number == wanted ? "(?P<part>" : "(?:");
  }
  if (wanted == 0) pattern = "(?P<part>" + pattern + ")";
  return call_re2("extract_regex", x, arrow::compute::ExtractRegexOptions(pattern), outline, Null);
}

Term replace(Call& call) {
  const Term x = call.get("x", to_characters);
  const std::string pattern = pattern_of(call);
  const std::string replacement = call.text("new");
  const size_t groups = groups_of(pattern).size();
  for (size_t at = replacement.find('\\'); at != Text::npos; at = replacement.find('\\', at + 2)) {
    const char next = replacement[at + 1];
    if (next != '\\' && (next < '0' || next > '9' || static_cast<size_t>(next - '0') > groups)) {
      call.reject("new",
                  fmt::format("A backslash here must be followed by another, by 0 for the whole match, "
                              "or by a group's number. The pattern has {}.",
                              counted(static_cast<int64_t>(groups), "group")));
    }
  }
  if (const auto plain = plain_text_of(pattern); plain && replacement.find('\\') == Text::npos)
    return call.binder.bind(shoal::call("replace", {call.expr("x"), Expr(*plain), Expr(replacement)}));
  return replace_all(x, pattern, replacement);
}

Int count_plain(Text text, Text part) {
  Int count = 0;
  for (size_t at = search(text, part); at != Text::npos; at = search(text, part), ++count)
    text.remove_prefix(at + part.size());
  return count;
}

Term count_matches(Call& call) {
  const Term x = call.get("x", to_characters);
  const std::string pattern = pattern_of(call);
  if (const auto plain = plain_text_of(pattern))
    return elementwise<Text, Text>({"count plain", arrow::int64(), {x, call.graph.constant(Text(*plain))}},
                                   [](Text text, Text part) { return count_plain(text, part); });
  // Arrow's own count starts afresh after each match, so that ^a would match "aaa" three times. Here each
  // match adds a byte instead.
  return elementwise<Text, Text>(
      {"added bytes", arrow::int64(), {x, replace_all(x, pattern, "\\0.")}},
      [](Text plain, Text marked) { return std::ssize(marked) - std::ssize(plain); });
}

}  // namespace

void add_regular_expressions(Registry& registry) {
  registry.scalar("regex_contains(x, pattern)",
                  "Whether a regular expression matches anywhere in it. Anchor it with ^ and $.", contains);
  registry.scalar("regex_extract(x, pattern, group = null)",
                  "A group of the first match, by number or name, or null if there is no match. By default "
                  "the first group, or the whole match (0) if the pattern has none.",
                  extract);
  registry.scalar("regex_replace(x, pattern, new)",
                  "With new in place of every match. In it, \\1 stands for the first group, and so on.",
                  replace);
  registry.scalar("regex_count(x, pattern)", "The number of matches that do not overlap.", count_matches);
}

}  // namespace shoal

// Patterns in RE2's syntax, through Arrow. RE2 never backtracks, so the time is linear in the text.

#include <arrow/compute/api_scalar.h>

#include "functions/registry.h"
#include "functions/scalar/arrow_kernel.h"
#include "functions/scalar/text_kernel.h"

namespace shoal {
namespace {

template <class Options, class... Settings>
Term call_re2(const char* function, Term text, Nulls nulls, const Settings&... settings) {
  return call_arrow({function, std::make_shared<Options>(settings...), "is too much for this pattern."}, text,
                    nulls);
}

Term matches(Term text, const std::string& pattern) {
  return call_re2<arrow::compute::MatchSubstringOptions>("match_substring_regex", text, Nulls::FromArguments,
                                                         pattern);
}

Term replace_all(Term text, const std::string& pattern, const std::string& replacement) {
  return call_re2<arrow::compute::ReplaceSubstringOptions>("replace_substring_regex", text,
                                                           Nulls::FromArguments, pattern, replacement);
}

// A pattern that only lists a few plain texts needs no RE2, which takes four times as long.
std::optional<Term> match_plain_texts(Term text, Text pattern) {
  constexpr int kFew = 4;
  if (pattern.find_first_of("\\.^$*+?()[]{}") != Text::npos || std::ranges::count(pattern, '|') >= kFew)
    return std::nullopt;
  std::vector<std::string> parts(1);
  for (const char byte : pattern) byte == '|' ? parts.emplace_back() : parts.back() += byte;
  return elementwise<Text>(
      {fmt::format("contains any {}", pattern), arrow::boolean(), {text}}, [parts](Text whole) -> Bool {
        return std::ranges::any_of(parts, [=](Text part) { return search(whole, part) != Text::npos; });
      });
}

std::string pattern_of(Call& call) {
  const std::string pattern = call.text("pattern");
  try {
    matches(call.graph.null(arrow::utf8()), pattern);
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

struct Group {
  std::string name;
  /// Of its opening, such as `(` or `(?P<name>`, in the pattern.
  size_t begin;
  size_t end;
};

// The capturing groups of a valid pattern.
std::vector<Group> groups_of(Text pattern) {
  std::vector<Group> groups;
  size_t first_in_class = Text::npos;
  for (size_t at = 0; at < pattern.size(); ++at) {
    const Text rest = pattern.substr(at);
    if (rest.starts_with("\\Q")) {
      at = std::min(pattern.find("\\E", at), pattern.size()) + 1;
    } else if (rest.starts_with('\\')) {
      ++at;
    } else if (first_in_class != Text::npos) {
      if (rest.starts_with("[:") && rest.find(":]") != Text::npos) at += rest.find(":]") + 1;
      if (rest.starts_with(']') && at > first_in_class) first_in_class = Text::npos;
    } else if (rest.starts_with('[')) {
      first_in_class = at + (rest.starts_with("[^") ? 2 : 1);
    } else if (rest.starts_with("(?P<") || rest.starts_with("(?<")) {
      const size_t name = rest.find('<') + 1;
      groups.push_back({std::string(rest.substr(name, rest.find('>') - name)), at, at + rest.find('>') + 1});
    } else if (rest.starts_with('(') && !rest.starts_with("(?")) {
      groups.push_back({"", at, at + 1});
    }
  }
  return groups;
}

size_t group_number(Call& call, const std::vector<Group>& groups) {
  if (!call.has("group")) return std::min<size_t>(groups.size(), 1);
  if (call.constant("group", "a number or a name", {Family::Integer, Family::Text})->type.is(Family::Text)) {
    const std::string name = call.text("group");
    const auto found = std::ranges::find(groups, name, &Group::name);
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
  const std::vector<Group> groups = groups_of(pattern);
  const size_t wanted = group_number(call, groups);
  for (size_t number = groups.size(); number > 0; --number) {
    const Group& group = groups[number - 1];
    pattern.replace(group.begin, group.end - group.begin, number == wanted ? "(?P<part>" : "(?:");
  }
  if (wanted == 0) pattern = "(?P<part>" + pattern + ")";
  return call_re2<arrow::compute::ExtractRegexOptions>("extract_regex", x, Nulls::Possible, pattern);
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
  return replace_all(x, pattern, replacement);
}

// Arrow's own count starts afresh after each match, so that ^a would match "aaa" three times. Here each match
// adds a byte instead.
Term count_matches(Call& call) {
  const Term x = call.get("x", to_characters);
  return elementwise<Text, Text>(
      {"added bytes", arrow::int64(), {x, replace_all(x, pattern_of(call), "\\0.")}},
      [](Text plain, Text marked) { return std::ssize(marked) - std::ssize(plain); });
}

}  // namespace

void add_regular_expressions(Registry& registry) {
  registry.scalar("regex_contains(x, pattern)",
                  "Whether a regular expression matches anywhere in it. Anchor it with ^ and $.",
                  [](Call& call) {
                    const Term x = call.get("x", to_characters);
                    const std::string pattern = pattern_of(call);
                    const std::optional<Term> plain = match_plain_texts(x, pattern);
                    return plain ? *plain : matches(x, pattern);
                  });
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

#include "functions/scalar/pattern_outline.h"

#include <cctype>
#include <numeric>
#include <utility>

#include "core/vector.h"
#include "functions/scalar/utf8.h"

namespace shoal {
namespace {

size_t length_of_class(Text rest) {
  const size_t first = rest.starts_with("[^") ? 2 : 1;
  size_t at = first;
  for (; at < rest.size() && (rest[at] != ']' || at == first); ++at) {
    if (rest[at] == '\\') {
      ++at;
    } else if (rest.substr(at).starts_with("[:") && rest.find(":]", at + 2) != Text::npos) {
      at = rest.find(":]", at + 2) + 1;
    }
  }
  return at + 1;
}

// Of a character, an escape, a quotation, a class, a count or a group's opening.
size_t length_of_token(Text rest) {
  if (rest.starts_with("\\Q")) return std::min(rest.find("\\E"), rest.size()) + 2;
  if (rest.starts_with('\\')) return 2;
  if (rest.starts_with('[')) return length_of_class(rest);
  if (rest.starts_with('{')) return rest.find_first_not_of("0123456789,}", 1);
  if (rest.starts_with("(?")) return rest.find_first_of(">:)") + 1;
  return next_character(rest, 0);
}

std::vector<Text> tokens_of(Text pattern) {
  std::vector<Text> tokens;
  for (; !pattern.empty(); pattern.remove_prefix(tokens.back().size()))
    tokens.push_back(pattern.substr(0, length_of_token(pattern)));
  return tokens;
}

// Flags change what plain text means, these escapes reach beyond their token, and a range that ends in a
// bracket looks like a named class.
bool is_obscure(Text token) {
  return (token.starts_with("(?") && token.ends_with(')')) ||
         (token[0] == '\\' && Text("QpPx01234567").find(token[1]) != Text::npos) ||
         token.find("-[:") != Text::npos;
}

// The character that a token stands for, or nothing.
Text plain_character(Text token) {
  if (token[0] == '\\') return std::ispunct(static_cast<uint8_t>(token[1])) != 0 ? token.substr(1) : "";
  return Text(".^$*+?([{").find(token[0]) == Text::npos ? token : "";
}

// Tokens without their groups' contents, cut at each bar that is left.
std::vector<std::vector<Text>> alternatives_of(std::span<const Text> tokens) {
  std::vector<std::vector<Text>> alternatives(1);
  int depth = 0;
  for (const Text token : tokens) {
    if (depth == 0 && token == "|") {
      alternatives.emplace_back();
    } else if (depth == 0) {
      alternatives.back().push_back(token);
    }
    depth += int{token[0] == '('} - int{token[0] == ')'};
  }
  return alternatives;
}

// The runs of plain characters, which may be empty. Any other token stands between two of them.
std::vector<Clue> runs_of(std::span<const Text> tokens) {
  std::vector<Clue> runs(1);
  for (size_t index = 0; index < tokens.size(); ++index) {
    const bool is_last = index + 1 == tokens.size();
    const bool repeats = !is_last && Text("*+?{").find(tokens[index + 1][0]) != Text::npos;
    const Text character = plain_character(tokens[index]);
    if (tokens[index] == "^" && index == 0 && !repeats) {
      runs.back().at_start = true;
    } else if (tokens[index] == "$" && is_last) {
      runs.back().at_end = true;
    } else if (character.empty() || repeats) {
      runs.emplace_back();
    } else {
      runs.back().text += character;
    }
  }
  return runs;
}

// Moves the rows that have the clue to the front, and returns them.
[[gnu::flatten]] std::span<Index> rows_with(const Clue& clue, const Text* texts, std::span<Index> rows) {
  auto keep = [=](auto test) {
    size_t kept = 0;
    for (const Index row : rows) {
      rows[kept] = row;
      kept += test(texts[row]) ? 1 : 0;
    }
    return rows.first(kept);
  };
  const Text part = clue.text;
  if (clue.at_start && clue.at_end) return keep([=](Text text) { return same_text(text, part); });
  if (!clue.at_start && !clue.at_end)
    return keep([=](Text text) { return search(text, part) != Text::npos; });
  return keep([part, at_start = clue.at_start](Text text) {
    return stands_at(text, at_start ? 0 : text.size() - part.size(), part, text.size() >= part.size());
  });
}

}  // namespace

std::vector<CapturingGroup> groups_of(Text pattern) {
  std::vector<CapturingGroup> groups;
  for (const Text token : tokens_of(pattern)) {
    if (token != "(" && !(token.starts_with("(?") && token.ends_with('>'))) continue;
    const Text name = token == "(" ? "" : token.substr(0, token.size() - 1).substr(token.find('<') + 1);
    const size_t begin = token.data() - pattern.data();
    groups.push_back({std::string(name), begin, begin + token.size()});
  }
  return groups;
}

void Outline::sift(std::span<const Text> texts, Bool* flags) const {
  std::fill_n(flags, texts.size(), alternatives.empty());
  for_blocks(0, texts.size(), [&](size_t begin, size_t count) {
    Index room[kBlockRows];
    for (const std::vector<Clue>& clues : alternatives) {
      std::span rows(room, count);
      std::iota(rows.begin(), rows.end(), begin);
      for (const Clue& clue : clues) rows = rows_with(clue, texts.data(), rows);
      for (const Index row : rows) flags[row] = 1;
    }
  });
}

Outline outline_of(Text pattern) {
  // One search takes about a tenth of the time of RE2's.
  constexpr size_t kMostAlternatives = 6;
  constexpr size_t kMostClues = 2;
  const std::vector<Text> tokens = tokens_of(pattern);
  if (std::ranges::any_of(tokens, is_obscure)) return {};
  Outline outline{.is_exact = true};
  for (const std::vector<Text>& alternative : alternatives_of(tokens)) {
    std::vector<Clue> clues = runs_of(alternative);
    outline.is_exact &= clues.size() == 1;
    std::erase_if(clues, [](const Clue& clue) { return clue.text.empty(); });
    if (clues.empty() || outline.alternatives.size() == kMostAlternatives) return {};
    std::ranges::sort(clues, std::greater(), [](const Clue& clue) {
      return std::pair(clue.at_start || clue.at_end, clue.text.size());
    });
    clues.resize(std::min(clues.size(), kMostClues));
    outline.alternatives.push_back(std::move(clues));
  }
  return outline;
}

}  // namespace shoal

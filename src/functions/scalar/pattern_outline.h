#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/values.h"

namespace shoal {

// What can be read off a pattern that RE2 has accepted, without running it.

struct CapturingGroup {
  std::string name;
  /// Of its opening, such as `(` or `(?P<name>`, in the pattern.
  size_t begin;
  size_t end;
};

std::vector<CapturingGroup> groups_of(Text pattern);

/// Plain text that a match must hold, perhaps at an end of the whole text.
struct Clue {
  std::string text;
  bool at_start = false;
  bool at_end = false;
};

struct Outline {
  /// A text can match only if it has all the clues of one of these. If there are none, nothing is known.
  std::vector<std::vector<Clue>> alternatives;
  /// Whether such a text is sure to match. Each alternative is then one clue.
  bool is_exact = false;

  /// Flags the texts that can match.
  void sift(std::span<const Text> texts, Bool* flags) const;
};

Outline outline_of(Text pattern);

}  // namespace shoal

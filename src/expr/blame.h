#pragma once

#include "expr/node.h"
#include "shoal/error.h"

namespace shoal {

/// An error on its way to the verb that will quote it, with the part of the expression that caused it.
struct Blame {
  Expr culprit;
  Error error;
};

/// Runs `work`. If it fails and nothing smaller has taken the blame, `culprit` does.
template <class Work>
auto blaming(const Expr& culprit, Work work) -> decltype(work()) {
  try {
    return work();
  } catch (const Error& error) {
    throw Blame{culprit, error};
  }
}

/// The error under the verb's name and the argument that holds the culprit, which is underlined.
Error quote(const Expr& verb, const Blame& blame);

/// A line with `^` under the bytes `[begin, end)` of it, shortened around them if it is long.
std::string underline(std::string_view line, size_t begin, size_t end);

/// A name as the pipeline language spells it: in backticks, unless it is a plain word.
std::string spell_name(std::string_view name);

}  // namespace shoal

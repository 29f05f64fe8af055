#pragma once

#include "functions/binder.h"

namespace shoal {

struct FunctionEntry {
  /// "operator", "scalar", "aggregate" or "window".
  std::string kind;
  Signature signature;
  std::string summary;
  std::function<Term(Call&)> bind;
};

/// Every function. The language, the front ends and the reference page all read this one list.
class Registry {
 public:
  static const Registry& instance() { return shared(); }
  /// Lets `add` register a function of the user's own, whose name must be free.
  static void extend(const std::string& name, const std::function<void(Registry&)>& add);

  /// Operators such as `-` differ by their number of arguments.
  const FunctionEntry& find(const std::string& name, size_t arguments) const;
  /// The function's kind, or nothing if there is none of this name.
  std::string_view kind_of(const std::string& name) const;
  /// Those for users. The ones that only plans use have a space in their name.
  std::vector<const FunctionEntry*> functions() const;

  void add(std::string kind, std::string signature, std::string summary, std::function<Term(Call&)> bind);
  void scalar(std::string signature, std::string summary, std::function<Term(Call&)> bind) {
    add("scalar", std::move(signature), std::move(summary), std::move(bind));
  }
  void prefix(const std::string& mark, const std::function<Term(Term)>& apply);
  void infix(const std::string& mark, const std::function<Term(Term, Term)>& apply);

 private:
  Registry();
  static Registry& shared();

  std::deque<FunctionEntry> functions_;
  std::map<std::string, const FunctionEntry*> by_name_;
  std::map<std::string, const FunctionEntry*> prefixes_;
};

// Each file of functions has one of these.
void add_sums(Registry& registry);
void add_moments(Registry& registry);
void add_picks(Registry& registry);
void add_quantiles(Registry& registry);
void add_frequencies(Registry& registry);
void add_sequences(Registry& registry);
void add_states(Registry& registry);
void add_ranks(Registry& registry);
void add_shifts(Registry& registry);
void add_cumulatives(Registry& registry);
void add_rolling(Registry& registry);
void add_arithmetic(Registry& registry);
void add_comparisons(Registry& registry);
void add_membership(Registry& registry);
void add_logic(Registry& registry);
void add_choices(Registry& registry);
void add_mathematics(Registry& registry);
void add_formulas(Registry& registry);
void add_casts(Registry& registry);
void add_cut(Registry& registry);
void add_text_search(Registry& registry);
void add_text_building(Registry& registry);
void add_letter_case(Registry& registry);
void add_regular_expressions(Registry& registry);
void add_time_casts(Registry& registry);
void add_time_parts(Registry& registry);
void add_time_moves(Registry& registry);
void add_time_parsing(Registry& registry);
void add_time_text(Registry& registry);

}  // namespace shoal

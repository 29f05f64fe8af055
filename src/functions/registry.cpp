#include "functions/registry.h"

#include <shared_mutex>

#include "core/errors.h"

namespace shoal {
namespace {

// What other libraries call our functions.
constexpr std::pair<std::string_view, std::string_view> kForeignNames[] = {{"avg", "mean"},
                                                                           {"average", "mean"},
                                                                           {"std", "sd"},
                                                                           {"stddev", "sd"},
                                                                           {"variance", "var"},
                                                                           {"corr", "cor"},
                                                                           {"len", "n"},
                                                                           {"size", "n"},
                                                                           {"nunique", "n_distinct"},
                                                                           {"n_unique", "n_distinct"},
                                                                           {"product", "prod"},
                                                                           {"percentile", "quantile"},
                                                                           {"arg_min", "min_by"},
                                                                           {"arg_max", "max_by"},
                                                                           {"string_agg", "join_text"},
                                                                           {"shift", "lag"},
                                                                           {"row_number", "row_index"},
                                                                           {"min_rank", "rank"},
                                                                           {"cum_sum", "cumsum"},
                                                                           {"ffill", "fill_forward"},
                                                                           {"bfill", "fill_backward"},
                                                                           {"rleid", "run_id"},
                                                                           {"ifelse", "if_else"},
                                                                           {"when", "if_else"},
                                                                           {"where", "if_else"},
                                                                           {"fillna", "coalesce"},
                                                                           {"fill_null", "coalesce"},
                                                                           {"is_na", "is_null"},
                                                                           {"isna", "is_null"},
                                                                           {"pmin", "least"},
                                                                           {"pmax", "greatest"},
                                                                           {"ln", "log"},
                                                                           {"str", "text"}};

// Users may add aggregates while other threads run queries.
std::shared_mutex extending;

}  // namespace

Registry& Registry::shared() {
  static Registry registry;
  return registry;
}

void Registry::extend(const std::string& name, const std::function<void(Registry&)>& add) {
  Registry& registry = shared();
  const std::unique_lock lock(extending);
  if (registry.by_name_.contains(name)) fail_query("A function is named {:?} already.", name);
  add(registry);
}

std::string_view Registry::kind_of(const std::string& name) const {
  const std::shared_lock lock(extending);
  const auto found = by_name_.find(name);
  return found == by_name_.end() ? std::string_view() : found->second->kind;
}

std::vector<const FunctionEntry*> Registry::functions() const {
  const std::shared_lock lock(extending);
  std::vector<const FunctionEntry*> listed;
  for (const FunctionEntry& function : functions_) {
    if (!function.summary.empty() || function.kind == "aggregate") listed.push_back(&function);
  }
  std::erase_if(
      listed, [](const auto* function) { return function->signature.name().find(' ') != std::string::npos; });
  return listed;
}

Registry::Registry() {
  for (const auto add_family :
       {add_sums,        add_moments,     add_picks,         add_quantiles,    add_sequences,
        add_ranks,       add_shifts,      add_cumulatives,   add_rolling,      add_arithmetic,
        add_comparisons, add_logic,       add_choices,       add_mathematics,  add_casts,
        add_cut,         add_text_search, add_text_building, add_letter_case,  add_regular_expressions,
        add_time_casts,  add_time_parts,  add_time_moves,    add_time_parsing, add_time_text}) {
    add_family(*this);
  }
  add("window", "over(e, key..)",
      "The value of e for each row when the table is grouped by the keys instead, or not at all.",
      [](Call& call) { return call.binder.over(call.expr("e"), call.rest()); });
  auto applied = [](Call& call) { return call.binder.applied(call.expr("f"), call.rest()); };
  add("window", "apply(f, x..)", "", applied);
  add("scalar", "apply_by_row(f, x..)", "", applied);
}

void Registry::add(std::string kind, std::string signature, std::string summary,
                   std::function<Term(Call&)> bind) {
  const FunctionEntry& function = functions_.emplace_back(
      FunctionEntry{std::move(kind), Signature(std::move(signature)), std::move(summary), std::move(bind)});
  const bool is_prefix = function.kind == "operator" && function.signature.text().ends_with("(a)");
  (is_prefix ? prefixes_ : by_name_).emplace(function.signature.name(), &function);
}

void Registry::prefix(const std::string& mark, const std::function<Term(Term)>& apply) {
  add("operator", mark + "(a)", "", [apply](Call& call) { return apply(call["a"]); });
}

void Registry::infix(const std::string& mark, const std::function<Term(Term, Term)>& apply) {
  add("operator", mark + "(a, b)", "", [apply](Call& call) {
    const Term left = call["a"];
    return apply(left, call["b"]);
  });
}

const FunctionEntry& Registry::find(const std::string& name, size_t arguments) const {
  const std::shared_lock lock(extending);
  if (arguments == 1 && prefixes_.contains(name)) return *prefixes_.at(name);
  if (const auto found = by_name_.find(name); found != by_name_.end()) return *found->second;
  if (name == "desc") fail_query("desc(..) only wraps a whole key of sort, of a rank or of order_by.");
  if (name == "closest") fail_query("closest(..) only stands in a join's on.");
  for (const auto& [foreign, ours] : kForeignNames) {
    if (name == foreign) fail_query("No function is named \"{}\". In Shoal it is {}.", name, ours);
  }
  std::vector<std::string> known;
  for (const auto& entry : by_name_) known.push_back(entry.first);
  fail_query("No function is named \"{}\".{}", name, did_you_mean(name, known));
}

}  // namespace shoal

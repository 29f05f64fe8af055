#pragma once

#include <map>
#include <variant>

#include "exec/frame.h"
#include "expr/node.h"

namespace shoal {

struct Plan;
using PlanPtr = std::shared_ptr<const Plan>;

/// Rows that are not in memory, such as those of files.
class Source {
 public:
  virtual ~Source() = default;

  virtual Frame shape() const = 0;
  virtual Frame read() const = 0;
  /// The same with only these columns, if that saves reading.
  virtual std::shared_ptr<const Source> with_only(const Names& /*columns*/) const { return nullptr; }
};
using SourcePtr = std::shared_ptr<const Source>;

/// Where rows come from, and the calls of verbs that they go through. An eager verb is a plan of one step.
/// Other tables stand in the calls as objects that hold a PlanPtr.
struct Plan {
  std::variant<Frame, SourcePtr, PlanPtr> source;
  std::vector<Expr> steps;
  /// How many plans lie below it.
  size_t depth = 0;
};

inline PlanPtr share(Plan plan) { return std::make_shared<const Plan>(std::move(plan)); }

template <class Kind>
const Kind* source_of(const Plan& plan) {
  const auto* source = std::get_if<SourcePtr>(&plan.source);
  return source ? dynamic_cast<const Kind*>(source->get()) : nullptr;
}

/// Visits the plan and, once each, all that it builds on.
void for_each_plan(const Plan& plan, const std::function<void(const Plan&)>& visit);

/// `input` followed by the steps of a pipeline, in which names and bracketed pipelines may stand for tables.
Plan extend(const PlanPtr& input, std::vector<Expr> steps, const std::map<std::string, PlanPtr>& tables);

/// The other tables that a step takes.
std::vector<PlanPtr> tables_of(const Expr& step);
/// The step with each of them replaced.
Expr with_tables(const Expr& step, const std::function<PlanPtr(const PlanPtr&)>& replace);

/// The step without `columns(..)` and `across(..)`. Its errors quote it.
Expr expanded_step(const Expr& step, const Frame& frame);
/// Runs one step, with `table` to give the other tables' rows. Its errors quote it.
Frame apply_step(const Expr& step, const Frame& frame, const std::function<Frame(const PlanPtr&)>& table);
/// Runs a plan as it stands, in memory.
Frame run(const Plan& plan);
/// The same, indented in `explain`.
Frame run_other_table(const Plan& plan);

}  // namespace shoal

#include "stages/sweeps.h"

#include "core/errors.h"
#include "exec/context.h"
#include "exec/evaluation.h"
#include "functions/aggregate/merging.h"
#include "functions/registry.h"
#include "plan/steps.h"
#include "stages/hoisting.h"

namespace shoal {
namespace {

struct CannotMerge {};

bool looks_at_other_rows(const Expr& part) {
  if (part.node().kind != Syntax::Call || part.node().expansion) return false;
  const std::string_view kind = Registry::instance().kind_of(part.node().name);
  return kind == "aggregate" || kind == "window" || part.node().name == "apply_by_row";
}

class SweepPlanner {
 public:
  SweepPlanner(const Frame& shape, std::function<std::string()> fresh_name)
      : shape_(shape), fresh_name_(std::move(fresh_name)) {}

  Sweeps plan(const Expr& step) {
    if (!is_any_call(step, {"summarize", "mutate", "select", "filter", "filter_groups"})) throw CannotMerge();
    Arguments arguments = step.node().arguments;
    // These become a filter's conditions, which must have a value per row.
    for (Argument& argument : arguments) {
      if (is_call(step, "filter_groups") && argument.name.empty())
        argument.value = disguised(argument.value, argument.value && call("n") > 0);
    }
    planned_.rest = Hoister(looks_at_other_rows, std::bind_front(&SweepPlanner::hoist, this))
                        .rewritten(call(step.node().name, arguments), shape_);
    if (planned_.sweeps.empty()) planned_.sweeps.emplace_back();
    return planned_;
  }

 private:
  Expr hoist(const Hoister::Found& found) {
    if (Registry::instance().kind_of(found.call.node().name) != "aggregate") throw CannotMerge();
    const Expr aggregate = with_definitions(found.call, found.earlier);
    planned_.may_fail_needlessly |= found.is_in_branch;
    const auto [entry, is_new] = known_.try_emplace(aggregate.encode());
    if (is_new) entry->second = add(aggregate);
    return col(entry->second);
  }

  std::string add(const Expr& aggregate) {
    size_t level = 0;
    for (const std::string& name : names_in(aggregate)) {
      if (levels_.contains(name)) level = std::max(level, levels_.at(name) + 1);
    }
    Evaluation evaluation(shape_);
    const DataType type = evaluation.column(evaluation.bind(aggregate))->type();
    const std::optional<Merging> merging = merging_of(aggregate, type, fresh_name_);
    if (!merging) throw CannotMerge();
    planned_.needs_row_order |= merging->needs_row_order;
    planned_.may_fail_needlessly |= merging->may_fail_needlessly;

    planned_.sweeps.resize(std::max(planned_.sweeps.size(), level + 1));
    MergingSweep& sweep = planned_.sweeps[level];
    for (const auto& [name, start, merge] : merging->states) {
      sweep.starts.emplace_back(name, disguised(aggregate, start));
      sweep.merges.emplace_back(name, disguised(aggregate, merge));
    }
    const std::string& name = planned_.results.emplace_back(fresh_name_());
    sweep.results.emplace_back(name, disguised(aggregate, merging->result));
    levels_.emplace(name, level);
    shape_ = shape_.with({{name, no_rows(type)}});
    return name;
  }

  Frame shape_;
  std::function<std::string()> fresh_name_;
  Sweeps planned_;
  std::map<std::string, std::string> known_;
  std::map<std::string, size_t> levels_;
};

}  // namespace

Sweeps plan_sweeps(const Expr& step, const Frame& shape, std::function<std::string()> fresh_name) {
  return SweepPlanner(shape, std::move(fresh_name)).plan(step);
}

std::optional<Sweeps> trial_sweeps(const Expr& step, const Frame& shape) try {
  const Override silent(trace, nullptr);
  return plan_sweeps(step, shape, [count = 0]() mutable { return "·trial " + std::to_string(++count); });
} catch (const CannotMerge&) {
  return std::nullopt;
} catch (const Blame&) {  // a constant that fails, taken out of a branch that guarded it
  return std::nullopt;
}

}  // namespace shoal

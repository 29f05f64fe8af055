#include "plan/planner.h"

#include "exec/context.h"
#include "graph/graph.h"
#include "plan/pruning.h"
#include "plan/rewrites.h"
#include "plan/steps.h"
#include "verbs/selectors.h"

namespace shoal {
namespace {

bool is_cheap_to_repeat(const Plan& plan) { return std::ranges::all_of(plan.steps, is_row_local); }

class Planner {
 public:
  explicit Planner(const Plan& root) { count_uses(root); }

  Planned planned(const Plan& plan) {
    Rehearsed chain = rehearsed(plan);
    const std::optional<Frame> shape = chain.shape;
    return {{std::move(chain.source), rewrite(std::move(chain.steps))}, shape};
  }

 private:
  struct Rehearsed {
    decltype(Plan::source) source;
    std::vector<RehearsedStep> steps;
    std::optional<Frame> shape;
  };

  void count_uses(const Plan& plan) {
    if (!is_cheap_to_repeat(plan) && uses_[&plan]++ > 0) return;
    if (const auto* input = std::get_if<PlanPtr>(&plan.source)) count_uses(**input);
    for (const Expr& step : plan.steps) {
      for (const PlanPtr& other : tables_of(step)) count_uses(*other);
    }
  }

  // One that is used twice stays a plan of its own, with all its columns.
  Rehearsed rehearsed(const Plan& plan) {
    if (uses_[&plan] < 2) return chained(plan);
    if (!shared_.contains(&plan)) {
      Rehearsed chain = chained(plan);
      const PlanPtr whole = share(prune_columns({std::move(chain.source), rewrite(std::move(chain.steps))}));
      shared_.emplace(&plan, Rehearsed{whole, {}, chain.shape});
    }
    return shared_.at(&plan);
  }

  Rehearsed start(const Plan& plan) {
    if (const auto* input = std::get_if<PlanPtr>(&plan.source)) return rehearsed(**input);
    const auto* frame = std::get_if<Frame>(&plan.source);
    return {plan.source, {}, frame ? shape_of(*frame) : std::get<SourcePtr>(plan.source)->shape()};
  }

  Rehearsed chained(const Plan& plan) {
    Rehearsed chain = start(plan);
    for (const Expr& step : plan.steps) append(chain, step);
    return chain;
  }

  void append(Rehearsed& chain, const Expr& given) {
    std::map<PlanPtr, Frame> shapes;
    bool is_known = chain.shape.has_value();
    const Expr step = with_tables(given, [&](const PlanPtr& other) {
      auto [plan, shape] = planned(*other);
      const PlanPtr replaced = share(std::move(plan));
      is_known &= shape.has_value();
      if (shape) shapes.emplace(replaced, *shape);
      return replaced;
    });
    const std::optional<Frame> before = std::exchange(chain.shape, std::nullopt);
    if (is_known && before)
      chain.shape = rehearse_step(step, *before, [&](const PlanPtr& other) { return shapes.at(other); });
    if (!before || !chain.shape) return chain.steps.push_back({step});
    chain.steps.push_back({expand_selectors(step, *before), before,
                           shapes.empty() ? std::nullopt : std::optional(shapes.begin()->second)});
  }

  std::map<const Plan*, size_t> uses_;
  std::map<const Plan*, Rehearsed> shared_;
};

}  // namespace

std::optional<Frame> rehearse_step(const Expr& step, const Frame& shape,
                                   const std::function<Frame(const PlanPtr&)>& table) {
  const Override silent(trace, nullptr);
  const Override on_no_rows(rehearsing, true);
  try {
    return shape_of(apply_step(step, shape, table));
  } catch (const Unforeseeable&) {
    return std::nullopt;
  }
}

Planned optimize(const Plan& plan) {
  auto [rewritten, shape] = Planner(plan).planned(plan);
  return {prune_columns(rewritten), std::move(shape)};
}

}  // namespace shoal

#include "plan/plan.h"

#include <arrow/util/key_value_metadata.h>

#include "core/watch.h"
#include "exec/context.h"
#include "plan/steps.h"
#include "shoal/file_options.h"
#include "verbs/selectors.h"
#include "verbs/verb.h"

namespace shoal {
namespace {

// Plans are walked and freed by recursion.
constexpr size_t kDeepestPlan = 2000;

// A reader may have left a note on a column that it had to keep as text.
Blame with_reading_note(const Blame& blame, const Frame& frame) {
  std::string message = blame.error.what();
  any_node(blame.culprit, [&](const Expr& part) {
    const NamedColumn* column = part.node().kind == Syntax::Name ? frame.find(part.node().name) : nullptr;
    if (!column || !column->metadata || !column->metadata->Contains(kWhyTextKey)) return false;
    message += "\n" + unwrap(column->metadata->Get(kWhyTextKey));
    return true;
  });
  return {blame.culprit, Error(blame.error.kind(), message)};
}

// The step with each argument that stands for a table replaced.
Expr map_tables(const Expr& step, const std::function<Expr(const Expr&)>& replace) {
  const bool takes_many = is_call(step, "concat");
  if (!takes_many && !is_join(step)) return step;
  Arguments arguments = step.node().arguments;
  size_t unnamed = 0;
  for (Argument& argument : arguments) {
    if (argument.name.empty() ? takes_many || unnamed++ == 0 : argument.name == "other" && !takes_many)
      argument.value = replace(argument.value);
  }
  return call(step.node().name, std::move(arguments));
}

class Resolver {
 public:
  Resolver(const PlanPtr& input, const std::map<std::string, PlanPtr>& tables)
      : input_(input), tables_(tables) {}

  Plan plan_of(std::vector<Expr> steps) {
    PlanPtr start = input_;
    if (!steps.empty() && is_name(steps[0])) {
      start = named(steps[0]);
      steps.erase(steps.begin());
    }
    size_t depth = start->depth;
    for (Expr& step : steps) {
      if (step.node().kind != Syntax::Call) fail_query("{} is not a call of a verb.", step.text());
      try {
        step = map_tables(step, std::bind_front(&Resolver::table, this));
      } catch (const Blame& blame) {
        throw quote(step, blame);
      }
      for (const PlanPtr& other : tables_of(step)) depth = std::max(depth, other->depth);
    }
    if (depth >= kDeepestPlan) {
      fail_query(
          "This lazy table builds on more than {} others, which is the limit. Collect one of them first.",
          fmt::group_digits(kDeepestPlan));
    }
    return {start, std::move(steps), depth + 1};
  }

 private:
  const PlanPtr& named(const Expr& expr) const {
    const std::string& name = expanded(expr).node().name;
    if (const auto found = tables_.find(name); found != tables_.end()) return found->second;
    if (name == "input") return input_;
    Names known = {"input"};
    for (const auto& entry : tables_) known.push_back(entry.first);
    const std::string hint = did_you_mean(name, known);
    fail_query(
        "No table is named {0:?}.{1}", name,
        hint.empty() ? fmt::format(" Pass it as query(.., {0}=table), or with -t {0}=FILE.", name) : hint);
  }

  Expr table(const Expr& expr) {
    if (object_of<PlanPtr>(expr)) return expr;
    const Expr::Node& node = expanded(expr).node();
    if (node.kind == Syntax::Pipe) {
      std::vector<Expr> steps;
      for (const Argument& step : node.arguments) steps.push_back(step.value);
      return object(expr.text(), share(plan_of(std::move(steps))));
    }
    return blaming(expr, [&] {
      if (node.kind != Syntax::Name)
        fail_query("This must be a table's name, or a pipeline in brackets that starts from one.");
      return object(expr.text(), named(expr));
    });
  }

  const PlanPtr& input_;
  const std::map<std::string, PlanPtr>& tables_;
};

class Runner {
 public:
  Frame run(const Plan& plan) {
    Frame frame = std::visit([&](const auto& source) { return rows_of(source); }, plan.source);
    for (const Expr& step : plan.steps) {
      trace_step(step);
      frame = apply_step(step, frame, std::bind_front(&Runner::other_table, this));
    }
    return frame;
  }

  Frame other_table(const PlanPtr& plan) {
    const size_t start = trace ? trace->size() : 0;
    Frame result = run(*plan);
    indent_trace(start);
    return result;
  }

 private:
  static Frame rows_of(const Frame& frame) { return frame; }
  static Frame rows_of(const SourcePtr& source) { return source->read(); }

  // A plan that several others start from runs once.
  Frame rows_of(const PlanPtr& plan) {
    if (plan.use_count() == 1) return run(*plan);
    if (!shared_.contains(plan.get())) shared_.emplace(plan.get(), run(*plan));
    return shared_.at(plan.get());
  }

  std::map<const Plan*, Frame> shared_;
};

}  // namespace

Plan extend(const PlanPtr& input, std::vector<Expr> steps, const std::map<std::string, PlanPtr>& tables) {
  return Resolver(input, tables).plan_of(std::move(steps));
}

std::vector<PlanPtr> tables_of(const Expr& step) {
  std::vector<PlanPtr> tables;
  for (const Argument& argument : step.node().arguments) {
    if (const auto* table = object_of<PlanPtr>(argument.value)) tables.push_back(*table);
  }
  return tables;
}

void for_each_plan(const Plan& plan, const std::function<void(const Plan&)>& visit) {
  std::set<const Plan*> seen;
  for (std::vector<const Plan*> open = {&plan}; !open.empty();) {
    const Plan& next = *open.back();
    open.pop_back();
    if (!seen.insert(&next).second) continue;
    visit(next);
    if (const auto* input = std::get_if<PlanPtr>(&next.source)) open.push_back(input->get());
    for (const Expr& step : next.steps) {
      for (const PlanPtr& other : tables_of(step)) open.push_back(other.get());
    }
  }
}

Expr with_tables(const Expr& step, const std::function<PlanPtr(const PlanPtr&)>& replace) {
  return map_tables(step, [&](const Expr& table) {
    return object(table.node().name, replace(*object_of<PlanPtr>(table)));
  });
}

Expr expanded_step(const Expr& step, const Frame& frame) try {
  return expand_selectors(step, frame);
} catch (const Blame& blame) {
  throw quote(step, blame);
}

Frame apply_step(const Expr& step, const Frame& frame, const std::function<Frame(const PlanPtr&)>& table) {
  const Verb& verb = Verbs::instance().find(step.node().name);
  const Activity activity(step.node().name);
  std::map<PlanPtr, Frame> others;
  for (const PlanPtr& other : tables_of(step)) {
    if (!others.contains(other)) others.emplace(other, table(other));
  }
  const Expr plain = expanded_step(step, frame);
  try {
    return blaming(step, [&] {
      Binder constants;
      return verb.apply({{constants, verb.signature, plain.node().arguments}, frame, [&](const Expr& other) {
                           return others.at(*object_of<PlanPtr>(other));
                         }});
    });
  } catch (const Blame& blame) {
    throw quote(plain, with_reading_note(blame, frame));
  }
}

Frame run(const Plan& plan) { return Runner().run(plan); }
Frame run_other_table(const Plan& plan) { return Runner().other_table(share(plan)); }

}  // namespace shoal

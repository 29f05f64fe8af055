#include "exec/program.h"

namespace shoal {
namespace {

// The roots and all that they depend on through steps that `descends` accepts, arguments first.
template <class Descends>
Terms closure(Terms open, Descends descends) {
  std::vector<bool> seen(open.empty() ? 0 : std::ranges::max(open, {}, &Node::id)->id + 1);
  Terms found;
  while (!open.empty()) {
    const Term term = open.back();
    open.pop_back();
    if (seen[term->id]) continue;
    seen[term->id] = true;
    found.push_back(term);
    if (descends(term)) std::ranges::copy(term->dependencies(), std::back_inserter(open));
  }
  std::ranges::sort(found, {}, &Node::id);
  return found;
}

bool reads_rows(Term term) { return term->as<ScalarKernel>() || term->as<MakeScanner>(); }

// Values per row are computed again in each pass that needs them, which costs less than keeping them.
void plan_rows(Sweep& sweep, const Terms& outputs) {
  Terms roots = sweep.collected;
  for (const Term reduction : sweep.reductions)
    std::ranges::copy(reduction->dependencies(), std::back_inserter(roots));
  for (const size_t output : sweep.outputs) roots.push_back(outputs[output]);
  sweep.row_steps = closure(std::move(roots), reads_rows);
  sweep.is_serial = std::ranges::any_of(sweep.row_steps, &Node::as<MakeScanner>);
  sweep.needs_slots = sweep.is_serial || !sweep.reductions.empty() ||
                      std::ranges::any_of(sweep.row_steps, &Node::as<Node::Broadcast>);
}

/// Sets of steps that depend on a common step per row.
class Kinship {
 public:
  void relate_to_dependencies(Term term) {
    for (const Term dependency : term->dependencies()) {
      if (dependency->level == Level::Row) parents_[eldest(dependency)] = eldest(term);
    }
  }

  Term eldest(Term term) {
    for (Term* parent; *(parent = &parents_.try_emplace(term, term).first->second) != term;)
      term = *parent = parents_.at(*parent);
    return term;
  }

 private:
  std::unordered_map<Term, Term> parents_;
};

// Results that share no step go to different sweeps, about as many to each as a bundle of sums holds.
std::vector<Sweep> split_sweep(Sweep whole, const Terms& outputs) {
  constexpr size_t kResultsPerSweep = 4;
  Terms results = whole.reductions;
  std::ranges::copy(whole.collected, std::back_inserter(results));
  for (const size_t output : whole.outputs) results.push_back(outputs[output]);
  if (results.empty()) return {};
  plan_rows(whole, outputs);
  if (results.size() <= kResultsPerSweep) return {std::move(whole)};

  Kinship kinship;
  for (const Term step : whole.row_steps) {
    if (reads_rows(step)) kinship.relate_to_dependencies(step);
  }
  for (const Term reduction : whole.reductions) kinship.relate_to_dependencies(reduction);
  std::unordered_map<Term, size_t> family_sizes;
  for (const Term result : results) ++family_sizes[kinship.eldest(result)];
  std::vector<Sweep> sweeps;
  std::unordered_map<Term, size_t> sweep_of_family;
  size_t filled = kResultsPerSweep;
  auto sweep_for = [&](Term result) -> Sweep& {
    const Term family = kinship.eldest(result);
    if (!sweep_of_family.contains(family)) {
      if (filled + family_sizes[family] > kResultsPerSweep) {
        sweeps.emplace_back();
        filled = 0;
      }
      filled += family_sizes[family];
      sweep_of_family[family] = sweeps.size() - 1;
    }
    return sweeps[sweep_of_family[family]];
  };
  for (const Term reduction : whole.reductions) sweep_for(reduction).reductions.push_back(reduction);
  for (const Term term : whole.collected) sweep_for(term).collected.push_back(term);
  for (const size_t output : whole.outputs) sweep_for(outputs[output]).outputs.push_back(output);
  for (Sweep& sweep : sweeps) plan_rows(sweep, outputs);
  return sweeps;
}

}  // namespace

Program::Program(const Terms& wanted, Level level)
    : outputs(wanted), level(level), uses_groups(level == Level::Group) {
  for (Term& output : outputs) {
    if (level == Level::Row) output = output->graph->per_row(output);
  }
  auto pass_at = [&](size_t stage) -> Pass& {
    passes.resize(std::max(passes.size(), stage + 1), {.sweeps = {Sweep()}});
    return passes[stage];
  };
  for (const Term term : closure(outputs, [](Term) { return true; })) {
    ids = term->id + 1;
    if (term->as<Node::Input>()) inputs.push_back(term);
    if (term->as<Node::Constant>()) constants.push_back(term);
    if (term->as<MakeReducer>()) pass_at(term->stage - 1).sweeps[0].reductions.push_back(term);
    if (term->as<ScalarKernel>() && term->level == Level::Group)
      pass_at(term->stage - 1).group_steps.push_back(term);
    if (term->as<Node::OverSpans>()) {
      Pass& pass = pass_at(term->stage - 1);
      pass.span_steps.push_back(term);
      for (const Term needed : term->dependencies()) {
        Terms& collected = pass.sweeps[0].collected;
        if (!needed->as<Node::Input>() && std::ranges::count(collected, needed) == 0)
          collected.push_back(needed);
      }
      uses_spans = true;
    }
    uses_groups |= term->stage > 0 || term->as<MakeScanner>();
  }
  for (size_t index = 0; level == Level::Row && index < outputs.size(); ++index)
    pass_at(outputs[index]->stage).sweeps[0].outputs.push_back(index);
  for (Pass& pass : passes) pass.sweeps = split_sweep(std::move(pass.sweeps[0]), outputs);
}

}  // namespace shoal

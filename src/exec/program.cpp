#include "exec/program.h"

#include <unordered_set>

namespace shoal {
namespace {

// The roots and all that they depend on through steps that `descends` accepts, arguments first.
template <class Descends>
Terms closure(Terms open, Descends descends) {
  std::unordered_set<Term> seen;
  Terms found;
  while (!open.empty()) {
    const Term term = open.back();
    open.pop_back();
    if (!seen.insert(term).second) continue;
    found.push_back(term);
    if (descends(term)) std::ranges::copy(term->dependencies(), std::back_inserter(open));
  }
  std::ranges::sort(found, {}, &Node::id);
  return found;
}

// Values per row are computed again in each pass that needs them, which costs less than keeping them.
void plan_rows(Pass& pass, const Terms& outputs) {
  Terms roots = pass.collected;
  for (const Term reduction : pass.reductions)
    std::ranges::copy(reduction->dependencies(), std::back_inserter(roots));
  for (const size_t output : pass.outputs) roots.push_back(outputs[output]);
  pass.row_steps = closure(std::move(roots),
                           [](Term term) { return term->as<ScalarKernel>() || term->as<MakeScanner>(); });
  pass.is_serial = std::ranges::any_of(pass.row_steps, &Node::as<MakeScanner>);
  pass.needs_slots = pass.is_serial || !pass.reductions.empty() ||
                     std::ranges::any_of(pass.row_steps, &Node::as<Node::Broadcast>);
}

}  // namespace

Program::Program(const Terms& wanted, Level level)
    : outputs(wanted), level(level), uses_groups(level == Level::Group) {
  for (Term& output : outputs) {
    if (level == Level::Row) output = output->graph->per_row(output);
  }
  auto pass_at = [&](size_t stage) -> Pass& {
    passes.resize(std::max(passes.size(), stage + 1));
    return passes[stage];
  };
  for (const Term term : closure(outputs, [](Term) { return true; })) {
    ids = term->id + 1;
    if (term->as<Node::Input>()) inputs.push_back(term);
    if (term->as<Node::Constant>()) constants.push_back(term);
    if (term->as<MakeReducer>()) pass_at(term->stage - 1).reductions.push_back(term);
    if (term->as<ScalarKernel>() && term->level == Level::Group)
      pass_at(term->stage - 1).group_steps.push_back(term);
    if (term->as<Node::OverSpans>()) {
      Pass& pass = pass_at(term->stage - 1);
      pass.span_steps.push_back(term);
      for (const Term needed : term->dependencies()) {
        if (!needed->as<Node::Input>() && std::ranges::count(pass.collected, needed) == 0)
          pass.collected.push_back(needed);
      }
      uses_spans = true;
    }
    uses_groups |= term->stage > 0 || term->as<MakeScanner>();
  }
  for (size_t index = 0; level == Level::Row && index < outputs.size(); ++index)
    pass_at(outputs[index]->stage).outputs.push_back(index);
  for (Pass& pass : passes) plan_rows(pass, outputs);
}

}  // namespace shoal

// Each `over` becomes a column, made by a mutate under its own grouping.

#include "expr/signature.h"
#include "plan/steps.h"
#include "shoal/error.h"
#include "stages/hoisting.h"
#include "stages/strategies.h"

namespace shoal {

Spread with_overs(Spread rows, const Expr& step) {
  Stages& stages = *rows.stages;
  const Frame shape = rows.shape;
  Names added;
  std::vector<Expr> before;
  bool may_fail_needlessly = false;
  auto define = [&](const Expr& value) {
    before.push_back(call("mutate", {{added.emplace_back(stages.fresh_name()), value}}));
    return col(added.back());
  };
  auto regroup = [&](const Arguments& keys) {
    before.push_back(keys.empty() ? call("ungroup") : call("group_by", keys));
  };

  auto hoist = [&](const Hoister::Found& over) {
    may_fail_needlessly |= over.is_in_branch;
    const Matched matched = Signature("over(e, key..)").match(over.call.node().arguments);
    // Keys and earlier definitions belong to the table's own grouping.
    Hoister::Definitions columns;
    for (const std::string& name : names_in(matched.named[0].value)) {
      if (over.earlier.contains(name)) columns.emplace(name, define(over.earlier.at(name)));
    }
    Arguments keys;
    for (const Argument& listed : matched.rest) {
      for (const Expr& key : items_of(listed.value)) {
        const Expr value = with_definitions(key, over.earlier);
        keys.emplace_back(is_name(value) ? expanded(value) : define(value));
      }
    }
    regroup(keys);
    Expr result = define(with_definitions(matched.named[0].value, columns));
    regroup(cols(shape.keys()));
    return result;
  };
  const Expr rest =
      call(step.node().name,
           Hoister([](const Expr& part) { return is_call(part, "over"); }, hoist).rewritten(step, shape));

  Spread prepared = may_fail_needlessly ? rows : std::move(rows);
  try {
    for (const Expr& each : before) prepared = run_step(std::move(prepared), each);
    if (may_fail_needlessly) prepared = stored(in_order(std::move(prepared)));
  } catch (const Error&) {
    // NOLINTNEXTLINE(bugprone-use-after-move): it was copied in this case
    if (!may_fail_needlessly || rows.bytes() > stages.largest_group()) throw;
    return as_one_group(std::move(rows), step);
  }
  return without(run_step(std::move(prepared), rest), added);
}

}  // namespace shoal

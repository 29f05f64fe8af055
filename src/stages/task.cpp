#include "stages/task.h"

#include "core/threads.h"
#include "exec/context.h"
#include "graph/graph.h"
#include "keys/partition.h"
#include "plan/steps.h"

namespace shoal {
namespace {

Frame other_table(const PlanPtr& plan) {
  const Override unlimited(result_budget, 0);
  return run_other_table(*plan);
}

// The steps after a join that can outgrow the budget are only such as can take its result in batches.
void run_from(const Task& task, Frame frame, size_t next, const std::function<void(Frame)>& take) {
  for (; next < task.plan.steps.size(); ++next) {
    const Expr& step = task.plan.steps[next];
    try {
      const Override limited(result_budget, frame.rows() > 1 && joins_each_row_alone(step) ? task.budget : 0);
      if (next >= task.announced) trace_step(step);
      frame = apply_step(step, frame, other_table);
    } catch (const OverBudget&) {
      const Override in_parts(sees_part, true);
      const Override silent(trace, nullptr);
      run_from(task, frame.slice(0, frame.rows() / 2), next, take);
      return run_from(task, frame.slice(frame.rows() / 2, frame.rows()), next, take);
    }
  }
  take(std::move(frame));
}

}  // namespace

void run_in_batches(const Task& task, const std::function<void(Frame)>& take) {
  const Override in_parts(sees_part, !task.is_whole);
  const Override silent(trace, task.is_whole ? trace : nullptr);
  run_from(task, run({task.plan.source}), 0, take);
}

std::vector<Frame> split(const Frame& frame, size_t targets) {
  if (targets == 1) return {frame};
  NamedColumns columns = frame.columns();
  const Reader target_of_row(columns.back().column);
  columns.pop_back();
  if (frame.rows() == 0) return {Frame(std::move(columns), 0)};
  const Partition partition(target_of_row, targets, [&](size_t at, size_t count, uint16_t* pieces) {
    uint16_t room[kBlockRows];
    std::copy_n(target_of_row.stored(at, count, {room}).as<uint16_t>(), count, pieces);
  });

  Buffer<Index> rows;
  auto arranged = [&](const Column& column) {
    if (moves_as_values(column)) return to_column(partition.split(Reader(column)), Type(column));
    if (rows.empty()) rows = partition.split(Reader::row_numbers(frame.rows())).indices();
    return take(column, {rows});
  };
  for (NamedColumn& each : columns) each.column = arranged(each.column);
  const Frame all = Frame(std::move(columns), frame.rows())
                        .with_ordinals(frame.ordinals() ? arranged(frame.ordinals()) : nullptr);
  std::vector<Frame> slices;
  slices.reserve(targets);
  for (size_t target = 0; target < targets; ++target)
    slices.push_back(all.slice(partition.piece_begin(target), partition.piece_begin(target + 1)));
  return slices;
}

}  // namespace shoal

#include "stages/run.h"

#include <arrow/table.h>

#include "core/errors.h"
#include "exec/context.h"
#include "expr/blame.h"
#include "graph/graph.h"
#include "io/io.h"
#include "plan/files.h"
#include "plan/planner.h"
#include "plan/steps.h"
#include "stages/driver.h"
#include "verbs/selectors.h"

namespace shoal {
namespace {

// One step that does any work leaves nothing to rewrite, and on a tiny table the work is over sooner than
// planning it would be, unless a join multiplies the rows.
bool is_worth_planning(const Plan& plan) {
  size_t working_steps = 0;
  bool may_be_large = false;
  for_each_plan(plan, [&](const Plan& each) {
    for (const Expr& step : each.steps) {
      working_steps += is_call(step, "group_by") && is_row_local(step) ? 0 : 1;
      may_be_large |= !tables_of(step).empty();
    }
    if (const auto* frame = std::get_if<Frame>(&each.source)) may_be_large |= frame->rows() > 4 * kBlockRows;
  });
  return working_steps > 1 && may_be_large;
}

// Tables that are in memory already are worked on there, unless a limit is asked for.
bool runs_in_memory(const Plan& plan, const RunOptions& options) {
  return options.memory == 0 && options.cluster == nullptr && files_of(plan).empty();
}

void refuse_what_cannot_travel(const Plan& plan) {
  for_each_plan(plan, [](const Plan& each) {
    if (const auto* files = source_of<Files>(each); files && !files->scan->is_shareable())
      fail_query("A cluster's workers cannot read a pipe or standard input. Save it as a file first.");
    for (const Expr& step : each.steps) {
      if (!calls(step, {"apply", "apply_by_row"})) continue;
      fail_query(
          "{}: apply cannot be distributed, since its function lives in this process. Write the function so "
          "that it can be traced, or leave out cluster.",
          step.node().name);
    }
  });
}

/// A text file's types are guesses until all its rows have been seen. Work that rested on a wrong one is
/// done again.
class Guesses {
 public:
  explicit Guesses(const Plan& plan) : plan_(plan) {}

  template <class Work>
  auto relying(Work work) {
    while (true) {
      const size_t traced = trace ? trace->size() : 0;
      revisions_ = revisions();
      optimized_.reset();
      try {
        return work(optimized_.emplace(optimize(plan_)));
      } catch (const io::Scan::Revised&) {  // NOLINT(bugprone-empty-catch): the next round has the new types
      } catch (const Blame& blame) {
        if (!settle()) throw Error(blame.error);
      } catch (const Error&) {
        if (is_confirmed_ || !settle()) throw;
      }
      if (trace) trace->resize(traced);
    }
  }

  void confirm() {
    if (settle()) throw io::Scan::Revised();
    is_confirmed_ = true;
  }

 private:
  uint64_t revisions() const {
    uint64_t sum = 0;
    for (const Files* files : files_of(plan_)) sum += files->scan->revision();
    return sum;
  }

  // Returns whether a guess was wrong. A plan that failed its check can only have tripped over what it names.
  bool settle() {
    std::set<std::string> named;
    for_each_plan(plan_, [&](const Plan& each) {
      for (const Expr& step : each.steps) named.merge(names_in(step));
    });
    for (const Files* files : files_of(optimized_ ? optimized_->plan : plan_)) {
      Names columns = files->names();
      if (!optimized_ && !selects_by_type())
        std::erase_if(columns, [&](const std::string& name) { return !named.contains(name); });
      files->scan->settle(columns);
    }
    return revisions() != revisions_;
  }

  bool selects_by_type() const {
    bool found = false;
    for_each_plan(plan_, [&](const Plan& each) { found |= std::ranges::any_of(each.steps, has_selectors); });
    return found;
  }

  const Plan& plan_;
  std::optional<Planned> optimized_;
  uint64_t revisions_ = 0;
  bool is_confirmed_ = false;
};

template <class Finish>
auto in_stages(const Plan& plan, const RunOptions& options, Finish finish) {
  if (options.cluster) refuse_what_cannot_travel(plan);
  Guesses guesses(plan);
  return guesses.relying([&](const Planned& planned) {
    Stages stages(options);
    return finish(spread(planned.plan, stages), guesses);
  });
}

}  // namespace

Frame collect(const Plan& plan, const RunOptions& options) {
  if (runs_in_memory(plan, options)) return is_worth_planning(plan) ? run(optimize(plan).plan) : run(plan);
  return in_stages(plan, options, [](Spread rows, Guesses& guesses) {
    Frame frame = collected(std::move(rows));
    guesses.confirm();
    return frame;
  });
}

void write(const Plan& plan, const std::string& path, const WriteOptions& write_options,
           const RunOptions& options) {
  if (runs_in_memory(plan, options)) return io::write(*to_arrow(collect(plan, options)), path, write_options);
  in_stages(plan, options, [&](Spread rows, Guesses& guesses) {
    const Frame shape = rows.shape;
    Executor& executor = *rows.stages->executor;
    executor.write(tasks_of(std::move(rows)), shape, {path, write_options, [&] { guesses.confirm(); }});
  });
}

std::string explain(const Plan& plan, const RunOptions& options) {
  std::string text;
  const Override tracing(trace, &text);
  if (runs_in_memory(plan, options)) {
    run(optimize(plan).plan);
  } else {
    in_stages(plan, options, [](Spread rows, Guesses& guesses) {
      row_counts(std::move(rows));
      guesses.confirm();
    });
  }
  return text;
}

Frame shape_of(const Plan& plan) {
  Guesses guesses(plan);
  return guesses.relying([&](const Planned& planned) {
    guesses.confirm();
    return planned.shape ? *planned.shape : shape_of(collect(plan, {}));
  });
}

}  // namespace shoal

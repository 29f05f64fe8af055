// Runs a program piece by piece, and each pass block by block, for all of a piece's groups at once.

#include "exec/runner.h"

#include <cstring>
#include <numeric>

#include "core/errors.h"
#include "core/outflow.h"
#include "core/simd.h"
#include "core/threads.h"
#include "core/watch.h"
#include "exec/column_writer.h"
#include "exec/registers.h"
#include "exec/span_driver.h"
#include "functions/aggregate/reducer.h"

namespace shoal {
namespace {

constexpr size_t kMostStripes = 64;

/// A step per row, ready for any block. One of the four ways to its values is set.
struct RowStep {
  Term term;
  Values* values;
  Output room;
  Wiring::Range arguments;
  const ScalarKernel* kernel = nullptr;
  const Reader* input = nullptr;
  const Vector* known = nullptr;
  Scanner scanner;
  /// Whether `known` has a value per slot rather than per row.
  bool is_broadcast = false;
};

struct Reduction {
  Reducer* reducer;
  Wiring::Range arguments;
  const Values* keep;
};

/// What all pieces share.
struct Job {
  Job(const Program& program, const Grouping& grouping, bool writes_columns)
      : program(program), grouping(grouping), constants(program.ids) {
    for (const Pass& pass : program.passes) {
      for (const Sweep& sweep : pass.sweeps) most_steps = std::max(most_steps, sweep.row_steps.size());
    }
    // A huge expression gets short blocks, so that its registers stay within about 20 MB.
    block_rows =
        std::clamp<size_t>((size_t{1} << 20) / (most_steps + program.constants.size()), 1, tuning.block_rows);
    for (const Term term : program.constants) {
      const Buffer<Index> zeros(std::min(block_rows, grouping.rows() + 1), 0);
      constants[term->id] = term->as<Node::Constant>()->value.pick(zeros);
    }
    for (const Term term : program.inputs)
      inputs.emplace(term, grouping.arrange(term->as<Node::Input>()->reader));
    const size_t size = program.level == Level::Row ? grouping.rows() : grouping.groups();
    for (const Term term : program.outputs) {
      if (writes_columns) {
        columns.emplace_back(term->type, size, kMostStripes);
      } else {
        outputs.emplace_back(term->type.storage, size);
      }
    }
  }

  const Program& program;
  const Grouping& grouping;
  size_t most_steps = 1;
  size_t block_rows = 0;
  std::vector<Vector> constants;
  std::unordered_map<Term, Reader> inputs;
  /// The results go to one of these.
  std::vector<Vector> outputs;
  std::deque<ColumnWriter> columns;
  Reusable<Registers> registers;
};

class PieceRunner {
 public:
  PieceRunner(Job& job, const Piece& piece) : job_(job), piece_(piece), known_(job.program.ids) {}

  void run() {
    for (const Pass& pass : job_.program.passes) {
      run_sweeps(pass);
      run_spans(pass);
      for (const Term step : pass.group_steps) run_group_step(step);
    }
    for (size_t index = 0; job_.program.level == Level::Group && index < job_.outputs.size(); ++index) {
      const Term term = job_.program.outputs[index];
      const Vector& known = known_[term->id];
      if (term->level == Level::Group && job_.grouping.pieces().size() == 1 &&
          known.storage() == term->type.storage) {
        job_.outputs[index] = known;
        continue;
      }
      for_group_blocks([&](size_t begin, size_t count) {
        job_.outputs[index].stream(piece_.first_group + begin, count, group_values(term, begin),
                                   storage_of(term->type.lane));
      });
    }
  }

 private:
  // Stripes follow from the data alone and are merged in pairs of neighbours, so threads cannot change the
  // bits.
  size_t count_stripes(const Sweep& sweep, bool is_alone) const {
    // Each stripe has states to clear and merge, which only a second thread is worth at few rows per state.
    constexpr size_t kRowsPerState = 16;
    constexpr size_t kFewestRowsPerState = 4;
    if (sweep.is_serial) return 1;
    auto fitting = [&](size_t rows_per_state) {
      return piece_.rows() /
             std::max(tuning.stripe_rows, sweep.reductions.empty() ? 0 : piece_.slots * rows_per_state);
    };
    return std::bit_floor(std::clamp<size_t>(
        std::max(fitting(kRowsPerState), std::min<size_t>(fitting(kFewestRowsPerState), is_alone ? 2 : 1)), 1,
        kMostStripes));
  }

  // Small pieces are many, and keep the threads busy by themselves.
  void share_out(size_t tasks, const std::function<void(size_t)>& task) const {
    if (piece_.rows() > tuning.stripe_rows) return parallel_for(tasks, task);
    for (size_t index = 0; index < tasks; ++index) task(index);
  }

  void run_sweeps(const Pass& pass) {
    Terms broadcasts;
    for (const Sweep& sweep : pass.sweeps) {
      std::ranges::copy_if(sweep.row_steps, std::back_inserter(broadcasts), &Node::as<Node::Broadcast>);
      for (const Term term : sweep.collected) {
        if (!term->as<Node::OverSpans>()) collected_.emplace(term, Vector(term->type.lane, piece_.rows()));
      }
    }
    share_out(broadcasts.size(), [&](size_t index) {
      known_[broadcasts[index]->id] = by_slot(known_[broadcasts[index]->arguments[0]->id]);
    });
    share_out(pass.sweeps.size(),
              [&](size_t index) { run_sweep(pass.sweeps[index], pass.sweeps.size() == 1); });
  }

  void run_sweep(const Sweep& sweep, bool is_alone) {
    std::vector<Reducers> stripes(count_stripes(sweep, is_alone));
    parallel_for(stripes.size(), [&](size_t stripe) {
      auto bound = [&](size_t index) {
        const size_t rows = piece_.rows() * index / stripes.size();
        const size_t step = job_.columns.empty() ? job_.block_rows : std::lcm(job_.block_rows, 8);
        return piece_.begin + (index == stripes.size() ? rows : rows - rows % step);
      };
      stripes[stripe] = sweep_stripe(sweep, stripe, bound(stripe), bound(stripe + 1));
    });
    if (!sweep.reductions.empty()) merge_into_first(stripes);
    for (size_t index = 0; index < sweep.reductions.size(); ++index)
      finish(sweep.reductions[index], *stripes[0][index]);
  }

  void merge_into_first(std::vector<Reducers>& stripes) const {
    const size_t pairs_per_task = tuning.stripe_rows / 4 / (piece_.slots + 1) + 1;
    for (size_t distance = 1; distance < stripes.size(); distance *= 2) {
      parallel_ranges(stripes.size() / (2 * distance), pairs_per_task, [&](size_t first, size_t last) {
        for (size_t pair = first; pair < last; ++pair)
          merge(stripes[2 * pair * distance], stripes[(2 * pair + 1) * distance]);
      });
    }
  }

  static void merge(const Reducers& earlier, const Reducers& later) {
    for (size_t index = 0; index < earlier.size(); ++index) earlier[index]->merge(*later[index]);
  }

  Reducers sweep_stripe(const Sweep& sweep, size_t stripe, size_t begin, size_t end) {
    const auto registers = job_.registers.borrow(job_.program.ids, job_.most_steps, job_.block_rows);
    Reducers reducers = make_reducers(sweep.reductions, piece_.slots);
    std::vector<Values>& values = registers->values;
    Wiring wiring(*registers);
    const std::vector<RowStep> steps = prepare_steps(sweep, *registers, wiring);
    std::vector<Reduction> reductions;
    for (const Term step : sweep.reductions) {
      reductions.push_back({reducers[reductions.size()].get(), wiring.connect(step->arguments),
                            step->rows.keep ? &values[step->rows.keep->id] : nullptr});
    }
    alignas(kCacheLine) Index slot_room[kBlockRows];
    auto run_block = [&](size_t at, size_t count) {
      if (sweep.is_serial) keep_watch();
      Slots slots = sweep.needs_slots ? job_.grouping.slots(piece_, at, count, slot_room) : Slots();
      auto* hint = std::ranges::find(slots.upcoming, nullptr);
      for (const RowStep& step : steps) {
        if (step.input && hint != slots.upcoming.end()) *hint++ = step.input->address(at + count);
      }
      for (const RowStep& step : steps)
        *step.values = row_values(step, slots, wiring.read(step.arguments), at, count);
      reduce_block(reductions, wiring, slots, count);
      for (const Term term : sweep.collected) {
        if (const auto target = collected_.find(term); target != collected_.end())
          target->second.write(at - piece_.begin, count, values[term->id], target->second.storage());
      }
      for (const size_t index : sweep.outputs) {
        const Term term = job_.program.outputs[index];
        if (job_.columns.empty()) {
          job_.outputs[index].stream(at, count, values[term->id], storage_of(term->type.lane));
        } else {
          job_.columns[index].write(stripe, at, count, values[term->id]);
        }
      }
    };
    for (size_t index = 0; !job_.columns.empty() && index < sweep.outputs.size(); ++index)
      job_.columns[sweep.outputs[index]].start_stripe(stripe, end - begin);
    for_blocks(begin, end, run_block, job_.block_rows);
    finish_streaming();
    return reducers;
  }

  // Constants get their values here, for all blocks.
  std::vector<RowStep> prepare_steps(const Sweep& sweep, Registers& registers, Wiring& wiring) const {
    std::vector<RowStep> steps;
    steps.reserve(sweep.row_steps.size());
    for (const Term term : sweep.row_steps) {
      if (term->as<Node::Constant>()) {
        registers.values[term->id] = job_.constants[term->id].values();
        continue;
      }
      RowStep step{term, &registers.values[term->id], registers.room(steps.size())};
      if (term->as<Node::Input>()) {
        step.input = &job_.inputs.at(term);
      } else if (const auto* make = term->as<MakeScanner>()) {
        step.scanner = (*make)(piece_.slots);
      } else if (term->as<ScalarKernel>()) {
        step.kernel = term->as<ScalarKernel>();
      } else {
        step.known = &known_[term->id];
        step.is_broadcast = term->as<Node::Broadcast>() != nullptr;
      }
      if (step.kernel || step.scanner) step.arguments = wiring.connect(term->arguments);
      steps.push_back(std::move(step));
    }
    return steps;
  }

  static void reduce_block(std::span<const Reduction> reductions, Wiring& wiring, const Slots& slots,
                           size_t count) {
    auto add = [&](const Slots& part, size_t begin, size_t end) {
      for (const auto& [reducer, arguments, keep] : reductions)
        reducer->add(part, keep ? keep->as<Bool>() + begin : nullptr, wiring.read(arguments, begin),
                     end - begin);
    };
    // From about this length on, a run is best taken by itself, in vectors.
    constexpr size_t kLongRun = 64;
    const Index* slot = slots.of_row;
    if (!slots.in_runs || (slot[count - 1] - slot[0]) * kLongRun > count) return add(slots, 0, count);
    for (size_t begin = 0, end = 0; begin < count; begin = end) {
      end = std::upper_bound(slot + begin, slot + count, slot[begin]) - slot;
      add({slot + begin, true}, begin, end);
    }
  }

  Values row_values(const RowStep& step, const Slots& slots, Inputs arguments, size_t at,
                    size_t count) const {
    if (step.kernel) {
      try {
        return (*step.kernel)(arguments, count, step.room);
      } catch (const ValueFailure& failure) {
        throw StepFailure{step.term, at + failure.index, failure.message};
      }
    }
    if (step.input) return step.input->read(at, count, step.room);
    if (step.scanner) return step.scanner(slots, arguments, count, step.room);
    const Vector& known = *step.known;
    if (!step.is_broadcast) return known.values(at - piece_.begin);
    if (slots.uniform) return repeat(known.width(), known.values(slots.of_row[0]), count, step.room);
    return gather(known.width(), known.values(), slots.of_row, count, step.room);
  }

  void run_spans(const Pass& pass) {
    std::unordered_map<Term, std::pair<Values, Vector>> read;
    SpanDriver driver(job_.grouping, piece_, [&](Term term) {
      if (term->as<Node::OverSpans>()) return known_[term->id].values();
      if (!term->as<Node::Input>()) return collected_.at(term).values();
      auto& [values, holder] = read[term];
      if (values.data == nullptr) values = job_.inputs.at(term).read_all(holder, piece_.begin, piece_.end);
      return values;
    });
    for (const Term step : pass.span_steps) known_[step->id] = driver.run(step);
    collected_.clear();
  }

  template <class Visit>
  void for_group_blocks(Visit visit) const {
    const size_t step = 16 * job_.block_rows;
    share_out((piece_.groups + step - 1) / step, [&](size_t task) {
      for_blocks(task * step, std::min((task + 1) * step, piece_.groups), visit, job_.block_rows);
      finish_streaming();
    });
  }

  Values group_values(Term term, size_t begin) const {
    return term->level == Level::Constant ? job_.constants[term->id].values()
                                          : known_[term->id].values(begin);
  }

  template <class Compute>
  void compute_for_groups(Term step, Compute compute) {
    const Vector& result = known_[step->id] = Vector(step->type.lane, piece_.groups);
    for_group_blocks([&](size_t begin, size_t count) {
      Bool valid[kBlockRows];
      try {
        result.write(begin, count, compute(begin, count, Output{result.at(begin), valid}), result.storage());
      } catch (const ValueFailure& failure) {
        throw StepFailure{step, piece_.first_group + begin + failure.index, failure.message};
      }
    });
  }

  void finish(Term step, const Reducer& reducer) {
    compute_for_groups(step, [&](size_t begin, size_t count, Output room) {
      Index numbers[kBlockRows];
      if (!piece_.slot_of_group.empty()) return reducer.finish(&piece_.slot_of_group[begin], count, room);
      vectorized([=, first = +numbers] { std::iota(first, first + count, static_cast<Index>(begin)); });
      return reducer.finish(numbers, count, room);
    });
  }

  void run_group_step(Term step) {
    compute_for_groups(step, [&](size_t begin, size_t count, Output room) {
      std::vector<Values> arguments(step->arguments.size());
      for (size_t index = 0; index < arguments.size(); ++index)
        arguments[index] = group_values(step->arguments[index], begin);
      return (*step->as<ScalarKernel>())(arguments, count, room);
    });
  }

  Vector by_slot(const Vector& by_group) const {
    if (piece_.slot_of_group.empty()) return by_group;
    Vector spread(by_group.storage(), piece_.slots);
    const Values values = by_group.values();
    scatter(spread.width(), values.data, piece_.slot_of_group.data(), piece_.groups, spread.data());
    if (values.valid) scatter(1, values.valid, piece_.slot_of_group.data(), piece_.groups, spread.valid());
    return spread;
  }

  Job& job_;
  const Piece& piece_;
  // By id: a step's values per group, a broadcast's per slot, or a window's per row.
  std::vector<Vector> known_;
  std::unordered_map<Term, Vector> collected_;
};

// From a position in arranged order.
size_t table_row(const Grouping& grouping, Level level, size_t position) {
  if (level == Level::Group) return grouping.first_rows()[grouping.group_positions()[position]];
  Index row = 0;
  return *grouping.arrange(Reader::row_numbers(grouping.rows())).stored(position, 1, {&row}).as<Index>();
}

void run_pieces(Job& job) {
  const Grouping& grouping = job.grouping;
  try {
    parallel_for(grouping.pieces().size(),
                 [&](size_t index) { PieceRunner(job, grouping.pieces()[index]).run(); });
  } catch (StepFailure& failure) {
    failure.row = table_row(grouping, failure.step->level, failure.row);
    throw;
  }
}

}  // namespace

std::vector<Vector> run(const Program& program, const Grouping& grouping) {
  Job job(program, grouping, false);
  run_pieces(job);
  return std::move(job.outputs);
}

std::vector<Column> run_to_columns(const Program& program, const Grouping& whole_table) {
  Job job(program, whole_table, true);
  run_pieces(job);
  std::vector<Column> columns;
  for (ColumnWriter& column : job.columns) columns.push_back(column.finish());
  return columns;
}

}  // namespace shoal

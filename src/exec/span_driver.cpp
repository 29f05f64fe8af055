#include "exec/span_driver.h"

#include <cstring>

#include "core/bits.h"
#include "core/simd.h"
#include "core/threads.h"
#include "functions/aggregate/reducer.h"

namespace shoal {
namespace {

size_t task_rows() { return 2 * tuning.stripe_rows; }

Vector scattered(const Vector& values, std::span<const Index> rows) {
  Vector result(values.storage(), values.size());
  parallel_ranges(rows.size(), task_rows(), [&](size_t begin, size_t end) {
    const Values part = values.values(begin);
    scatter(result.width(), part.data, &rows[begin], end - begin, result.data());
    if (part.valid) scatter(1, part.valid, &rows[begin], end - begin, result.valid());
  });
  return result;
}

Arrangement kept_rows_first(const Bool* keep, size_t rows) {
  const Buffer<Bool> dropped(rows);
  vectorized([=, to = dropped.data()] { std::transform(keep, keep + rows, to, std::logical_not()); });
  const Buffer<Index> parts[] = {positions_of(keep, rows), positions_of(dropped.data(), rows)};
  return {joined(parts),
          Buffer<Index>::copy_of({{0, static_cast<Index>(parts[0].size()), static_cast<Index>(rows)}})};
}

// Where each task's groups start, and then the end.
std::vector<size_t> cut_into_tasks(const Index* starts, size_t groups) {
  std::vector<size_t> cuts = {0};
  while (cuts.back() < groups) {
    cuts.push_back(
        std::lower_bound(starts + cuts.back() + 1, starts + groups, starts[cuts.back()] + task_rows()) -
        starts);
  }
  return cuts;
}

}  // namespace

// Rows that are not kept form one more group, at the end. No `rows` means that none has to move.
Arrangement SpanDriver::arrange(const RowChoice& choice) {
  const size_t rows = piece_.rows();
  const Bool* keep = choice.keep ? values_of_(choice.keep).as<Bool>() : nullptr;
  if (all_set(keep, rows)) keep = nullptr;
  if (piece_.groups == 1 && !keep && choice.order.empty())
    return {.starts = Buffer<Index>::copy_of({{0, static_cast<Index>(rows)}})};
  if (group_of_row_.empty() && piece_.groups > 1) group_of_row_ = groups_in_piece(grouping_, piece_);
  std::vector<SortKey> keys;
  for (const auto& [term, descending, nulls_first] : choice.order)
    keys.push_back({values_of_(term), term->type.lane, descending, nulls_first});
  if (!keep) return order_rows(rows, group_of_row_.data(), piece_.groups, keys);
  if (piece_.groups == 1 && keys.empty()) return kept_rows_first(keep, rows);
  if (group_of_row_.empty()) group_of_row_ = Buffer<Index>(rows, 0);
  const Buffer<Index> groups(rows);
  kept_slots(group_of_row_.data(), keep, rows, piece_.groups, groups.data());
  return order_rows(rows, groups.data(), piece_.groups + 1, keys);
}

const Arrangement& SpanDriver::arranged(const RowChoice& choice) {
  if (!latest_ || latest_->first != choice) {
    latest_.reset();
    latest_.emplace(choice, arrange(choice));
  }
  return latest_->second;
}

Vector SpanDriver::run(Term step) {
  const auto& [kernel, placement] = *step->as<Node::OverSpans>();
  const Arrangement& arrangement = arranged(step->rows);
  if (placement == Placement::Sources) return sources(arrangement);
  const bool moves = !arrangement.rows.empty();
  const size_t kept = arrangement.starts[piece_.groups];
  Vector result(step->type.lane, placement == Placement::Groups ? piece_.groups : piece_.rows());
  {
    std::vector<Vector> holders;
    std::vector<Values> arguments;
    for (const Term argument : step->arguments) {
      const Values values = values_of_(argument);
      const Storage storage = storage_of(argument->type.lane);
      if (moves) {
        warm(values.data, piece_.rows() * width_of(storage));
        holders.push_back(Vector::picked(values, storage, {arrangement.rows.data(), kept}));
      }
      arguments.push_back(moves ? holders.back().values() : values);
    }
    const std::vector<size_t> cuts = cut_into_tasks(arrangement.starts.data(), piece_.groups);
    parallel_for(cuts.size() - 1, [&](size_t task) {
      kernel({cuts[task], cuts[task + 1], arrangement.starts.data(), arrangement.tied.data(), arguments},
             result);
    });
  }
  if (placement == Placement::Groups || !moves) return result;
  if (kept < result.size()) {
    std::memset(result.at(kept), 0, (result.size() - kept) * result.width());
    std::fill(result.valid() + kept, result.valid() + result.size(), 0);
  }
  return scattered(result, arrangement.rows);
}

// The n-th row that a group owns gets the group's n-th row in sorted order.
Vector SpanDriver::sources(const Arrangement& arrangement) const {
  Vector result(Lane::Int, piece_.rows());
  auto give = [out = result.data<Int>(), rows = arrangement.rows.data(), begin = piece_.begin](
                  size_t row, Index turn) { out[row] = static_cast<Int>(begin + rows[turn]); };
  if (piece_.groups > 1)
    take_turns(group_of_row_.data(), result.size(), Buffer<Index>::copy_of(arrangement.starts).data(), give);
  for (size_t row = 0; piece_.groups == 1 && row < result.size(); ++row) give(row, row);
  return result;
}

}  // namespace shoal

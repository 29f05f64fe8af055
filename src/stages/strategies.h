#pragma once

#include <set>

#include "stages/spread.h"

namespace shoal {

// How each kind of verb runs on a table in parts. Unless it says otherwise, each takes parts in row order and
// without ordinals, and may give parts in any order.

using Work = std::function<Spread(Spread)>;

// driver.cpp
/// Any verb that takes no other table, on parts in any order.
Spread run_step(Spread rows, const Expr& step);
/// Computes those keys that are not plain names as columns, and adds their names to `added`.
std::pair<Spread, Arguments> with_key_columns(Spread rows, const Arguments& keys, Names& added);

// order.cpp
/// Parts in row order and without ordinals, from parts in any order.
Spread in_order(Spread rows);
/// Gives `work` only the columns that it reads, with ordinals, and brings back only those that it `made`. The
/// others are read again where they are, which costs less than sending them there and back. `work` must leave
/// each value in its row, and the result has this shape.
Spread with_columns_at_home(const Spread& rows, const std::set<std::string>& read, const Names& made,
                            const Frame& shape, const Work& work);

// sorting.cpp, for an ungrouped table
/// Ranges of the keys, each sorted by itself. A row's position breaks ties, so that any table can be divided.
Spread sorted_in_ranges(Spread rows, const Arguments& keys, const Expr& nulls);
Spread sorted(Spread rows, const Expr& sort);
Spread clustered(Spread rows, const Arguments& keys);

// positions.cpp
/// For an ungrouped table.
Spread sliced(Spread rows, const Expr& step);
Spread sampled(Spread rows, const Expr& step);
/// For an ungrouped table, and a step that calls `row_index()`.
bool is_row_index(const Expr& expr);
Spread with_row_numbers(Spread rows, const Expr& step);

// buckets.cpp
/// Runs `work` on parts that each hold whole groups. A group that is too large for one goes to `stream`, in
/// parts, if that is given, and else is an error of `step`.
Spread in_buckets(Spread rows, const Expr& step, const Work& work, const Work& stream = nullptr);
/// The same for a step that the table's one group has to fit in memory for.
Spread as_one_group(Spread rows, const Expr& step);
[[noreturn]] void fail_one_group(const Stages& stages, const Expr& step, double bytes);
Expr hashing(const Names& keys, size_t targets, size_t attempt);
/// Whether some of these buckets are too large because of a few keys, which splitting again cannot part.
bool has_heavy_keys(const Buckets& buckets, double most_bytes);
/// Fails with its key if one group is too large for memory.
void refuse_large_group(const Spread& rows, const Expr& step, std::string_view advice);

// grouped.cpp
/// How many of the steps, at least one, need nothing but each group's own rows.
size_t count_sharing_an_exchange(std::span<const Expr> steps);
Spread on_groups(Spread rows, std::span<const Expr> steps);

// reshaping.cpp
/// `shape` is that of the result.
Spread concatenated(Spread rows, const Frame& shape, std::vector<Spread> others);
Spread distinct(Spread rows, const Expr& step);
Spread pivoted(Spread rows, const Expr& step);

// merged.cpp
/// Whether the step only needs aggregates that can be merged from those of the parts.
bool merges(const Expr& step, const Frame& shape);
/// Runs such a step in a sweep over the parts for each level of aggregates, holding only a row per group.
/// With ordinals, that has to fit in memory.
Spread streamed(const Spread& rows, const Expr& step);
/// The same for any step. Gives nothing if it does not merge or is better run on whole groups, and may have
/// run some of `rows` to find out.
std::optional<Spread> streamed_if_best(Spread& rows, const Expr& step);

// regrouped.cpp
/// Runs a step that uses `over`.
Spread with_overs(Spread rows, const Expr& step);

// joins.cpp
/// A summary may not need the rows back in their order.
Spread joined(Spread left, const Expr& step, Spread right, bool is_summarized = false);

}  // namespace shoal

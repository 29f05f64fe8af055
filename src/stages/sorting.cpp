// Sorting and clustering a whole table that is in parts.

#include "exec/context.h"
#include "plan/steps.h"
#include "stages/strategies.h"

namespace shoal {

Spread sorted_in_ranges(Spread rows, const Arguments& keys, const Expr& nulls) {
  // A sample of this many rows for each range keeps the ranges within about a tenth of their size.
  constexpr size_t kSamplesPerRange = 200;
  Stages& stages = *rows.stages;
  auto sort_by = [&](Arguments arguments) {
    arguments.emplace_back("nulls", nulls);
    return call("sort", std::move(arguments));
  };
  const size_t ranges = stages.count_parts(rows.bytes());
  const std::string position = stages.fresh_name();
  Arguments distinct_keys = keys;
  distinct_keys.emplace_back(col(position));
  const Expr total_order = sort_by(distinct_keys);
  const Spread like = rows.with_parts({});
  rows = with_ordinals_as(numbered(std::move(rows)), position);

  const std::set<std::string> names = names_in(total_order);
  const size_t per_part = ranges * kSamplesPerRange / rows.parts.size() + 2;
  const Spread sample = then(then(rows, call("keep only", cols({names.begin(), names.end()}))),
                             call("sample", {Expr(per_part)}));
  const Expr range = call("row_index") * Expr(ranges);
  const Expr starts_range = call("//", {range, call("n")}) != call("//", {range - Expr(ranges), call("n")});
  const Spread bounds = gathered(then(then(gathered(in_part(sample)), total_order),
                                      call("filter", {starts_range, call("row_index") > 0})));

  Arguments arguments = total_order.node().arguments;
  arguments.insert(arguments.begin(), object("bounds", share(bounds.parts[0].plan)));
  Buckets buckets = exchange(std::move(rows), call("target by bounds", std::move(arguments)), ranges);

  const double total = bytes_of(buckets);
  std::vector<Spread> results = {like};
  for (auto& bucket : buckets) {
    if (bucket.empty()) continue;
    const bool fits =
        bytes_of(bucket) <= stages.most_at_once(total) || (bucket.size() == 1 && bucket[0].rows == 1);
    results.push_back(
        fits ? then(like.of_parcels(std::exchange(bucket, {})), sort_by(keys))
             : sorted_in_ranges(like.of_parcels_in_parts(std::exchange(bucket, {})), keys, nulls));
  }
  return end_to_end(std::move(results));
}

Spread sorted(Spread rows, const Expr& sort) {
  note([] { return "split into ranges of the keys, each sorted by itself"; });
  Names added;
  auto [keyed, keys] = with_key_columns(std::move(rows), rest_of(sort), added);
  return without(sorted_in_ranges(in_order(std::move(keyed)), keys, argument_of(sort, "nulls")), added);
}

Spread clustered(Spread rows, const Arguments& keys) {
  const std::string position = rows.stages->fresh_name();
  Names added = {position};
  auto [keyed, names] = with_key_columns(std::move(rows), keys, added);
  keyed = then(with_ordinals_as(numbered(in_order(std::move(keyed))), position), call("group_by", names));
  keyed = run_step(std::move(keyed), call("mutate", {{position, call("min", {col(position)})}}));
  return without(run_step(grouped_by(std::move(keyed), {}), call("sort", {col(position)})), added);
}

}  // namespace shoal

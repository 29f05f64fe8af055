// The verbs that go by the order of all rows, and putting rows back in that order.

#include <cmath>

#include "exec/context.h"
#include "plan/steps.h"
#include "stages/hoisting.h"
#include "stages/strategies.h"

namespace shoal {
namespace {

// A sample of this many rows for each range keeps the ranges within about a tenth of their size.
constexpr size_t kSamplesPerRange = 200;
// Each is the target of a parcel from every bucket.
constexpr size_t kMostHomes = 512;

// Ranges of the keys, each sorted by itself. A row's position breaks ties, so that any table can be divided.
Spread sorted_in_ranges(Spread rows, const Arguments& keys, const Expr& nulls) {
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

Buckets by_ordinal(Spread rows, size_t ranges) {
  if (ranges == 1) return {parcels_of(std::move(rows))};
  const std::vector<Int> origins = rows.origins.value_or(std::vector<Int>());
  Arguments bounds;
  for (size_t range = 1; range < ranges; ++range)
    bounds.emplace_back(Expr(origins[range * origins.size() / ranges]));
  return exchange(std::move(rows), call("target by ordinal", std::move(bounds)), ranges);
}

// For a range that is too large for one part, because a join has made many rows of few. The ordinals become
// the last column.
Spread sorted_by_ordinal(const Spread& like, const std::vector<Parcel>& parcels) {
  const std::string name = like.stages->fresh_name();
  return sorted_in_ranges(grouped_by(with_ordinals_as(like.of_parcels_in_parts(parcels), name), {}),
                          {col(name)}, "last");
}

}  // namespace

Spread in_order(Spread rows) {
  if (!rows.origins) return rows;
  const Expr by_ordinals = call("order by ordinals");
  if (rows.parts.size() == 1) return stored(unnumbered(then(std::move(rows), by_ordinals)));
  Stages& stages = *rows.stages;
  const size_t ranges = std::min(rows.origins->size(), 2 * stages.count_parts(rows.bytes()));
  const Spread like = rows.with_parts({});
  Buckets buckets = by_ordinal(std::move(rows), ranges);

  const double total = bytes_of(buckets);
  std::vector<Spread> results = {unnumbered(like)};
  for (size_t next = 0; next < buckets.size();) {
    std::vector<Parcel> parcels = std::move(buckets[next++]);
    while (next < buckets.size() && bytes_of(parcels) + bytes_of(buckets[next]) <= stages.part_bytes(total))
      std::ranges::move(buckets[next++], std::back_inserter(parcels));
    if (parcels.empty()) continue;
    if (bytes_of(parcels) <= stages.most_at_once(total)) {
      results.push_back(unnumbered(then(like.of_parcels(std::move(parcels)), by_ordinals)));
    } else {
      const Spread range = sorted_by_ordinal(like, parcels);
      results.push_back(without(range, {range.shape.names().back()}));
    }
  }
  return end_to_end(std::move(results));
}

Spread with_columns_at_home(const Spread& rows, const std::set<std::string>& read, const Names& made,
                            const Frame& shape, const Work& work) {
  Stages& stages = *rows.stages;
  if (rows.parts.size() > kMostHomes) return work(numbered(rows));
  Spread away = work(numbered(then(rows, call("keep only", cols({read.begin(), read.end()})))));
  away = then(grouped_by(std::move(away), {}), call("keep only", cols(made)));
  const Spread like = away.with_parts({});
  const std::vector<Int> firsts = away.origins.value_or(std::vector<Int>());
  Buckets buckets = by_ordinal(std::move(away), rows.parts.size());

  std::vector<Spread::Part> parts;
  for (size_t home = 0; home < buckets.size(); ++home) {
    if (buckets[home].empty()) continue;
    for (Parcel& parcel : buckets[home])
      parcel.bytes += static_cast<double>(parcel.rows) * guessed_width(rows.shape);
    const Spread returned =
        bytes_of(buckets[home]) <= 2 * stages.most_at_once(rows.bytes())
            ? like.of_parcels(buckets[home])
            : then(sorted_by_ordinal(like, buckets[home]), call("ordinals from last column"));
    for (const Spread::Part& part : returned.parts) {
      Plan plan = rows.parts[home].plan;
      plan.steps.push_back(call("rejoin with", {object("results", share(part.plan)), Expr(firsts[home])}));
      plan.steps.push_back(conforming_to(shape));
      parts.push_back({std::move(plan), part.bytes});
    }
  }
  return Spread{&stages, shape}.with_parts(std::move(parts));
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

Spread sliced(Spread rows, const Expr& step) {
  auto bound = [&](const char* name, Int otherwise) {
    return is_null_literal(argument_of(step, name)) ? otherwise : whole_of(step, name);
  };
  constexpr Int kEnd = std::numeric_limits<Int>::max();
  const Int n = bound("n", 0);
  Int start = is_call(step, "tail") ? (n == 0 ? kEnd : -n) : bound("start", 0);
  Int stop = is_call(step, "head") ? n : bound("stop", kEnd);

  std::vector<Spread> results = {rows.with_parts({})};
  if (start == 0 && stop >= 0) {
    // No part after the last one that is needed is read.
    for (size_t next = 0; next < rows.parts.size() && stop > 0; ++next) {
      const std::vector<Parcel> parcels =
          parcels_of(then(in_part(rows.with_parts({rows.parts[next]})), call("head", {Expr(stop)})));
      results.push_back(rows.of_parcels(parcels));
      for (const Parcel& parcel : parcels) stop -= static_cast<Int>(parcel.rows);
    }
    return end_to_end(std::move(results));
  }
  const std::vector<size_t> counts = row_counts(rows);
  Int total = 0;
  for (const size_t count : counts) total += static_cast<Int>(count);
  for (Int* position : {&start, &stop})
    *position = std::clamp<Int>(*position < 0 ? *position + total : *position, 0, total);
  for (size_t index = 0; index < counts.size(); ++index) {
    const auto count = static_cast<Int>(counts[index]);
    if (start < count && stop > 0) {
      results.push_back(then(rows.with_parts({rows.parts[index]}),
                             call("slice", {Expr(std::max<Int>(start, 0)), Expr(stop)})));
    }
    start -= count;
    stop -= count;
  }
  return end_to_end(std::move(results));
}

bool is_row_index(const Expr& expr) {
  return expr.node().kind == Syntax::Call && expr.node().name == "row_index" && !expr.node().expansion &&
         expr.node().arguments.empty();
}

Spread with_row_numbers(Spread rows, const Expr& step) {
  const std::string name = rows.stages->fresh_name();
  const Arguments rest =
      Hoister(is_row_index, [&](const Hoister::Found&) { return col(name); }).rewritten(step, rows.shape);
  const std::vector<size_t> counts = row_counts(rows);
  return without(
      run_step(with_ordinals_as(numbered(std::move(rows), counts), name), call(step.node().name, rest)),
      {name});
}

// A row's lot is drawn from its number in the table, and each part's winners include its share of the
// table's.
Spread sampled(Spread rows, const Expr& step) {
  const std::vector<size_t> counts = row_counts(rows);
  Spread winners = then(numbered(std::move(rows), counts), step);
  if (winners.shape.keys().empty()) return as_one_group(std::move(winners), step);
  return in_buckets(std::move(winners), step, [&](Spread groups) { return then(std::move(groups), step); });
}

}  // namespace shoal

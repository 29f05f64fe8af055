// Putting rows back in their order.

#include "plan/steps.h"
#include "stages/strategies.h"

namespace shoal {
namespace {

// Each is the target of a parcel from every bucket.
constexpr size_t kMostHomes = 512;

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

}  // namespace shoal

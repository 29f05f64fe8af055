// Counts, sums and means.

#include "functions/aggregate/aggregate.h"

namespace shoal {
namespace {

/// An exact sum that may be too large for any decimal, rounded only at the end.
struct RoundedSum : ExactSum<Wide> {
  Float result() const { return static_cast<Float>(sum + std::ldexp(static_cast<long double>(wraps), 128)); }
};

Term count(const Aggregation& rows) { return rows.count(); }

Term mean_of(Term sum, Term count, const Type& type) {
  if (!type.is_temporal()) return divide(sum, count);
  // A float would lose a timestamp's last digits.
  return elementwise<Wide, Int>({"mean time", type, {sum, count}}, [](Wide total, Int n) {
    return static_cast<Int>((2 * total + (total < 0 ? -n : n)) / (Wide{2} * std::max<Int>(n, 1)));
  });
}

Term mean(const Aggregation& rows) {
  const Term x = rows[0];
  if (!x->type.is(Family::Decimal)) return mean_of(unchecked_sum(rows, x), rows.count(), x->type);
  const Term unscaled = rows.fold<RoundedSum>({"rounded sum", arrow::float64(), {x}});
  return divide(divide(unscaled, rows.graph.constant(std::pow(10.0, x->type.scale()))), rows.count());
}

// A part's sum may exceed 64 bits where the whole does not.
Term wide_sum(const Aggregation& rows) {
  if (rows[0]->type.is(Family::Decimal, Family::Float)) return sum_by(rows, rows[0]);
  return convert(unchecked_sum(rows, rows[0]), decimal_type(0));
}

Term weighted_mean(const Aggregation& rows) {
  return divide(sum_by(rows, multiply(rows[0], rows[1])), sum_by(rows, rows[1]));
}

}  // namespace

void add_sums(Registry& registry) {
  add_aggregate(registry, {"wide sum(x)", "", to_averageable, wide_sum});
  registry.scalar("fit to(x, like)", "", [](Call& call) {
    return call["x"]->type.lane == Lane::Wide ? fit(call["x"], call["like"]->type) : call["x"];
  });
  registry.scalar("mean of(sum, count, like)", "",
                  [](Call& call) { return mean_of(call["sum"], call["count"], call["like"]->type); });
  add_aggregate(registry, {"n()", "The number of rows.", any_type, count, Aggregate::Kind::Counts});
  add_aggregate(registry, {"count(x)", "The number of values that are not null.", any_type, count,
                           Aggregate::Kind::Counts});
  add_aggregate(registry, {"sum(x)", "The sum: exact for integers and decimals, with booleans as 0 and 1.",
                           to_summable, [](const Aggregation& rows) { return sum_by(rows, rows[0]); }});
  add_aggregate(registry, {"prod(x)", "The product: exact for integers.", to_number,
                           [](const Aggregation& rows) { return product_by(rows, rows[0]); }});
  add_aggregate(registry,
                {"mean(x)", "The mean of numbers, durations or times. That of dates is a timestamp.",
                 to_averageable, mean});
  add_aggregate(registry,
                {"weighted_mean(x, w)", "The mean of x with the weights w.", to_float, weighted_mean});
}

}  // namespace shoal

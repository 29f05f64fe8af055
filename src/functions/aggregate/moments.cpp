// Spread and correlation.

#include <cstring>

#include "functions/aggregate/aggregate.h"

namespace shoal {
namespace {

/// The kept values of one block, which has some, as distances from their mean. Two passes need no division
/// per row, and counting from the first value keeps equal values exact.
class Centred {
 public:
  Centred(const Bool* keep, size_t rows, Float kept, const Float* values) : keep_(keep), rows_(rows) {
    const Float origin = values[keep ? std::find(keep, keep + rows, 1) - keep : 0];
    vectorized([=, to = +distances_] {
      for (size_t i = 0; i < rows; ++i) to[i] = values[i] - origin;
    });
    offset_ = sum_of(distances_) / kept;
    mean_ = origin + offset_;
  }

  Float mean() const { return mean_; }
  Float sum_of_products(const Centred& other) const {
    Float products[kBlockRows];
    vectorized([rows = rows_, x = +distances_, y = +other.distances_, x_offset = offset_,
                y_offset = other.offset_, to = +products] {
      for (size_t i = 0; i < rows; ++i) to[i] = (x[i] - x_offset) * (y[i] - y_offset);
    });
    return sum_of(products);
  }

 private:
  Float sum_of(const Float* terms) const {
    Sum<Float> sum;
    add_to_one(sum, keep_, rows_, terms);
    return sum.result();
  }

  const Bool* keep_;
  size_t rows_;
  Float distances_[kBlockRows];  // from the first value
  Float offset_;
  Float mean_;
};

Float count_kept(const Bool* keep, size_t rows) {
  return static_cast<Float>(keep ? count_set(keep, rows) : rows);
}

/// Variance's update and merge, for two columns.
struct Comoments {
  // Neighbours are updated together, as vectors.
  Float x_mean = 0;
  Float y_mean = 0;
  Float xx = 0;
  Float yy = 0;
  Float xy = 0;
  Float count = 0;

  void add(Float x, Float y) {
    using Two [[gnu::vector_size(16)]] = Float;
    auto store = [this](size_t offset, Two pair) {
      std::memcpy(reinterpret_cast<char*>(this) + offset, &pair, sizeof(pair));
    };
    const Two steps = Two{x, y} - Two{x_mean, y_mean};
    const Two means = Two{x_mean, y_mean} + steps * (1 / (count + 1));
    const Two rests = Two{x, y} - means;
    const Two squares = Two{xx, yy} + steps * rests;
    store(offsetof(Comoments, xy), Two{xy, count} + Two{steps[0] * rests[1], 1});
    store(offsetof(Comoments, xx), squares);
    store(offsetof(Comoments, x_mean), means);
  }

  void add_block(const Bool* keep, size_t rows, const Float* xs, const Float* ys) {
    const Float kept = count_kept(keep, rows);
    if (kept == 0) return;
    const Centred x(keep, rows, kept, xs);
    const Centred y(keep, rows, kept, ys);
    merge({x.mean(), y.mean(), x.sum_of_products(x), y.sum_of_products(y), x.sum_of_products(y), kept});
  }

  void merge(const Comoments& later) {
    if (later.count == 0) return;
    const Float share = later.count / (count + later.count);
    const Float x_step = later.x_mean - x_mean;
    const Float y_step = later.y_mean - y_mean;
    xx += later.xx + count * share * x_step * x_step;
    yy += later.yy + count * share * y_step * y_step;
    xy += later.xy + count * share * x_step * y_step;
    x_mean += x_step * share;
    y_mean += y_step * share;
    count += later.count;
  }
};

struct Covariance : Comoments {
  std::optional<Float> result() const { return count > 1 ? std::optional(xy / (count - 1)) : std::nullopt; }
};

struct Correlation : Comoments {
  std::optional<Float> result() const {
    if (count < 2) return std::nullopt;
    // The product of the roots cannot overflow, but only the root of the product gives exactly 1 for x and x.
    const Float spread = std::isnormal(xx * yy) ? std::sqrt(xx * yy) : std::sqrt(xx) * std::sqrt(yy);
    return std::clamp(xy / spread, -1.0, 1.0);
  }
};

/// A state that is merged between parts counts from its own first value, which keeps large integers exact.
/// It gets each value as the nearest float and the rest.
struct Origin {
  Float first = 0;
  Float offset(bool is_first, Float x, Float rest) {
    if (is_first) first = std::isfinite(x) ? x : 0;
    return (x - first) + rest;
  }
};

template <class State>
struct Shifted : State {
  Origin x_origin;
  void add(Float x, Float rest) { State::add(x_origin.offset(this->count == 0, x, rest)); }
  void merge(Shifted later) {
    later.mean += x_origin.offset(this->count == 0, later.x_origin.first, 0);
    State::merge(later);
  }
};

template <std::derived_from<Comoments> State>
struct Shifted<State> : State {
  Origin x_origin;
  Origin y_origin;
  void add(Float x, Float x_rest, Float y, Float y_rest) {
    State::add(x_origin.offset(this->count == 0, x, x_rest), y_origin.offset(this->count == 0, y, y_rest));
  }
  void merge(Shifted later) {
    later.x_mean += x_origin.offset(this->count == 0, later.x_origin.first, 0);
    later.y_mean += y_origin.offset(this->count == 0, later.y_origin.first, 0);
    State::merge(later);
  }
};

bool may_lose_digits(Term x) {
  if (!may_round_in_float(x)) return false;
  const auto* input = x->as<Node::Input>();
  if (input == nullptr || x->type.lane != Lane::Int) return true;
  const auto [least, most] = input->reader.bounds();
  return least < -kExactInFloat || most > kExactInFloat;
}

template <class State>
void add_moment(Registry& registry, const std::string& signature, std::string summary) {
  add_state_loops(Signature(signature).name(), StateLoops::of<Shifted<State>>(), true);
  add_aggregate(registry, {signature, std::move(summary), to_number, [signature](const Aggregation& rows) {
                             Step step{signature, arrow::float64()};
                             for (const Term x : rows.columns)
                               step.arguments.push_back(to_float_for_spread(rows, x));
                             return rows.fold<State>(step);
                           }});
}

}  // namespace

Term to_float_for_spread(const KeptRows& rows, Term x) {
  const Override unguarded(rows.graph.guard, nullptr);
  return to_float(may_lose_digits(x) ? subtract(convert(x, decimal_type(0)), rows.first(x)) : x);
}

void Variance::add_block(const Bool* keep, size_t rows, const Float* values) {
  const Float kept = count_kept(keep, rows);
  if (kept == 0) return;
  const Centred x(keep, rows, kept, values);
  merge({kept, x.mean(), x.sum_of_products(x)});
}

void add_moments(Registry& registry) {
  add_moment<Variance>(registry, "var(x)", "The variance, over n - 1. Null for one value.");
  add_moment<Deviation>(registry, "sd(x)", "The standard deviation, over n - 1. Null for one value.");
  add_moment<Covariance>(registry, "cov(x, y)", "The covariance of the complete pairs, over n - 1.");
  add_moment<Correlation>(registry, "cor(x, y)", "Pearson's correlation of the complete pairs.");
}

}  // namespace shoal

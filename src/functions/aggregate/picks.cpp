// Aggregates that give one of the group's own values.

#include "core/column.h"
#include "functions/aggregate/aggregate.h"
#include "functions/window/window.h"

namespace shoal {
namespace {

template <class T, bool kLast>
struct End {
  T value{};
  bool seen = false;
  void add(T x) {
    if (!std::exchange(seen, true) || kLast) value = x;
  }
  void add_block(const Bool* keep, size_t rows, const T* values) {
    for (size_t i = 0; i < rows && (kLast || !seen); ++i) {
      const size_t row = kLast ? rows - 1 - i : i;
      if (keep == nullptr || keep[row] != 0) return add(values[row]);
    }
  }
  void merge(const End& later) {
    if (later.seen) add(later.value);
  }
  T result() const { return value; }
};

template <bool kLast>
Term end_of(const KeptRows& rows, Term x) {
  const Term value = with_lane(x->type.lane, [&]<class T>(T) {
    return rows.fold<End<T, kLast>>({kLast ? "last" : "first", x->type, {x}});
  });
  return x->nullable ? mask(value, end_of<kLast>(rows, is_valid(x))) : value;
}

Term nth(const Aggregation& rows) {
  const Int index = rows.call.whole("i");
  const Override unguarded(rows.graph.guard, nullptr);
  const Term before = rows_before(rows.graph, rows.keep);
  const Term position = index >= 0 ? before : subtract(before, rows.count());
  const KeptRows one = rows.where(compare(Comparison::Equal, position, rows.graph.constant(index)));
  return one.null_if_none(one.first(rows[0]));
}

template <bool kGreatest>
Term pick_by(const KeptRows& rows, Term x, Term by) {
  const Term key = as_key(by);
  return rows.where(compare(Comparison::Equal, key, extreme_by<kGreatest>(rows, key))).first(x);
}

template <bool kGreatest>
Term by_key(const Aggregation& rows) {
  return pick_by<kGreatest>(rows, rows[0], rows[1]);
}

template <bool kGreatest>
Term extreme(const Aggregation& rows) {
  // The widest decimals have an order as keys, but no lane to compare them in.
  if (rows[0]->type.is(Family::Opaque)) return pick_by<kGreatest>(rows, rows[0], rows[0]);
  return extreme_by<kGreatest>(rows, comparable(rows[0]));
}

std::string show(Values values, size_t index, const Type& type) {
  const Vector one(type.storage, 1);
  one.write(0, 1, values.from(index, width_of(type.lane)), storage_of(type.lane));
  return show_value(to_column(one, type), 0);
}

Term same(const Aggregation& rows) {
  const Term x = rows[0];
  const Term key = as_key(x);
  const KeptRows others = rows.where(compare(Comparison::NotEqual, key, rows.first(key)));
  const Term second = others.null_if_none(others.first(x));
  const Term first = rows.first(x);
  // It gives nulls or fails, so only its validity is of use.
  const Term clash = fallible({"same", x->type, {second, first}}, [type = x->type](Inputs arguments,
                                                                                   size_t count, Output) {
    for (size_t i = 0; i < count; ++i) {
      if (!arguments[0].has(i)) continue;
      throw ValueFailure{i, fmt::format("The values differ: {} and {}. To take any one of them, use first.",
                                        show(arguments[1], i, type), show(arguments[0], i, type))};
    }
    return arguments[0];
  });
  return choose(is_valid(clash), clash, first);
}

}  // namespace

Term KeptRows::first(Term x) const { return end_of<false>(*this, x); }

void add_picks(Registry& registry) {
  constexpr auto kByPosition = Aggregate::Kind::ByPosition;
  add_aggregate(registry, {"min(x)", "The least value.", any_type, extreme<false>});
  add_aggregate(registry, {"max(x)", "The greatest value.", any_type, extreme<true>});
  add_aggregate(registry, {"any(x)", "Whether some value is true.", to_condition, extreme<true>});
  add_aggregate(registry, {"all(x)", "Whether every value is true.", to_condition, extreme<false>});
  add_aggregate(registry, {"first(x)", "The value on the first row.", any_type,
                           [](const Aggregation& rows) { return rows.first(rows[0]); }, kByPosition});
  add_aggregate(registry, {"last(x)", "The value on the last row.", any_type,
                           [](const Aggregation& rows) { return end_of<true>(rows, rows[0]); }, kByPosition});
  add_aggregate(registry, {"nth(x, i)",
                           "The value on row i, from 0, or from the end if negative. Null outside the group.",
                           any_type, nth, kByPosition});
  add_aggregate(registry,
                {"min_by(x, key)", "x on the earliest row with the least key.", any_type, by_key<false>});
  add_aggregate(registry,
                {"max_by(x, key)", "x on the earliest row with the greatest key.", any_type, by_key<true>});
  add_aggregate(registry, {"same(x)", "The group's one value. More than one is an error.", any_type, same});
}

}  // namespace shoal

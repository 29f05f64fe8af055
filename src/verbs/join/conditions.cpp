#include "verbs/join/conditions.h"

#include "core/dictionary.h"

namespace shoal {
namespace {

constexpr std::pair<std::string_view, Comparison> kComparisons[] = {{"==", Comparison::Equal},
                                                                    {"<", Comparison::Less},
                                                                    {"<=", Comparison::LessEqual},
                                                                    {">", Comparison::Greater},
                                                                    {">=", Comparison::GreaterEqual}};

bool fits_in_unit(const Column& times, const Type& unit) {
  const Int factor = type_of_values(times->type()).tick() / unit.tick();
  if (factor <= 1) return true;
  const auto [least, most] = Reader(decoded(computable(times))).bounds();
  return least >= std::numeric_limits<Int>::min() / factor &&
         most <= std::numeric_limits<Int>::max() / factor;
}

DataType comparison_type(const JoinCondition& condition) {
  const Type a = type_of_values(condition.left_values->type());
  const Type b = type_of_values(condition.right_values->type());
  for (const Type& type : {a, b}) {
    if (type.is(Family::Opaque))
      fail_query("Values of type {} cannot be compared, so they cannot be join keys.", type.name());
  }
  const std::optional<Type> common = common_type(a, b);
  auto is_exact = [](const Type& type) { return type.is(Family::Integer, Family::Decimal); };
  const bool alike = a.family == b.family || a.is(Family::Null) || b.is(Family::Null) ||
                     (is_exact(a) && is_exact(b)) || a.is_temporal();
  if (!common || !alike) {
    fail_query("{:?} is {} on the left, and {:?} is {} on the right. {}", condition.left, a.name(),
               condition.right, b.name(), cast_advice(a, b));
  }
  // Only a wider lane holds both uint64 and negative numbers, or the year 9999 in nanoseconds.
  const bool mixes_signs = common->is(Family::Integer) && common->lane == Lane::Int && a.lane != b.lane;
  const bool fits =
      !a.is_temporal() || !b.is_temporal() ||
      (fits_in_unit(condition.left_values, *common) && fits_in_unit(condition.right_values, *common));
  return mixes_signs || !fits ? decimal_type(0) : common->arrow;
}

std::string side_column(const Frame& frame, const Expr& name, std::string_view side) {
  try {
    return column_name(frame, name);
  } catch (const Blame& blame) {
    throw Blame{blame.culprit,
                Error(blame.error.kind(), fmt::format("In the {} table: {}", side, blame.error.what()))};
  }
}

JoinCondition read_condition(const Frame& left, const Frame& right, const Expr& expr) {
  const Expr::Node& node = expanded(expr).node();
  if (is_call(expr, "closest")) {
    const Arguments arguments = Signature("closest(comparison, within = null)").match(node.arguments).named;
    JoinCondition condition = read_condition(left, right, arguments[0].value);
    if (condition.comparison == Comparison::Equal)
      fail_query("closest needs <, <=, > or >=, such as closest(t >= t).");
    condition.closest = true;
    if (!is_null_literal(arguments[1].value)) condition.within = arguments[1].value;
    return condition;
  }
  JoinCondition condition;
  const bool compares = node.kind == Syntax::Call;
  if (compares) {
    const auto* found =
        std::ranges::find(kComparisons, node.name, &std::pair<std::string_view, Comparison>::first);
    if (found == std::end(kComparisons) || node.arguments.size() != 2) {
      fail_query(
          "on takes a name, a comparison of a left column with a right one (==, <, <=, >, >=), or a list of "
          "them, such as [site, t >= start, t < stop].");
    }
    condition.comparison = found->second;
    auto is_only_in = [&](size_t operand, const Frame& own, const Frame& other) {
      const std::string& name = node.arguments[operand].value.node().name;
      return own.find(name) && !other.find(name);
    };
    if (is_only_in(0, right, left) && is_only_in(1, left, right)) {
      fail_query(
          "The left operand must name a left column, and the right operand a right one. Turn the comparison "
          "around.");
    }
  }
  condition.left = side_column(left, compares ? node.arguments[0].value : expr, "left");
  condition.right = side_column(right, compares ? node.arguments[1].value : expr, "right");
  condition.left_values = left[condition.left];
  condition.right_values = right[condition.right];
  if (condition.left_values->type()->Equals(*condition.right_values->type())) {
    for (Column* values : {&condition.left_values, &condition.right_values})
      *values = wide_decimal_keys(*values);
  }
  condition.type = comparison_type(condition);
  return condition;
}

}  // namespace

Names JoinConditions::keys(std::string JoinCondition::* side) const {
  Names names;
  for (const JoinCondition& condition : equalities) names.push_back(condition.*side);
  return names;
}

Names JoinConditions::columns(std::string JoinCondition::* side) const {
  Names names = keys(side);
  for (const JoinCondition& condition : inequalities) {
    if (std::ranges::count(names, condition.*side) == 0) names.push_back(condition.*side);
  }
  return names;
}

JoinConditions join_conditions(const Frame& left, const Frame& right, const Expr& on) {
  JoinConditions conditions;
  auto& inequalities = conditions.inequalities;
  for (const Expr& item : items_of(on)) {
    blaming(item, [&] {
      const JoinCondition condition = read_condition(left, right, item);
      if (condition.comparison == Comparison::Equal) return conditions.equalities.push_back(condition);
      if (condition.closest && !inequalities.empty() && inequalities[0].closest)
        fail_query("Only one condition can be closest.");
      inequalities.insert(condition.closest ? inequalities.begin() : inequalities.end(), condition);
    });
  }
  // Only the first two narrow the search, which the two ends of one range do best.
  if (inequalities.size() > 2) {
    std::stable_partition(inequalities.begin() + 1, inequalities.end(), [&](const JoinCondition& other) {
      return other.left == inequalities[0].left || other.right == inequalities[0].right;
    });
  }
  return conditions;
}

}  // namespace shoal

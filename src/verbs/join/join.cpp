// The verbs join and update: their options, their checks and their columns.

#include "core/bits.h"
#include "exec/context.h"
#include "verbs/join/pairs.h"

namespace shoal {
namespace {

enum class How : uint8_t { Inner, Left, Right, Full, Semi, Anti, Cross };

Matches match(const MatchRequest& request) {
  return request.conditions.inequalities.empty() ? match_equal(request) : match_unequal(request);
}

void require_unique(const Frame& frame, const Names& keys, bool nulls_equal, std::string_view side) {
  const GroupingPtr grouping = frame.grouped_by(keys).grouping();
  if (grouping->groups() >= frame.rows()) return;
  const Buffer<Bool> complete = nulls_equal ? Buffer<Bool>() : complete_rows(frame, keys);
  const Buffer<Index> groups = grouping->group_of_row();
  const Buffer<Index> first_rows = grouping->first_rows();
  for (size_t row = 0; row < frame.rows(); ++row) {
    if (first_rows[groups[row]] == row || (!complete.empty() && complete[row] == 0)) continue;
    fail_data("The {} table has the key {} more than once{}. Use distinct on it, or add a key to on.", side,
              frame.show_row(keys, row),
              sees_part ? ""
                        : fmt::format(", in rows {} and {}", fmt::group_digits(first_rows[groups[row]]),
                                      fmt::group_digits(row)));
  }
}

void validate(const VerbCall& call, const Frame& right, const JoinConditions& conditions) {
  enum Expected : uint8_t { kManyToMany, kManyToOne, kOneToMany, kOneToOne };
  const size_t expected = call.choice("validate", {"m:m", "m:1", "1:m", "1:1"});
  if (expected != kManyToMany && conditions.equalities.empty())
    call.reject("validate", "validate checks the equality keys of on, and there are none.");
  blaming(call.expr("validate"), [&] {
    if ((expected & kOneToMany) != 0)
      require_unique(call.frame, conditions.keys(&JoinCondition::left), conditions.nulls_equal, "left");
    if ((expected & kManyToOne) != 0)
      require_unique(right, conditions.keys(&JoinCondition::right), conditions.nulls_equal, "right");
  });
}

void refuse_unmatched(const VerbCall& call, const Frame& frame, const Buffer<Index>& rows, const Names& names,
                      std::string_view side) {
  if (rows.empty()) return;
  blaming(call.expr("unmatched"), [&] {
    fail_data("The join would drop {}{} of the {} table, {} with {}. To see them, {}use how = \"anti\".",
              sees_part ? "at least " : "", counted(static_cast<int64_t>(rows.size()), "row"), side,
              sees_part ? "one" : fmt::format("first row {}", fmt::group_digits(rows[0])),
              frame.show_row(names, rows[0]), side == "right" ? "swap the tables and " : "");
  });
}

// The right table without its equality keys.
Frame payload(const Frame& right, const JoinConditions& conditions) {
  const Names keys = conditions.keys(&JoinCondition::right);
  NamedColumns columns = right.columns();
  std::erase_if(columns,
                [&](const NamedColumn& column) { return std::ranges::count(keys, column.name) > 0; });
  return {std::move(columns), right.rows()};
}

Frame with_suffix(const Frame& right, const Frame& left, const std::string& suffix) {
  NamedColumns columns = right.columns();
  for (NamedColumn& column : columns) {
    if (!left.find(column.name)) continue;
    const std::string changed = column.name + suffix;
    if (left.find(changed) || right.find(changed)) {
      fail_query("Both tables have a column {:?}, and {:?} is taken too. Rename one, or pass another suffix.",
                 column.name, changed);
    }
    column.name = changed;
  }
  return {std::move(columns), right.rows()};
}

// The left columns, followed by rows for the right rows in `extra`, which have only their keys.
Frame with_right_only_rows(const Frame& paired, const Frame& right, const Buffer<Index>& extra,
                           const JoinConditions& conditions) {
  NamedColumns columns = paired.columns();
  for (NamedColumn& column : columns) {
    Column more = null_column(arrow::null(), extra.size());
    for (const JoinCondition& key : conditions.equalities) {
      if (key.left != column.name) continue;
      more = take(right[key.right], {extra});
      // Only the decimal in which they compare holds both uint64 and signed integers.
      if (type_of_values(more->type()).is(Family::Integer) && Type(key.type).is(Family::Decimal))
        more = convert_column(more, key.type);
    }
    column.column = stack({column.column, more}, fmt::format("Column {:?}", column.name));
  }
  return {std::move(columns), paired.rows() + extra.size(), paired.keys()};
}

Frame join(const VerbCall& call) {
  using enum How;
  const Frame& left = call.frame;
  const Frame right = call.table(call.expr("other"));
  const auto how =
      static_cast<How>(call.choice("how", {"inner", "left", "right", "full", "semi", "anti", "cross"}));
  if (items_of(call.expr("on")).empty() != (how == Cross)) {
    call.reject("on", how == Cross ? "A cross join pairs all rows, so it takes no on."
                                   : "Say which columns must match, as in on = id.");
  }
  JoinConditions conditions = join_conditions(left, right, call.expr("on"));
  conditions.nulls_equal = call.flag("nulls_equal");
  const bool drops_nothing = call.choice("unmatched", {"drop", "error"}) == 1;
  const bool only_filters = how == Semi || how == Anti;
  const Frame added =
      only_filters ? Frame({}, 0) : with_suffix(payload(right, conditions), left, call.text("suffix"));
  validate(call, right, conditions);

  const bool keeps_left = how == Left || how == Full;
  const MatchRequest request{
      .left = left,
      .right = right,
      .conditions = conditions,
      .all_left_rows = keeps_left || how == Anti || drops_nothing,
      .any_match = only_filters,
      .bytes_per_pair = bytes_per_row(left) + bytes_per_row(added) + 2 * sizeof(Index)};
  const Matches matches = match(request);
  if (drops_nothing && (how == Inner || how == Right || how == Semi)) {
    refuse_unmatched(call, left, left_rows_with(matches, false).positions(),
                     conditions.columns(&JoinCondition::left), "left");
  }
  if (only_filters) return left.keep(left_rows_with(matches, how == Semi));
  Pairs pairs = make_pairs(request, matches, keeps_left);
  if (drops_nothing && (how == Inner || how == Left)) {
    refuse_unmatched(call, right, unpaired_right_rows(pairs, right.rows()),
                     conditions.columns(&JoinCondition::right), "right");
  }

  Frame result = left;
  if (const auto* mask = std::get_if<RowMask>(&pairs.left)) result = left.keep(*mask);
  if (const auto* rows = std::get_if<Buffer<Index>>(&pairs.left)) result = left.keep(*rows);
  if (how == Right || how == Full) {
    const Buffer<Index> extra = unpaired_right_rows(pairs, right.rows());
    result = with_right_only_rows(result, right, extra, conditions);
    pairs.right.rows = joined({{pairs.right.rows, extra}});
  }
  return result.with(added.take(pairs.right).columns());
}

Frame update(const VerbCall& call) {
  const Frame& left = call.frame;
  const Frame right = call.table(call.expr("other"));
  if (items_of(call.expr("on")).empty()) call.reject("on", "Say which columns must match, as in on = id.");
  JoinConditions conditions = join_conditions(left, right, call.expr("on"));
  conditions.nulls_equal = call.flag("nulls_equal");
  NamedColumns changed = payload(right, conditions).columns();
  for (const NamedColumn& column : changed) protect_key(left, column.name, "overwritten");

  const MatchRequest request{
      .left = left, .right = right, .conditions = conditions, .bytes_per_pair = sizeof(Index)};
  const Matches matches = match(request);
  for (size_t row = 0; matches.right && row < left.rows(); ++row) {
    if (const size_t count = matches.size_of(matches.lists[row]); count > 1) {
      fail_data(
          "{} rows of the other table match {}, so it is not clear which to take. Use distinct on it, or add "
          "a key to on.",
          fmt::group_digits(count), left.show_row(conditions.columns(&JoinCondition::left), row));
    }
  }
  const Selection matched = make_pairs(request, matches, true).right;
  check_size("The two tables together", left.rows() + right.rows(), 0);
  const Buffer<Index> new_or_old(left.rows());
  for (size_t row = 0; row < left.rows(); ++row)
    new_or_old[row] = matched.rows[row] == kNoIndex ? right.rows() + row : matched.rows[row];
  for (NamedColumn& column : changed) {
    const NamedColumn* old = left.find(column.name);
    column.column =
        old ? take(stack({column.column, old->column}, fmt::format("Column {:?}", column.name)), {new_or_old})
            : take(column.column, matched);
  }
  return left.with(changed);
}

}  // namespace

void add_joins(Verbs& verbs) {
  verbs.add(
      "join(other, on = null, how = \"inner\", *, suffix = \"_right\", nulls_equal = false, validate = "
      "\"m:m\", unmatched = \"drop\")",
      "Pairs the rows that meet the conditions, in left order and then right order. how is inner, left, "
      "right, full, semi, anti or cross.",
      join);
  verbs.add("update(other, on, *, nulls_equal = false)",
            "Overwrites the same-named columns of the matched rows, and adds the other table's new columns.",
            update);
}

}  // namespace shoal

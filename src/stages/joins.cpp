// Joins of tables in parts. Each left part meets either all the right rows, or those that share its keys.

#include "core/errors.h"
#include "exec/context.h"
#include "plan/steps.h"
#include "stages/strategies.h"
#include "verbs/join/conditions.h"

namespace shoal {
namespace {

Expr list_of(const Arguments& items) { return Expr({.kind = Syntax::List, .arguments = items}); }

Expr join_with(const char* how, const Expr& on, bool nulls_equal) {
  return call("join", {object("other", share({Frame({}, 0)})), on, how, {"nulls_equal", nulls_equal}});
}

Spread only(Spread rows, const Names& names) {
  return then(grouped_by(std::move(rows), {}), call("keep only", cols(names)));
}

Spread without_null_keys(Spread rows, const Names& keys) {
  Arguments conditions;
  for (const std::string& key : keys) conditions.emplace_back(!call("is_null", {col(key)}));
  return then(std::move(rows), call("filter", std::move(conditions)));
}

// Consecutive parts as one, so that the right table is not indexed anew for every few rows.
Spread coarsened(Spread rows, double least_bytes) {
  std::vector<Spread::Part> parts;
  for (Spread::Part& part : rows.parts) {
    if (parts.empty() || parts.back().bytes + part.bytes > least_bytes) {
      parts.push_back(std::move(part));
    } else {
      parts.back().plan.steps.push_back(call("concat", {object("part", share(std::move(part.plan)))}));
      parts.back().bytes += part.bytes;
    }
  }
  return rows.with_parts(std::move(parts));
}

/// A join whose result for each left row depends on no other left row.
class RowJoin {
 public:
  RowJoin(Expr step, const Frame& left, const Frame& right)
      : step_(std::move(step)), conditions_(join_conditions(left, right, argument_of(step_, "on"))) {
    conditions_.nulls_equal = flag_of(step_, "nulls_equal");
    // The widest decimals are hashed by their bytes, which another type does not share.
    std::erase_if(conditions_.equalities, [&](const JoinCondition& key) {
      const DataType& a = left[key.left]->type();
      const DataType& b = right[key.right]->type();
      return (a->id() == arrow::Type::DECIMAL256 || b->id() == arrow::Type::DECIMAL256) && !a->Equals(*b);
    });
    left_keys_ = conditions_.keys(&JoinCondition::left);
    right_keys_ = conditions_.keys(&JoinCondition::right);
  }

  Spread run(Spread left, Spread right, bool is_summarized) const {
    Stages& stages = *left.stages;
    const double most = stages.most_at_once(left.bytes() + right.bytes());
    if (right.bytes() > most && !right_keys_.empty() && !checks_right())
      right = narrowed(left, std::move(right), most);
    if (right.bytes() <= most || right_keys_.empty() || has_filters(right)) right = stored(std::move(right));
    if (right.bytes() <= most || right_keys_.empty()) return broadcast(std::move(left), std::move(right));
    note([] { return "both tables are split by their keys, as the right one is large"; });
    const Frame shape = then(left.with_parts({}), step_, &right).shape;
    std::set<std::string> read = names_in(step_);
    Names made;
    for (const std::string& name : shape.names()) {
      const bool is_shared = right.shape.find(name) != nullptr;
      if (is_shared) read.insert(name);
      const bool is_updated =
          is_shared && is_call(step_, "update") && std::ranges::count(right_keys_, name) == 0;
      if (is_updated || !left.shape.find(name)) made.push_back(name);
    }
    const Work work = [&](Spread rows) {
      std::vector<Spread> results;
      by_keys(std::move(rows), std::move(right), 0, results);
      return end_to_end(std::move(results));
    };
    return is_summarized ? work(numbered(std::move(left)))
                         : with_columns_at_home(left, read, made, shape, work);
  }

 private:
  bool checks_right() const { return is_call(step_, "join") && text_of(step_, "validate") != "m:m"; }

  bool only_filters() const {
    return is_call(step_, "join") && (text_of(step_, "how") == "semi" || text_of(step_, "how") == "anti");
  }

  static bool has_filters(const Spread& rows) {
    return std::ranges::any_of(rows.parts[0].plan.steps, [](const Expr& step) {
      return is_any_call(step, {"filter", "join", "distinct", "summarize", "head"});
    });
  }

  // Without the right rows that cannot matter.
  Spread narrowed(Spread& left, Spread right, double most) const {
    if (only_filters() && conditions_.inequalities.empty())
      right = then(std::move(right), call("distinct", cols(right_keys_)));
    if (left.bytes() > most) return right;
    left = stored(std::move(left));
    if (left.bytes() > most) return right;
    Arguments on;
    for (size_t key = 0; key < left_keys_.size(); ++key)
      on.emplace_back(col(right_keys_[key]) == col(left_keys_[key]));
    const Spread keys = gathered(only(left, left_keys_));
    return then(coarsened(std::move(right), keys.bytes()),
                join_with("semi", list_of(on), conditions_.nulls_equal), &keys);
  }

  bool may_repeat_rows(const Spread& right) const {
    if (!is_call(step_, "join") || only_filters()) return false;
    if (!conditions_.inequalities.empty() && conditions_.inequalities[0].closest) return false;
    const Expr repeats = call("filter_groups", {call("n") > 1});
    return row_counts(in_part(then(grouped_by(only(right, right_keys_), right_keys_), repeats)))[0] > 0;
  }

  Spread broadcast(Spread left, Spread right) const {
    if (right.bytes() > left.stages->largest_group() && right_keys_.empty()) {
      fail_data(
          "{}: With no equality in on, the right table has to be in memory. It takes about {}, and {}. Allow "
          "more memory, add an equality, or swap the tables.",
          step_.node().name, show_bytes(right.bytes()), left.stages->show_largest_group());
    }
    note(
        [&] { return fmt::format("the right table, of {}, goes to every part", show_bytes(right.bytes())); });
    right = gathered(std::move(right));
    const bool grows = may_repeat_rows(right);
    left = then(coarsened(std::move(left), right.bytes()), step_, &right);
    return grows ? stored(std::move(left)) : left;
  }

  void by_keys(Spread left, Spread right, size_t attempt, std::vector<Spread>& results) const {
    Stages& stages = *left.stages;
    if (!conditions_.nulls_equal && attempt == 0) right = without_null_keys(std::move(right), right_keys_);
    const Spread like_left = left.with_parts({});
    const Spread like_right = right.with_parts({});
    const double total = left.bytes() + right.bytes();
    const size_t targets = stages.count_parts(total);
    Buckets rights = exchange(std::move(right), hashing(right_keys_, targets, attempt), targets);
    Buckets lefts = exchange(std::move(left), hashing(left_keys_, targets, attempt), targets);
    const double most = stages.most_at_once(total);
    const bool is_skewed = has_heavy_keys(rights, most);

    results.push_back(then(like_left, step_, &like_right));
    for (size_t target = 0; target < targets; ++target) {
      if (lefts[target].empty() && !checks_right()) continue;
      const double bytes = bytes_of(rights[target]);
      Spread own = bytes_of(lefts[target]) <= most ? like_left.of_parcels(lefts[target])
                                                   : like_left.of_parcels_in_parts(lefts[target]);
      lefts[target].clear();
      if (bytes <= most || (is_skewed && bytes <= stages.largest_group())) {
        const Spread other = like_right.of_parcels(std::exchange(rights[target], {}));
        results.push_back(then(std::move(own), step_, &other));
        continue;
      }
      Spread other = like_right.of_parcels_in_parts(std::exchange(rights[target], {}));
      if (is_skewed)
        refuse_large_group(grouped_by(other, right_keys_), step_,
                           "They are in the right table. Allow more memory, or swap the tables.");
      by_keys(std::move(own), std::move(other), attempt + 1, results);
    }
  }

  Expr step_;
  JoinConditions conditions_;
  Names left_keys_;
  Names right_keys_;
};

Spread row_join(Spread left, const Expr& step, Spread right, bool is_summarized = false) {
  const RowJoin join(step, left.shape, right.shape);
  return join.run(std::move(left), std::move(right), is_summarized);
}

// Has the join itself report a key that stands twice on the left.
void validate_left(const Spread& left, const Expr& step, const Spread& right) {
  const Names keys =
      join_conditions(left.shape, right.shape, argument_of(step, "on")).keys(&JoinCondition::left);
  const Spread nothing = right.with_parts({});
  const Expr check = with_argument(with_argument(step, "how", "semi"), "unmatched", "drop");
  const Expr two_of_each = call("head", {Expr(2)});
  const Work work = [&](Spread groups) {
    return then(then(std::move(groups), check, &nothing), call("head", {Expr(0)}));
  };
  parcels_of(in_buckets(then(grouped_by(left, keys), two_of_each), step, work));
}

}  // namespace

Spread joined(Spread left, const Expr& step, Spread right, bool is_summarized) {
  right = grouped_by(std::move(right), {});
  if (left.is_whole() && right.is_whole()) {
    // So that its size is known, and its batches are parts.
    return stored(then(std::move(left), step, &right));
  }
  if (joins_each_row_alone(step)) return row_join(std::move(left), step, std::move(right), is_summarized);

  // What concerns all left rows together is done apart from the pairing.
  const std::string how = text_of(step, "how");
  const std::string validate = text_of(step, "validate");
  const bool drops_nothing = text_of(step, "unmatched") == "error";
  if (validate.starts_with('1')) validate_left(left, step, right);
  const Expr pairing =
      with_argument(with_argument(step, "validate", "m" + validate.substr(1)), "unmatched", "drop");
  if (drops_nothing && (how == "inner" || how == "right" || how == "semi")) {
    const Expr check = with_argument(with_argument(pairing, "how", "semi"), "unmatched", "error");
    row_counts(row_join(left, check, right, true));
  }
  const bool adds_right_rows = how == "right" || how == "full";
  if (!adds_right_rows && !(drops_nothing && (how == "inner" || how == "left")))
    return row_join(std::move(left), pairing, std::move(right));

  const std::string id = left.stages->fresh_name();
  const Spread no_left = in_part(left.with_parts({}));
  right = with_ordinals_as(numbered(std::move(right)), id);
  const Expr inner = with_argument(pairing, "how", how == "left" || how == "full" ? "left" : "inner");
  Spread pairs = stored(in_order(row_join(std::move(left), inner, right)));
  const Spread unpaired = stored(without(
      in_order(row_join(std::move(right), join_with("anti", col(id), false), only(pairs, {id}))), {id}));
  std::vector<Spread> results = {without(std::move(pairs), {id})};
  for (const Spread::Part& part : unpaired.parts) {
    const Spread some = unpaired.with_parts({part});
    results.push_back(then(no_left, step, &some));
    results.back().parts[0].bytes = part.bytes;
    if (!adds_right_rows) parcels_of(results.back());
  }
  return end_to_end(std::move(results));
}

}  // namespace shoal

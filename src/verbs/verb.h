#pragma once

#include "core/errors.h"
#include "exec/casting.h"
#include "exec/evaluation.h"
#include "keys/order.h"
#include "keys/sorter.h"

namespace shoal {

/// One use of a verb. Its options are constants; the verb binds its other arguments to the frame itself.
struct VerbCall : Call {
  const Frame& frame;
  /// The table that a name or a bracketed pipeline stands for.
  std::function<Frame(const Expr&)> table;
};

struct Verb {
  Signature signature;
  /// Empty for the verbs that only plans use.
  std::string summary;
  std::function<Frame(const VerbCall&)> apply;
};

/// Every verb. The language, the front ends and the reference page all read this one list.
class Verbs {
 public:
  static const Verbs& instance();

  const Verb& find(const std::string& name) const;
  const std::vector<Verb>& all() const { return verbs_; }
  void add(std::string signature, std::string summary, std::function<Frame(const VerbCall&)> apply) {
    verbs_.push_back({Signature(std::move(signature)), std::move(summary), std::move(apply)});
  }

 private:
  Verbs();

  std::vector<Verb> verbs_;
};

// Each file of verbs has one of these.
void add_grouping_verbs(Verbs& verbs);
void add_column_verbs(Verbs& verbs);
void add_filters(Verbs& verbs);
void add_sorts(Verbs& verbs);
void add_picking_verbs(Verbs& verbs);
void add_joins(Verbs& verbs);
void add_reshaping_verbs(Verbs& verbs);
void add_describe(Verbs& verbs);
void add_part_verbs(Verbs& verbs);
void add_targeting_verbs(Verbs& verbs);

// What verbs share.

/// The column that an argument names.
std::string column_name(const Frame& frame, const Expr& name);
Names column_names(const Frame& frame, const std::vector<Expr>& names);
/// Fails if `name` is a group column, which cannot be `changed` like this.
void protect_key(const Frame& frame, const std::string& name, std::string_view changed);
/// The frame with a column for each argument, where a plain name leaves its column alone.
Frame define_columns(const Frame& frame, const Arguments& definitions);
/// The frame grouped by its keys and these expressions too, which are computed as further columns.
Frame subgroups(const Frame& frame, const std::vector<Expr>& keys);
/// A frame without rows need not have been numbered.
inline Column ordinals_of(const Frame& frame) {
  return frame.ordinals() ? frame.ordinals() : no_rows(arrow::int64());
}
/// A row per group with its keys, still grouped.
Frame group_keys_of(const Frame& frame, const Grouping& grouping);
/// At least the rows that sort among the first `n` of an ungrouped frame, in their order.
Frame contenders_for_head(const Frame& frame, const Expr& first_key, bool nulls_first, size_t n);
Frame sort_rows(const Frame& frame, const std::vector<Expr>& keys, bool nulls_first = false);
Frame cluster_rows(const Frame& frame, const std::vector<Expr>& keys);

/// The keys of an order, computed for every row.
std::vector<SortColumn> sort_columns(Evaluation& evaluation, const std::vector<OrderKey>& order);

}  // namespace shoal

#pragma once

#include "exec/frame.h"
#include "functions/binder.h"

namespace shoal {

struct Program;

/// Binds expressions to a frame's columns and groups, and computes them together.
class Evaluation final : public Binder {
 public:
  /// `level` is what the verb asks about. Where that is groups, a group column has one value per group.
  explicit Evaluation(const Frame& frame, Level level = Level::Row);

  /// Lets later expressions use the term by this name.
  void define(const std::string& name, Term term);

  /// The terms with a value for each row, or for each group.
  std::vector<Vector> vectors(const Terms& terms, Level level);
  /// The same, left in the arranged order of `grouping()` if they need it.
  std::vector<Vector> arranged_vectors(const Terms& terms, Level level);
  std::vector<Column> columns(const Terms& terms, Level level);
  Column column(Term term) { return columns({term}, Level::Row)[0]; }
  /// The rows where a condition without nulls holds.
  RowMask rows_where(Term keep);

  /// The grouping that the last computation needed, if any.
  const GroupingPtr& grouping() const { return grouping_; }

  Term over(const Expr& expr, const Arguments& keys) override;
  Term applied(const Expr& function, const Arguments& arguments) override;

 private:
  template <class Run>
  auto execute(const Program& program, Run run);
  std::vector<Column> computed_columns(const Terms& terms, Level level);
  Term lookup(const std::string& name) override;
  bool has_column(const std::string& name) const override { return frame_.find(name) != nullptr; }

  const Frame& frame_;
  Level level_;
  std::map<std::string, Term> defined_;
  GroupingPtr grouping_;
  GroupingPtr latest_;  // what the last computation ran on: that, or all rows as one group
  // Carries a grouping from one `over` to the next.
  Frame regrouped_;
};

}  // namespace shoal

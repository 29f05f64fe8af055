#include <fmt/ranges.h>

#include "functions/scalar/operations.h"
#include "shoal/table.h"
#include "verbs/verb.h"

namespace shoal {

struct TableGroups::Rows {
  Frame frame;
  Frame keys;
  GroupedRows arranged;
};

TableGroups::TableGroups(const Frame& frame) {
  const GroupingPtr grouping = frame.grouping(true);
  rows_ = std::make_shared<const Rows>(
      Rows{frame.grouped_by({}), group_keys_of(frame, *grouping).grouped_by({}), rows_by_group(*grouping)});
}

size_t TableGroups::size() const { return rows_->keys.rows(); }
Table TableGroups::keys() const { return Table(rows_->keys); }

Table TableGroups::operator[](size_t position) const {
  if (position >= size())
    fail_query("There is no group {}: the table has {}.", position,
               counted(static_cast<int64_t>(size()), "group"));
  const auto& [starts, rows] = rows_->arranged;
  const Index begin = starts[position];
  const Index end = starts[position + 1];
  if (begin == end) return Table(rows_->frame);
  if (rows[end - 1] - rows[begin] == end - 1 - begin)
    return Table(rows_->frame.slice(rows[begin], rows[end - 1] + 1));
  return Table(rows_->frame.keep(Buffer<Index>::copy_of({&rows[begin], end - begin})));
}

Table TableGroups::find(const std::vector<Expr>& key) const {
  const Names names = rows_->keys.names();
  if (key.size() != names.size()) {
    fail_query("The table is grouped by {}, but {} given.",
               names.empty() ? "nothing" : fmt::to_string(fmt::join(names, ", ")),
               counted(std::ssize(key), "value") + (key.size() == 1 ? " is" : " are"));
  }
  Evaluation evaluation(rows_->keys);
  Term matches = nullptr;
  Names shown;
  for (size_t index = 0; index < key.size(); ++index) {
    const Expr own = col(names[index]);
    const Expr& value = key[index];
    shown.push_back(own.text() + " = " + value.text());
    try {
      const bool is_null = evaluation.bind(value)->nullable;
      // NOLINTNEXTLINE(misc-redundant-expression): NaN is a key too
      const Expr same = is_null ? call("is_null", {own}) : own == value || (own != own && value != value);
      matches = keep_if(matches, evaluation.bind(same));
    } catch (const Blame& blame) {
      fail_query("{}: {}", shown.back(), blame.error.what());
    }
  }
  const Buffer<Index> found = evaluation.rows_where(matches).positions();
  if (found.empty()) fail_data("There is no group with {}.", fmt::join(shown, ", "));
  return (*this)[found[0]];
}

}  // namespace shoal

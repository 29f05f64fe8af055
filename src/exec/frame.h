#pragma once

#include <optional>

#include "core/row_mask.h"
#include "exec/groups.h"

namespace shoal {

using Names = std::vector<std::string>;

struct NamedColumn {
  std::string name;
  Column column;
  std::shared_ptr<const arrow::KeyValueMetadata> metadata;
};
using NamedColumns = std::vector<NamedColumn>;

/// A table as verbs see it: columns, the names that group it, and what is known about its rows. That
/// knowledge is tied to the columns themselves, so it lasts as long as verbs leave them alone.
class Frame {
 public:
  /// Fails if a name is used twice, or there are too many rows.
  Frame(NamedColumns columns, size_t rows, Names keys = {});

  size_t rows() const { return rows_; }
  const NamedColumns& columns() const { return columns_; }
  Names names() const;
  const NamedColumn* find(std::string_view name) const;
  /// Fails with a suggestion if there is none.
  const NamedColumn& at(std::string_view name) const;
  const Column& operator[](std::string_view name) const { return at(name).column; }

  const Names& keys() const { return keys_; }
  bool is_key(std::string_view name) const { return std::ranges::find(keys_, name) != keys_.end(); }
  GroupingPtr grouping(bool needs_spans = false) const;
  /// "g = 2, h = "a"" for these columns on one row.
  std::string show_row(const Names& names, size_t row) const;

  /// If this is a part of a table, int64 numbers that order its rows among those of the other parts. Rows
  /// take them along, except within their groups, and a row that is made from others gets the first's.
  const Column& ordinals() const { return ordinals_; }

  // The same rows.
  Frame with_ordinals(Column ordinals) const;

  Frame grouped_by(const Names& keys) const;
  Frame with_columns(NamedColumns columns, const Names& keys) const;
  /// Replaces the columns with these names, and adds the others at the end.
  Frame with(const NamedColumns& changed) const;
  /// Notes that rows which agree in these columns are adjacent.
  Frame known_clustered(const Names& keys) const;
  bool is_clustered(const Names& keys) const;

  /// Notes that a verb has needed this grouping by the current keys, so that later rows inherit their groups.
  Frame having_used(GroupingPtr grouping) const;

  // Other rows, still grouped.

  Frame take(const Selection& selection) const;
  /// The rows never go backward.
  Frame keep(const Buffer<Index>& rows) const;
  Frame keep(const RowMask& mask) const;
  /// `move` gives all columns their new `rows`. `sources`, if there is one, tells which rows those were.
  using MoveRows = std::function<std::vector<Column>(std::span<const Column>)>;
  Frame with_rows_moved(size_t rows, const MoveRows& move,
                        std::function<Buffer<Index>()> sources = nullptr) const;
  Frame slice(size_t begin, size_t end) const;
  /// Each row comes from a row of the same group. `sources` are, and are listed in, the grouping's arranged
  /// order.
  Frame permute_within_groups(const Grouping& grouping, const Buffer<Index>& sources) const;

 private:
  struct Known {
    std::vector<Column> keys;
    std::shared_ptr<Groups> groups;
    // Not whatever `groups` holds by now: other users of a table must not change this one's strategy.
    GroupingPtr used;
  };

  std::vector<Column> columns_named(const Names& names) const;
  const Known* known(const Names& keys) const;
  void learn(const Names& keys, std::shared_ptr<Groups> groups);
  void inherit_clusters(const Frame& source);
  Frame map_columns(size_t rows, const std::function<Column(const NamedColumn&)>& change) const;

  NamedColumns columns_;
  size_t rows_;
  Names keys_;
  Column ordinals_;
  std::vector<Known> known_;
};

Frame frame_of(const arrow::Table& table, Names keys = {});
std::shared_ptr<arrow::Table> to_arrow(const Frame& frame);
/// The names, types and grouping, without rows.
Frame shape_of(const Frame& frame);

double bytes_per_row(const Frame& frame);
/// How many such rows a table in memory can have, and for more, "9,000 rows, .." with the reason.
size_t most_rows(double bytes_per_row);
std::string too_many_rows(Wide rows, double bytes_per_row);
/// Fails, saying what `subject` would be, unless a table with so many rows can exist.
void check_size(std::string_view subject, Wide rows, double bytes_per_row);

}  // namespace shoal

#pragma once

#include <array>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/reader.h"

namespace shoal {

/// Whole groups that are evaluated together. Its rows are consecutive in the grouping's arranged order,
/// in which each group's rows keep their own order.
struct Piece {
  size_t begin = 0;
  size_t end = 0;
  size_t first_group = 0;
  size_t groups = 0;
  /// How many states a reduction needs. Where keys index them directly, some may have no group.
  size_t slots = 0;
  /// Empty where each group's slot is its number.
  std::span<const Index> slot_of_group;

  size_t rows() const { return end - begin; }
};

/// The slot of each row in a block.
struct Slots {
  const Index* of_row = nullptr;
  /// Whether they are all the same.
  bool uniform = false;
  /// Whether they only ever stay or rise by one.
  bool in_runs = false;
  /// Where the next block's keys and columns lie. Asking for them during this block's work hides the wait.
  std::array<const uint8_t*, 5> upcoming{};

  /// Asks for the next block's share that goes with this row.
  void look_ahead(size_t row) const {
    for (const uint8_t* column : upcoming) {
      if (column == nullptr) return;
      __builtin_prefetch(column + row * sizeof(Float), 0, 2);
    }
  }

  /// A block in slot 0.
  static Slots first();
};

/// Which rows belong together, laid out so that one strategy can work through them. Immutable.
class Grouping {
 public:
  Grouping(const Grouping&) = delete;
  Grouping& operator=(const Grouping&) = delete;
  virtual ~Grouping() = default;

  size_t rows() const { return pieces_.empty() ? 0 : pieces_.back().end; }
  size_t groups() const { return pieces_.empty() ? 0 : pieces_.back().first_group + pieces_.back().groups; }
  const std::vector<Piece>& pieces() const { return pieces_; }

  virtual Strategy strategy() const { return Strategy::Stream; }
  /// The strategy and why it was chosen.
  virtual std::string describe() const = 0;

  /// One block of a piece, from the arranged position `begin`.
  virtual Slots slots(const Piece& piece, size_t begin, size_t count, Index* room) const = 0;

  /// A column in arranged order.
  virtual Reader arrange(const Reader& column) const { return column; }
  /// Puts a value per row, in arranged order, into row order.
  virtual Vector restore_rows(const Vector& arranged) const { return arranged; }
  /// Puts a value per group, piece after piece, into group order.
  virtual Vector restore_groups(const Vector& arranged) const { return arranged; }

  /// Each group's first row, ascending.
  virtual Buffer<Index> first_rows() const = 0;
  /// For the groups piece after piece, their positions in group order.
  Buffer<Index> group_positions() const;
  Buffer<Index> group_of_row() const;
  virtual Buffer<Index> groups_of(std::span<const Index> rows) const {
    return Vector(group_of_row()).pick(rows).indices();
  }

 protected:
  Grouping() = default;

  std::vector<Piece> pieces_;
};

using GroupingPtr = std::shared_ptr<const Grouping>;

/// What a grouping is wanted for, and what is known about its keys.
struct GroupingHints {
  /// Some function needs each group's rows side by side.
  bool needs_spans = false;
  /// Equal keys are adjacent.
  bool clustered = false;
};

/// Groups rows by their keys, with the strategy that suits the data. No keys make one group, even of no rows.
GroupingPtr group_rows(const std::vector<Reader>& keys, size_t rows, GroupingHints hints = {});

/// Whether `group_rows` would have given this grouping with `needs_spans` and without it.
bool suits_both_uses(const Grouping& grouping);

/// Whether an Int tells all values of a type apart, whatever its lane.
bool is_int_as_key(const Type& type);

/// A `computable` column as a key. Fails if its type has no equality.
Reader key_reader(const Column& column, const std::string& name);

/// For each slot of a piece, its group's number within the piece.
Buffer<Index> group_of_slot(const Piece& piece);

/// For each row of a piece, its group's number within the piece.
Buffer<Index> groups_in_piece(const Grouping& grouping, const Piece& piece);

/// Every group's rows, in group order: group `g` has `rows[starts[g]]` up to `rows[starts[g + 1]]`.
struct GroupedRows {
  Buffer<Index> starts;
  Buffer<Index> rows;
};
GroupedRows rows_by_group(const Grouping& grouping);

}  // namespace shoal

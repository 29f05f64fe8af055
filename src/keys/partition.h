#pragma once

#include <functional>

#include "core/reader.h"

namespace shoal {

/// Beyond this, a piece's slice of a morsel is only a few cache lines.
constexpr size_t kMostPieces = 2048;

/// A stable split of rows into pieces, which can be applied to any column and undone.
///
/// Each morsel is split within the cache, so a row needs only its 16-bit place in its morsel. The pieces
/// then lie end to end, each made of its slice of every morsel: that is the arranged order.
class Partition {
 public:
  /// Writes the pieces of one block of rows.
  using Choose = std::function<void(size_t begin, size_t count, uint16_t* pieces)>;

  /// Places all rows of `source`, the column that `choose` reads.
  Partition(const Reader& source, size_t pieces, const Choose& choose);
  /// Places none yet.
  Partition(size_t rows, size_t pieces);

  size_t rows() const { return rows_; }
  size_t pieces() const { return pieces_; }
  size_t morsels() const { return morsels_; }
  size_t morsel_rows() const { return morsel_rows_; }

  /// Splits the morsel that starts at row `begin`, and returns its rows' places.
  const uint16_t* place(size_t begin, const Reader& source, const Choose& choose);
  /// To be called once every morsel is placed.
  void finish();

  struct Slice {
    size_t place;     ///< where it starts within the split morsel
    size_t arranged;  ///< where it starts in the arranged order
    size_t rows;
  };
  Slice slice(size_t morsel, size_t piece) const {
    const size_t at = morsel * (pieces_ + 1) + piece;
    return {places_at_[at], arranged_at_[at], places_at_[at + 1] - places_at_[at]};
  }
  /// Where a slice starts among rows whose morsels are each split in place.
  size_t slice_begin(size_t morsel, size_t piece) const {
    return morsel * morsel_rows_ + slice(morsel, piece).place;
  }
  /// Where a piece starts in the arranged order; `pieces()` gives the end.
  size_t piece_begin(size_t piece) const { return arranged_at_[piece]; }
  const uint16_t* places(size_t row) const { return &places_[row]; }

  /// Brings together one piece's values from an array whose morsels are each split in place. May write a
  /// cache line too much.
  void collect(size_t piece, size_t width, const void* split, void* target) const;

  /// A column in the arranged order, and back.
  Vector split(const Reader& column) const;
  Vector unsplit(const Vector& arranged) const;
  /// Only the morsel that starts at row `begin`. `whole_bytes` are as for `stream_copy`.
  Values unsplit_morsel(size_t begin, const Vector& arranged, Output room, size_t whole_bytes = 0) const;

 private:
  void unsplit_morsel(size_t begin, size_t width, const void* source, void* target, size_t whole_bytes) const;
  size_t rows_;
  size_t pieces_;
  size_t morsel_rows_;
  size_t morsels_;
  Buffer<uint16_t> places_;
  Buffer<Index> places_at_;
  Buffer<Index> arranged_at_;
};

/// `target[places[i]] = source[i]` for values of `width` bytes: 1, 2, 4 or a multiple of 8.
void scatter_to_places(size_t width, const void* source, const uint16_t* places, size_t count, void* target);

}  // namespace shoal

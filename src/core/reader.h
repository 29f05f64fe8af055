#pragma once

#include <vector>

#include "core/type.h"
#include "core/vector.h"

namespace shoal {

/// Reads a column in blocks, hiding its chunks, slices and layout, and copying only where it must.
/// A dictionary reads as its indices, and an opaque column as its row numbers.
class Reader {
 public:
  explicit Reader(Column column);
  Reader(Vector vector, Lane lane);
  /// Reads values without nulls, which must outlive it.
  static Reader borrowing(const void* values, size_t size, Lane lane);
  /// Reads 0, 1, 2 and so on.
  static Reader row_numbers(size_t size);

  size_t size() const { return size_; }
  Storage storage() const { return storage_; }
  Lane lane() const { return lane_; }
  bool nullable() const { return nullable_; }

  /// The same values in another lane: integers as Wide, or short decimals and the bits of a uint64 as Int.
  Reader as(Lane lane) const;

  /// Only these rows. Text still lies in the column, which must outlive the result.
  Reader pick(std::span<const Index> rows) const;
  /// The same values, in one chunk if that pays for gathering `count` of them at random.
  Reader for_gathering(size_t count) const;
  /// Up to `count` rows from all over the column, always the same ones.
  Reader sample(size_t count) const;

  /// Rows `[begin, begin + count)` in the column's own storage.
  Values stored(size_t begin, size_t count, Output room) const;
  /// The same in the column's lane.
  Values read(size_t begin, size_t count, Output room) const;
  /// Any number of rows in the column's lane. `holder` keeps them if they had to be copied.
  Values read_all(Vector& holder, size_t first, size_t last) const;
  Values read_all(Vector& holder) const { return read_all(holder, 0, size_); }
  /// A copy of all rows in the column's own storage. Text still lies in the column.
  Vector copied() const { return copied(0, size_, storage_); }
  /// The stored values of `rows`. If `missing`, a row may be kNoIndex, which gives a null. A caller
  /// that knows the nulls already may leave out the room for validity. `whole_bytes` are as for an Outflow.
  Values gather(const Index* rows, size_t count, bool missing, Output room, bool ascends = false,
                size_t whole_bytes = 0) const;
  /// The same for rows that all lie in `[first, last)`, which fits the cache but is not in it yet. The result
  /// goes past the cache, to leave it to them.
  void gather_within(size_t first, size_t last, std::span<const Index> rows, Output room) const;
  /// Brings a column of one chunk into the cache, if it fits.
  void warm() const;
  /// Asks for a block of rows. Where many columns take turns, the processor starts on each too late.
  void prefetch(size_t begin, size_t count) const;
  /// Where a row lies in memory, as a hint for prefetching.
  const uint8_t* address(size_t row) const;
  /// Bounds on the values of a Bool or Int column, nulls aside. They cross if it has no values.
  std::pair<Int, Int> bounds(size_t first, size_t last) const;
  std::pair<Int, Int> bounds() const { return bounds(0, size_); }
  /// The lengths that texts in these rows have: bit `n` for `n + 1` bytes, with the empty text in the lowest
  /// and longer ones in the highest. A null may count with any length.
  uint32_t lengths(size_t begin, size_t count) const;
  /// The bytes of the longest text, nulls aside.
  size_t longest() const;

 private:
  enum class Layout : uint8_t { Plain, Bits, Offsets32, Offsets64, Views, FixedText, RowNumbers, Nulls };

  struct Chunk {
    size_t begin = 0;
    size_t end = 0;
    const uint8_t* data = nullptr;  // at the chunk's first row, unless it is bits
    const uint8_t* bitmap = nullptr;
    size_t first_bit = 0;
    const char* text = nullptr;
    const arrow::ArrayData* array = nullptr;
  };

  /// One block of rows to gather. `following` more can be read behind it, to prefetch.
  struct Picks {
    const Index* rows;
    size_t count;
    size_t following;
    Reach reach;
    bool missing;
    bool ascends;
    size_t whole_bytes;
  };

  Reader() = default;
  void add_chunk(const arrow::ArrayData& array);
  void find_union_nulls();
  const Chunk& chunk_of(size_t row) const;
  template <class Visit>
  void with_decoder(Visit visit) const;
  template <class Fold>
  uint64_t fold_lengths(size_t begin, size_t count, Fold fold) const;
  void gather_block(const Picks& picks, void* target) const;
  void gather_validity(const Index* rows, size_t count, Reach reach, Bool* valid) const;
  void copy(const Chunk& chunk, size_t from, size_t count, void* target) const;
  Vector copied(size_t first, size_t last, Storage storage) const;

  Column column_;
  Vector vector_;
  std::vector<Chunk> chunks_;
  std::vector<uint32_t> chunk_at_;  // for every 2^kChunkShift-th row
  const Bool* valid_ = nullptr;
  size_t size_ = 0;
  size_t levels_ = 0;
  size_t stride_ = 0;
  Layout layout_ = Layout::Plain;
  Storage storage_ = Storage::U32;
  Lane lane_ = Lane::Int;
  bool nullable_ = false;
};

}  // namespace shoal

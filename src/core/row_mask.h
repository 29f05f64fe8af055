#pragma once

#include <functional>

#include "core/column.h"

namespace shoal {

/// Some of a table's rows, as a bit for each. Where many stay, that moves less memory than their numbers.
class RowMask {
 public:
  /// Sets the flags of the rows `[begin, end)`, or returns false if none of them stays.
  using Fill = std::function<bool(size_t begin, size_t end, Bool* flags)>;

  /// Calls `fill` for each stretch, on all threads.
  RowMask(size_t rows, const Fill& fill);
  /// From booleans without nulls.
  explicit RowMask(const Reader& flags);

  /// A multiple of eight.
  static size_t stretch_rows() { return (tuning.morsel_rows + 7) / 8 * 8; }

  size_t kept() const { return kept_before_.back(); }
  Buffer<Index> positions() const;
  /// The rows that stay, of columns of any type.
  std::vector<Column> keep(std::span<const Column> columns) const;

 private:
  void keep_values(const Reader& column, size_t begin, size_t end, const Vector& kept,
                   size_t all_bytes) const;
  Column keep_text(const Column& column) const;

  size_t rows_;
  Buffer<uint8_t> bits_;
  std::vector<size_t> kept_before_;  // each stretch, and the end
};

}  // namespace shoal

#pragma once

#include <memory>
#include <mutex>

#include "core/text_builder.h"
#include "core/vector.h"

namespace shoal {

/// Makes an Arrow column straight from blocks, with no full-length copy on the way. The rows come in stripes,
/// which start at multiples of eight. One thread writes each stripe, in order.
class ColumnWriter {
 public:
  static bool can_write(const Type& type) { return !type.original && !type.is(Family::Null, Family::Opaque); }

  ColumnWriter(Type type, size_t rows, size_t most_stripes);

  void start_stripe(size_t stripe, size_t rows);
  void write(size_t stripe, size_t at, size_t count, Values values);
  Column finish();

 private:
  void write_values(size_t at, size_t count, Values values) const;

  Type type_;
  size_t rows_;
  Vector values_;
  Memory data_;  // theirs, or for booleans the bits
  std::once_flag has_nulls_;
  Buffer<uint8_t> bitmap_;
  std::vector<std::unique_ptr<TextBuilder>> texts_;
};

}  // namespace shoal

#pragma once

#include <functional>

#include "core/array.h"
#include "core/tuning.h"
#include "core/values.h"

namespace shoal {

/// Packs blocks of text or bytes into any of Arrow's layouts for them. It makes one array, or several if
/// there is more than 32-bit offsets can address.
class TextBuilder {
 public:
  TextBuilder(const Type& type, size_t rows);

  void append(Values block, size_t count);
  arrow::ArrayVector finish();

 private:
  enum class Layout : uint8_t { Offsets32, Offsets64, Views, Fixed };

  void start_array();
  void end_array();
  void reserve(size_t bytes, size_t rows);
  template <class Offset>
  void pack_with_offsets(std::span<const Text> texts);
  void pack_views(std::span<const Text> texts);

  const Type& type_;
  Layout layout_;
  size_t rows_left_;
  arrow::ArrayVector arrays_;

  // The array being made.
  size_t rows_ = 0;
  size_t used_ = 0;
  Memory positions_;
  Buffer<char> bytes_;
  Buffer<Bool> valid_;
};

/// A column of which `fill(builder, begin, end)` makes each chunk, on all threads.
Column text_column(const Type& type, size_t rows, size_t chunk_rows,
                   const std::function<void(TextBuilder&, size_t, size_t)>& fill);

/// A column of which `fetch(begin, count, room)` gives each block. A chunk is built by one thread, and by
/// default in its cache.
Column fetch_text(const Type& type, size_t rows, const std::function<Values(size_t, size_t, Output)>& fetch,
                  size_t chunk_rows = 2 * kMorselRows);

}  // namespace shoal

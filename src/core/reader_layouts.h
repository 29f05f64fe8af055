#pragma once

// How a Reader finds a row's value in each of Arrow's layouts. Only its own files include this.

#include <arrow/array/data.h>
#include <arrow/util/binary_view_util.h>

#include "core/bits.h"
#include "core/reader.h"

namespace shoal {

/// The chunk of every 2^kChunkShift-th row is listed.
constexpr int kChunkShift = 10;

inline const Reader::Chunk& Reader::chunk_of(size_t row) const {
  if (chunk_at_.empty()) return chunks_.front();
  const Chunk* chunk = &chunks_[chunk_at_[row >> kChunkShift]];
  while (chunk->end <= row) ++chunk;
  return *chunk;
}

// Calls `visit` with a function that gives the stored value at a position in a chunk.
template <class Visit>
void Reader::with_decoder(Visit visit) const {
  auto between_offsets = []<class Offset>(Offset) {
    return [](const Chunk& chunk, size_t at) {
      const auto* offsets = reinterpret_cast<const Offset*>(chunk.data) + at;
      return Text(chunk.text + offsets[0], offsets[1] - offsets[0]);
    };
  };
  switch (layout_) {
    case Layout::Plain:
      return with_width(stride_, [&]<class T>(T) {
        visit([](const Chunk& chunk, size_t at) { return reinterpret_cast<const T*>(chunk.data)[at]; });
      });
    case Layout::Bits:
      return visit([](const Chunk& chunk, size_t at) { return bit_at(chunk.data, chunk.first_bit + at); });
    case Layout::Offsets32: return visit(between_offsets(int32_t{}));
    case Layout::Offsets64: return visit(between_offsets(int64_t{}));
    case Layout::Views:
      return visit([](const Chunk& chunk, size_t at) {
        // A null's view may point anywhere.
        if (chunk.bitmap && bit_at(chunk.bitmap, chunk.first_bit + at) == 0) return Text();
        const auto& view = reinterpret_cast<const arrow::BinaryViewType::c_type*>(chunk.data)[at];
        return arrow::util::FromBinaryView(view, chunk.array->buffers.data() + 2);
      });
    case Layout::FixedText:
      return visit([width = stride_](const Chunk& chunk, size_t at) {
        return Text(reinterpret_cast<const char*>(chunk.data) + at * width, width);
      });
    case Layout::RowNumbers:
      return visit([](const Chunk& chunk, size_t at) { return static_cast<Index>(chunk.begin + at); });
    case Layout::Nulls: return visit([](const Chunk&, size_t) { return Bool{0}; });
  }
}

}  // namespace shoal

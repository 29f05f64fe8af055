#include "io/parquet/pages.h"

#include <arrow/array/data.h>
#include <arrow/array/util.h>
#include <arrow/buffer.h>
#include <parquet/column_page.h>

#include "core/simd.h"
#include "io/parquet/runs.h"

namespace shoal::io {
namespace {

using parquet::Encoding;

const uint32_t* unpacked(Text runs, int bits, size_t count, size_t limit, Buffer<uint32_t>& room) {
  if (room.size() < count + kRunSlack) room = Buffer<uint32_t>(count + kRunSlack);
  decode_runs(runs, bits, {room.data(), count});
  const uint32_t largest = vectorized([numbers = room.data(), count] {
    uint32_t most = 0;
    for (size_t index = 0; index < count; ++index) most = std::max(most, numbers[index]);
    return most;
  });
  if (largest >= limit) fail_data("A page is damaged.");
  return room.data();
}

}  // namespace

arrow::ArrayVector FlatCursor::next(int64_t rows) {
  constexpr int64_t kChunkRows = 1 << 17;
  arrow::ArrayVector chunks;
  for (; rows > 0; rows -= kChunkRows) chunks.push_back(next_chunk(std::min(rows, kChunkRows)));
  return chunks;
}

Array FlatCursor::next_chunk(size_t rows) {
  start(rows);
  Buffer<Bool> valid;
  size_t values = 0;
  for (size_t row = 0; row < rows;) {
    while (page_rows_ == 0) turn_page();
    const size_t count = std::min(page_rows_, rows - row);
    size_t present = count;
    if (level_ != nullptr) {
      if (valid.empty()) valid = Buffer<Bool>(rows, 1);
      std::copy_n(level_, count, &valid[row]);
      present = std::count(level_, level_ + count, 1);
      level_ += count;
    }
    add({present, &plain_, index_}, row, present < count ? std::span(&valid[row], count) : std::span<Bool>());
    if (index_ != nullptr) index_ += present;
    values += present;
    page_rows_ -= count;
    row += count;
  }
  const auto bitmap = values < rows ? to_bitmap(valid.data(), rows).to_arrow() : nullptr;
  const auto data = arrow::ArrayData::Make(type_, static_cast<int64_t>(rows), {bitmap},
                                           static_cast<int64_t>(rows - values));
  finish(*data);
  return arrow::MakeArray(data);
}

void FlatCursor::turn_page() {
  page_ = pages_->NextPage();
  if (!page_) fail_data("A column has fewer rows than its row group.");
  plain_ = Text(*page_->buffer());
  if (page_->type() == parquet::PageType::DICTIONARY_PAGE) {
    const auto& page = static_cast<const parquet::DictionaryPage&>(*page_);
    const bool is_plain = page.encoding() == Encoding::PLAIN || page.encoding() == Encoding::PLAIN_DICTIONARY;
    if (!is_plain || page.num_values() < 0 || page.num_values() > page.size()) throw UnusualPage();
    set_dictionary(plain_, dictionary_size_ = page.num_values());
    return;
  }
  const auto& page = static_cast<const parquet::DataPage&>(*page_);
  // The levels and indices of a page are unpacked at once.
  constexpr int32_t kMostRows = 1 << 21;
  if (page.num_values() < 0 || page.num_values() > kMostRows) throw UnusualPage();
  page_rows_ = page.num_values();
  if (page_rows_ == 0) return;
  const size_t present = read_levels();
  index_ = nullptr;
  if (page.encoding() == Encoding::PLAIN || present == 0) return;
  if (page.encoding() != Encoding::RLE_DICTIONARY && page.encoding() != Encoding::PLAIN_DICTIONARY)
    throw UnusualPage();
  const auto bits = static_cast<uint8_t>(take_bytes(plain_, 1).front());
  index_ = unpacked(plain_, bits, present, dictionary_size_, indices_);
}

// Returns how many of the page's rows are not null.
size_t FlatCursor::read_levels() {
  level_ = nullptr;
  Text runs;
  if (page_->type() == parquet::PageType::DATA_PAGE_V2) {
    const auto& page = static_cast<const parquet::DataPageV2&>(*page_);
    take_bytes(plain_, page.repetition_levels_byte_length());
    runs = take_bytes(plain_, page.definition_levels_byte_length());
  } else if (has_levels_) {
    if (static_cast<const parquet::DataPageV1&>(*page_).definition_level_encoding() != Encoding::RLE)
      throw UnusualPage();
    runs = take_sized(plain_);
  }
  if (!has_levels_ || starts_with_ones(runs, page_rows_)) return page_rows_;
  level_ = unpacked(runs, 1, page_rows_, 2, levels_);
  return std::count(level_, level_ + page_rows_, 1);
}

}  // namespace shoal::io

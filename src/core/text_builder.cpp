#include "core/text_builder.h"

#include <arrow/array/array_base.h>
#include <arrow/buffer.h>
#include <arrow/type_traits.h>
#include <arrow/util/binary_view_util.h>

#include "core/errors.h"
#include "core/simd.h"
#include "core/text.h"
#include "core/threads.h"
#include "core/vector.h"

namespace shoal {
namespace {

using View = arrow::BinaryViewType::c_type;

constexpr size_t kMostBytes = std::numeric_limits<int32_t>::max();

// How many of the texts should prefetch a later one: none, if they seem to lie in order.
size_t worth_prefetching(std::span<const Text> texts) {
  constexpr uintptr_t kNear = 1 << 20;
  const uintptr_t distance =
      reinterpret_cast<uintptr_t>(texts.back().data()) - reinterpret_cast<uintptr_t>(texts.front().data());
  return distance < kNear ? 0 : texts.size() - std::min(texts.size(), kTextsAhead);
}

}  // namespace

TextBuilder::TextBuilder(const Type& type, size_t rows) : type_(type), rows_left_(rows) {
  const arrow::Type::type id = type.arrow->id();
  layout_ = id == arrow::Type::FIXED_SIZE_BINARY ? Layout::Fixed
            : arrow::is_binary_view_like(id)     ? Layout::Views
            : arrow::is_large_binary_like(id)    ? Layout::Offsets64
                                                 : Layout::Offsets32;
  start_array();
}

void TextBuilder::start_array() {
  constexpr size_t kPositionBytes[] = {sizeof(int32_t), sizeof(int64_t), sizeof(View), 0};
  rows_ = used_ = 0;
  positions_ = Memory((rows_left_ + 1) * kPositionBytes[static_cast<size_t>(layout_)]);
  std::fill_n(positions_.bytes(), sizeof(int64_t), std::byte{0});  // the first offset
  bytes_ = Buffer<char>(0);
  valid_ = {};
}

void TextBuilder::end_array() {
  std::vector<Memory> buffers = {to_bitmap(valid_.data(), rows_), positions_, bytes_};
  if (layout_ == Layout::Fixed) buffers.erase(buffers.begin() + 1);
  const Array array = make_array(type_, rows_, buffers);
  // What lies behind the text was never written, and must not reach a file.
  array->data()->buffers.back() = arrow::SliceBuffer(bytes_.to_arrow(), 0, static_cast<int64_t>(used_));
  arrays_.push_back(array);
}

arrow::ArrayVector TextBuilder::finish() {
  end_array();
  return std::move(arrays_);
}

// The rows to come are guessed to be like those so far, within reason.
void TextBuilder::reserve(size_t bytes, size_t rows) {
  if (used_ + bytes <= bytes_.size()) return;
  constexpr size_t kMostGuessed = 64 << 20;
  const size_t needed = used_ + bytes;
  const size_t guessed = (needed / (rows_ + rows) + 1) * (rows_left_ - rows);
  bytes_.truncate(used_);
  bytes_.grow(needed + std::min(guessed + guessed / 16, std::max(kMostGuessed, needed)));
}

void TextBuilder::append(Values block, size_t count) {
  Block cleared;
  auto* room = cleared.room().as<Text>();
  std::span texts(block.as<Text>(), count);
  const bool has_nulls = !all_set(block.valid, count);
  if (has_nulls) {
    for (size_t i = 0; i < count; ++i) room[i] = {texts[i].data(), texts[i].size() * block.valid[i]};
    texts = {room, count};
  }
  const size_t width = layout_ == Layout::Fixed ? type_.arrow->byte_width() : 0;
  const size_t bytes =
      width > 0
          ? width * count
          : vectorized(
                [texts, inlined = layout_ == Layout::Views ? Int{arrow::BinaryViewType::kInlineSize} : 0] {
                  size_t total = 0;
                  for (const Text& text : texts)
                    total += static_cast<Int>(text.size()) > inlined ? text.size() : 0;
                  return total;
                });
  if (used_ + bytes > kMostBytes && layout_ != Layout::Offsets64 && layout_ != Layout::Fixed) {
    if (count > 1) {
      append(block, count / 2);
      return append(block.from(count / 2, sizeof(Text)), count - count / 2);
    }
    if (bytes > kMostBytes)
      fail_data("One text has {} bytes, and the limit is 2 GB.", fmt::group_digits(bytes));
    end_array();
    start_array();
  }
  reserve(bytes, count);
  if (has_nulls && valid_.empty()) valid_ = Buffer<Bool>(rows_ + rows_left_, 1);
  if (has_nulls) std::copy_n(block.valid, count, &valid_[rows_]);
  if (layout_ == Layout::Offsets32) pack_with_offsets<int32_t>(texts);
  if (layout_ == Layout::Offsets64) pack_with_offsets<int64_t>(texts);
  if (layout_ == Layout::Views) pack_views(texts);
  for (size_t i = 0; i < count && width > 0; ++i) {
    std::fill(std::ranges::copy(texts[i], &bytes_[used_ + i * width]).out, &bytes_[used_ + (i + 1) * width],
              0);
  }
  used_ += bytes;
  rows_ += count;
  rows_left_ -= count;
}

template <class Offset>
void TextBuilder::pack_with_offsets(std::span<const Text> texts) {
  Offset* offsets = reinterpret_cast<Offset*>(positions_.bytes()) + rows_;
  vectorized([=, bytes = bytes_.data(), first = used_, prefetched = worth_prefetching(texts)] {
    auto end = static_cast<Offset>(first);
    for (size_t i = 0; i < texts.size(); ++i) offsets[i + 1] = end += static_cast<Offset>(texts[i].size());
    for_keys(offsets, texts.size(), [=](size_t i, size_t offset) {
      if (i < prefetched) prefetch_text(texts[i + kTextsAhead]);
      copy_text(bytes + offset, texts[i]);
    });
  });
}

void TextBuilder::pack_views(std::span<const Text> texts) {
  View* views = reinterpret_cast<View*>(positions_.bytes()) + rows_;

  vectorized([=, bytes = bytes_.data(), first = used_, prefetched = worth_prefetching(texts)] {
    auto end = static_cast<int32_t>(first);
    for (size_t i = 0; i < texts.size(); ++i) {
      if (i < prefetched) prefetch_text(texts[i + kTextsAhead]);
      const Text text = texts[i];
      if (text.size() > arrow::BinaryViewType::kInlineSize) {
        views[i] = arrow::util::ToBinaryView(text, 0, end);
        copy_text(bytes + std::exchange(end, end + text.size()), text);
        continue;
      }
      const auto padded = padded_words<2>(text.data(), text.size());
      const uint64_t view[] = {text.size() | padded[0] << 32, padded[0] >> 32 | padded[1] << 32};
      std::memcpy(&views[i], view, sizeof(View));
    }
  });
}

Column text_column(const Type& type, size_t rows, size_t chunk_rows,
                   const std::function<void(TextBuilder&, size_t, size_t)>& fill) {
  std::vector<arrow::ArrayVector> parts(rows / chunk_rows + 1);
  parallel_ranges(rows, chunk_rows, [&](size_t begin, size_t end) {
    TextBuilder builder(type, end - begin);
    fill(builder, begin, end);
    parts[begin / chunk_rows] = builder.finish();
  });
  arrow::ArrayVector chunks;
  for (const auto& part : parts) chunks.insert(chunks.end(), part.begin(), part.end());
  return std::make_shared<arrow::ChunkedArray>(std::move(chunks), type.arrow);
}

Column fetch_text(const Type& type, size_t rows, const std::function<Values(size_t, size_t, Output)>& fetch,
                  size_t chunk_rows) {
  return text_column(type, rows, chunk_rows, [&](TextBuilder& builder, size_t begin, size_t end) {
    Block block;
    for_blocks(begin, end,
               [&](size_t at, size_t count) { builder.append(fetch(at, count, block.room()), count); });
  });
}

}  // namespace shoal

#include "io/parquet/flat.h"

#include <algorithm>
#include <cstring>
#include <limits>

#include <arrow/array/data.h>
#include <arrow/array/util.h>
#include <arrow/buffer.h>
#include <arrow/type_traits.h>
#include <parquet/column_page.h>
#include <parquet/column_reader.h>

#include "core/array.h"
#include "core/errors.h"
#include "core/simd.h"
#include "core/text.h"
#include "io/parquet/runs.h"

namespace shoal::io {
namespace {

using parquet::Encoding;

Text take(Text& bytes, size_t size) {
  if (size > bytes.size()) fail_data("A page is cut short.");
  const Text taken(bytes.data(), size);
  bytes.remove_prefix(size);
  return taken;
}

Text take_sized(Text& bytes) {
  uint32_t size = 0;
  std::memcpy(&size, take(bytes, sizeof(size)).data(), sizeof(size));
  return take(bytes, size);
}

// The values of some rows of one page, without the nulls.
struct Stored {
  size_t count;
  Text* plain;              // the rest of the page, to take them from, unless there are
  const uint32_t* indices;  // into the dictionary
};

// Walks the pages and their nulls. A subclass builds the values.
class FlatCursor : public ColumnCursor {
 public:
  FlatCursor(std::unique_ptr<parquet::PageReader> pages, DataType type, bool has_levels)
      : type_(std::move(type)), pages_(std::move(pages)), has_levels_(has_levels) {}

  arrow::ArrayVector next(int64_t rows) final {
    constexpr int64_t kChunkRows = 1 << 17;
    arrow::ArrayVector chunks;
    for (; rows > 0; rows -= kChunkRows) chunks.push_back(next_chunk(std::min(rows, kChunkRows)));
    return chunks;
  }

 protected:
  virtual void set_dictionary(Text plain, size_t count) = 0;
  virtual void start(size_t rows) = 0;
  /// Adds the rows from `row` on. `valid` has a flag for each, unless none is null.
  virtual void add(const Stored& stored, size_t row, std::span<const Bool> valid) = 0;
  /// Adds the buffers, and whatever else the array needs.
  virtual void finish(arrow::ArrayData& data) = 0;

  const DataType& type() const { return type_; }

 private:
  Array next_chunk(size_t rows) {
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
      add({present, &plain_, index_}, row,
          present < count ? std::span(&valid[row], count) : std::span<Bool>());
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

  void turn_page() {
    page_ = pages_->NextPage();
    if (!page_) fail_data("A column has fewer rows than its row group.");
    plain_ = Text(*page_->buffer());
    if (page_->type() == parquet::PageType::DICTIONARY_PAGE) {
      const auto& page = static_cast<const parquet::DictionaryPage&>(*page_);
      const bool is_plain =
          page.encoding() == Encoding::PLAIN || page.encoding() == Encoding::PLAIN_DICTIONARY;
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
    const auto bits = static_cast<uint8_t>(take(plain_, 1).front());
    index_ = unpacked(plain_, bits, present, dictionary_size_, indices_);
  }

  // Returns how many of the page's rows are not null.
  size_t read_levels() {
    level_ = nullptr;
    Text runs;
    if (page_->type() == parquet::PageType::DATA_PAGE_V2) {
      const auto& page = static_cast<const parquet::DataPageV2&>(*page_);
      take(plain_, page.repetition_levels_byte_length());
      runs = take(plain_, page.definition_levels_byte_length());
    } else if (has_levels_) {
      if (static_cast<const parquet::DataPageV1&>(*page_).definition_level_encoding() != Encoding::RLE)
        throw UnusualPage();
      runs = take_sized(plain_);
    }
    if (!has_levels_ || starts_with_ones(runs, page_rows_)) return page_rows_;
    level_ = unpacked(runs, 1, page_rows_, 2, levels_);
    return std::count(level_, level_ + page_rows_, 1);
  }

  static const uint32_t* unpacked(Text runs, int bits, size_t count, size_t limit, Buffer<uint32_t>& room) {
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

  DataType type_;
  std::unique_ptr<parquet::PageReader> pages_;
  bool has_levels_;
  size_t dictionary_size_ = 0;
  Buffer<uint32_t> levels_;
  Buffer<uint32_t> indices_;
  // What is left of the page.
  std::shared_ptr<parquet::Page> page_;
  size_t page_rows_ = 0;
  Text plain_;
  const uint32_t* level_ = nullptr;  // null if no row is
  const uint32_t* index_ = nullptr;  // null if the values are plain
};

// Moves the first `count` values to the rows that are valid. A null gets zero.
template <class T>
void spread(T* values, size_t count, std::span<const Bool> valid) {
  for (size_t row = valid.size(); row-- > count;) {
    count -= valid[row];
    values[row] = valid[row] != 0 ? values[count] : T{};
  }
}

template <class Word>
class NumberCursor : public FlatCursor {
 public:
  using FlatCursor::FlatCursor;

 protected:
  void set_dictionary(Text plain, size_t count) override {
    dictionary_ = Buffer<Word>(count);
    copy_plain(plain, count, dictionary_.data());
  }

  void start(size_t rows) final { values_ = Buffer<Word>(rows); }

  void add(const Stored& stored, size_t row, std::span<const Bool> valid) final {
    decode(stored, &values_[row]);
    spread(&values_[row], stored.count, valid);
  }

  void finish(arrow::ArrayData& data) override {
    data.buffers.push_back(std::exchange(values_, {}).to_arrow());
  }

  virtual void decode(const Stored& stored, Word* values) {
    if (stored.indices == nullptr) return copy_plain(*stored.plain, stored.count, values);
    const Word* const dictionary = dictionary_.data();
    for (const uint32_t index : std::span(stored.indices, stored.count)) *values++ = dictionary[index];
  }

 private:
  static void copy_plain(Text& plain, size_t count, Word* values) {
    std::ranges::copy(take(plain, count * sizeof(Word)), reinterpret_cast<char*>(values));
  }

  Buffer<Word> dictionary_;
  Buffer<Word> values_;
};

// Texts end to end, with room behind them for `copy_text`.
template <class Offset>
struct Texts {
  Texts() = default;
  explicit Texts(size_t rows) : offsets(rows + 1) { offsets[0] = 0; }

  // Makes room for the next `count` rows. The rows so far tell how much the rest will need.
  void reserve(size_t row, size_t count, size_t more) {
    const size_t needed = offsets[row] + more;
    if (needed > std::numeric_limits<Offset>::max()) throw UnusualPage();
    if (needed <= bytes.size() && bytes.data() != nullptr) return;
    const size_t rest = needed * (offsets.size() - 1 - row - count) / std::max<size_t>(1, row + count);
    Buffer<char> larger(needed + std::min<size_t>(rest + rest / 16, std::max<size_t>(needed, 1 << 24)));
    std::copy_n(bytes.data(), offsets[row], larger.data());
    bytes = larger;
  }

  // Gives the `count` rows from `row` on their texts: `next(target, index)` copies one and returns its size.
  template <class Next>
  void add(size_t row, size_t count, const Next& next) {
    Offset* const ends = &offsets[row + 1];
    char* const start = bytes.data();
    size_t end = offsets[row];
    for (size_t index = 0; index < count; ++index)
      ends[index] = static_cast<Offset>(end += next(start + end, index));
  }

  void add_plain(Text& plain, size_t row, size_t count) {
    Text rest = plain;
    for (size_t left = count; left > 0; --left) take_sized(rest);
    reserve(row, count, plain.size() - rest.size() - count * sizeof(uint32_t));
    add(row, count, [&](char* target, size_t /*index*/) {
      const Text text = take_sized(plain);
      copy_text(target, text);
      return text.size();
    });
  }

  void add_to(arrow::ArrayData& data) const {
    data.buffers.push_back(offsets.to_arrow());
    data.buffers.push_back(arrow::SliceBuffer(bytes.to_arrow(), 0, offsets[offsets.size() - 1]));
  }

  Buffer<Offset> offsets;
  Buffer<char> bytes;
};

template <class Offset>
class TextCursor final : public FlatCursor {
 public:
  using FlatCursor::FlatCursor;

 private:
  void set_dictionary(Text plain, size_t count) override {
    dictionary_ = Texts<int32_t>(count);
    dictionary_.add_plain(plain, 0, count);
    shortest_ = std::numeric_limits<size_t>::max();
    longest_ = 0;
    for (size_t entry = 0; entry < count; ++entry) {
      const size_t size = dictionary_.offsets[entry + 1] - dictionary_.offsets[entry];
      shortest_ = std::min(shortest_, size);
      longest_ = std::max(longest_, size);
    }
  }

  void start(size_t rows) override { texts_ = Texts<Offset>(rows); }

  void add(const Stored& stored, size_t row, std::span<const Bool> valid) override {
    if (stored.indices == nullptr) {
      texts_.add_plain(*stored.plain, row, stored.count);
    } else {
      look_up(stored.indices, row, stored.count);
    }
    // A null ends where the text before it does.
    Offset* const offsets = &texts_.offsets[row];
    for (size_t index = valid.size(), count = stored.count; index > count; --index) {
      offsets[index] = offsets[count];
      count -= valid[index - 1];
    }
  }

  void look_up(const uint32_t* indices, size_t row, size_t count) {
    const int32_t* const starts = dictionary_.offsets.data();
    const char* const bytes = dictionary_.bytes.data();
    size_t size = count * longest_;
    if (shortest_ != longest_) {
      size = 0;
      for (const uint32_t entry : std::span(indices, count)) size += starts[entry + 1] - starts[entry];
    }
    texts_.reserve(row, count, size);
    // A copy of a fixed size takes one step. Memory has slack for what it takes too much.
    auto copy_all = [&](const auto& copied_size) {
      texts_.add(row, count, [=](char* target, size_t index) {
        const int32_t* const start = starts + indices[index];
        const size_t length = start[1] - start[0];
        std::memcpy(target, bytes + start[0], copied_size(length));
        return length;
      });
    };
    if (longest_ <= kShortText / 2) return copy_all([](size_t /*length*/) { return kShortText / 2; });
    if (longest_ <= kShortText) return copy_all([](size_t /*length*/) { return kShortText; });
    copy_all(std::identity());
  }

  void finish(arrow::ArrayData& data) override { std::exchange(texts_, {}).add_to(data); }

  Texts<int32_t> dictionary_;
  size_t shortest_ = 0;
  size_t longest_ = 0;
  Texts<Offset> texts_;
};

// For a column that was a dictionary of text in Arrow, and stays one.
class CodeCursor final : public NumberCursor<uint32_t> {
 public:
  using NumberCursor::NumberCursor;

 private:
  void set_dictionary(Text plain, size_t count) override {
    if (levels_) throw UnusualPage();
    Texts<int32_t> texts(count);
    texts.add_plain(plain, 0, count);
    const auto& values = static_cast<const arrow::DictionaryType&>(*type()).value_type();
    levels_ = arrow::ArrayData::Make(values, static_cast<int64_t>(count), {nullptr}, 0);
    texts.add_to(*levels_);
  }

  void decode(const Stored& stored, uint32_t* codes) override {
    if (!levels_ || (stored.indices == nullptr && stored.count > 0)) throw UnusualPage();
    std::copy_n(stored.indices, stored.count, codes);
  }

  void finish(arrow::ArrayData& data) override {
    NumberCursor::finish(data);
    data.dictionary = levels_;
  }

  std::shared_ptr<arrow::ArrayData> levels_;
};

}  // namespace

std::unique_ptr<ColumnCursor> open_flat_cursor(parquet::ParquetFileReader& file, int group,
                                               const parquet::arrow::SchemaField& field) {
  if (!field.is_leaf()) return nullptr;
  const parquet::ColumnDescriptor& leaf = *file.metadata()->schema()->Column(field.column_index);
  if (leaf.max_repetition_level() > 0 || leaf.max_definition_level() > 1) return nullptr;
  const DataType& type = field.field->type();
  auto open = [&]<class Cursor>(std::type_identity<Cursor>) -> std::unique_ptr<ColumnCursor> {
    return std::make_unique<Cursor>(file.RowGroup(group)->GetColumnPageReader(field.column_index), type,
                                    leaf.max_definition_level() == 1);
  };
  const parquet::Type::type stored = leaf.physical_type();
  if (stored == parquet::Type::BYTE_ARRAY) {
    if (arrow::is_binary_like(type->id())) return open(std::type_identity<TextCursor<int32_t>>());
    if (arrow::is_large_binary_like(type->id())) return open(std::type_identity<TextCursor<int64_t>>());
    if (type->id() != arrow::Type::DICTIONARY) return nullptr;
    const auto& coded = static_cast<const arrow::DictionaryType&>(*type);
    return coded.byte_width() == sizeof(uint32_t) && arrow::is_binary_like(coded.value_type()->id())
               ? open(std::type_identity<CodeCursor>())
               : nullptr;
  }
  // Only where Arrow's values are the stored ones, bit for bit.
  if (!arrow::is_primitive(type->id()) || type->id() == arrow::Type::DATE64) return nullptr;
  if ((stored == parquet::Type::INT32 || stored == parquet::Type::FLOAT) &&
      type->byte_width() == sizeof(uint32_t)) {
    return open(std::type_identity<NumberCursor<uint32_t>>());
  }
  if ((stored == parquet::Type::INT64 || stored == parquet::Type::DOUBLE) &&
      type->byte_width() == sizeof(uint64_t)) {
    return open(std::type_identity<NumberCursor<uint64_t>>());
  }
  return nullptr;
}

}  // namespace shoal::io

#include "io/parquet/flat.h"

#include <algorithm>
#include <cstring>
#include <limits>

#include <arrow/array/data.h>
#include <arrow/buffer.h>
#include <arrow/type_traits.h>

#include "core/text.h"
#include "io/parquet/pages.h"

namespace shoal::io {
namespace {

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
    std::ranges::copy(take_bytes(plain, count * sizeof(Word)), reinterpret_cast<char*>(values));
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

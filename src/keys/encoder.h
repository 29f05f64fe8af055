#pragma once

#include <span>
#include <vector>

#include "core/reader.h"

namespace shoal {

using Word = uint64_t;
/// Flipping it makes words rise with the signed values that they hold.
constexpr Word kSignBit = Word{1} << 63;

/// Turns each row's keys into a few words that are equal exactly when the keys are. Integers are packed by
/// their range, and short text is its own bytes, after any prefix that a sample shares. Long text is hashed,
/// which HashedTexts then has to confirm.
class KeyEncoder {
 public:
  /// What `encode` throws at a text that is unlike the sample.
  struct Stray {};

  /// Fits the encoding to these columns. A later `attempt` trusts no sample, and hashes long text
  /// differently.
  explicit KeyEncoder(std::vector<Reader> keys, uint64_t attempt = 0);

  /// The same encoding of some of the rows.
  KeyEncoder of_rows(std::span<const Index> rows) const;
  KeyEncoder sample(size_t rows) const;

  size_t rows() const { return keys_.front().size(); }
  const std::vector<Reader>& keys() const { return keys_; }
  /// Words per row.
  size_t width() const { return width_; }
  /// If the keys pack into one word, how many values that can have; else 0.
  Word range() const { return range_; }
  /// How many values at the start of the range are known not to occur.
  Word unused() const { return unused_; }
  /// Positions in `keys()`.
  std::vector<size_t> hashed_keys() const;

  /// Writes one block, row after row.
  void encode(size_t begin, size_t count, Word* words) const;
  /// The same for keys whose range fits an Index.
  const Index* encode_dense(size_t begin, size_t count, Index* room) const;
  /// Encodes other columns of the same lanes, and clears `fits` for rows unlike any fitted one.
  void encode_other(std::span<const Reader> keys, size_t begin, size_t count, Word* words, Bool* fits) const;

  /// A faster way for one 32-bit key whose range fits an Index, which gives `range()` for the unlike rows.
  /// Returns whether it applies.
  bool encode_other_dense(const Reader& key, size_t begin, size_t count, Index* room) const;

 private:
  enum class Form : uint8_t { Packed, NullFlag, Whole, ShortText, HashedText };

  struct Field {
    size_t key = 0;
    Form form = Form::Packed;
    size_t word = 0;
    size_t words = 1;
    // A packed value is `(value - least) * factor`, and null is the last of its `radix` values.
    Int least = 0;
    Word span = 0;
    Word radix = 0;
    Word factor = 1;
    std::string prefix;
  };

  void fit(size_t key);
  Field fit_text(size_t key) const;
  void pack(Field field);
  void append(Field field);
  void write(const Field& field, Values values, size_t count, Word* words, Bool* fits) const;

  std::vector<Reader> keys_;
  std::vector<Field> fields_;
  uint64_t attempt_;
  size_t width_ = 0;
  size_t open_word_ = 0;
  Word open_range_ = 0;
  Word range_ = 0;
  Word unused_ = 0;
};

}  // namespace shoal

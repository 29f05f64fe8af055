#pragma once

#include <optional>

#include "keys/hashed_texts.h"
#include "keys/key_table.h"

namespace shoal {

/// Finds, for the keys of another table, a row of this one with the same keys. All rows with equal keys have
/// the same one of them as their representative.
class KeyIndex {
 public:
  /// Gives nothing where the index would not stay in cache, and partitioning both tables is faster.
  /// Rows that `usable` does not flag are never found; no flags mean all.
  static std::optional<KeyIndex> build(const std::vector<Reader>& keys, const Bool* usable,
                                       uint64_t attempt = 0);

  /// Whether no two usable rows have the same keys.
  bool is_unique() const { return is_unique_; }

  /// A quick look that can rule out a whole block of rows.
  bool may_find(std::span<const Reader> keys, size_t begin, size_t count) const;
  /// The representative, or kNoIndex, for each row of `[begin, end)`.
  void find(std::span<const Reader> keys, size_t begin, size_t end, Index* rows) const;

  std::string describe() const;

 private:
  KeyIndex(const std::vector<Reader>& keys, uint64_t attempt);
  void index_directly(const Bool* usable);
  /// Returns false if the encoding turns out not to tell these keys apart.
  bool index_by_hash(const Bool* usable);

  std::vector<uint32_t> lengths_;  // for each text key, as Reader::lengths gives them
  KeyEncoder encoder_;
  std::optional<KeyTable> table_;
  std::optional<HashedTexts> hashed_;
  // By dense key or by number in the table, and then kNoIndex. Empty where those numbers are the rows.
  Buffer<Index> representatives_;
  bool is_unique_ = true;
};

}  // namespace shoal

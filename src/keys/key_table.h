#pragma once

#include "keys/encoder.h"

namespace shoal {

/// Hashes `count` rows of `width` words. The top 11 bits choose a piece, and a KeyTable uses those below.
void hash_keys(const Word* words, size_t width, size_t count, Word* hashes);

/// The hashes of a few thousand rows' keys, ascending.
std::vector<Word> sample_hashes(const KeyEncoder& keys);

/// Numbers distinct encoded keys in the order in which they come.
class KeyTable {
 public:
  explicit KeyTable(size_t width) : width_(width) {}

  size_t size() const { return size_; }
  /// The keys by number, and the position at which each first came.
  const Word* keys() const { return keys_.data(); }
  std::span<const Index> first_positions() const { return {first_positions_.data(), size_}; }

  /// Forgets the keys and keeps the memory.
  void clear();
  /// Gives the numbers of keys that stand at `position` and on, adding those that are new.
  void insert(const Word* words, size_t count, Index position, Index* ids);
  /// Gives the numbers of one block of keys, or kNoIndex.
  void find(const Word* words, size_t count, Index* ids) const;

 private:
  void reserve(size_t keys);

  size_t width_;
  size_t size_ = 0;
  Buffer<Index> slots_;
  Buffer<Word> keys_;
  Buffer<Index> first_positions_;
};

}  // namespace shoal

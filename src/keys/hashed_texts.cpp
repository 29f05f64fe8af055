#include "keys/hashed_texts.h"

#include <atomic>

#include "core/text.h"
#include "core/threads.h"

namespace shoal {

// Side by side, the texts may fit the cache.
HashedTexts::HashedTexts(const KeyEncoder& encoder) {
  for (const size_t key : encoder.hashed_keys()) {
    const Reader& reader = encoder.keys()[key];
    const Vector texts(Lane::Text, reader.size());
    parallel_ranges(reader.size(), 16 * kBlockRows, [&](size_t begin, size_t end) {
      Block block;
      for_blocks(begin, end, [&](size_t at, size_t count) {
        texts.write(at, count, reader.read(at, count, block.room()), Storage::View);
      });
      arena_->keep_all({texts.data<Text>() + begin, end - begin});
    });
    copies_.push_back({key, texts});
  }
}

bool HashedTexts::confirm(std::span<const Reader> keys, size_t begin, size_t count, Index* partners) const {
  constexpr size_t kAhead = 48;
  bool all_same = true;
  for (const auto& [key, texts] : copies_) {
    Block own;
    const auto* mine = keys[key].read(begin, count, own.room()).as<Text>();
    Index present[kBlockRows];
    for (size_t i = 0; i < count; ++i) present[i] = partners[i] == kNoIndex ? 0 : partners[i];
    Block fetched;
    const Values theirs =
        texts.size() > 0 ? gather(sizeof(Text), texts.values(), present, count, fetched.room()) : Values();
    for (size_t i = 0; i < count; ++i) {
      if (partners[i] == kNoIndex) continue;
      prefetch_after(mine[i]);
      prefetch_text(theirs.as<Text>()[std::min(i + kAhead, count - 1)]);
      if (!theirs.has(i) || same_long_text(mine[i], theirs.as<Text>()[i])) continue;
      partners[i] = kNoIndex;
      all_same = false;
    }
  }
  return all_same;
}

bool HashedTexts::confirm(std::span<const Reader> keys, Index* partners) const {
  std::atomic<bool> all_same = true;
  parallel_ranges(keys.front().size(), kMorselRows, [&](size_t begin, size_t end) {
    for_blocks(begin, end, [&](size_t at, size_t count) {
      if (!confirm(keys, at, count, partners + at)) all_same = false;
    });
  });
  return all_same;
}

}  // namespace shoal

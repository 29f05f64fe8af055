#pragma once

#include <cstddef>
#include <cstdint>

namespace shoal {

enum class Strategy : uint8_t { Auto, Stream, Partition, Runs };

constexpr size_t kBlockRows = 1024;
constexpr size_t kMorselRows = 65536;
constexpr size_t kCacheLine = 64;
/// Up to so many bytes are read at random without prefetching.
constexpr size_t kNearBytes = 1 << 20;

/// The sizes that cut work up. They are constants, never taken from the machine, so that results repeat to
/// the bit. Tests shrink them to send small tables down every path.
struct Tuning {
  /// Forced wherever the data allows it.
  Strategy strategy = Strategy::Auto;
  /// Whether dense integer keys index their groups without hashing.
  bool direct = true;
  /// Whether short text is its own key. If not, all text takes the way of long text, collisions included.
  bool inline_text = true;
  /// The widest vectors that kernels may use.
  int vector_bits = 512;
  /// Rows that kernels see at once; their temporaries stay in the first-level cache.
  size_t block_rows = kBlockRows;
  /// Rows that are split at once; a row's place among them fits 16 bits.
  size_t morsel_rows = kMorselRows;
  /// Rows that a piece aims for: two columns of doubles and the groups' states fit a 1 MB cache.
  size_t piece_rows = 40960;
  /// The fewest rows worth a thread of their own within a piece.
  size_t stripe_rows = 65536;
};

/// Not to be changed while a query runs.
extern Tuning tuning;

}  // namespace shoal

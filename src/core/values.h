#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string_view>
#include <type_traits>

namespace shoal {

using Bool = uint8_t;
using Int = int64_t;
using Float = double;
using Wide = __int128;
using Text = std::string_view;

/// A row or group number. Tables in memory have fewer than 2^32 rows.
using Index = uint32_t;
constexpr Index kNoIndex = std::numeric_limits<Index>::max();

/// The five forms in which kernels see values, whatever a column's type.
enum class Lane : uint8_t { Bool, Int, Float, Wide, Text };

/// The forms in which values lie in memory.
enum class Storage : uint8_t { U8, I8, U16, I16, U32, I32, U64, I64, F32, F64, I128, View };

/// Some consecutive values. What lies under a null is arbitrary, but safe to read.
struct Values {
  const void* data = nullptr;
  /// A 0 or 1 per value, or no pointer where none is null.
  const Bool* valid = nullptr;

  template <class T>
  const T* as() const {
    return static_cast<const T*>(data);
  }
  bool has(size_t index) const { return valid == nullptr || valid[index] != 0; }
  Values from(size_t index, size_t width) const {
    return {as<std::byte>() + index * width, valid ? valid + index : nullptr};
  }
};

/// Room for a kernel's result. The kernel returns the Values, which may lie here or in its input.
struct Output {
  void* data = nullptr;
  Bool* valid = nullptr;

  template <class T>
  T* as() const {
    return static_cast<T*>(data);
  }
};

template <class T>
constexpr Lane kLaneOf = std::is_same_v<T, Bool>    ? Lane::Bool
                         : std::is_same_v<T, Int>   ? Lane::Int
                         : std::is_same_v<T, Float> ? Lane::Float
                         : std::is_same_v<T, Wide>  ? Lane::Wide
                                                    : Lane::Text;

/// Calls `visit` with a value of the lane's C++ type.
template <class Visit>
auto with_lane(Lane lane, Visit visit) {
  switch (lane) {
    case Lane::Bool: return visit(Bool{});
    case Lane::Int: return visit(Int{});
    case Lane::Float: return visit(Float{});
    case Lane::Wide: return visit(Wide{});
    default: return visit(Text{});
  }
}

/// Calls `visit` with an unsigned integer of `width` bytes, for code that only moves values.
template <class Visit>
auto with_width(size_t width, Visit visit) {
  struct [[gnu::may_alias]] Pair {
    uint64_t low, high;
  };
  switch (width) {
    case 1: return visit(uint8_t{});
    case 2: return visit(uint16_t{});
    case 4: return visit(uint32_t{});
    case 8: return visit(uint64_t{});
    default: return visit(Pair{});
  }
}

constexpr Storage storage_of(Lane lane) {
  constexpr Storage kStorages[] = {Storage::U8, Storage::I64, Storage::F64, Storage::I128, Storage::View};
  return kStorages[static_cast<size_t>(lane)];
}

constexpr size_t width_of(Storage storage) {
  constexpr size_t kWidths[] = {1, 1, 2, 2, 4, 4, 8, 8, 4, 8, 16, 16};
  return kWidths[static_cast<size_t>(storage)];
}

constexpr size_t width_of(Lane lane) { return width_of(storage_of(lane)); }

/// An integer that orders and equates as keys do: -0.0 is 0.0, and all NaNs are one, above infinity.
inline Int float_key(Float value) {
  const Int bits = value != value ? std::numeric_limits<Int>::max() : std::bit_cast<Int>(value + 0.0);
  return bits ^ static_cast<Int>(static_cast<uint64_t>(bits >> 63) >> 1);
}

inline Float float_of_key(Int key) {
  return std::bit_cast<Float>(key ^ static_cast<Int>(static_cast<uint64_t>(key >> 63) >> 1));
}

/// -1, 0 or 1, in the order of keys.
template <class T>
int compare_keys(T a, T b) {
  if constexpr (std::is_same_v<T, Text>) {
    return std::clamp(a.compare(b), -1, 1);
  } else if constexpr (std::is_same_v<T, Float>) {
    return compare_keys(float_key(a), float_key(b));
  } else {
    return (a > b) - (a < b);
  }
}

/// Converts between a storage and its lane's own, in either direction. The values must fit.
void convert(Storage from, const void* source, Storage to, void* target, size_t count);

/// The validity of two inputs together, which lies in `room` only if both have nulls.
const Bool* both_valid(const Bool* a, const Bool* b, size_t count, Bool* room);

/// Whether none of the bytes is 0.
bool all_set(const Bool* flags, size_t count);

}  // namespace shoal

#include "core/values.h"

#include <cstring>

#include "core/simd.h"

namespace shoal {
namespace {

template <class From, class To>
void convert_as(const void* source, void* target, size_t count) {
  vectorized([=] {
    // NOLINTNEXTLINE(bugprone-signed-char-misuse): these are numbers
    for (size_t i = 0; i < count; ++i) static_cast<To*>(target)[i] = static_cast<const From*>(source)[i];
  });
}

template <class Visit>
void with_integer(Storage storage, Visit visit) {
  switch (storage) {
    case Storage::U8: return visit(uint8_t{});
    case Storage::I8: return visit(int8_t{});
    case Storage::U16: return visit(uint16_t{});
    case Storage::I16: return visit(int16_t{});
    case Storage::U32: return visit(uint32_t{});
    case Storage::I32: return visit(int32_t{});
    case Storage::U64: return visit(uint64_t{});
    default: return visit(int64_t{});
  }
}

}  // namespace

void convert(Storage from, const void* source, Storage to, void* target, size_t count) {
  if (from == to) {
    if (source != target) std::memcpy(target, source, count * width_of(from));
  } else if (from == Storage::F32) {
    convert_as<float, Float>(source, target, count);
  } else if (to == Storage::F32) {
    convert_as<Float, float>(source, target, count);
  } else if (to == Storage::I128) {
    with_integer(from, [&]<class T>(T) { convert_as<T, Wide>(source, target, count); });
  } else if (from == Storage::I128) {
    with_integer(to, [&]<class T>(T) { convert_as<Wide, T>(source, target, count); });
  } else if (to == Storage::I64) {
    with_integer(from, [&]<class T>(T) { convert_as<T, Int>(source, target, count); });
  } else {
    with_integer(to, [&]<class T>(T) { convert_as<Int, T>(source, target, count); });
  }
}

const Bool* both_valid(const Bool* a, const Bool* b, size_t count, Bool* room) {
  if (a == nullptr || a == b) return b;
  if (b == nullptr) return a;
  vectorized([=] {
    for (size_t i = 0; i < count; ++i) room[i] = a[i] & b[i];
  });
  return room;
}

bool all_set(const Bool* flags, size_t count) {
  return flags == nullptr || std::memchr(flags, 0, count) == nullptr;
}

}  // namespace shoal

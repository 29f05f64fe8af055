#pragma once

#include "core/buffer.h"
#include "core/outflow.h"
#include "core/values.h"

namespace shoal {

// Arrow keeps booleans and validity as bits, lowest first. Kernels want a byte for each.

inline Bool bit_at(const uint8_t* bits, size_t index) { return (bits[index / 8] >> (index % 8)) & 1; }

void unpack_bits(const uint8_t* bits, size_t first, size_t count, Bool* flags);
void pack_bits(const Bool* flags, size_t count, uint8_t* bits);

size_t count_set(const Bool* flags, size_t count);

/// Writes `first + i` for each set flag, and returns how many those were.
size_t list_set(const Bool* flags, size_t count, Index first, Index* positions);

/// The same for bits.
size_t list_bits(const uint8_t* bits, size_t count, Index first, Index* positions);

/// Copies the values of `width` bytes whose bit is set, and returns how many those were. The target needs
/// room for all `count`, and may be the source.
size_t compress(size_t width, const void* source, const uint8_t* bits, size_t count, void* target);
size_t compress(size_t width, const void* source, const uint8_t* bits, size_t count, Outflow& target);

/// Flags the indices that are not kNoIndex, or those that are.
void flag_present(const Index* indices, size_t count, bool present, Bool* flags);

/// The parts end to end.
Buffer<Index> joined(std::span<const Buffer<Index>> parts);

/// The positions of the set flags.
Buffer<Index> positions_of(const Bool* flags, size_t count);

}  // namespace shoal

#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace shoal::io {

// Parquet stores levels and dictionary indices as runs, each of one repeated number or of packed ones.

/// Room that `decode_runs` may overwrite behind its output.
constexpr size_t kRunSlack = 8;

/// Fills `numbers` from runs of numbers of this many bits. Fails if there are too few.
void decode_runs(std::string_view bytes, int bits, std::span<uint32_t> numbers);

/// Whether runs of one bit start with `count` ones, in one run.
bool starts_with_ones(std::string_view bytes, size_t count);

std::string run_of_ones(size_t count);

}  // namespace shoal::io

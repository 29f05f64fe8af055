// The verbs with which plans decide where each row of a part goes. Each adds a last column of targets.

#include "core/dictionary.h"
#include "core/text.h"
#include "core/threads.h"
#include "exec/casting.h"
#include "verbs/verb.h"

namespace shoal {
namespace {

Frame with_targets(const Frame& frame, const Buffer<uint16_t>& targets) {
  return frame.with({{"·target", to_column(Vector(Storage::U16, targets.size(), targets), arrow::uint16())}});
}

uint64_t mixed(uint64_t hash, uint64_t value) {
  const auto product = static_cast<unsigned __int128>(hash ^ value) * 0x9e3779b97f4a7c15;
  return static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64);
}

// Bits that are the same for equal keys, whatever their part's dictionary or their side's width, unit or
// scale.
template <class T>
uint64_t bits_of(T value, Int tick, int scale) {
  if constexpr (std::is_same_v<T, Text>) {
    return hash_text(value, 0);
  } else if constexpr (std::is_same_v<T, Float>) {
    return float_key(value);
  } else if constexpr (std::is_same_v<T, Wide>) {
    for (; scale > 0 && value % 10 == 0; --scale) value /= 10;
    auto bits = static_cast<uint64_t>(value);
    for (; scale < 0; ++scale) bits *= 10;
    return bits;
  } else {
    return static_cast<uint64_t>(value) * tick;
  }
}

void mix_in(const Column& key, const Buffer<uint64_t>& hashes) {
  const Column values = computable(wide_decimal_keys(decoded(key)));
  const Type type(values->type());
  const Reader reader(values);
  parallel_ranges(
      hashes.size(), kMorselRows, [&, tick = type.tick(), scale = type.scale()](size_t begin, size_t end) {
        Block block;
        for_blocks(begin, end, [&](size_t at, size_t count) {
          const Values read = reader.read(at, count, block.room());
          with_lane(reader.lane(), [&, out = &hashes[at]]<class T>(T) {
            for (size_t i = 0; i < count; ++i)
              out[i] = mixed(out[i], read.has(i) ? bits_of(read.as<T>()[i], tick, scale) : 0x6e756c6c);
          });
        });
      });
}

Frame target_by_hash(const VerbCall& call) {
  const Buffer<uint64_t> hashes(call.frame.rows(), mixed(0x5bd1e995, call.whole("attempt")));
  for (const std::string& key : column_names(call.frame, call.rest_values())) mix_in(call.frame[key], hashes);
  const Buffer<uint16_t> targets(hashes.size());
  parallel_ranges(hashes.size(), kMorselRows, [&, count = call.whole("targets")](size_t begin, size_t end) {
    for (size_t row = begin; row < end; ++row)
      targets[row] = (mixed(hashes[row], 0) & 0xffffffff) * count >> 32;
  });
  return with_targets(call.frame, targets);
}

// A row's target is the number of bounds that its ordinal has reached.
Frame target_by_ordinal(const VerbCall& call) {
  std::vector<Int> bounds = {0};
  for (const Expr& bound : call.rest_values())
    bounds.push_back(static_cast<Int>(std::get<Wide>(bound.node().value)));
  bounds.push_back(std::numeric_limits<Int>::max());
  const Buffer<uint16_t> targets(call.frame.rows());
  const Reader ordinals(ordinals_of(call.frame));
  parallel_ranges(targets.size(), kMorselRows, [&](size_t begin, size_t end) {
    Block block;
    size_t target = 0;
    for_blocks(begin, end, [&](size_t at, size_t count) {
      const auto* ordinal = ordinals.read(at, count, block.room()).as<Int>();
      for (size_t i = 0; i < count; ++i) {
        if (ordinal[i] < bounds[target] || ordinal[i] >= bounds[target + 1])
          target = std::ranges::upper_bound(bounds, ordinal[i]) - bounds.begin() - 1;
        targets[at + i] = target;
      }
    });
  });
  return with_targets(call.frame, targets);
}

// The same for rows of keys. The last key only breaks ties, and is dropped.
Frame target_by_bounds(const VerbCall& call) {
  const Frame bounds = call.table(call.expr("other"));
  NamedColumns keys = bounds.columns();
  for (NamedColumn& key : keys) key.column = stack({key.column, call.frame[key.name]}, "A key");
  const Frame together(std::move(keys), bounds.rows() + call.frame.rows());
  Evaluation evaluation(together);
  std::vector<OrderKey> order = evaluation.bind_order(call.rest_values());
  for (OrderKey& key : order) key.nulls_first = call.text("nulls") == "first";
  const Buffer<uint16_t> targets(call.frame.rows());
  uint16_t reached = 0;
  for (const Index row : sorted_rows(sort_columns(evaluation, order), 0, together.rows())) {
    if (row < bounds.rows()) {
      ++reached;
    } else {
      targets[row - bounds.rows()] = reached;
    }
  }
  NamedColumns columns = call.frame.columns();
  columns.pop_back();
  return with_targets(call.frame.with_columns(std::move(columns), {}), targets);
}

}  // namespace

void add_targeting_verbs(Verbs& verbs) {
  verbs.add("target by hash(targets, attempt, key..)", "", target_by_hash);
  verbs.add("target by ordinal(bound..)", "", target_by_ordinal);
  verbs.add("target by bounds(other, key.., nulls)", "", target_by_bounds);
}

}  // namespace shoal

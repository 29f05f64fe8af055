// Matches equal keys: indexes the smaller table, and looks up the larger one's rows in their order.

#include <numeric>

#include <arrow/array/array_dict.h>

#include "core/bits.h"
#include "core/dictionary.h"
#include "core/list_in_order.h"
#include "core/simd.h"
#include "core/threads.h"
#include "exec/context.h"
#include "keys/key_index.h"
#include "verbs/join/matches.h"

namespace shoal {
namespace {

/// One key in the smaller table and in the larger, and the type in which they compare.
struct KeyColumns {
  Column small;
  Column large;
  DataType type;
};

/// Rows stand for their keys here: the representatives, which are rows of the smaller table.
struct Lookup {
  /// For each row of the smaller table. May be empty if `is_unique`.
  Buffer<Index> own;
  bool is_unique = false;
  /// The rows of the larger table that `found` speaks of, or absent for all.
  std::optional<RowMask> rows;
  Buffer<Index> found;
};

Lookup look_up(std::vector<KeyColumns> keys, const Bool* usable, bool all_rows);

bool is_dictionary(const Column& column) { return column->type()->id() == arrow::Type::DICTIONARY; }

Column codes_of(const Column& dictionary) {
  arrow::ArrayVector indices;
  for (const auto& chunk : dictionary->chunks())
    indices.push_back(static_cast<const arrow::DictionaryArray&>(*chunk).indices());
  const auto& index_type = static_cast<const arrow::DictionaryType&>(*dictionary->type()).index_type();
  return std::make_shared<arrow::ChunkedArray>(indices, index_type);
}

// Coding the smaller side by the larger one's dictionary saves decoding the larger.
KeyColumns in_codes_of_larger(const KeyColumns& key) {
  const Column levels = Type(key.large).levels;
  if (is_dictionary(key.small) && levels->Equals(*Type(key.small).levels))
    return {codes_of(key.small), codes_of(key.large), arrow::int64()};
  const Column values = decoded(key.small);
  const Reader small(values);
  const Vector codes(look_up({{levels, values, key.type}}, nullptr, true).found);
  const Vector numbers(Lane::Int, codes.size());
  Block block;
  for_blocks(0, codes.size(), [&](size_t at, size_t count) {
    const Bool* valid = small.stored(at, count, block.room()).valid;
    for (size_t i = 0; i < count; ++i)
      block.room().as<Int>()[i] = std::min<Int>(codes.data<Index>()[at + i], levels->length());
    numbers.write(at, count, {block.data, valid}, Storage::I64);
  });
  return {to_column(numbers, arrow::int64()), codes_of(key.large), arrow::int64()};
}

// Widths and layouts may differ, since a Reader hides them. Units and lanes may not.
Reader reader_as(const Column& column, const Type& type) {
  const Type own(column->type());
  const bool reads_alike = !own.is(Family::Null) && own.lane == type.lane && own.tick() == type.tick() &&
                           own.scale() == type.scale();
  const Reader reader(reads_alike ? column : convert_column(column, type.arrow));
  return is_int_as_key(type) ? reader.as(Lane::Int) : reader;
}

Lookup probe(const KeyIndex& index, std::span<const Reader> keys, bool all_rows) {
  const size_t rows = keys[0].size();
  Lookup lookup;
  if (all_rows) {
    lookup.found = Buffer<Index>(rows);
    parallel_ranges(rows, tuning.morsel_rows,
                    [&](size_t begin, size_t end) { index.find(keys, begin, end, &lookup.found[begin]); });
    return lookup;
  }
  ListInOrder hits(rows / RowMask::stretch_rows() + 1, rows);
  lookup.rows.emplace(rows, [&](size_t begin, size_t end, Bool* is_hit) {
    const size_t stretch = begin / RowMask::stretch_rows();
    if (!index.may_find(keys, begin, end - begin)) {
      hits.put(stretch, {});
      return false;
    }
    Buffer<Index> found(end - begin);
    index.find(keys, begin, end, found.data());
    flag_present(found.data(), found.size(), true, is_hit);
    const Buffer<uint8_t> bits((found.size() + 7) / 8);
    pack_bits(is_hit, found.size(), bits.data());
    found.truncate(compress(sizeof(Index), found.data(), bits.data(), found.size(), found.data()));
    hits.put(stretch, std::move(found));
    return true;
  });
  lookup.found = hits.whole();
  return lookup;
}

// Groups both tables' rows together. A group's first row is in the smaller table if any is.
Lookup look_up_by_grouping(const std::vector<KeyColumns>& keys, const Bool* usable) {
  const size_t small = keys[0].small->length();
  const size_t rows = small + keys[0].large->length();
  check_size("The two tables together", rows, 0);
  std::vector<Reader> both;
  for (const KeyColumns& key : keys)
    both.push_back(
        key_reader(chain({convert_column(key.small, key.type), convert_column(key.large, key.type)}), ""));
  const GroupingPtr grouping = group_rows(both, rows);
  note([&] { return "keys matched by grouping both tables: " + grouping->describe(); });
  const Buffer<Index> representatives = Buffer<Index>::copy_of(grouping->first_rows());
  for (Index& row : representatives)
    row = row < small && (usable == nullptr || usable[row] != 0) ? row : kNoIndex;
  const Buffer<Index> groups = grouping->group_of_row();
  auto of_rows = [&](size_t begin, size_t end) {
    return Vector(representatives).pick({&groups[begin], end - begin}).indices();
  };
  Lookup lookup{.own = of_rows(0, small), .is_unique = true, .found = of_rows(small, rows)};
  for (size_t row = 0; row < small; ++row)
    lookup.is_unique &= lookup.own[row] == row || lookup.own[row] == kNoIndex;
  return lookup;
}

Lookup look_up(std::vector<KeyColumns> keys, const Bool* usable, bool all_rows) {
  std::vector<Reader> small;
  std::vector<Reader> large;
  for (KeyColumns& key : keys) {
    key = {computable(key.small), computable(key.large), key.type};
    if (is_dictionary(key.large)) key = in_codes_of_larger(key);
    key.small = decoded(key.small);
    small.push_back(reader_as(key.small, key.type));
    large.push_back(reader_as(key.large, key.type));
  }
  const std::optional<KeyIndex> index = KeyIndex::build(small, usable);
  if (!index) return look_up_by_grouping(keys, usable);

  Lookup lookup = probe(*index, large, all_rows);
  lookup.is_unique = index->is_unique();
  if (!lookup.is_unique) lookup.own = probe(*index, small, true).found;
  note([&] {
    return fmt::format("keys matched through {} of {}", index->describe(),
                       counted(keys[0].small->length(), "row"));
  });
  return lookup;
}

// Sorts positions into the lists that they name. kNoIndex names one more list, at the end.
GroupedRows into_lists(const Buffer<Index>& list_of, size_t lists) {
  const Buffer<Index> groups(list_of.size());
  std::ranges::transform(list_of, groups.begin(), [=](Index list) { return std::min<Index>(list, lists); });
  const Arrangement arrangement = order_rows(groups.size(), groups.data(), lists + 1, {});
  return {arrangement.starts, arrangement.rows};
}

Buffer<Index> counting(size_t size) {
  Buffer<Index> numbers(size);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

}  // namespace

Buffer<Bool> complete_rows(const Frame& frame, const Names& names) {
  Evaluation evaluation(frame);
  Term complete = nullptr;
  for (const std::string& name : names) complete = keep_valid(complete, evaluation.graph.input(frame[name]));
  return complete ? Buffer<Bool>(evaluation.vectors({complete}, Level::Row)[0].memory(), frame.rows())
                  : Buffer<Bool>();
}

Matches match_equal(const MatchRequest& request) {
  const auto& [left, right, conditions, all_left_rows, any_match, bytes_per_pair] = request;
  if (conditions.equalities.empty()) {
    const auto starts = Buffer<Index>::copy_of({{0, static_cast<Index>(right.rows())}});
    return {.lists = Buffer<Index>(left.rows(), 0), .right = GroupedRows{starts, counting(right.rows())}};
  }
  const bool right_is_small = right.rows() <= left.rows();
  std::vector<KeyColumns> keys;
  for (const JoinCondition& key : conditions.equalities) {
    keys.push_back({key.left_values, key.right_values, key.type});
    if (right_is_small) std::swap(keys.back().small, keys.back().large);
  }
  const Frame& small = right_is_small ? right : left;
  const Names names = conditions.keys(right_is_small ? &JoinCondition::right : &JoinCondition::left);
  const Buffer<Bool> usable = conditions.nulls_equal ? Buffer<Bool>() : complete_rows(small, names);
  const Lookup lookup = look_up(std::move(keys), usable.data(), right_is_small && all_left_rows);
  if (right_is_small) {
    const bool one_each = lookup.is_unique || any_match;
    return {lookup.rows, lookup.found,
            one_each ? std::nullopt : std::optional(into_lists(lookup.own, right.rows()))};
  }
  GroupedRows lists = into_lists(lookup.found, left.rows());
  if (lookup.rows) lists.rows = Vector(lookup.rows->positions()).pick(lists.rows).indices();
  return {.lists = lookup.is_unique ? counting(left.rows()) : lookup.own, .right = lists};
}

}  // namespace shoal

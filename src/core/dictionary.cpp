#include "core/dictionary.h"

#include <atomic>

#include <arrow/array/array_base.h>
#include <arrow/array/util.h>
#include <arrow/extension_type.h>

#include "core/array.h"
#include "core/column.h"
#include "core/errors.h"
#include "core/text.h"
#include "core/threads.h"

namespace shoal {
namespace {

struct DistinctValues {
  Buffer<Index> ids;  // kNoIndex for a null
  Buffer<Index> first_rows;
};

// Values are the same if their bytes are, so that merging them changes none.
DistinctValues distinct_values(const Reader& reader) {
  Vector holder;
  const Values values = reader.read_all(holder);
  const size_t width = width_of(reader.lane());
  auto bytes_of = [&](size_t row) {
    return reader.lane() == Lane::Text ? values.as<Text>()[row]
                                       : Text(values.as<char>() + row * width, width);
  };
  DistinctValues distinct{Buffer<Index>(reader.size(), kNoIndex), Buffer<Index>(reader.size())};
  const Buffer<Index> slots(std::bit_ceil(3 * reader.size()), kNoIndex);
  const size_t mask = slots.size() - 1;
  const Buffer<uint64_t> hashes(reader.size());
  parallel_ranges(reader.size(), 16 * kBlockRows, [&](size_t begin, size_t end) {
    for (size_t row = begin; row < end; ++row) hashes[row] = hash_text(bytes_of(row), 0);
  });
  Index count = 0;
  for (size_t row = 0; row < reader.size(); ++row) {
    __builtin_prefetch(&slots[hashes[std::min(row + 16, reader.size() - 1)] & mask]);
    if (!values.has(row)) continue;
    auto is_same = [&](Index other) {
      return hashes[other] == hashes[row] && bytes_of(other) == bytes_of(row);
    };
    size_t slot = hashes[row] & mask;
    while (slots[slot] != kNoIndex && !is_same(slots[slot])) slot = (slot + 1) & mask;
    if (slots[slot] == kNoIndex) {
      distinct.first_rows[count] = slots[slot] = row;
      distinct.ids[row] = count++;
    } else {
      distinct.ids[row] = distinct.ids[slots[slot]];
    }
  }
  distinct.first_rows.truncate(count);
  return distinct;
}

// Levels often come sorted, which shows far sooner than hashing that they are distinct.
bool texts_only_rise(const Reader& levels) {
  std::atomic<bool> rises = levels.lane() == Lane::Text && !levels.nullable();
  parallel_ranges(std::max<size_t>(levels.size(), 1) - 1, 16 * kBlockRows, [&](size_t begin, size_t end) {
    Block block;
    for (size_t at = begin; at < end && rises; at += kBlockRows - 1) {
      const size_t count = std::min(kBlockRows, end + 1 - at);
      const std::span texts(levels.read(at, count, block.room()).as<Text>(), count);
      if (std::ranges::adjacent_find(texts, std::greater_equal()) != texts.end()) rises = false;
    }
  });
  return rises;
}

}  // namespace

bool holds_dictionary(const arrow::DataType& type) {
  if (type.id() == arrow::Type::EXTENSION)
    return holds_dictionary(*static_cast<const arrow::ExtensionType&>(type).storage_type());
  return type.id() == arrow::Type::DICTIONARY || std::ranges::any_of(type.fields(), [](const auto& field) {
           return holds_dictionary(*field->type());
         });
}

bool shares_levels(const Column& column) {
  return std::ranges::all_of(column->chunks(), [&](const Array& chunk) {
    const auto& first = column->chunk(0)->data()->dictionary;
    const auto& own = chunk->data()->dictionary;
    auto same_bytes = [](const auto& a, const auto& b) {
      return (a ? a->data() : nullptr) == (b ? b->data() : nullptr);
    };
    return own == first ||
           (own->offset == first->offset && own->length == first->length && own->child_data.empty() &&
            std::ranges::equal(own->buffers, first->buffers, same_bytes));
  });
}

Column with_distinct_levels(const Column& column) {
  if (column->num_chunks() == 0) return column;
  const bool shared = shares_levels(column);
  arrow::ArrayVector dictionaries;
  for (int i = 0; i < (shared ? 1 : column->num_chunks()); ++i) {
    dictionaries.push_back(arrow::MakeArray(column->chunk(i)->data()->dictionary));
  }
  const auto entries = std::make_shared<arrow::ChunkedArray>(dictionaries);
  const Reader levels(entries);
  if (shared && texts_only_rise(levels)) return column;
  const DistinctValues distinct = distinct_values(levels);
  if (shared && distinct.first_rows.size() == static_cast<size_t>(entries->length())) return column;

  Type type(column->type(),
            std::make_shared<arrow::ChunkedArray>(in_one_piece(take(entries, {distinct.first_rows}))));
  if (width_of(type.storage) < 4 && distinct.first_rows.size() > size_t{1}
                                                                     << (8 * width_of(type.storage) - 1)) {
    type =
        Type(arrow::dictionary(arrow::int32(), entries->type(), type.is_ordered_dictionary()), type.levels);
  }
  return recoded(column, distinct.ids, type);
}

Column recoded(const Column& column, std::span<const Index> new_codes, const Type& type) {
  const bool shared = shares_levels(column);
  std::vector<size_t> first_row = {0};
  std::vector<size_t> first_entry = {0};
  for (const Array& chunk : column->chunks()) {
    first_row.push_back(first_row.back() + chunk->length());
    first_entry.push_back(shared ? 0 : first_entry.back() + chunk->data()->dictionary->length);
  }
  const Reader indices(column);
  const Vector codes(type.storage, indices.size());
  auto recode_block = [&](const Index* of_old, size_t begin, size_t count) {
    Block block;
    Int code[kBlockRows];
    Bool valid[kBlockRows];
    const Values old = indices.read(begin, count, block.room());
    for (size_t i = 0; i < count; ++i) {
      const Index level = old.has(i) ? of_old[old.as<Int>()[i]] : kNoIndex;
      valid[i] = level != kNoIndex;
      code[i] = level != kNoIndex ? level : 0;
    }
    codes.write(begin, count, {code, valid}, Storage::I64);
  };
  parallel_for(column->num_chunks(), [&](size_t chunk) {
    const size_t first = first_row[chunk];
    parallel_ranges(first_row[chunk + 1] - first, kMorselRows, [&](size_t begin, size_t end) {
      for_blocks(first + begin, first + end,
                 std::bind_front(recode_block, new_codes.data() + first_entry[chunk]));
    });
  });
  return to_column(codes, type);
}

Column decoded(const Column& column) {
  if (column->type()->id() != arrow::Type::DICTIONARY) return column;
  if (!shares_levels(column)) return decoded(with_distinct_levels(column));
  const Reader indices(column);
  Vector holder;
  const Values codes = indices.read_all(holder);
  const Selection selection{Buffer<Index>(indices.size()), indices.nullable()};
  for (size_t i = 0; i < indices.size(); ++i)
    selection.rows[i] = codes.has(i) ? codes.as<Int>()[i] : kNoIndex;
  return take(Type(column).levels, selection);
}

}  // namespace shoal

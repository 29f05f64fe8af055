#include "core/row_mask.h"

#include <cstring>
#include <numeric>

#include <arrow/array/array_base.h>
#include <arrow/type_traits.h>

#include "core/array.h"
#include "core/bits.h"
#include "core/outflow.h"
#include "core/simd.h"
#include "core/threads.h"

namespace shoal {
namespace {

// Below one row in this many, fetching the rows by number reads less.
constexpr size_t kSparse = 8;

// Each chunk gives a chunk, so they must be long enough to be worth one.
bool is_packed_text(const Column& column) {
  return arrow::is_base_binary_like(column->type()->id()) &&
         column->length() >= static_cast<int64_t>(tuning.morsel_rows / 4) * (column->num_chunks() - 1);
}

// Where runs of set flags begin and end, in turns.
Buffer<Index> edges_of_runs(const Bool* flags, size_t count) {
  const Buffer<Bool> changes(count + 1);
  vectorized([=, to = changes.data()] {
    for (size_t i = 1; i < count; ++i) to[i] = flags[i] ^ flags[i - 1];
  });
  changes[0] = flags[0];
  changes[count] = flags[count - 1];
  Buffer<Index> edges(count_set(changes.data(), count + 1));
  list_set(changes.data(), count + 1, 0, edges.data());
  return edges;
}

// Copies the runs between `edges` end to end, and adds `shift_of(begin, end)` to the values of each.
template <size_t kVectors, class T, class Edge, class ShiftOf>
void copy_runs_in_steps(std::span<const T> source, std::span<const Edge> edges, Outflow& target,
                        ShiftOf shift_of) {
  using Lanes [[gnu::vector_size(32)]] = T;
  constexpr size_t kLanes = sizeof(Lanes) / sizeof(T);
  constexpr size_t kStep = kVectors * kLanes;
  constexpr size_t kFull = kBurstBytes / sizeof(T);
  constexpr size_t kAhead = 2048 / sizeof(T);
  T staged[kFull + kStep] = {};
  size_t used = 0;
  size_t roomy = edges.size();
  while (roomy > 0 && edges[roomy - 1] + kStep > source.size()) roomy -= 2;
  // As in `for_keys`, a run is loaded before the stores of the one before. The last load is of the slack.
  auto run_at = [=](size_t i) { return std::pair<size_t, size_t>(edges.data()[i], edges.data()[i + 1]); };
  auto next = run_at(0);
  for (size_t i = 0; i < roomy; i += 2) {
    auto [at, end] = std::exchange(next, run_at(i + 2));
    const T shift = shift_of(i);
    for (;; at += kStep) {
      for (size_t vector = 0; vector < kVectors; ++vector) {
        if (vector % 2 == 0) __builtin_prefetch(source.data() + at + vector * kLanes + kAhead);
        Lanes values;
        std::memcpy(&values, &source[at + vector * kLanes], sizeof(values));
        values += shift;
        std::memcpy(staged + used + vector * kLanes, &values, sizeof(values));
      }
      used += std::min(kStep, end - at);
      if (used >= kFull) [[unlikely]]
        target.append(staged, std::exchange(used, 0) * sizeof(T));
      if (end - at <= kStep) [[likely]]
        break;
    }
  }
  target.append(staged, used * sizeof(T));
  for (size_t i = roomy; i < edges.size(); i += 2) {
    auto copy = [&, shift = shift_of(i)](size_t at, size_t count) {
      for (size_t j = 0; j < count; ++j) staged[j] = source[at + j] + shift;
      target.append(staged, count * sizeof(T));
    };
    for_blocks(edges[i], edges[i + 1], copy, kFull);
  }
}

// Most runs take one step, so that their lengths need not be predicted.
template <class T, class Edge, class ShiftOf>
void copy_runs(std::span<const T> source, const Buffer<Edge>& edges, std::span<T> kept, size_t whole_bytes,
               ShiftOf shift_of) {
  Outflow target(kept.data(), whole_bytes);
  const size_t usual_bytes = kept.size_bytes() / (edges.size() / 2 + 1);
  vectorized([=, &target, all = std::span<const Edge>(edges)] {
    if (usual_bytes <= 10) return copy_runs_in_steps<1>(source, all, target, shift_of);
    if (usual_bytes <= 24) return copy_runs_in_steps<2>(source, all, target, shift_of);
    copy_runs_in_steps<4>(source, all, target, shift_of);
  });
  target.flush();
}

// Neighbours that stay move together: their bytes as they are, and their offsets by one distance.
template <class Offset>
Array flagged_texts(const arrow::ArrayData& texts, const Bool* flags, size_t whole_bytes) {
  const auto count = static_cast<size_t>(texts.length);
  const auto* offsets = texts.GetValues<Offset>(1);
  const Buffer<Index> rows = edges_of_runs(flags, count);
  const Buffer<Offset> places(rows.size());
  gather(sizeof(Offset), offsets, rows.data(), rows.size(), places.data());
  const size_t kept = count_set(flags, count);
  const Buffer<Offset> kept_offsets(kept + 1);
  const Buffer<uint8_t> bytes(vectorized([place = places.data(), edges = places.size()] {
    Offset total = 0;
    for (size_t i = 0; i < edges; i += 2) total += place[i + 1] - place[i];
    return total;
  }));
  kept_offsets[0] = 0;
  copy_runs(std::span(offsets + 1, count), rows, std::span(kept_offsets).subspan(1), whole_bytes,
            [place = places.data(), done = Offset{0}](size_t i) mutable {
              return std::exchange(done, done + place[i + 1] - place[i]) - place[i];
            });
  copy_runs(std::span(texts.GetValues<uint8_t>(2, 0), offsets[count]), places, std::span(bytes), whole_bytes,
            [](size_t) { return uint8_t{0}; });
  finish_streaming();
  Memory bitmap;
  if (texts.MayHaveNulls()) {
    const Buffer<Bool> valid(count);
    const Memory bits = to_bits(flags, count);
    unpack_bits(texts.GetValues<uint8_t>(0, 0), texts.offset, count, valid.data());
    compress(1, valid.data(), reinterpret_cast<const uint8_t*>(bits.bytes()), count, valid.data());
    bitmap = to_bitmap(valid.data(), kept);
  }
  return make_array(texts.type, kept, {bitmap, kept_offsets, bytes});
}

}  // namespace

RowMask::RowMask(size_t rows, const Fill& fill)
    : rows_(rows), bits_((rows + 7) / 8), kept_before_(rows / stretch_rows() + 2) {
  parallel_ranges(rows, stretch_rows(), [&](size_t begin, size_t end) {
    const Buffer<Bool> flags(end - begin);
    if (!fill(begin, end, flags.data())) return std::fill(&bits_[begin / 8], &bits_[(end + 7) / 8], 0);
    pack_bits(flags.data(), flags.size(), &bits_[begin / 8]);
    kept_before_[begin / stretch_rows() + 1] = count_set(flags.data(), flags.size());
  });
  std::partial_sum(kept_before_.begin(), kept_before_.end(), kept_before_.begin());
}

RowMask::RowMask(const Reader& flags)
    : RowMask(flags.size(), [&](size_t begin, size_t end, Bool* room) {
        convert(Storage::U8, flags.stored(begin, end - begin, {room}).data, Storage::U8, room, end - begin);
        return true;
      }) {}

Buffer<Index> RowMask::positions() const {
  Buffer<Index> rows(kept());
  parallel_ranges(rows_, stretch_rows(), [&](size_t begin, size_t end) {
    const size_t* before = &kept_before_[begin / stretch_rows()];
    if (before[1] > before[0]) list_bits(&bits_[begin / 8], end - begin, begin, &rows[before[0]]);
  });
  return rows;
}

void RowMask::keep_values(const Reader& column, size_t begin, size_t end, const Vector& kept,
                          size_t all_bytes) const {
  const size_t width = kept.width();
  size_t done = kept_before_[begin / stretch_rows()];
  Outflow outflow(kept.at(done), all_bytes);
  Block block;
  auto keep_block = [&](size_t at, size_t count) {
    const Values values = column.stored(at, count, block.room());
    const size_t found = compress(width, values.data, &bits_[at / 8], count, outflow);
    if (!all_set(values.valid, count)) {
      compress(1, values.valid, &bits_[at / 8], count, block.valid);
      std::copy_n(block.valid, found, kept.valid() + done);
    }
    done += found;
  };
  for_blocks(begin, end, keep_block, kBlockRows);
  outflow.flush();
  finish_streaming();
}

Column RowMask::keep_text(const Column& column) const {
  const size_t usual_bytes = kept() * sizeof(Text);
  arrow::ArrayVector parts;
  std::vector<size_t> starts = {0};
  for (const Array& chunk : column->chunks()) {
    const auto step = static_cast<int64_t>(stretch_rows());
    for (int64_t at = 0; at < chunk->length(); at += step)
      starts.push_back(starts.back() + parts.emplace_back(chunk->Slice(at, step))->length());
  }
  parallel_for(parts.size(), [&](size_t part) {
    const Buffer<Bool> flags(starts[part + 1] - starts[part]);
    unpack_bits(bits_.data(), starts[part], flags.size(), flags.data());
    parts[part] = arrow::is_large_binary_like(column->type()->id())
                      ? flagged_texts<int64_t>(*parts[part]->data(), flags.data(), usual_bytes)
                      : flagged_texts<int32_t>(*parts[part]->data(), flags.data(), usual_bytes);
  });
  std::erase_if(parts, [](const Array& part) { return part->length() == 0; });
  return std::make_shared<arrow::ChunkedArray>(std::move(parts), column->type());
}

std::vector<Column> RowMask::keep(std::span<const Column> columns) const {
  if (kept() <= rows_ / kSparse) return take(columns, {.rows = positions(), .ascends = true});
  struct Plain {
    size_t index;
    Reader reader;
    Vector kept;
  };
  std::vector<Column> results(columns.size());
  std::vector<Plain> plain;
  size_t all_bytes = 0;
  Selection by_number{.ascends = true};
  for (size_t index = 0; index < columns.size(); ++index) {
    const Column& column = columns[index];
    const Type type(column->type());
    if (is_packed_text(column)) {
      results[index] = keep_text(column);
    } else if (type.lane != Lane::Text && moves_as_values(column)) {
      plain.push_back({index, Reader(column), Vector(type.storage, kept())});
      all_bytes += kept() * width_of(type.storage);
    } else {
      if (by_number.rows.empty()) by_number.rows = positions();
      results[index] = take(column, by_number);
    }
  }
  const size_t stretches = (rows_ + stretch_rows() - 1) / stretch_rows();
  auto keep_stretch = [&](size_t task) {
    const Plain& each = plain[task / stretches];
    const size_t begin = task % stretches * stretch_rows();
    keep_values(each.reader, begin, std::min(begin + stretch_rows(), rows_), each.kept, all_bytes);
  };
  // Waking threads takes longer than a few thousand values do.
  parallel_ranges(plain.size() * stretches, stretch_rows() / std::min(rows_, stretch_rows()),
                  [&](size_t first, size_t last) {
                    for (size_t task = first; task < last; ++task) keep_stretch(task);
                  });
  for (const Plain& each : plain) results[each.index] = to_column(each.kept, Type(columns[each.index]));
  return results;
}

}  // namespace shoal

#include "stages/parcel.h"

#include <numeric>

#include <arrow/array/array_dict.h>
#include <arrow/table.h>
#include <arrow/type_traits.h>
#include <arrow/util/key_value_metadata.h>

#include "core/errors.h"
#include "core/threads.h"
#include "exec/casting.h"

namespace shoal {
namespace {

constexpr const char* kHasOrdinals = "shoal.ordinals";

Column compacted(const Column& column) {
  const Type type(column->type());
  if (arrow::is_binary_view_like(column->type()->id())) {
    const Buffer<Index> rows(column->length());
    std::iota(rows.begin(), rows.end(), 0);
    return take(column, {.rows = rows, .ascends = true});
  }
  // An ordered dictionary's levels mean something even where no row has them.
  if (!type.is(Family::Dictionary) || type.is_ordered_dictionary()) return column;
  constexpr int64_t kFewLevels = 1000;
  arrow::ArrayVector chunks = column->chunks();
  for (auto& chunk : chunks) {
    const auto& coded = static_cast<const arrow::DictionaryArray&>(*chunk);
    if (coded.dictionary()->length() > std::max(kFewLevels, chunk->length()))
      chunk = coded.Compact().ValueOr(chunk);
  }
  return std::make_shared<arrow::ChunkedArray>(std::move(chunks), column->type());
}

}  // namespace

Frame Parcels::read() const {
  std::vector<Frame> frames(parcels.size(), Frame({}, 0));
  parallel_for(parcels.size(), [&](size_t index) { frames[index] = parcels[index].place->load(); });
  return end_to_end(frames, like);
}

double bytes_of(const Frame& frame) {
  return (bytes_per_row(frame) + (frame.ordinals() ? sizeof(Int) : 0)) * static_cast<double>(frame.rows());
}

double bytes_of(std::span<const Parcel> parcels) {
  double bytes = 0;
  for (const Parcel& parcel : parcels) bytes += parcel.bytes;
  return bytes;
}

std::shared_ptr<arrow::Table> packed(const Frame& frame) {
  NamedColumns columns = frame.columns();
  for (NamedColumn& each : columns) each.column = compacted(each.column);
  auto table = to_arrow(Frame(std::move(columns), frame.rows()));
  if (!frame.ordinals() && table->num_columns() > 0) return table;
  // A stream without columns would lose its row count.
  const Column last = frame.ordinals() ? frame.ordinals() : null_column(arrow::null(), frame.rows());
  return unwrap(table->AddColumn(table->num_columns(), arrow::field("", last->type()), last))
      ->ReplaceSchemaMetadata(arrow::key_value_metadata({kHasOrdinals}, {""}));
}

Frame unpacked(const arrow::Table& table) {
  if (!table.schema()->HasMetadata()) return frame_of(table);
  const Column& last = table.columns().back();
  return frame_of(*unwrap(table.RemoveColumn(table.num_columns() - 1)))
      .with_ordinals(last->type()->id() == arrow::Type::NA ? nullptr : last);
}

}  // namespace shoal

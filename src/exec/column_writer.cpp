#include "exec/column_writer.h"

#include <arrow/util/bit_util.h>

#include "core/bits.h"

namespace shoal {
namespace {

void write_bits(const Bool* flags, size_t count, uint8_t* bits, size_t at) {
  if (at % 8 == 0 && count % 8 == 0) return pack_bits(flags, count, bits + at / 8);
  for (size_t i = 0; i < count; ++i)
    arrow::bit_util::SetBitTo(bits, static_cast<int64_t>(at + i), flags[i] != 0);
}

}  // namespace

ColumnWriter::ColumnWriter(Type type, size_t rows, size_t most_stripes)
    : type_(std::move(type)), rows_(rows) {
  if (type_.lane == Lane::Text) {
    texts_ = std::vector<std::unique_ptr<TextBuilder>>(most_stripes);
  } else if (type_.is(Family::Bool)) {
    data_ = Buffer<uint8_t>((rows + 7) / 8, 0);
  } else {
    values_ = Vector(type_.storage, rows);
    data_ = values_.memory();
  }
}

void ColumnWriter::start_stripe(size_t stripe, size_t rows) {
  if (type_.lane == Lane::Text) texts_[stripe] = std::make_unique<TextBuilder>(type_, rows);
}

void ColumnWriter::write(size_t stripe, size_t at, size_t count, Values values) {
  if (type_.lane == Lane::Text) return texts_[stripe]->append(values, count);
  write_values(at, count, values);
  if (all_set(values.valid, count)) return;
  std::call_once(has_nulls_, [&] { bitmap_ = Buffer<uint8_t>((rows_ + 7) / 8, 0xff); });
  write_bits(values.valid, count, bitmap_.data(), at);
}

void ColumnWriter::write_values(size_t at, size_t count, Values values) const {
  if (type_.is(Family::Bool))
    return write_bits(values.as<Bool>(), count, reinterpret_cast<uint8_t*>(data_.bytes()), at);
  values_.stream(at, count, {values.data}, storage_of(type_.lane));
}

Column ColumnWriter::finish() {
  arrow::ArrayVector chunks;
  if (type_.lane != Lane::Text) chunks.push_back(make_array(type_, rows_, {bitmap_, data_}));
  for (const auto& builder : texts_) {
    if (builder) std::ranges::copy(builder->finish(), std::back_inserter(chunks));
  }
  return std::make_shared<arrow::ChunkedArray>(std::move(chunks), type_.arrow);
}

}  // namespace shoal

// How large frames are, and may be.

#include <arrow/type_traits.h>
#include <arrow/util/byte_size.h>

#include "core/errors.h"
#include "exec/frame.h"

namespace shoal {
namespace {

// From a sample, since a slice of views holds on to the bytes of all rows.
double usual_length(const Column& texts) {
  const Reader reader = Reader(texts).sample(kBlockRows);
  const size_t count = reader.size();
  Block block;
  const Values sample = reader.read(0, count, block.room());
  size_t bytes = 0;
  for (size_t i = 0; i < count; ++i) bytes += sample.has(i) ? sample.as<Text>()[i].size() : 0;
  return static_cast<double>(bytes) / static_cast<double>(std::max<size_t>(count, 1));
}

}  // namespace

size_t most_rows(double bytes_per_row) {
  return static_cast<size_t>(
      std::min<double>(kNoIndex - 1, static_cast<double>(memory_limit()) / bytes_per_row));
}

std::string too_many_rows(Wide rows, double bytes_per_row) {
  const size_t most = most_rows(bytes_per_row);
  return fmt::format("{} rows, and {} {}.", fmt::group_digits(static_cast<uint64_t>(rows)),
                     rows >= kNoIndex ? "a table in memory can have"
                                      : fmt::format("{:.1f} GB of memory can hold",
                                                    static_cast<double>(memory_limit()) / 1e9),
                     fmt::group_digits(rows >= kNoIndex ? kNoIndex - 1 : most));
}

void check_size(std::string_view subject, Wide rows, double bytes_per_row) {
  if (rows > most_rows(bytes_per_row))
    fail_data("{} would have {}", subject, too_many_rows(rows, bytes_per_row));
}

double bytes_per_row(const Frame& frame) {
  double bytes = 0;
  for (const NamedColumn& each : frame.columns()) {
    const Type type(each.column->type());
    if (type.lane != Lane::Text && !type.is(Family::Opaque)) {
      bytes += static_cast<double>(width_of(type.storage));
    } else if (arrow::is_binary_view_like(type.arrow->id())) {
      bytes += sizeof(Text) + usual_length(each.column);
    } else if (frame.rows() > 0) {
      bytes += static_cast<double>(arrow::util::ReferencedBufferSize(*each.column).ValueOr(0)) /
               static_cast<double>(frame.rows());
    }
  }
  return bytes;
}

}  // namespace shoal

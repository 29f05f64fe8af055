#include "io/parquet/cursor.h"

#include <algorithm>
#include <cstring>
#include <limits>
#include <span>

#include <arrow/array/builder_time.h>
#include <arrow/record_batch.h>
#include <parquet/column_reader.h>

#include "core/errors.h"
#include "io/parquet/flat.h"
#include "io/text.h"

namespace shoal::io {
namespace {

using File = std::shared_ptr<parquet::arrow::FileReader>;

[[noreturn]] void fail_short() { fail_data("A column has fewer rows than its row group."); }

class ArrowCursor final : public ColumnCursor {
 public:
  ArrowCursor(File file, int group, int field)
      : file_(std::move(file)),
        batches_(
            unwrap(file_->GetRecordBatchReader({group}, leaves_of(file_->manifest().schema_fields[field])))) {
  }

  arrow::ArrayVector next(int64_t rows) override {
    arrow::ArrayVector chunks;
    while (rows > 0) {
      if (!rest_ || rest_->length() == 0) {
        const auto batch = unwrap(batches_->Next());
        if (!batch) fail_short();
        check(batch->Validate());
        rest_ = batch->column(0);
      }
      chunks.push_back(rest_->Slice(0, rows));
      rest_ = rest_->Slice(chunks.back()->length());
      rows -= chunks.back()->length();
    }
    return chunks;
  }

 private:
  File file_;
  std::unique_ptr<arrow::RecordBatchReader> batches_;
  std::shared_ptr<arrow::Array> rest_;
};

// Hands over to Arrow where a flat cursor gives up.
class FastCursor final : public ColumnCursor {
 public:
  FastCursor(std::unique_ptr<ColumnCursor> flat, File file, int group, int field)
      : file_(std::move(file)), cursor_(std::move(flat)), group_(group), field_(field) {}

  arrow::ArrayVector next(int64_t rows) override {
    const int64_t row = std::exchange(row_, row_ + rows);
    try {
      return cursor_->next(rows);
    } catch (const UnusualPage&) {
      cursor_ = std::make_unique<ArrowCursor>(file_, group_, field_);
      cursor_->skip(row);
      return cursor_->next(rows);
    }
  }

 private:
  File file_;
  std::unique_ptr<ColumnCursor> cursor_;
  int group_;
  int field_;
  int64_t row_ = 0;
};

// Spark writes both halves with a sign, which Arrow ignores.
struct SparkTime {
  explicit SparkTime(const parquet::Int96& stored)
      : day(static_cast<int32_t>(stored.value[2]) - parquet::kJulianToUnixEpochDays) {
    std::memcpy(&nanoseconds, &stored, sizeof(nanoseconds));
  }

  // Spark's sum of a late time and the Julian epoch wraps around, so the way back must wrap too.
  int64_t in_units(int64_t units_per_day) const {
    return static_cast<int64_t>(static_cast<uint64_t>(day) * units_per_day +
                                nanoseconds / (parquet::kNanosecondsPerDay / units_per_day));
  }

  int64_t day;
  int64_t nanoseconds = 0;
};

// Calls `use(time)` for up to `count` entries of a leaf, with no time for a null. Returns how many there
// were.
template <class Use>
int64_t for_times(parquet::ColumnReader& column, int64_t count, const Use& use) {
  constexpr int64_t kBatch = 1024;
  std::vector<int16_t> definitions(kBatch);
  std::vector<int16_t> repetitions(kBatch);
  std::vector<parquet::Int96> times(kBatch);
  int64_t done = 0;
  for (int64_t entries = 1; entries > 0 && done < count; done += entries) {
    int64_t values = 0;
    entries = static_cast<parquet::Int96Reader&>(column).ReadBatch(
        std::min(kBatch, count - done), definitions.data(), repetitions.data(), times.data(), &values);
    const parquet::Int96* time = times.data();
    for (const int16_t level : std::span(definitions).first(entries)) {
      use(level == column.descr()->max_definition_level() ? std::optional(SparkTime(*time++)) : std::nullopt);
    }
  }
  return done;
}

class SparkTimeCursor final : public ColumnCursor {
 public:
  SparkTimeCursor(File file, int group, const parquet::arrow::SchemaField& field)
      : file_(std::move(file)),
        type_(field.field->type()),
        column_(file_->parquet_reader()->RowGroup(group)->Column(field.column_index)) {}

  arrow::ArrayVector next(int64_t rows) override {
    const bool is_fine = static_cast<const arrow::TimestampType&>(*type_).unit() == arrow::TimeUnit::NANO;
    const int64_t units_per_day = is_fine ? parquet::kNanosecondsPerDay : parquet::kMicrosecondsPerDay;
    arrow::TimestampBuilder builder(type_, arrow::default_memory_pool());
    auto append = [&](const std::optional<SparkTime>& time) {
      check(time ? builder.Append(time->in_units(units_per_day)) : builder.AppendNull());
    };
    if (for_times(*column_, rows, append) < rows) fail_short();
    return {unwrap(builder.Finish())};
  }

 private:
  File file_;
  std::shared_ptr<arrow::DataType> type_;
  std::shared_ptr<parquet::ColumnReader> column_;
};

bool is_int96(const parquet::arrow::FileReader& file, int leaf) {
  return file.manifest().descr->Column(leaf)->physical_type() == parquet::Type::INT96;
}

}  // namespace

void ColumnCursor::skip(int64_t rows) {
  constexpr int64_t kStep = 1 << 16;
  for (; rows > 0; rows -= kStep) next(std::min(rows, kStep));
}

std::vector<int> leaves_of(const parquet::arrow::SchemaField& field) {
  if (field.is_leaf()) return {field.column_index};
  std::vector<int> leaves;
  for (const auto& child : field.children) {
    for (const int leaf : leaves_of(child)) leaves.push_back(leaf);
  }
  return leaves;
}

std::unique_ptr<ColumnCursor> open_cursor(const File& file, int group, int field) {
  const parquet::arrow::SchemaField& column = file->manifest().schema_fields[field];
  if (column.is_leaf() && is_int96(*file, column.column_index) &&
      column.field->type()->id() == arrow::Type::TIMESTAMP) {
    return std::make_unique<SparkTimeCursor>(file, group, column);
  }
  if (auto flat = open_flat_cursor(*file->parquet_reader(), group, column)) {
    return std::make_unique<FastCursor>(std::move(flat), file, group, field);
  }
  return std::make_unique<ArrowCursor>(file, group, field);
}

bool has_distant_times(parquet::arrow::FileReader& file, int group, int field) {
  constexpr int64_t kMost = std::numeric_limits<int64_t>::max();
  const parquet::arrow::SchemaField& column = file.manifest().schema_fields[field];
  bool is_distant = false;
  for (const int leaf : leaves_of(column)) {
    if (!is_int96(file, leaf)) continue;
    for_times(*file.parquet_reader()->RowGroup(group)->Column(leaf), kMost,
              [&](const std::optional<SparkTime>& time) {
                if (!time) return;
                is_distant = is_distant || std::abs(time->day) >= kMost / parquet::kNanosecondsPerDay;
                const int64_t julian_day = time->day + parquet::kJulianToUnixEpochDays;
                const bool needs_sign = julian_day < 0 || time->nanoseconds < 0;
                if (std::abs(julian_day) > kMost / parquet::kMicrosecondsPerDay ||
                    (needs_sign && !column.is_leaf())) {
                  fail_data("Column {} holds a time too far from the present.",
                            excerpt(column.field->name()));
                }
              });
  }
  return is_distant;
}

}  // namespace shoal::io

#pragma once

#include <cstring>

#include <parquet/column_reader.h>

#include "core/array.h"
#include "core/errors.h"
#include "io/parquet/flat.h"

namespace shoal::io {

inline Text take_bytes(Text& bytes, size_t size) {
  if (size > bytes.size()) fail_data("A page is cut short.");
  const Text taken(bytes.data(), size);
  bytes.remove_prefix(size);
  return taken;
}

inline Text take_sized(Text& bytes) {
  uint32_t size = 0;
  std::memcpy(&size, take_bytes(bytes, sizeof(size)).data(), sizeof(size));
  return take_bytes(bytes, size);
}

/// The values of some rows of one page, without the nulls.
struct Stored {
  size_t count;
  Text* plain;              // the rest of the page, to take them from, unless there are
  const uint32_t* indices;  // into the dictionary
};

/// Walks the pages and their nulls. A subclass builds the values.
class FlatCursor : public ColumnCursor {
 public:
  FlatCursor(std::unique_ptr<parquet::PageReader> pages, DataType type, bool has_levels)
      : type_(std::move(type)), pages_(std::move(pages)), has_levels_(has_levels) {}

  arrow::ArrayVector next(int64_t rows) final;

 protected:
  virtual void set_dictionary(Text plain, size_t count) = 0;
  virtual void start(size_t rows) = 0;
  /// Adds the rows from `row` on. `valid` has a flag for each, unless none is null.
  virtual void add(const Stored& stored, size_t row, std::span<const Bool> valid) = 0;
  /// Adds the buffers, and whatever else the array needs.
  virtual void finish(arrow::ArrayData& data) = 0;

  const DataType& type() const { return type_; }

 private:
  Array next_chunk(size_t rows);
  void turn_page();
  size_t read_levels();

  DataType type_;
  std::unique_ptr<parquet::PageReader> pages_;
  bool has_levels_;
  size_t dictionary_size_ = 0;
  Buffer<uint32_t> levels_;
  Buffer<uint32_t> indices_;
  // What is left of the page.
  std::shared_ptr<parquet::Page> page_;
  size_t page_rows_ = 0;
  Text plain_;
  const uint32_t* level_ = nullptr;  // null if no row is
  const uint32_t* index_ = nullptr;  // null if the values are plain
};

}  // namespace shoal::io

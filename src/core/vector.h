#pragma once

#include <memory>
#include <mutex>

#include "core/buffer.h"
#include "core/gather.h"
#include "core/tuning.h"

namespace shoal {

/// Values of the engine's own, in one piece of memory. They start uninitialised and valid. Threads may
/// write different positions at once.
class Vector {
 public:
  Vector() = default;
  Vector(Storage storage, size_t size, Memory memory)
      : storage_(storage), size_(size), data_(std::move(memory)), nulls_(std::make_shared<Nulls>()) {}
  Vector(Storage storage, size_t size) : Vector(storage, size, Memory(size * width_of(storage))) {}
  Vector(Lane lane, size_t size) : Vector(storage_of(lane), size) {}
  explicit Vector(const Buffer<Index>& indices) : Vector(Storage::U32, indices.size(), indices) {}

  Storage storage() const { return storage_; }
  size_t width() const { return width_of(storage_); }
  size_t size() const { return size_; }
  const Memory& memory() const { return data_; }
  Buffer<Index> indices() const { return {data_, size_}; }

  template <class T = void>
  T* data() const {
    return reinterpret_cast<T*>(data_.bytes());
  }
  void* at(size_t index) const { return data_.bytes() + index * width(); }
  Values values(size_t from = 0) const { return Values{data(), nulls_->valid.data()}.from(from, width()); }

  /// The validity bytes, which exist from the first call on.
  Bool* valid() const {
    std::call_once(nulls_->made, [&] { nulls_->valid = Buffer<Bool>(size_, 1); });
    return nulls_->valid.data();
  }

  /// Writes `count` values, which are in the storage `from`, at `index`.
  void write(size_t index, size_t count, Values values, Storage from) const {
    convert(from, values.data, storage_, at(index), count);
    if (!all_set(values.valid, count)) std::copy_n(values.valid, count, valid() + index);
  }

  /// The same for one block, past the cache if the vector is large. End with `finish_streaming`.
  void stream(size_t index, size_t count, Values values, Storage from) const;

  /// The values at `indices`.
  Vector pick(std::span<const Index> indices) const { return picked(values(), storage_, indices); }
  static Vector picked(Values source, Storage storage, std::span<const Index> indices);

 private:
  struct Nulls {
    std::once_flag made;
    Buffer<Bool> valid;
  };

  Storage storage_ = Storage::U8;
  size_t size_ = 0;
  Memory data_;
  std::shared_ptr<Nulls> nulls_;
};

/// Room for one block of any lane.
struct Block {
  alignas(kCacheLine) std::byte data[kBlockRows * sizeof(Wide)];
  alignas(kCacheLine) Bool valid[kBlockRows];

  Output room() { return {data, valid}; }
};

/// Calls `visit(begin, count)` for each block of `[begin, end)`.
template <class Visit>
void for_blocks(size_t begin, size_t end, Visit visit, size_t step = tuning.block_rows) {
  for (; begin < end; begin += step) visit(begin, std::min(step, end - begin));
}

}  // namespace shoal

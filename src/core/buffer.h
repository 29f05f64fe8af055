#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <string_view>
#include <vector>

namespace arrow {
class Buffer;
}

namespace shoal {

/// Uninitialised bytes from Arrow's pool, which reuses freed pages: fresh ones cost more than most kernels.
/// Copies share the bytes. There is slack behind them, so a loop may overshoot by one vector.
class Memory {
 public:
  static constexpr size_t kSlack = 64;

  Memory() = default;
  explicit Memory(size_t bytes);

  std::byte* bytes() const { return bytes_; }
  const std::shared_ptr<arrow::Buffer>& to_arrow() const { return owner_; }

 private:
  std::shared_ptr<arrow::Buffer> owner_;
  std::byte* bytes_ = nullptr;
};

/// An array of plain values in Memory.
template <class T>
class Buffer : public Memory {
 public:
  Buffer() = default;
  explicit Buffer(size_t size) : Memory(size * sizeof(T)), size_(size) {}
  Buffer(Memory memory, size_t size) : Memory(std::move(memory)), size_(size) {}
  Buffer(size_t size, T value) : Buffer(size) { std::fill_n(data(), size, value); }

  T* data() const { return reinterpret_cast<T*>(bytes()); }
  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  T* begin() const { return data(); }
  T* end() const { return data() + size_; }
  T& operator[](size_t index) const { return data()[index]; }

  static Buffer copy_of(std::span<const T> values) {
    Buffer copy(values.size());
    std::ranges::copy(values, copy.begin());
    return copy;
  }

  void truncate(size_t size) { size_ = size; }
  /// Makes room for `size` values and keeps the present ones.
  void grow(size_t size) {
    if (size <= size_) return;
    Buffer larger(size);
    std::copy(begin(), end(), larger.begin());
    *this = std::move(larger);
  }

 private:
  size_t size_ = 0;
};

/// Keeps text that kernels produce until the result is built. Threads may share it.
class Arena {
 public:
  char* allocate(size_t bytes);
  /// Copies the texts end to end, and points them to the copies.
  void keep_all(std::span<std::string_view> texts);

 private:
  std::mutex mutex_;
  std::vector<Memory> blocks_;
};

/// The bytes that the machine, or this process's control group, allows.
size_t memory_limit();

}  // namespace shoal

#pragma once

#include <cstring>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include <arrow/type_fwd.h>

#include "core/errors.h"

namespace shoal {

template <class T>
constexpr bool kIsItsBytes = std::has_unique_object_representations_v<T> || std::is_same_v<T, double>;

/// Turns values into bytes for another process of the same program. Equal values give equal bytes.
class Encoder {
 public:
  template <class... Values>
  Encoder& operator()(const Values&... values) {
    (put(values), ...);
    return *this;
  }

  std::string bytes;

 private:
  template <class T>
    requires kIsItsBytes<T>
  void put(const T& value) {
    bytes.append(reinterpret_cast<const char*>(&value), sizeof(T));
  }
  template <class T>
  void put(const std::optional<T>& value) {
    (*this)(value.has_value(), value.value_or(T{}));
  }
  template <class T>
  void put(const std::vector<T>& values) {
    put(values.size());
    for (const T& value : values) put(value);
  }
  template <class T>
  void put(const std::map<std::string, T>& values) {
    put(values.size());
    for (const auto& [key, value] : values) (*this)(key, value);
  }
  void put(const std::string& text) { (*this)(text.size()).bytes += text; }
  void put(const std::shared_ptr<arrow::Schema>& schema);
};

[[noreturn]] void fail_damaged();

/// Gives back what an Encoder was given, in the same order.
class Decoder {
 public:
  explicit Decoder(std::string_view bytes) : rest_(bytes) {}

  template <class... Values>
  void operator()(Values&... values) {
    (get(values), ...);
  }

  template <class T>
  T next() {
    T value{};
    get(value);
    return value;
  }

 private:
  std::string_view take(size_t size);

  template <class T>
    requires kIsItsBytes<T>
  void get(T& value) {
    std::memcpy(&value, take(sizeof(T)).data(), sizeof(T));
  }
  template <class T>
  void get(std::optional<T>& value) {
    const bool is_set = next<bool>();
    get(value.emplace());
    if (!is_set) value.reset();
  }
  template <class T>
  void get(std::vector<T>& values) {
    values.clear();
    for (auto left = next<size_t>(); left > 0; --left) values.push_back(next<T>());
  }
  template <class T>
  void get(std::map<std::string, T>& values) {
    values.clear();
    for (auto left = next<size_t>(); left > 0; --left) get(values[next<std::string>()]);
  }
  void get(std::string& text) { text = take(next<size_t>()); }
  void get(std::shared_ptr<arrow::Schema>& schema);

  std::string_view rest_;
};

}  // namespace shoal

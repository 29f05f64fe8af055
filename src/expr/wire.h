#pragma once

#include <cstring>
#include <functional>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/errors.h"
#include "expr/node.h"

namespace shoal {

// Values and expressions as bytes, for another process of the same version. Not a format to store.

class WireWriter {
 public:
  /// Writes the objects that are not literals. Without it, they are an error.
  std::function<void(const Expr& object)> put_object;

  template <class T>
    requires std::is_trivially_copyable_v<T>
  void put(const T& value) {
    bytes_.append(reinterpret_cast<const char*>(&value), sizeof(value));
  }
  template <class T>
  void put(const std::vector<T>& values) {
    put(values.size());
    for (const T& value : values) put(value);
  }
  void put(const std::string& text);
  /// A part that stands several times is written once.
  void put(const Expr& expr);

  const std::string& bytes() const { return bytes_; }

 private:
  std::string bytes_;
  std::unordered_map<const Expr::Node*, size_t> numbers_;
};

class WireReader {
 public:
  explicit WireReader(std::string_view bytes) : rest_(bytes) {}

  std::function<std::any()> get_object;

  template <class T>
    requires std::is_trivially_copyable_v<T>
  T get() {
    T value;
    std::memcpy(&value, take(sizeof(T)).data(), sizeof(T));
    return value;
  }
  /// What `get_one` gives for each element of a vector.
  template <class GetOne>
  auto get_all(GetOne get_one) {
    std::vector<std::invoke_result_t<GetOne, WireReader&>> values;
    for (auto count = get<size_t>(); count > 0; --count) values.push_back(std::invoke(get_one, *this));
    return values;
  }
  std::string get_text() { return std::string(take(get<size_t>())); }
  Expr get_expr();

 private:
  std::string_view take(size_t count);

  std::string_view rest_;
  std::vector<Expr> known_;
};

}  // namespace shoal

#pragma once

#include <span>
#include <string>
#include <string_view>
#include <utility>

#include <arrow/result.h>
#include <arrow/status.h>
#include <fmt/format.h>

#include "shoal/error.h"

namespace shoal {

template <class... Args>
[[noreturn]] void fail_query(fmt::format_string<Args...> format, Args&&... args) {
  throw Error(Error::Kind::Query, fmt::format(format, std::forward<Args>(args)...));
}

template <class... Args>
[[noreturn]] void fail_data(fmt::format_string<Args...> format, Args&&... args) {
  throw Error(Error::Kind::Data, fmt::format(format, std::forward<Args>(args)...));
}

/// What a kernel throws when one value is to blame. Whoever called it knows which row or group that is.
struct ValueFailure {
  size_t index;
  std::string message;
};

/// The seam to Arrow's error channel: a failed status becomes an Error.
void check(const arrow::Status& status);

template <class T>
T unwrap(arrow::Result<T> result) {
  check(result.status());
  return std::move(result).ValueUnsafe();
}

/// ` Did you mean "price"?` if one of `known` is close to `name`, else nothing.
std::string did_you_mean(std::string_view name, std::span<const std::string> known);

/// "1 row", "1,200 rows".
std::string counted(int64_t count, std::string_view noun);

}  // namespace shoal

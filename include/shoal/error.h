#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace shoal {

/// Every failure of a query, of its data or of a file. `what()` is meant for people: it names the verb, the
/// argument, the cause and what to do.
class Error : public std::runtime_error {
 public:
  enum class Kind : uint8_t {
    Query,  ///< The pipeline or an option is wrong, whatever the rows hold.
    Data,   ///< The rows, a file or the machine's memory are to blame.
  };

  Error(Kind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}

  Kind kind() const { return kind_; }

 private:
  Kind kind_;
};

}  // namespace shoal

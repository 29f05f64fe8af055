#pragma once

#include <memory>
#include <string>

#include <arrow/chunked_array.h>
#include <arrow/type.h>

#include "core/values.h"

namespace shoal {

using Column = std::shared_ptr<arrow::ChunkedArray>;
using DataType = std::shared_ptr<arrow::DataType>;

/// What values mean, as far as typing cares.
enum class Family : uint8_t {
  Null,
  Bool,
  Integer,
  Float,
  Decimal,
  Text,
  Binary,
  Date,
  Time,
  Timestamp,
  Duration,
  Dictionary,
  Opaque,  ///< Lists, structs and the like, which can be moved but not looked into.
};

/// An Arrow type as the engine handles it. Dictionaries and opaque values are coded: an Int that indexes
/// `levels`.
struct Type {
  Type() = default;
  Type(DataType type, Column coded_levels = nullptr);  // NOLINT(google-explicit-constructor)
  explicit Type(const Column& column);

  DataType arrow;
  Column levels;
  /// The type of a column that is computed on as `arrow`, to be restored where its values come out unchanged.
  DataType original;
  Family family = Family::Null;
  Lane lane = Lane::Bool;
  Storage storage = Storage::U8;

  bool is(Family a) const { return family == a; }
  template <class... Families>
  bool is(Family a, Families... others) const {
    return is(a) || is(others...);
  }
  bool is_number() const { return is(Family::Integer, Family::Float, Family::Decimal); }
  bool is_temporal() const { return is(Family::Date, Family::Time, Family::Timestamp, Family::Duration); }
  bool is_ordered_dictionary() const;
  /// A decimal's digits after the point, else 0.
  int scale() const;
  /// The nanoseconds in one step of a temporal type.
  Int tick() const;
  /// A timestamp's zone, else nothing.
  std::string zone() const;
  /// As messages spell it.
  std::string name() const;

  bool operator==(const Type& other) const {
    return levels == other.levels && arrow->Equals(*other.arrow) &&
           (original && other.original ? original->Equals(*other.original) : original == other.original);
  }
};

/// The type that Arrow gives the results of a lane's arithmetic.
DataType plain_type(Lane lane);

}  // namespace shoal

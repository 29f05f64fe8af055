#pragma once

#include "stages/executor.h"

namespace shoal {

/// What the stages of one run share.
class Stages {
 public:
  explicit Stages(const RunOptions& options);

  /// The size of the parts that so many bytes are cut into.
  double part_bytes(double total) const;
  size_t count_parts(double total) const;
  /// What may be worked on in one piece, of so many bytes in all.
  double most_at_once(double total) const;
  /// The largest group that can be worked on in one piece.
  double largest_group() const;
  std::string show_largest_group() const;
  /// A name for a column of the plan's own.
  std::string fresh_name() { return "·" + std::to_string(++names_); }

  const double memory;
  const bool on_cluster;
  const std::unique_ptr<Executor> executor;

 private:
  size_t names_ = 0;
};

/// A table as parts that each fit in memory, with the steps that are still to be run on each.
struct Spread {
  struct Part {
    Plan plan;
    /// An estimate, unless the part has just been run.
    double bytes = 0;
    /// How many of the steps `explain` has named already.
    size_t announced = 0;
  };

  Stages* stages;
  Frame shape;
  /// At least one.
  std::vector<Part> parts;
  /// Set if rows have ordinals, which alone then tell their order. These are the first ordinals of the parts
  /// that the rows came from.
  std::optional<std::vector<Int>> origins;

  /// Whether these are only some of the table's parts.
  bool is_part = false;

  double bytes() const;
  bool is_numbered() const { return origins.has_value(); }
  bool is_whole() const { return parts.size() == 1 && !is_numbered() && !is_part; }
  /// Whether it is expected to fit in memory at once.
  bool fits() const { return bytes() <= stages->most_at_once(bytes()); }
  /// Other parts of the same table. None make one without rows.
  Spread with_parts(std::vector<Part> others) const;
  /// These parcels as one part, or as several consecutive ones of the usual size.
  Spread of_parcels(std::vector<Parcel> parcels) const;
  Spread of_parcels_in_parts(const std::vector<Parcel>& parcels) const;
};

/// The bytes of a row, with a guess for text.
double guessed_width(const Frame& shape);

using Buckets = std::vector<std::vector<Parcel>>;
double bytes_of(const Buckets& buckets);

// These only plan.
/// Adds a step to each part. `other` is in one part, and becomes the step's other table. A step whose columns
/// depend on the rows runs at once.
Spread then(Spread rows, const Expr& step, const Spread* other = nullptr);
Spread grouped_by(Spread rows, const Names& keys);
Spread without(Spread rows, const Names& columns);
inline Spread in_part(Spread rows) {
  rows.is_part = true;
  return rows;
}
/// The parts of all, in a shape that holds them.
Spread end_to_end(std::vector<Spread> spreads);
/// Gives ordinals to rows that are in order. With each part's count of rows, they are the row numbers.
Spread numbered(Spread rows, const std::vector<size_t>& counts = {});
/// For parts whose steps have taken their ordinals away.
Spread unnumbered(Spread rows);
Spread with_ordinals_as(Spread rows, const std::string& column);
std::vector<Task> tasks_of(Spread rows, size_t targets = 1);

// These run the parts.
/// Sends each row to the target that a step puts in a last column.
Buckets exchange(Spread rows, const Expr& targeting, size_t targets);
std::vector<Parcel> parcels_of(Spread rows);
/// Only for parts in row order.
Spread stored(Spread rows);
Spread gathered(Spread rows);
std::vector<size_t> row_counts(Spread rows);
Frame collected(Spread rows);

}  // namespace shoal

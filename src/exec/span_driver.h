#pragma once

#include "graph/graph.h"
#include "keys/order.h"

namespace shoal {

/// Runs the functions that need each group's rows side by side, on one piece.
class SpanDriver {
 public:
  /// `values_of` gives a term for all the piece's rows.
  SpanDriver(const Grouping& grouping, const Piece& piece, std::function<Values(Term)> values_of)
      : grouping_(grouping), piece_(piece), values_of_(std::move(values_of)) {}

  /// A value per group of the piece, or per row in the piece's order.
  Vector run(Term step);

 private:
  const Arrangement& arranged(const RowChoice& choice);
  Arrangement arrange(const RowChoice& choice);
  Vector sources(const Arrangement& arrangement) const;

  const Grouping& grouping_;
  const Piece& piece_;
  std::function<Values(Term)> values_of_;
  Buffer<Index> group_of_row_;
  // Steps with the same rows and order share an arrangement, if they follow each other.
  std::optional<std::pair<RowChoice, Arrangement>> latest_;
};

}  // namespace shoal

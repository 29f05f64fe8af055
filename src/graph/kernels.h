#pragma once

#include <functional>
#include <memory>
#include <span>

#include "keys/grouping.h"

namespace shoal {

// The four shapes in which functions see data. Each works on many groups at once, and throws a
// ValueFailure where one value is to blame.

using Inputs = std::span<const Values>;

/// Computes a block of values from as many of each argument.
using ScalarKernel = std::function<Values(Inputs arguments, size_t count, Output room)>;

/// Keeps a state per slot and folds blocks of rows into them.
class Reducer {
 public:
  virtual ~Reducer() = default;
  /// Adds the rows that `keep` flags, or all without it. It does not look at the arguments' validity.
  virtual void add(Slots slots, const Bool* keep, Inputs arguments, size_t count) = 0;
  /// Adds what another of the same kind has seen of later rows.
  virtual void merge(const Reducer& later) = 0;
  virtual Values finish(const Index* slots, size_t count, Output room) const = 0;
};
using MakeReducer = std::function<std::unique_ptr<Reducer>(size_t slots)>;

/// Keeps a state per slot and gives a value for each row as it passes. It must see the blocks in order.
using Scanner = std::function<Values(Slots slots, Inputs arguments, size_t count, Output room)>;
using MakeScanner = std::function<Scanner(size_t slots)>;

/// Some groups with their rows side by side, in the order that the function asked for.
struct Spans {
  struct Span {
    size_t group;
    size_t begin;
    size_t end;

    size_t size() const { return end - begin; }
  };

  size_t first_group;
  size_t last_group;
  const Index* starts;
  /// If there is an order: whether a row has the same group and keys as the one before it.
  const Bool* tied;
  Inputs arguments;

  template <class Visit>
  void each(Visit visit) const {
    for (size_t group = first_group; group < last_group; ++group)
      visit(Span{group, starts[group], starts[group + 1]});
  }

  /// Gives each group of at least `rows` rows to `visit_long`, and those between them together to
  /// `visit_short`.
  template <class VisitShort, class VisitLong>
  void split_by_length(size_t rows, VisitShort visit_short, VisitLong visit_long) const {
    size_t first = first_group;
    each([&](Span span) {
      if (span.size() < rows) return;
      if (first < span.group) visit_short(Spans{first, span.group, starts, tied, arguments});
      first = span.group + 1;
      visit_long(span);
    });
    if (first < last_group) visit_short(Spans{first, last_group, starts, tied, arguments});
  }
};
using Span = Spans::Span;

/// Writes a value for each of the groups, or for each of their rows. All start valid.
using SpanKernel = std::function<void(const Spans& spans, const Vector& result)>;

}  // namespace shoal

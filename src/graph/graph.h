#pragma once

#include <deque>
#include <optional>
#include <unordered_map>
#include <variant>

#include "core/type.h"
#include "graph/kernels.h"
#include "shoal/expr.h"

namespace shoal {

class Graph;
struct Node;
using Term = const Node*;
using Terms = std::vector<Term>;

/// What a term has one value for.
enum class Level : uint8_t { Constant, Group, Row };

struct OrderKey {
  Term term = nullptr;
  bool descending = false;
  bool nulls_first = false;

  bool operator==(const OrderKey&) const = default;
};

/// Which rows of each group a function sees, and in what order. The terms are per row, or constant.
struct RowChoice {
  /// A condition without nulls, or nothing for all rows.
  Term keep = nullptr;
  std::vector<OrderKey> order;

  bool operator==(const RowChoice&) const = default;
};

/// Where the results of a SpanKernel go.
enum class Placement : uint8_t {
  Groups,
  Rows,     ///< to the rows that they were computed for; a row that was not kept gets null
  Sources,  ///< no kernel runs: each row gets the arranged position of the row that sorts into its place
};

/// The reductions that can share their states and one loop with others of their kind.
enum class Bundling : uint8_t {
  None,
  Sum,    ///< only adds up its one argument in its lane, or counts rows
  Least,  ///< of one argument in the Int lane
  Greatest,
};

/// A typed step of a computation.
struct Node {
  struct Constant {
    Vector value;
  };
  struct Input {
    Reader reader;
  };
  /// Repeats a value per group over the group's rows.
  struct Broadcast {};
  struct OverSpans {
    SpanKernel kernel;
    Placement placement;
  };

  std::variant<Constant, Input, Broadcast, ScalarKernel, MakeReducer, MakeScanner, OverSpans> operation;
  Type type;
  Level level = Level::Constant;
  /// False promises that no value is null.
  bool nullable = false;
  Terms arguments;
  RowChoice rows;
  Bundling bundling = Bundling::None;

  Graph* graph = nullptr;
  /// Counts up in order of creation, so arguments come before their users.
  size_t id = 0;
  /// How many passes over the rows must end before its values are known.
  size_t stage = 0;
  /// What to blame if it fails.
  std::optional<Expr> origin;

  template <class Operation>
  const Operation* as() const {
    return std::get_if<Operation>(&operation);
  }
  /// A constant's value, if it is one and is not null.
  template <class T>
  std::optional<T> value() const {
    const auto* constant = as<Constant>();
    return constant && !nullable ? std::optional(*constant->value.data<T>()) : std::nullopt;
  }
  /// The arguments, and the terms that choose and order its rows.
  Terms dependencies() const;
};

/// Whether a step's result can have nulls.
enum class Nulls : uint8_t { FromArguments, Never, Possible };

/// What a step is. Steps with the same name, type and arguments are one step, so the name must say all that
/// the kernel does.
struct Step {
  std::string name;
  Type type;
  Terms arguments;
  Nulls nulls = Nulls::FromArguments;
};

/// Owns the terms of one evaluation, shares equal ones and folds constants.
class Graph {
 public:
  /// `has_empty_group` is for an ungrouped table without rows, the only place where a group has none.
  explicit Graph(bool has_empty_group = false) : has_empty_group_(has_empty_group) {}
  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;

  bool has_empty_group() const { return has_empty_group_; }
  /// Keeps text for as long as the graph lives.
  Arena& arena() { return arena_; }

  template <class T>
  Term constant(T value, const Type& type = plain_type(kLaneOf<T>)) {
    return constant(Values{&value}, type);
  }
  /// The first of `values`.
  Term constant(Values values, const Type& type);
  Term null(const Type& type);
  Term input(const Column& column);
  Term row_numbers(size_t rows);
  /// The column that a term merely reads, if it does.
  Column column_of(Term term) const;

  Term scalar(Step step, ScalarKernel kernel);
  /// The step's value, if its arguments are constants. A failure is an error only outside branches.
  std::optional<Term> fold(const Step& step, const ScalarKernel& kernel);
  Term reduce(Step step, Term keep, MakeReducer make, Bundling bundling);
  Term scan(Step step, MakeScanner make);
  Term over_spans(Step step, RowChoice rows, Placement placement, SpanKernel kernel);
  /// The term with a value per row.
  Term per_row(Term term);

  /// The expression that is being turned into terms.
  std::optional<Expr> origin;
  /// While a branch is being built, the condition under which its values count. Steps that can fail look
  /// only at those values.
  Term guard = nullptr;

 private:
  Term intern(std::string key, Node node);
  Node start(Step& step, Level level);
  Term block_of(Term term);

  std::deque<Node> nodes_;
  std::unordered_map<std::string, Term> by_key_;
  std::unordered_map<Term, Column> columns_;
  Arena arena_;
  bool has_empty_group_;
};

/// Gives a variable another value until the end of the scope.
template <class T>
class Override {
 public:
  Override(T& variable, std::type_identity_t<T> value)
      : variable_(variable), before_(std::exchange(variable, std::move(value))) {}
  Override(const Override&) = delete;
  Override& operator=(const Override&) = delete;
  ~Override() { variable_ = std::move(before_); }

 private:
  T& variable_;
  T before_;
};

}  // namespace shoal

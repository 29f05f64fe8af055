#pragma once

#include <string>

#include "shoal/expr.h"

namespace shoal {

/// The verbs of `Table` and `LazyTable`. Each takes the arguments that it takes in a pipeline, with keywords
/// in braces: `mutate({{"z", col("x") + 1}})`, `join(codes, {{"on", col("id")}, {"how", "left"}})`.
template <class Self>
class WithVerbs {
 public:
  Self group_by(Arguments keys) const { return verb("group_by", std::move(keys)); }
  Self ungroup() const { return verb("ungroup", {}); }
  Self summarize(Arguments definitions) const { return verb("summarize", std::move(definitions)); }
  Self count(Arguments keys = {}) const { return verb("count", std::move(keys)); }
  Self describe() const { return verb("describe", {}); }

  Self mutate(Arguments definitions) const { return verb("mutate", std::move(definitions)); }
  Self select(Arguments columns) const { return verb("select", std::move(columns)); }
  Self drop(Arguments columns) const { return verb("drop", std::move(columns)); }
  Self rename(Arguments columns) const { return verb("rename", std::move(columns)); }

  Self filter(Arguments conditions) const { return verb("filter", std::move(conditions)); }
  Self filter_groups(Arguments conditions) const { return verb("filter_groups", std::move(conditions)); }
  Self distinct(Arguments keys = {}) const { return verb("distinct", std::move(keys)); }
  Self sort(Arguments keys) const { return verb("sort", std::move(keys)); }
  Self cluster(Arguments keys) const { return verb("cluster", std::move(keys)); }

  Self head(int64_t n = 10) const { return verb("head", {Expr(n)}); }
  Self tail(int64_t n = 10) const { return verb("tail", {Expr(n)}); }
  Self slice(int64_t start, const Expr& stop = null()) const { return verb("slice", {Expr(start), stop}); }
  Self sample(int64_t n, int64_t seed = 0) const { return verb("sample", {Expr(n), Expr(seed)}); }
  Self top(int64_t n, const Expr& key, Arguments options = {}) const {
    return verb("top", {Expr(n), key}, std::move(options));
  }
  Self bottom(int64_t n, const Expr& key, Arguments options = {}) const {
    return verb("bottom", {Expr(n), key}, std::move(options));
  }

  Self join(const Self& other, Arguments options) const {
    return verb("join", {Expr(other)}, std::move(options));
  }
  Self update(const Self& other, Arguments options) const {
    return verb("update", {Expr(other)}, std::move(options));
  }
  Self concat(const Self& other, Arguments options = {}) const {
    return verb("concat", {Expr(other)}, std::move(options));
  }
  Self pivot_longer(Arguments columns) const { return verb("pivot_longer", std::move(columns)); }
  Self pivot_wider(Arguments columns) const { return verb("pivot_wider", std::move(columns)); }

 private:
  friend Self;
  WithVerbs() = default;

  Self verb(const std::string& name, Arguments arguments, Arguments more = {}) const {
    for (Argument& argument : more) arguments.push_back(std::move(argument));
    return static_cast<const Self&>(*this).apply(name, std::move(arguments));
  }
};

}  // namespace shoal

#include "functions/aggregate/merging.h"

#include <arrow/scalar.h>

#include "core/errors.h"
#include "functions/registry.h"

namespace shoal {
namespace {

bool is_one_of(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, name) != names.end();
}

class Recipe {
 public:
  Recipe(const Expr& aggregate, const DataType& type, const std::function<std::string()>& fresh_name)
      : name_(aggregate.node().name),
        type_(type),
        like_(literal(arrow::MakeNullScalar(type))),
        fresh_name_(fresh_name) {
    Binder constants;
    const Call given(constants, Registry::instance().find(name_, 0).signature, aggregate.node().arguments);
    for (const Argument& argument : given.named()) {
      if (argument.name != "where" && argument.name != "skip_nulls") columns_.push_back(argument.value);
    }
    where_ = given.expr("where");
    skips_nulls_ = given.flag("skip_nulls");
  }

  std::optional<Merging> write() {
    const bool is_by_position = name_ == "first" || name_ == "last";
    std::optional<Expr> result = is_by_position ? end() : skipping_nulls();
    if (!result) return std::nullopt;
    if (!skips_nulls_ && !is_by_position) {
      for (const Expr& column : columns_) {
        const Expr has_null = state(of_rows("any", {call("is_null", {column})}), "any");
        result = call("if_else", {call("coalesce", {has_null, Expr(false)}), null(), *result});
      }
      // The rows that a null makes void are not looked at.
      merging_.may_fail_needlessly = true;
    }
    merging_.result = *result;
    return merging_;
  }

 private:
  Expr of_rows(const std::string& function, const std::vector<Expr>& columns,
               const std::optional<Expr>& also = {}) const {
    Arguments arguments(columns.begin(), columns.end());
    arguments.emplace_back("where", also ? call("if_else", {where_, *also, Expr(false)}) : where_);
    return call(function, std::move(arguments));
  }

  Expr state(const Expr& start, const std::function<Expr(const Expr&)>& merge) {
    const std::string name = fresh_name_();
    merging_.states.push_back({name, start, merge(col(name))});
    return col(name);
  }
  Expr state(const Expr& start, const char* merge) {
    return state(start, [&](const Expr& own) { return call(merge, {own}); });
  }

  static Expr is_present(const Expr& column) { return !call("is_null", {column}); }

  Expr end() {
    merging_.needs_row_order = true;
    const std::optional<Expr> kept = skips_nulls_ ? std::optional(is_present(columns_[0])) : std::nullopt;
    const Expr seen = state(of_rows("n", {}, kept), "sum");
    return state(of_rows(name_, columns_, kept),
                 [&](const Expr& own) { return call(name_, {own, {"where", seen > 0}}); });
  }

  std::optional<Expr> skipping_nulls() {
    const Expr x = columns_.empty() ? null() : columns_[0];
    if (name_ == "n" || name_ == "count") return state(of_rows(name_, columns_), "sum");
    if (is_one_of(name_, {"min", "max", "any", "all", "same", "prod"})) {
      merging_.may_fail_needlessly = name_ == "prod";
      // Which of 0.0 and -0.0 comes out depends on it.
      merging_.needs_row_order = Type(type_).is(Family::Float);
      return state(of_rows(name_, columns_), name_.c_str());
    }
    if (name_ == "sum" || name_ == "mean") {
      const Expr sum = state(of_rows("wide sum", columns_), "wide sum");
      return name_ == "sum" ? call("fit to", {sum, like_})
                            : call("mean of", {sum, state(of_rows("count", columns_), "sum"), like_});
    }
    if (name_ == "weighted_mean") {
      const Expr weight = call("float", {columns_[1]});
      return state(of_rows("sum", {call("float", {x}) * weight}), "sum") /
             state(of_rows("sum", {weight}, is_present(x)), "sum");
    }
    merging_.needs_row_order = !is_one_of(name_, {"var", "sd", "cov", "cor"});
    if (name_ == "min_by" || name_ == "max_by") {
      const Expr key = state(of_rows(name_, {columns_[1], columns_[1]}, is_present(x)),
                             [&](const Expr& own) { return call(name_, {own, own}); });
      return state(of_rows(name_, columns_), [&](const Expr& own) { return call(name_, {own, key}); });
    }
    if (!state_loops_of(name_)) return std::nullopt;
    std::vector<Expr> arguments = columns_;
    arguments.insert(arguments.begin(), name_);
    const Expr bytes = state(of_rows(fmt::format("state of {}", columns_.size()), arguments),
                             [&](const Expr& own) { return call("merged state", {Expr(name_), own}); });
    return call("result of", {Expr(name_), bytes});
  }

  std::string name_;
  DataType type_;
  Expr like_;
  const std::function<std::string()>& fresh_name_;
  std::vector<Expr> columns_;
  Expr where_ = true;
  bool skips_nulls_ = true;
  Merging merging_;
};

}  // namespace

std::optional<Merging> merging_of(const Expr& aggregate, const DataType& type,
                                  const std::function<std::string()>& fresh_name) {
  return Recipe(aggregate, type, fresh_name).write();
}

}  // namespace shoal

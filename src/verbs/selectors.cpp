#include "verbs/selectors.h"

#include <set>

#include <arrow/array/array_primitive.h>
#include <arrow/array/builder_binary.h>
#include <arrow/compute/api_scalar.h>
#include <arrow/compute/exec.h>

#include "exec/casting.h"
#include "functions/registry.h"
#include "verbs/verb.h"

namespace shoal {
namespace {

bool is_selector(const Expr& expr) { return is_call(expr, "columns") || is_call(expr, "across"); }

// One call for all names, since compiling the pattern is most of the work.
std::vector<bool> matching_names(const Names& names, const std::string& pattern) {
  use_arrow_compute();
  arrow::StringBuilder builder;
  check(builder.AppendValues(names));
  const arrow::compute::MatchSubstringOptions options(pattern);
  const auto found =
      arrow::compute::CallFunction("match_substring_regex", {unwrap(builder.Finish())}, &options);
  if (!found.ok()) fail_query("{}", found.status().message());
  const arrow::BooleanArray flags(found->array());
  std::vector<bool> matching(names.size());
  for (size_t index = 0; index < names.size(); ++index)
    matching[index] = flags.Value(static_cast<int64_t>(index));
  return matching;
}

bool is_of_kind(const NamedColumn& column, const Expr& test) {
  const Type type = type_of_values(column.column->type());
  const std::string kind = is_name(test) ? expanded(test).node().name : "";
  if (kind == "numeric") return type.is_number();
  if (kind == "text") return type.is(Family::Text);
  if (kind == "boolean") return type.is(Family::Bool);
  if (kind == "temporal") return type.is_temporal();
  fail_query("columns takes a regular expression in quotes, or one of numeric, text, boolean and temporal.");
}

// For each column, whether it passes the test.
std::vector<bool> passing(const Frame& frame, const Expr& test) {
  if (const auto* pattern = std::get_if<std::string>(&expanded(test).node().value))
    return matching_names(frame.names(), *pattern);
  std::vector<bool> passed;
  for (const NamedColumn& column : frame.columns()) passed.push_back(is_of_kind(column, test));
  return passed;
}

class Expander {
 public:
  Expander(const Frame& frame, std::string_view verb) : frame_(frame), verb_(verb) {}

  Arguments expand_all(const Arguments& arguments, bool takes_many) {
    Arguments all;
    for (const Argument& argument : arguments) {
      if (!is_selector(argument.value)) {
        all.push_back(argument);
        all.back().value = expand(argument.value);
        continue;
      }
      blaming(argument.value, [&] {
        const Arguments found = selected(expanded(argument.value));
        if (!argument.name.empty()) {
          all.emplace_back(argument.name, Expr({.kind = Syntax::List, .arguments = found}));
        } else if (takes_many) {
          all.insert(all.end(), found.begin(), found.end());
        } else {
          fail_query(
              "This stands for several columns. To use a function on each, write across(columns(..), f).");
        }
      });
    }
    return all;
  }

 private:
  Expr expand(const Expr& expr) {
    if (const auto known = done_.find(&expr.node()); known != done_.end()) return known->second;
    if (!has_selectors(expr)) return expr;
    Expr::Node node = expr.node();
    if (node.expansion) {
      node.expansion = expand(*node.expansion);
    } else {
      node.arguments = expand_all(node.arguments, takes_many(expr));
    }
    return done_.emplace(&expr.node(), Expr(std::move(node))).first->second;
  }

  static bool takes_many(const Expr& expr) {
    const Expr::Node& node = expr.node();
    if (node.kind == Syntax::List || node.name == "desc") return node.kind == Syntax::List;
    return blaming(expr, [&] {
      return Registry::instance().find(node.name, node.arguments.size()).signature.takes_many();
    });
  }

  Arguments selected(const Expr& selector) {
    if (is_call(selector, "across")) return mapped(selector);
    const Arguments tests = Signature("columns(test..)").match(selector.node().arguments).rest;
    std::vector<std::vector<bool>> passed;
    for (const Argument& test : tests) passed.push_back(passing(frame_, test.value));
    Arguments names;
    for (size_t index = 0; index < frame_.columns().size(); ++index) {
      const std::string& name = frame_.columns()[index].name;
      if (!frame_.is_key(name) &&
          std::ranges::all_of(passed, [=](const auto& flags) { return flags[index]; }))
        names.push_back(col(name));
    }
    if (names.empty() && verb_ != "drop")
      fail_query("This matches no column{}.", frame_.keys().empty() ? "" : ", group columns aside");
    return names;
  }

  Arguments mapped(const Expr& across) {
    static const Signature signature("across(columns, f, names = \"{}\")");
    Binder constants;
    const Call call(constants, signature, across.node().arguments);
    const std::string pattern = call.text("names");
    const size_t hole = pattern.find("{}");
    if (hole == std::string::npos) call.reject("names", "names must have {} where the column's name goes.");
    Expr function = expanded(call.expr("f"));
    auto is_hole = [](const Expr& part) {
      return is_name(part) && part.node().name == each_column().node().name;
    };
    if (!any_node(function, is_hole)) {
      if (!is_name(function)) call.reject("f", "This must be the name of a function or a def, such as mean.");
      function = shoal::call(function.node().name, {each_column()});
    }
    const std::vector<Expr> listed = items_of(call.expr("columns"));
    Arguments definitions;
    for (const Argument& column : expand_all({listed.begin(), listed.end()}, true)) {
      const std::string name = column_name(frame_, column.value);
      size_t made = 0;
      const Expr value = substitute(function, {{each_column().node().name, col(name)}}, made);
      definitions.emplace_back(is_call(value, "desc") ? "" : std::string(pattern).replace(hole, 2, name),
                               expand(value));
      kept_.push_back(value);
      // In the other verbs, the second definition builds on the first.
      if (verb_ == "summarize" && !defined_.insert(definitions.back().name).second) {
        fail_query("This would replace the summary {:?}. Give it other names, such as names = \"{{}}_{}\".",
                   definitions.back().name, function.node().name);
      }
    }
    return definitions;
  }

  const Frame& frame_;
  std::string_view verb_;
  std::set<std::string> defined_;
  std::unordered_map<const Expr::Node*, Expr> done_;
  std::vector<Expr> kept_;  // so that no other node takes the address of one in `done_`
};

}  // namespace

bool has_selectors(const Expr& step) { return any_node(step, is_selector); }

Expr expand_selectors(const Expr& step, const Frame& frame) {
  if (!has_selectors(step)) return step;
  const Expr::Node& node = step.node();
  const bool lists_keys = Verbs::instance().find(node.name).signature.takes_many();
  return call(node.name, Expander(frame, node.name).expand_all(node.arguments, lists_keys));
}

}  // namespace shoal

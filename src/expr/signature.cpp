#include "expr/signature.h"

#include <fmt/ranges.h>

#include "core/errors.h"
#include "expr/blame.h"

namespace shoal {
namespace {

Expr literal_of(const std::string& text) {
  if (text == "null") return null();
  if (text == "true" || text == "false") return text == "true";
  return text.starts_with('"') ? Expr(text.substr(1, text.size() - 2)) : Expr(std::stoll(text));
}

// For the arguments that other libraries have.
std::string hint_for(std::string_view function, std::string_view argument) {
  if (argument == "descending" || argument == "ascending" || argument == "reverse")
    return "To reverse a key, write desc(key).";
  if (argument == "by" && function == "join") return "Name the keys with on.";
  if (argument == "left_on" || argument == "right_on") return "Name both keys with on = left == right.";
  if (argument == "order_by" && (function == "first" || function == "last"))
    return "Use min_by(x, key) or max_by(x, key).";
  if (argument == "within" && function == "join") return "It goes inside closest(..).";
  if (argument == "by") return "To work by groups, call group_by(..) first.";
  return function.starts_with("filter") && !argument.starts_with("skip") ? "To compare, write ==." : "";
}

}  // namespace

Signature::Signature(std::string text) : name_(text.substr(0, text.find('('))), text_(std::move(text)) {
  bool by_position = true;
  for (size_t begin = name_.size() + 1, end = 0; begin + 1 < text_.size(); begin = end + 2) {
    end = std::min(text_.find(", ", begin), text_.size() - 1);
    const std::string part = text_.substr(begin, end - begin);
    const size_t equals = part.find(" = ");
    if (part == "*" || part.ends_with("..")) {
      by_position = false;
      if (part != "*") rest_ = equals == std::string::npos ? Rest::Unnamed : Rest::Any;
      continue;
    }
    parameters_.push_back({part.substr(0, equals)});
    if (equals != std::string::npos) parameters_.back().fallback = literal_of(part.substr(equals + 3));
    if (by_position) ++positional_;
  }
}

Signature::Signature(std::string name, std::vector<Parameter> parameters)
    : name_(std::move(name)), parameters_(std::move(parameters)), positional_(parameters_.size()) {
  std::vector<std::string> parts;
  for (const auto& [word, fallback] : parameters_)
    parts.push_back(fallback ? word + " = " + fallback->text() : word);
  text_ = fmt::format("{}({})", name_, fmt::join(parts, ", "));
}

Matched Signature::match(const Arguments& arguments) const {
  Matched matched;
  std::vector<std::optional<Expr>> values(parameters_.size());
  size_t position = 0;
  for (const Argument& argument : arguments) {
    const bool named = !argument.name.empty();
    const size_t index =
        named ? std::ranges::find(parameters_, argument.name, &Parameter::name) - parameters_.begin()
              : position++;
    blaming(argument.value, [&] {
      if (index < (named ? parameters_.size() : positional_)) {
        if (values[index]) fail_query("{} is given \"{}\" twice.", name_, parameters_[index].name);
        values[index] = argument.value;
      } else if (rest_ == Rest::Any || (rest_ == Rest::Unnamed && !named)) {
        matched.rest.push_back(argument);
      } else if (named) {
        std::vector<std::string> known;
        for (const Parameter& parameter : parameters_) known.push_back(parameter.name);
        const std::string hint = hint_for(name_, argument.name);
        fail_query("There is no argument {:?}.{} {}", argument.name, did_you_mean(argument.name, known),
                   hint.empty() ? "Write " + text_ + "." : hint);
      } else {
        fail_query("{} takes {} by position. Write {}.{}", name_,
                   counted(static_cast<int64_t>(positional_), "argument"), text_,
                   name_ == "min" || name_ == "max"
                       ? " To compare values within a row, use least or greatest."
                       : "");
      }
    });
  }
  for (size_t index = 0; index < parameters_.size(); ++index) {
    const auto& [name, fallback] = parameters_[index];
    const std::optional<Expr>& value = values[index] ? values[index] : fallback;
    if (!value)
      fail_query("The argument {:?} is missing. Write {}.{}", name, text_,
                 name_ == "count"            ? " To count rows, write n()."
                 : name_.ends_with("s_with") ? " To pick columns, write columns(\"regex\")."
                                             : "");
    matched.named.emplace_back(name, *value);
  }
  return matched;
}

}  // namespace shoal

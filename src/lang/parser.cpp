#include "lang/parser.h"

#include <charconv>

#include "core/errors.h"
#include "expr/blame.h"
#include "expr/operators.h"
#include "expr/signature.h"
#include "lang/lexer.h"

namespace shoal {
namespace {

// What people who know other languages type where an expression should end.
constexpr std::pair<std::string_view, std::string_view> kSlips[] = {
    {"=", "To compare, write ==."},
    {"|", "To combine conditions, write `or`."},
    {"AND", "Write `and` in lower case."},
    {"OR", "Write `or` in lower case."},
    {"is", "To test for null, write is_null(x)."},
    {"IS", "To test for null, write is_null(x)."},
    {"if", "To choose a value, write if_else(condition, then, otherwise)."},
    {"desc", "To reverse a key, write desc(key)."},
    {"as", "To name a column, write name = value."},
    {",", "A list goes in square brackets: [1, 2]."}};

// So that -9223372036854775808 is one integer, and `x ** -1` is known to be a float.
Expr negated(const Expr& operand) {
  if (const auto* whole = std::get_if<Wide>(&operand.node().value)) return Expr(Expr::Node{.value = -*whole});
  if (const auto* real = std::get_if<Float>(&operand.node().value)) return -*real;
  return -operand;
}

class Parser {
 public:
  explicit Parser(std::string_view source) : source_(source), tokens_(tokenize(source)) {
    while (accept("def")) define();
  }

  std::vector<Expr> whole_pipeline() {
    std::vector<Expr> steps;
    if (peek().kind == Token::Kind::End) return steps;
    steps.push_back(peek().kind == Token::Kind::Name && sees("|", 1) ? col(take().text) : verb());
    while (accept("|")) steps.push_back(verb());
    accept(";");
    if (peek().kind != Token::Kind::End) fail(peek(), "Expected | and the next verb, or the end.");
    return steps;
  }

  Expr whole_expression() {
    Expr expr = expression();
    if (peek().kind != Token::Kind::End) fail(peek(), "Expected an operator, or the end.");
    return expr;
  }

 private:
  struct Definition {
    Signature signature;
    Expr body;
  };

  const Token& peek(size_t ahead = 0) const { return tokens_[std::min(at_ + ahead, tokens_.size() - 1)]; }
  const Token& take() { return tokens_[at_++]; }
  bool sees(std::string_view mark, size_t ahead = 0) const {
    return peek(ahead).kind == Token::Kind::Mark && peek(ahead).text == mark;
  }
  bool accept(std::string_view mark) {
    const bool seen = sees(mark);
    if (seen) ++at_;
    return seen;
  }
  void expect(std::string_view mark, std::string_view what) {
    if (accept(mark)) return;
    const auto* slip =
        std::ranges::find(kSlips, peek().text, &std::pair<std::string_view, std::string_view>::first);
    const bool is_known = slip != std::end(kSlips) && peek().kind != Token::Kind::Text;
    if (sees("|") && sees("(", 2) && !peek(1).text.starts_with("is_"))
      fail(peek(), fmt::format("Expected {}. A pipeline of another table goes in brackets, and conditions "
                               "are combined with `or`.",
                               what));
    fail(peek(), fmt::format("Expected {}.{}{}", what, is_known ? " " : "", is_known ? slip->second : ""));
  }
  const Token& name(std::string_view what) {
    if (peek().kind != Token::Kind::Name) fail(peek(), fmt::format("Expected {}.", what));
    return take();
  }
  [[noreturn]] void fail(const Token& token, std::string_view message) const {
    fail_syntax(source_, token.begin, token.end, message);
  }

  template <class ReadItem>
  void items_until(std::string_view close, ReadItem read_item) {
    while (!accept(close)) {
      read_item();
      if (!sees(close) && !accept(",")) expect(",", fmt::format("a comma or {}", close));
    }
  }

  void define() {
    const std::string function = name("the function's name, as in def f(x) = x + 1;").text;
    std::vector<Signature::Parameter> parameters;
    expect("(", "( and the parameters");
    items_until(")", [&] {
      const Token& parameter = name("a parameter's name");
      if (std::ranges::count(parameters, parameter.text, &Signature::Parameter::name) > 0) {
        fail(parameter, "Two parameters have this name.");
      }
      parameters.push_back({parameter.text, accept("=") ? std::optional(expression()) : std::nullopt});
    });
    expect("=", "= and the function's body");
    // Parameters get names that no text can spell, so that they never capture a column of an earlier def.
    for (const auto& parameter : parameters) parameters_.emplace(parameter.name, col(hidden(parameter.name)));
    Expr body = expression();
    parameters_.clear();
    expect(";", "; after the function's body");
    definitions_.insert_or_assign(function,
                                  Definition{Signature(function, std::move(parameters)), std::move(body)});
  }

  static std::string hidden(const std::string& parameter) { return "\xff" + parameter; }

  Expr verb() {
    const Token& word = name("a verb, such as filter(..)");
    expect("(", fmt::format("( after {}", word.text));
    return call(word.text, arguments(true));
  }

  Arguments arguments(bool keep_source) {
    Arguments all;
    items_until(")", [&] {
      std::string keyword;
      if (peek().kind == Token::Kind::Name && sees("=", 1)) {
        if (peek().text.empty()) fail(peek(), "A new name cannot be empty.");
        keyword = take().text;
        ++at_;
      }
      const size_t begin = peek().begin;
      all.emplace_back(std::move(keyword), expression());
      if (keep_source) all.back().source = source_.substr(begin, tokens_[at_ - 1].end - begin);
    });
    return all;
  }

  // The operator between operands that comes next, if any.
  std::string_view infix() const {
    if (sees("not") && sees("in", 1)) return "not in";
    return peek().kind == Token::Kind::Mark ? std::string_view(peek().text) : "";
  }

  Expr expression(Precedence least = Precedence::Or) {
    if (++depth_ > kDeepestNesting + 2) fail_too_deep();
    Expr left = operand(least);
    std::optional<Expr> compared;  // the right operand of the comparison before, for a chain
    for (std::string_view mark = infix();; mark = infix()) {
      const Precedence own = infix_precedence(mark);
      if (own == Precedence::Atom || own < least) break;
      at_ += mark == "not in" ? 2 : 1;
      const Expr right = expression(own == Precedence::Power ? Precedence::Sign : tighter(own));
      const bool compares = own == Precedence::Comparison;
      left = compares && compared ? left && call(std::string(mark), {*compared, right})
                                  : call(std::string(mark), {left, right});
      compared = compares ? std::optional(right) : std::nullopt;
    }
    --depth_;
    return left;
  }

  Expr operand(Precedence least) {
    if (least <= Precedence::Not && accept("not")) return !expression(Precedence::Not);
    if (accept("-")) return negated(expression(Precedence::Sign));
    if (accept("+")) return +expression(Precedence::Sign);
    if (accept("null")) return null();
    if (sees("true") || sees("false")) return take().text == "true";
    if (accept("(")) return bracketed();
    if (accept("[")) {
      std::vector<Expr> items;
      items_until("]", [&] { items.push_back(expression()); });
      return list(items);
    }
    if (peek().kind == Token::Kind::Number) return number(take());
    if (peek().kind == Token::Kind::Text) return take().text;
    if (sees("*") && sees(")", 1)) fail(peek(), "To count rows, write n().");
    const Token& word = name("a value, a name or a call");
    if (accept("(")) return function(word);
    return parameters_.contains(word.text) ? parameters_.at(word.text) : col(word.text);
  }

  Expr bracketed() {
    Arguments parts = {expression()};
    while (is_name(parts[0].value) && sees("(", 2) && accept("|")) parts.emplace_back(verb());
    expect(")", ")");
    return parts.size() == 1 ? parts[0].value : Expr({.kind = Syntax::Pipe, .arguments = std::move(parts)});
  }

  Expr number(const Token& token) const {
    const char* end = token.text.data() + token.text.size();
    uint64_t whole = 0;
    const auto as_whole = std::from_chars(token.text.data(), end, whole);
    if (as_whole.ptr == end && as_whole.ec == std::errc()) return whole;
    if (as_whole.ptr == end) fail(token, "This integer does not fit in 64 bits. Add .0 to make it a float.");
    Float real = 0;
    if (std::from_chars(token.text.data(), end, real).ec != std::errc())
      fail(token, "No float can hold this number.");
    return real;
  }

  Expr function(const Token& word) {
    Arguments given = arguments(false);
    // Only here is it known whether the name that `across` is given is a def's.
    for (size_t index = 0; word.text == "across" && index < given.size(); ++index) {
      Expr::Node name = given[index].value.node();
      const bool is_function = given[index].name.empty() ? index == 1 : given[index].name == "f";
      if (!is_function || name.kind != Syntax::Name || !definitions_.contains(name.name)) continue;
      name.expansion = called(word, name.name, {each_column()});
      given[index].value = Expr(std::move(name));
    }
    return called(word, word.text, std::move(given));
  }

  Expr called(const Token& word, const std::string& function, Arguments given) {
    Expr::Node node{.kind = Syntax::Call, .name = function, .arguments = std::move(given)};
    if (const auto found = definitions_.find(function); found != definitions_.end()) {
      std::map<std::string, Expr> values;
      try {
        const Matched matched =
            blaming(null(), [&] { return found->second.signature.match(node.arguments); });
        for (const Argument& argument : matched.named) values.emplace(hidden(argument.name), argument.value);
      } catch (const Blame& blame) {
        fail(word, blame.error.what());
      }
      node.expansion = substitute(found->second.body, values, made_);
      if (made_ > 2 * kMostNodes) fail_too_large();
    }
    return Expr(std::move(node));
  }

  std::string_view source_;
  std::vector<Token> tokens_;
  std::map<std::string, Definition> definitions_;
  std::map<std::string, Expr> parameters_;
  size_t at_ = 0;
  size_t depth_ = 0;
  size_t made_ = 0;
};

}  // namespace

std::vector<Expr> parse_pipeline(std::string_view text) {
  std::vector<Expr> steps = Parser(text).whole_pipeline();
  size_t nodes = 0;
  for (const Expr& step : steps) nodes += step.node().size;
  if (nodes > kMostNodes) fail_too_large();
  return steps;
}

Expr parse(std::string_view text) { return Parser(text).whole_expression(); }

}  // namespace shoal

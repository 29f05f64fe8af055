// Expressions as text, for column names and for errors.

#include "core/errors.h"
#include "expr/blame.h"
#include "expr/operators.h"

namespace shoal {
namespace {

bool contains(const Expr& expr, const Expr::Node* part) {
  return any_node(expr, [&](const Expr& each) { return &each.node() == part; });
}

Precedence precedence_of(const Expr::Node& node) {
  if (const auto* whole = std::get_if<Wide>(&node.value); whole && *whole < 0) return Precedence::Sign;
  if (const auto* real = std::get_if<Float>(&node.value); real && *real < 0) return Precedence::Sign;
  if (node.kind != Syntax::Call) return Precedence::Atom;
  return node.arguments.size() == 1 ? prefix_precedence(node.name) : infix_precedence(node.name);
}

struct LiteralSpeller {
  std::string operator()(std::monostate /*null*/) const { return "null"; }
  std::string operator()(const std::string& text) const { return fmt::format("{:?}", text); }
  std::string operator()(Float real) const {
    const std::string digits = fmt::format("{}", real);
    return digits.find_first_of(".en") == std::string::npos ? digits + ".0" : digits;
  }
  std::string operator()(auto value) const { return fmt::format("{}", value); }
};

struct Printer {
  const Expr::Node* culprit = nullptr;
  std::string text;
  size_t begin = 0;
  size_t end = 0;

  void print(const Expr& expr, Precedence least = Precedence::Or) {
    const Expr::Node& node = expr.node();
    const bool brackets = precedence_of(node) < least;
    if (brackets) text += '(';
    const size_t start = text.size();
    print_bare(node);
    if (culprit && end == 0 && (&node == culprit || (node.expansion && contains(expr, culprit)))) {
      begin = start;
      end = text.size();
    }
    if (brackets) text += ')';
  }

  void print(const Argument& argument) {
    if (!argument.name.empty()) text += spell_name(argument.name) + " = ";
    print(argument.value);
  }

  void print_all(const Arguments& arguments, std::string_view open, std::string_view between, char close) {
    text += open;
    for (const Argument& argument : arguments) {
      if (&argument != arguments.data()) text += between;
      print(argument);
    }
    text += close;
  }

  void print_bare(const Expr::Node& node) {
    switch (node.kind) {
      case Syntax::Literal: text += std::visit(LiteralSpeller(), node.value); return;
      case Syntax::Name: text += spell_name(node.name); return;
      case Syntax::List: return print_all(node.arguments, "[", ", ", ']');
      case Syntax::Pipe: return print_all(node.arguments, "(", " | ", ')');
      case Syntax::Object: text += node.name; return;
      case Syntax::Call: break;
    }
    const Precedence own = precedence_of(node);
    if (own == Precedence::Atom || node.arguments.empty() || node.arguments.size() > 2) {
      return print_all(node.arguments, node.name + "(", ", ", ')');
    }
    if (node.arguments.size() == 1) {
      text += own == Precedence::Not ? "not " : node.name;
      return print(node.arguments[0].value, own);
    }
    print(node.arguments[0].value,
          own == Precedence::Power || own == Precedence::Comparison ? tighter(own) : own);
    text += " " + node.name + " ";
    print(node.arguments[1].value, own == Precedence::Power ? Precedence::Sign : tighter(own));
  }
};

bool starts_character(char byte) { return (byte & 0xc0) != 0x80; }

}  // namespace

std::string Expr::text() const {
  Printer printer;
  printer.print(*this);
  return printer.text;
}

std::string spell_name(std::string_view name) {
  const bool plain = !name.empty() && std::ranges::all_of(name, is_name_byte) && !is_keyword(name) &&
                     (name[0] < '0' || name[0] > '9');
  if (plain) return std::string(name);
  std::string quoted = "`";
  for (const char byte : name) quoted.append(byte == '`' ? 2 : 1, byte);
  return quoted + '`';
}

std::string underline(std::string_view line, size_t begin, size_t end) {
  constexpr size_t kContext = 100;
  auto character_at = [&](size_t at) {
    while (at < line.size() && !starts_character(line[at])) ++at;
    return std::min(at, line.size());
  };
  end = character_at(std::min(end, begin + kContext));
  const size_t from = character_at(begin - std::min(begin, kContext));
  const size_t to = character_at(end + kContext);
  auto shown = [&](size_t first, size_t last) {
    std::string part(line.substr(first, last - first));
    std::ranges::replace_if(part, [](unsigned char byte) { return std::iscntrl(byte) != 0; }, ' ');
    return part;
  };
  // fmt pads by the columns that characters take in a terminal.
  auto columns = [](const std::string& part) {
    return part.size() * 3 - fmt::formatted_size("{:{}}", part, part.size() * 2);
  };
  const std::string before = (from > 0 ? "..." : "") + shown(from, begin);
  const std::string marked = shown(begin, end);
  return fmt::format("{}{}{}{}\n{}{}", before, marked, shown(end, to), to < line.size() ? "..." : "",
                     std::string(columns(before), ' '),
                     std::string(std::max<size_t>(columns(marked), 1), '^'));
}

Error quote(const Expr& verb, const Blame& blame) {
  for (const Argument& argument : verb.node().arguments) {
    Printer printer{.culprit = &blame.culprit.node(), .text = verb.node().name + ": "};
    printer.print(argument);
    if (printer.end == 0) continue;
    return {blame.error.kind(),
            underline(printer.text, printer.begin, printer.end) + "\n" + blame.error.what()};
  }
  return {blame.error.kind(), fmt::format("{}: {}", verb.node().name, blame.error.what())};
}

}  // namespace shoal

#include "lang/lexer.h"

#include <arrow/util/utf8.h>

#include "core/errors.h"
#include "expr/blame.h"
#include "expr/operators.h"

namespace shoal {
namespace {

constexpr size_t kLongestSource = 1 << 20;
constexpr std::string_view kNoBreakSpace = "\u00a0";
constexpr std::string_view kByteOrderMark = "\ufeff";

// What people who know other languages type, and what to write instead.
constexpr std::pair<std::string_view, std::string_view> kForeignMarks[] = {
    {"%>%", "|"}, {"%in%", "in [..]"}, {"|>", "|"},      {"&&", "and"},    {"||", "or"},    {"<>", "!="},
    {"&", "and"}, {"~", "not"},        {"\u201c", "\""}, {"\u201d", "\""}, {"\u2018", "'"}, {"\u2019", "'"}};
constexpr std::string_view kMarks[] = {"**", "//", "==", "!=", "<=", ">=", "+", "-", "*", "/", "%",
                                       "^",  "<",  ">",  "=",  "(",  ")",  "[", "]", ",", ";", "|"};

bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }

class Lexer {
 public:
  explicit Lexer(std::string_view source) : source_(source) {}

  Token next() {
    skip_blanks();
    begin_ = at_;
    Token token = read();
    token.begin = begin_;
    token.end = at_;
    return token;
  }

 private:
  char peek(size_t ahead = 0) const { return at_ + ahead < source_.size() ? source_[at_ + ahead] : '\0'; }
  bool sees(std::string_view text) const {
    return peek() == text[0] && source_.substr(at_).starts_with(text);
  }
  bool accept(std::string_view text) {
    const bool seen = sees(text);
    if (seen) at_ += text.size();
    return seen;
  }
  std::string spelled() const { return std::string(source_.substr(begin_, at_ - begin_)); }
  [[noreturn]] void fail(std::string_view message) const { fail_syntax(source_, begin_, at_, message); }

  void skip_blanks() {
    while (at_ < source_.size()) {
      if (peek() == '#') {
        at_ = std::min(source_.find_first_of("\r\n", at_), source_.size());
      } else if (std::isspace(static_cast<unsigned char>(peek())) != 0) {
        ++at_;
      } else if (!accept(kNoBreakSpace) && !accept(kByteOrderMark)) {
        return;
      }
    }
  }

  Token read() {
    if (at_ == source_.size()) return {};
    const char first = peek();
    if (first == '"' || first == '\'') return {Token::Kind::Text, quoted(first)};
    if (first == '`') return {Token::Kind::Name, quoted(first)};
    if (is_digit(first) || (first == '.' && is_digit(peek(1)))) return number();
    for (const auto& [foreign, ours] : kForeignMarks) {
      if (accept(foreign)) fail(fmt::format("In Shoal this is spelled `{}`.", ours));
    }
    if (is_name_byte(first)) {
      while (is_name_byte(peek()) && !sees(kNoBreakSpace)) ++at_;
      return {is_keyword(spelled()) ? Token::Kind::Mark : Token::Kind::Name, spelled()};
    }
    for (const std::string_view mark : kMarks) {
      if (accept(mark)) return {Token::Kind::Mark, mark == "^" ? "**" : std::string(mark)};
    }
    ++at_;
    if (first == '?') fail("To choose a value, write if_else(condition, then, otherwise).");
    if (first == ':') fail("There are no ranges. List the columns, or match them with columns(\"regex\").");
    if (first == '!') fail("In Shoal this is spelled `not`.");
    fail(fmt::format("This character has no meaning here. {}Put a name that has it in `backticks`.",
                     first == '.' ? "Call a function as mean(x). " : ""));
  }

  Token number() {
    auto digits = [&] {
      while (is_digit(peek()) || (peek() == '_' && is_digit(peek(1)))) ++at_;
    };
    digits();
    if (accept(".")) digits();
    const size_t sign = peek(1) == '+' || peek(1) == '-' ? 1 : 0;
    if ((peek() == 'e' || peek() == 'E') && is_digit(peek(1 + sign))) {
      at_ += 1 + sign;
      digits();
    }
    if (is_name_byte(peek()) && !sees(kNoBreakSpace)) {
      while (is_name_byte(peek())) ++at_;
      fail("This is not a number. Put a name that starts with a digit in `backticks`.");
    }
    std::string text = spelled();
    std::erase(text, '_');
    return {Token::Kind::Number, text};
  }

  // A name doubles a backtick. In text, other backslashes stay, so that regular expressions need no doubling.
  std::string quoted(char quote) {
    constexpr std::string_view kEscapes = "nrt0\\\"'";
    constexpr char kEscaped[] = "\n\r\t\0\\\"'";
    std::string text;
    for (++at_; at_ < source_.size(); ++at_) {
      const size_t escape = quote != '`' && peek() == '\\' ? kEscapes.find(peek(1)) : std::string_view::npos;
      if (escape != std::string_view::npos) {
        text += kEscaped[escape];
        ++at_;
      } else if (peek() != quote || (quote == '`' && peek(1) == '`' && accept("`"))) {
        text += peek();
      } else {
        ++at_;
        return text;
      }
    }
    fail(fmt::format("The closing {} is missing.", quote));
  }

  std::string_view source_;
  size_t begin_ = 0;
  size_t at_ = 0;
};

}  // namespace

std::vector<Token> tokenize(std::string_view source) {
  if (source.size() > kLongestSource) {
    fail_query("The pipeline has {}, and the limit is 1 MB.",
               counted(static_cast<int64_t>(source.size()), "byte"));
  }
  arrow::util::InitializeUTF8();
  if (!arrow::util::ValidateUTF8(source)) fail_query("The pipeline is not UTF-8 text.");
  Lexer lexer(source);
  std::vector<Token> tokens = {lexer.next()};
  while (tokens.back().kind != Token::Kind::End) tokens.push_back(lexer.next());
  return tokens;
}

void fail_syntax(std::string_view source, size_t begin, size_t end, std::string_view message) {
  const size_t first = source.substr(0, begin).rfind('\n') + 1;
  const size_t last = std::min(source.find('\n', begin), source.size());
  const auto above = std::ranges::count(source.substr(0, first), '\n');
  const std::string place = above == 0 && last == source.size() ? "" : fmt::format("line {}: ", above + 1);
  const std::string line = place + std::string(source.substr(first, last - first));
  fail_query("{}\n{}",
             underline(line, place.size() + begin - first, place.size() + std::min(end, last) - first),
             message);
}

}  // namespace shoal

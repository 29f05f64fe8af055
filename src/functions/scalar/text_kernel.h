#pragma once

#include "core/text.h"
#include "functions/scalar/elementwise.h"
#include "functions/scalar/text_scan.h"

namespace shoal {

/// Text in any layout, or a dictionary's text.
inline Term to_characters(Term term) {
  term = decode(term);
  if (term->type.is(Family::Null)) return convert(term, arrow::utf8());
  if (!term->type.is(Family::Text))
    fail_query("This needs text, not {}. Convert it with text(..).", term->type.name());
  return term;
}

/// Writes the texts of one block end to end.
class TextWriter {
 public:
  explicit TextWriter(Buffer<char>& bytes) : bytes_(bytes), next_(bytes.begin()), end_(bytes.end()) {}

  size_t size() const { return next_ - bytes_.begin(); }
  /// Where up to `bytes` more may be written, before `advance_to` their end.
  char* reserve(size_t bytes) {
    if (bytes >= static_cast<size_t>(end_ - next_)) [[unlikely]] {
      const size_t used = size();
      bytes_.grow(2 * (used + bytes) + kShortText);
      next_ = bytes_.begin() + used;
      end_ = bytes_.end();
    }
    return next_;
  }
  void advance_to(char* end) { next_ = end; }
  void append(Text text) {
    copy_text(reserve(text.size()), text);
    next_ += text.size();
  }

  /// Points each of `texts`, which end at `ends`, to its bytes.
  void point(Text* texts, const size_t* ends, size_t count) const {
    const char* bytes = bytes_.begin();
    for (size_t i = 0, begin = 0; i < count; begin = ends[i++]) texts[i] = {bytes + begin, ends[i] - begin};
  }

 private:
  Buffer<char>& bytes_;
  char* next_;
  char* end_;
};

/// A block of texts, of which `write(writer, row, values...)` makes those that `valid` flags.
template <class... In, class Write>
[[gnu::flatten]] Values write_block(Inputs arguments, size_t count, const Bool* valid, Buffer<char>& bytes,
                                    Text* texts, const Write& write) {
  TextWriter writer(bytes);
  size_t ends[kBlockRows];
  auto end_text = [&](size_t row) { ends[row] = writer.size(); };
  each_valid<In...>(
      arguments, count, valid,
      [&](size_t row, In... values) {
        write(writer, row, values...);
        end_text(row);
      },
      end_text);
  writer.point(texts, ends, count);
  return {texts, valid};
}

/// New text for each row without nulls, from `write(writer, values...)`.
template <class... In, class Write>
Term written(Step step, Write write, bool can_fail = false) {
  auto kernel = [write, rooms = std::make_shared<TextRooms>()](Inputs arguments, size_t count, Output room) {
    return write_block<In...>(arguments, count, all_valid(arguments, count, room.valid), (*rooms)[room],
                              room.as<Text>(),
                              [&](TextWriter& out, size_t, In... values) { write(out, values...); });
  };
  return row_step(std::move(step), kernel, {.can_fail = can_fail, .makes_text = true});
}

}  // namespace shoal

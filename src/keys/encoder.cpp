#include "keys/encoder.h"

#include <array>
#include <unordered_set>

#include "core/simd.h"
#include "core/text.h"

namespace shoal {
namespace {

constexpr Word kAllBits = ~Word{0};

// The bytes after the prefix, then zeros, and in the last byte their number plus one. A null is all zeros.
// Returns whether all texts have the prefix and are short enough, and clears `fits` for those that are not.
template <size_t kWords>
bool write_short_text(Values values, size_t count, Text shared, Word* words, size_t stride, Bool* fits) {
  constexpr size_t kRoom = kWords * sizeof(Word) - 1;
  auto write_all = [=](auto has, auto is_alike, auto skipped) {
    bool all_fit = true;
    for (size_t i = 0; i < count; ++i) {
      const Text text = values.as<Text>()[i];
      if (kWords > 1 || !std::is_empty_v<decltype(skipped)>) prefetch_after(text);
      size_t length = has(i) ? text.size() - skipped : 0;
      if (length > kRoom || (has(i) && !is_alike(text))) [[unlikely]] {
        length = 0;
        all_fit = false;
        if (fits) fits[i] = 0;
      }
      auto bytes = padded_words<kWords>(text.data() + (has(i) ? skipped : 0), length);
      bytes.back() |= has(i) ? Word{length + 1} << 56 : 0;
#pragma GCC unroll 16
      for (size_t word = 0; word < kWords; ++word) words[i * stride + word] = bytes[word];
    }
    return all_fit;
  };
  auto always = [](auto) { return true; };
  return vectorized([=] {
    if (shared.empty() && !values.valid)
      return write_all(always, always, std::integral_constant<size_t, 0>());
    auto starts = [prefix = Prefix(shared)](Text text) { return prefix.starts(text); };
    if (!values.valid) return write_all(always, starts, shared.size());
    return write_all([=](size_t i) { return values.valid[i] != 0; }, starts, shared.size());
  });
}

struct TextWriter {
  size_t words;
  decltype(&write_short_text<1>) write;
};

template <size_t... kWords>
constexpr std::array kWritersOf = {TextWriter{kWords, write_short_text<kWords>}...};
constexpr auto kTextWriters = kWritersOf<1, 2, 3, 4, 6, 8, 12, 16>;

constexpr size_t kNarrowWords = 4;
constexpr size_t kWidestWords = kTextWriters.back().words;

// More than the widest writer has, if none has room.
size_t words_for_text(size_t bytes) {
  const size_t words = bytes / sizeof(Word) + 1;
  const auto* writer = std::ranges::lower_bound(kTextWriters, words, {}, &TextWriter::words);
  return writer == kTextWriters.end() ? words : writer->words;
}

// How many words text may take before it is hashed instead. Wide keys need no confirming, which saves a third
// of the time where their table is small, or where the texts to confirm against would not stay in cache.
size_t most_text_words(Values sample, size_t sampled, size_t rows, size_t longest) {
  std::unordered_set<Text> distinct;
  size_t bytes = 0;
  size_t texts = 0;
  for (size_t i = 0; i < sampled; ++i) {
    if (!sample.has(i)) continue;
    distinct.insert(sample.as<Text>()[i]);
    bytes += sample.as<Text>()[i].size();
    ++texts;
  }
  // Padding must not take most of the memory.
  if (2 * bytes < longest * sampled) return kNarrowWords;
  if (2 * distinct.size() <= texts) return kWidestWords;
  return distinct.size() == texts && rows > 64 * tuning.piece_rows ? kWidestWords / 2 : kNarrowWords;
}

// Whether the first block alone spans more than any direct index could, so that bounds would be of no use.
bool is_sparse(const Reader& key) {
  Block block;
  const size_t count = key.nullable() ? 0 : std::min(key.size(), kBlockRows);
  const std::span values(key.read(0, count, block.room()).as<Int>(), count);
  return count > 0 && static_cast<Word>(std::ranges::max(values)) - std::ranges::min(values) > kNoIndex;
}

// Calls `loop(stride)`, with a constant where rows are one word, so that it vectorises.
template <class Loop>
void with_stride(size_t stride, Loop loop) {
  if (stride == 1) return vectorized([=] { loop(std::integral_constant<size_t, 1>()); });
  loop(stride);
}

}  // namespace

KeyEncoder::KeyEncoder(std::vector<Reader> keys, uint64_t attempt)
    : keys_(std::move(keys)), attempt_(attempt) {
  for (size_t key = 0; key < keys_.size(); ++key) fit(key);
  if (width_ == 1) range_ = open_range_;
}

KeyEncoder KeyEncoder::of_rows(std::span<const Index> rows) const {
  KeyEncoder some = *this;
  for (Reader& key : some.keys_) key = key.pick(rows);
  return some;
}

KeyEncoder KeyEncoder::sample(size_t rows) const {
  KeyEncoder some = *this;
  for (Reader& key : some.keys_) key = key.sample(rows);
  return some;
}

KeyEncoder::Field KeyEncoder::fit_text(size_t key) const {
  const Reader& reader = keys_[key];
  if (!tuning.inline_text) return {.key = key, .form = Form::HashedText};
  const size_t longest = reader.longest();
  Field field{.key = key, .form = Form::ShortText, .words = words_for_text(longest)};
  const bool is_large = reader.size() > 4 * tuning.block_rows;
  size_t most_words = is_large ? kNarrowWords : kWidestWords;
  if (field.words > 1 && attempt_ == 0 && is_large) {
    const Reader sample = reader.sample(tuning.block_rows);
    Vector holder;
    const Values seen = sample.read_all(holder);
    const Text prefix = measure_texts(seen, nullptr, sample.size()).prefix;
    // No more of the prefix is relied on than it takes to save the words.
    if (const size_t words = words_for_text(longest - prefix.size()); words < field.words) {
      field.words = words;
      field.prefix = prefix.substr(0, longest + 1 - words * sizeof(Word));
    }
    if (field.words > kNarrowWords) most_words = most_text_words(seen, sample.size(), reader.size(), longest);
  }
  return field.words <= most_words ? field : Field{.key = key, .form = Form::HashedText};
}

void KeyEncoder::fit(size_t key) {
  const Reader& reader = keys_[key];
  if (reader.lane() == Lane::Text) return append(fit_text(key));
  if ((reader.lane() == Lane::Int && (keys_.size() > 1 || !is_sparse(reader))) ||
      reader.lane() == Lane::Bool) {
    auto [least, most] = reader.bounds();
    // Keys that count from one then serve as they are.
    if (keys_.size() == 1 && least == 1 && least <= most) unused_ = std::exchange(least, 0);
    const Word span = least > most ? 0 : static_cast<Word>(most) - static_cast<Word>(least);
    if (span < kAllBits - 1) {
      return pack({.key = key, .least = least, .span = span, .radix = span + 1 + Word{reader.nullable()}});
    }
  }
  append({.key = key, .form = Form::Whole, .words = width_of(reader.lane()) / sizeof(Word)});
  if (reader.nullable()) pack({.key = key, .form = Form::NullFlag, .radix = 2});
}

void KeyEncoder::pack(Field field) {
  if (open_range_ == 0 || field.radix > kAllBits / open_range_) {
    open_word_ = width_++;
    open_range_ = 1;
  }
  // Earlier keys weigh more, so that rows sorted by the keys have sorted words.
  for (Field& earlier : fields_) {
    if (earlier.word == open_word_) earlier.factor *= field.radix;
  }
  field.word = open_word_;
  open_range_ *= field.radix;
  fields_.push_back(std::move(field));
}

void KeyEncoder::append(Field field) {
  field.word = width_;
  width_ += field.words;
  fields_.push_back(std::move(field));
}

std::vector<size_t> KeyEncoder::hashed_keys() const {
  std::vector<size_t> hashed;
  for (const Field& field : fields_) {
    if (field.form == Form::HashedText) hashed.push_back(field.key);
  }
  return hashed;
}

void KeyEncoder::write(const Field& field, Values values, size_t count, Word* words, Bool* fits) const {
  Word* out = words + field.word;
  auto each = [&](auto word_of) {
    const bool adds = std::ranges::find(fields_, field.word, &Field::word)->key != field.key;
    with_stride(width_, [=](auto stride) {
      if (adds) {
        for (size_t i = 0; i < count; ++i) out[i * stride] += word_of(i);
      } else {
        for (size_t i = 0; i < count; ++i) out[i * stride] = word_of(i);
      }
    });
  };
  const Lane lane = keys_[field.key].lane();
  switch (field.form) {
    case Form::Packed: {
      auto offset = [=, least = field.least](size_t i) { return values.as<Word>()[i] - least; };
      if (field.factor == 1 && !values.valid)
        each(offset);
      else
        each([=, null = field.radix - 1, factor = field.factor](size_t i) {
          const Word value = offset(i);
          return (values.has(i) ? value : null) * factor;
        });
      if (fits == nullptr) return;
      return vectorized([=, span = field.span] {
        for (size_t i = 0; i < count; ++i) fits[i] &= Bool{offset(i) <= span} | Bool{!values.has(i)};
      });
    }
    case Form::NullFlag:
      return each([=, factor = field.factor](size_t i) { return values.has(i) ? 0 : factor; });
    case Form::Whole:
      if (lane == Lane::Float) {
        return each([=](size_t i) -> Word {
          return values.has(i) ? float_key(values.as<Float>()[i]) ^ kSignBit : 0;
        });
      }
      if (field.words == 1)
        return each([=](size_t i) { return values.has(i) ? values.as<Word>()[i] ^ kSignBit : 0; });
      for (size_t word = field.words; word-- > 0; ++out) {
        each([=, step = field.words](size_t i) {
          return values.has(i) ? values.as<Word>()[i * step + word] ^ (word + 1 == step ? kSignBit : 0) : 0;
        });
      }
      return;
    case Form::ShortText: {
      const TextWriter& writer = *std::ranges::find(kTextWriters, field.words, &TextWriter::words);
      if (!writer.write(values, count, field.prefix, out, width_, fits) && !fits) throw Stray();
      return;
    }
    case Form::HashedText: {
      const Word kept = tuning.inline_text || attempt_ > 0 ? kAllBits : 0xff;
      vectorized([=, stride = width_, seed = attempt_] {
        for (size_t i = 0; i < count; ++i) {
          const Text text = values.as<Text>()[i];
          prefetch_after(text);
          out[i * stride] = values.has(i) ? (hash_text(text, seed) & kept) | 1 : 0;
        }
      });
    }
  }
}

void KeyEncoder::encode(size_t begin, size_t count, Word* words) const {
  encode_other(keys_, begin, count, words, nullptr);
}

void KeyEncoder::encode_other(std::span<const Reader> keys, size_t begin, size_t count, Word* words,
                              Bool* fits) const {
  Block block;
  Int widened[kBlockRows];
  for (const Field& field : fields_) {
    const Reader& reader = keys[field.key];
    Values values = reader.read(begin, count, block.room());
    if (fields_.size() > 1) reader.prefetch(begin + count, count);
    if (reader.lane() == Lane::Bool) {
      convert(Storage::U8, values.data, Storage::I64, widened, count);
      values.data = widened;
    }
    write(field, values, count, words, fits);
    if (fits && !keys_[field.key].nullable()) {
      for (size_t i = 0; values.valid && i < count; ++i) fits[i] &= values.valid[i];
    }
  }
}

const Index* KeyEncoder::encode_dense(size_t begin, size_t count, Index* room) const {
  Block block;
  for (const Field& field : fields_) {
    const Reader& reader = keys_[field.key];
    // Arithmetic modulo 2^32 is enough, so 32-bit keys need no widening.
    const bool as_stored = width_of(reader.storage()) == sizeof(Index) || reader.lane() == Lane::Bool;
    const Values values =
        as_stored ? reader.stored(begin, count, block.room()) : reader.read(begin, count, block.room());
    const size_t width = width_of(as_stored ? reader.storage() : Storage::I64);
    if (fields_.size() == 1 && width == sizeof(Index) && field.least == 0 && !values.valid &&
        values.data != block.data) {
      return values.as<Index>();
    }
    auto add = [&]<class T>(T) {
      vectorized([=, first = &field == fields_.data(), least = static_cast<Index>(field.least),
                  null = static_cast<Index>(field.radix - 1), factor = static_cast<Index>(field.factor)] {
        for (size_t i = 0; i < count; ++i) {
          const Index value = static_cast<Index>(values.as<T>()[i]) - least;
          room[i] = (first ? 0 : room[i]) + (values.has(i) ? value : null) * factor;
        }
      });
    };
    width == sizeof(Index) ? add(Index{}) : width == sizeof(Word) ? add(Word{}) : add(Bool{});
  }
  return room;
}

bool KeyEncoder::encode_other_dense(const Reader& key, size_t begin, size_t count, Index* room) const {
  const Field& field = fields_.front();
  using Limits = std::numeric_limits<int32_t>;
  // Then a value below the least wraps around to above the greatest.
  const bool suits = fields_.size() == 1 && range_ > 0 && field.form == Form::Packed &&
                     key.storage() == Storage::I32 && !key.nullable() && field.least >= Limits::min() &&
                     field.least <= Limits::max() - static_cast<Int>(field.span);
  if (!suits) return false;
  vectorized([=, values = key.stored(begin, count, {room}).as<Index>(),
              least = static_cast<Index>(field.least), span = static_cast<Index>(field.span),
              beyond = static_cast<Index>(range_)] {
    for (size_t i = 0; i < count; ++i) room[i] = values[i] - least <= span ? values[i] - least : beyond;
  });
  return true;
}

}  // namespace shoal

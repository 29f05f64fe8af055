#include "io/spell.h"

#include <algorithm>
#include <array>
#include <cmath>

#include <arrow/array.h>
#include <arrow/compute/cast.h>
#include <arrow/extension_type.h>
#include <arrow/io/interfaces.h>
#include <arrow/record_batch.h>
#include <arrow/scalar.h>
#include <arrow/table.h>
#include <fmt/compile.h>

#include "core/errors.h"
#include "core/threads.h"
#include "io/text.h"

namespace shoal::io {
namespace {

using ArrayPointer = std::shared_ptr<arrow::Array>;
using arrow::Type;

// A speller from `append(typed array, row, out)`, which is called for valid rows alone.
template <class Typed, class Append>
Speller valid_rows(const ArrayPointer& array, const Append& append) {
  return [typed = std::static_pointer_cast<Typed>(array), append](int64_t row, std::string& out) {
    if (typed->IsNull(row)) return false;
    append(*typed, row, out);
    return true;
  };
}

ArrayPointer cast(const ArrayPointer& array, const std::shared_ptr<arrow::DataType>& type) {
  return unwrap(arrow::compute::Cast(*array, type));
}

void append_json_text(std::string_view text, std::string& out) {
  out += '"';
  for (const char c : text) {
    if (c == '"' || c == '\\') {
      out += {'\\', c};
    } else if (c == '\n') {
      out += "\\n";
    } else if (static_cast<unsigned char>(c) < ' ') {
      out += fmt::format("\\u{:04x}", static_cast<int>(c));
    } else {
      out += c;
    }
  }
  out += '"';
}

template <class Float>
void append_float(Float value, Style style, std::string& out) {
  if (!std::isfinite(value)) {
    if (value < 0) out += '-';
    out += std::isnan(value) ? "NaN" : (style == Style::Json ? "Infinity" : "inf");
    return;
  }
  std::array<char, 32> digits{};
  char* end = fmt::format_to(digits.data(), FMT_COMPILE("{}"), value);
  constexpr int kShort = 12;  // such a number was probably typed, as a price is, and is shown whole
  if (style == Style::Display && end - digits.data() > kShort) {
    const bool large = std::abs(value) >= 1e4 && std::abs(value) < 1e15;
    end = large ? fmt::format_to(digits.data(), "{:.2f}", value)
                : fmt::format_to(digits.data(), "{:.6g}", value);
  }
  out.append(digits.data(), end);
  // The point makes a whole number read back as a float.
  if (std::none_of(digits.data(), end, [](char c) { return c == '.' || c == 'e'; })) out += ".0";
}

template <class Typed>
Speller floats(const ArrayPointer& array, Style style) {
  return valid_rows<Typed>(array, [style](auto& values, int64_t row, std::string& out) {
    append_float(values.Value(row), style, out);
  });
}

template <class Typed>
Speller integers(const ArrayPointer& array) {
  return valid_rows<Typed>(array, [](auto& values, int64_t row, std::string& out) {
    const fmt::format_int digits(values.Value(row));
    out.append(digits.data(), digits.size());
  });
}

// The text that Arrow casts the values to.
Speller texts(const ArrayPointer& array) {
  return valid_rows<arrow::LargeStringArray>(
      cast(array, arrow::large_utf8()),
      [](auto& values, int64_t row, std::string& out) { out += values.GetView(row); });
}

// Old files hold text as binary, so bytes that are text stay as they are.
Speller bytes(const ArrayPointer& array) {
  return valid_rows<arrow::LargeBinaryArray>(
      cast(array, arrow::large_binary()), [](auto& values, int64_t row, std::string& out) {
        const std::string_view value = values.GetView(row);
        if (is_utf8(value)) {
          out += value;
        } else {
          for (const char byte : value) out += fmt::format("\\x{:02x}", static_cast<unsigned char>(byte));
        }
      });
}

Speller times(ArrayPointer array, Style style) {
  // Arrow spells an offset in whole minutes, which some historical ones are not. It is also slow with any
  // zone.
  const auto* stamp = dynamic_cast<const arrow::TimestampType*>(array->type().get());
  const bool in_utc = stamp && !stamp->timezone().empty() && style != Style::Display;
  if (in_utc) array = cast(array, arrow::timestamp(stamp->unit()));
  return [spell = texts(array), in_utc](int64_t row, std::string& out) {
    const size_t start = out.size();
    if (!spell(row, out)) return false;
    if (const size_t point = out.find('.', start); point != std::string::npos) {
      const size_t end = std::min(out.find_first_not_of('0', point + 1), out.size());
      if (end == out.size() || !is_digit(out[end])) out.erase(point, end - point);
    }
    if (in_utc) out += 'Z';
    return true;
  };
}

Speller durations(const ArrayPointer& array) {
  static constexpr std::array kUnits = {"s", "ms", "us", "ns"};
  const char* unit = kUnits.at(static_cast<const arrow::DurationType&>(*array->type()).unit());
  return valid_rows<arrow::DurationArray>(array, [unit](auto& values, int64_t row, std::string& out) {
    out += fmt::format("{}{}", values.Value(row), unit);
  });
}

template <class Typed>
Speller lists(const ArrayPointer& array) {
  const Speller item = make_speller(static_cast<const Typed&>(*array).values(), Style::Json);
  return valid_rows<Typed>(array, [item](auto& list, int64_t row, std::string& out) {
    out += '[';
    for (int64_t index = 0; index < list.value_length(row); ++index) {
      if (index > 0) out += ',';
      if (!item(list.value_offset(row) + index, out)) out += "null";
    }
    out += ']';
  });
}

Speller structs(const ArrayPointer& array) {
  std::vector<std::pair<std::string, Speller>> members;
  for (int field = 0; field < array->num_fields(); ++field) {
    std::string label = field > 0 ? "," : "";
    append_json_text(array->type()->field(field)->name(), label);
    members.emplace_back(
        label + ':', make_speller(static_cast<const arrow::StructArray&>(*array).field(field), Style::Json));
  }
  return valid_rows<arrow::Array>(array, [members](auto& /*array*/, int64_t row, std::string& out) {
    out += '{';
    for (const auto& [label, spell] : members) {
      out += label;
      if (!spell(row, out)) out += "null";
    }
    out += '}';
  });
}

// One value at a time, so that a slice does not pay for the whole of a large dictionary or child.
Speller spelled_singly(const ArrayPointer& array, Style style) {
  return [array, style](int64_t row, std::string& out) {
    auto scalar = unwrap(array->GetScalar(row));
    if (!scalar->is_valid) return false;
    if (array->type_id() == Type::DICTIONARY) {
      scalar = unwrap(static_cast<const arrow::DictionaryScalar&>(*scalar).GetEncodedValue());
    } else if (array->type_id() == Type::RUN_END_ENCODED) {
      scalar = static_cast<const arrow::RunEndEncodedScalar&>(*scalar).value;
    } else {
      scalar = static_cast<const arrow::UnionScalar&>(*scalar).child_value();
    }
    return make_speller(unwrap(arrow::MakeArrayFromScalar(*scalar, 1)), style)(0, out);
  };
}

Speller dictionaries(const ArrayPointer& array, Style style) {
  const auto decoded =
      arrow::compute::Cast(*array, static_cast<const arrow::DictionaryType&>(*array->type()).value_type());
  return decoded.ok() ? make_speller(*decoded, style) : spelled_singly(array, style);
}

// The values that JSON has to put in quotes.
Speller words(const ArrayPointer& array, Style style) {
  const Type::type id = array->type_id();
  if (arrow::is_string(id) || id == Type::STRING_VIEW || arrow::is_date(id)) return texts(array);
  if (arrow::is_binary(id) || id == Type::BINARY_VIEW || id == Type::FIXED_SIZE_BINARY) return bytes(array);
  if (id == Type::TIMESTAMP || arrow::is_time(id)) return times(array, style);
  if (id == Type::DURATION) return durations(array);
  return valid_rows<arrow::Array>(array, [](auto& values, int64_t row, std::string& out) {
    out += unwrap(values.GetScalar(row))->ToString();
  });
}

}  // namespace

Speller make_speller(const ArrayPointer& array, Style style) {
  const Type::type id = array->type_id();
  if (id == Type::UINT64) return integers<arrow::UInt64Array>(array);
  if (arrow::is_integer(id)) return integers<arrow::Int64Array>(cast(array, arrow::int64()));
  if (id == Type::DOUBLE) return floats<arrow::DoubleArray>(array, style);
  if (arrow::is_floating(id)) return floats<arrow::FloatArray>(cast(array, arrow::float32()), style);
  if (id == Type::BOOL || arrow::is_decimal(id)) return texts(array);
  if (id == Type::LIST || id == Type::MAP) return lists<arrow::ListArray>(array);
  if (id == Type::LARGE_LIST) return lists<arrow::LargeListArray>(array);
  if (id == Type::LIST_VIEW) return lists<arrow::ListViewArray>(array);
  if (id == Type::LARGE_LIST_VIEW) return lists<arrow::LargeListViewArray>(array);
  if (id == Type::FIXED_SIZE_LIST) return lists<arrow::FixedSizeListArray>(array);
  if (id == Type::STRUCT) return structs(array);
  if (id == Type::DICTIONARY) return dictionaries(array, style);
  if (id == Type::RUN_END_ENCODED || arrow::is_union(id)) return spelled_singly(array, style);
  if (id == Type::EXTENSION)
    return make_speller(static_cast<const arrow::ExtensionArray&>(*array).storage(), style);
  if (style != Style::Json) return words(array, style);
  return [spell = words(array, style), text = std::string()](int64_t row, std::string& out) mutable {
    text.clear();
    if (!spell(row, text)) return false;
    append_json_text(text, out);
    return true;
  };
}

const arrow::DataType& value_type(const arrow::DataType& type) {
  switch (type.id()) {
    case Type::DICTIONARY: return value_type(*static_cast<const arrow::DictionaryType&>(type).value_type());
    case Type::RUN_END_ENCODED:
      return value_type(*static_cast<const arrow::RunEndEncodedType&>(type).value_type());
    case Type::EXTENSION: return value_type(*static_cast<const arrow::ExtensionType&>(type).storage_type());
    default: return type;  // NOLINT(bugprone-return-const-ref-from-parameter): types are never temporaries
  }
}

void write_batches(const arrow::Table& table, arrow::io::OutputStream& output,
                   const std::function<void(const arrow::RecordBatch&, std::string&)>& append) {
  constexpr int64_t kBatchCells = 1 << 16;
  constexpr int64_t kFewestRows = 256;
  constexpr size_t kBatchesPerThread = 8;
  arrow::TableBatchReader reader(table);
  reader.set_chunksize(std::max(kFewestRows, kBatchCells / std::max(1, table.num_columns())));
  const arrow::RecordBatchVector batches = unwrap(reader.ToRecordBatches());

  std::vector<std::string> texts(kBatchesPerThread * threads());
  for (size_t first = 0; first < batches.size(); first += texts.size()) {
    const size_t count = std::min(texts.size(), batches.size() - first);
    parallel_for(count, [&](size_t index) {
      // Appending in place would have neighbouring strings fight over a cache line.
      std::string text = std::move(texts[index]);
      text.clear();
      append(*batches[first + index], text);
      texts[index] = std::move(text);
    });
    for (size_t index = 0; index < count; ++index) check(output.Write(texts[index]));
  }
}

}  // namespace shoal::io

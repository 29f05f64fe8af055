#include "io/csv/readings.h"

#include <algorithm>
#include <cstring>
#include <limits>

#include <arrow/array/array_base.h>
#include <arrow/array/util.h>
#include <arrow/buffer.h>
#include <arrow/type_traits.h>
#include <arrow/util/bit_util.h>
#include <arrow/util/decimal.h>

#include "core/errors.h"
#include "core/text.h"
#include "io/csv/short_numbers.h"
#include "io/csv/values.h"
#include "io/text.h"

namespace shoal::io::csv {
namespace {

using ArrayPointer = std::shared_ptr<arrow::Array>;
using TypePointer = std::shared_ptr<arrow::DataType>;
using Cells = std::span<const Cell>;
using arrow::TimeUnit;

constexpr int64_t kSecondsPerDay = 86'400;
constexpr int64_t kMicrosecondsPerSecond = 1'000'000;

template <class IsValid>
ArrayPointer make_array(const TypePointer& type, Cells cells, int64_t nulls, IsValid is_valid,
                        arrow::BufferVector buffers) {
  std::shared_ptr<arrow::Buffer> validity;
  if (nulls > 0) {
    validity = unwrap(arrow::AllocateEmptyBitmap(std::ssize(cells)));
    for (int64_t row = 0; row < std::ssize(cells); ++row) {
      arrow::bit_util::SetBitTo(validity->mutable_data(), row, is_valid(cells[row]));
    }
  }
  buffers.insert(buffers.begin(), validity);
  return arrow::MakeArray(arrow::ArrayData::Make(type, std::ssize(cells), std::move(buffers), nulls));
}

std::shared_ptr<arrow::Buffer> allocate(size_t size) {
  return unwrap(arrow::AllocateBuffer(static_cast<int64_t>(size)));
}

bool is_value(const Cell& cell) { return cell.kind == Cell::Kind::Value; }

ArrayPointer to_text(Cells cells) {
  const auto offsets = allocate((cells.size() + 1) * sizeof(uint32_t));
  auto is_text = [](const Cell& cell) { return cell.kind != Cell::Kind::Null; };
  auto* ends = offsets->mutable_data_as<uint32_t>();
  uint32_t size = 0;
  int64_t nulls = 0;
  *ends++ = 0;
  for (const Cell& cell : cells) {
    *ends++ = size += is_text(cell) ? cell.size : 0;
    nulls += is_text(cell) ? 0 : 1;
  }
  const auto bytes = allocate(size + kShortText);
  char* next = bytes->mutable_data_as<char>();
  for (const Cell& cell : cells) {
    if (!is_text(cell)) continue;
    copy_text(next, cell.text());
    next += cell.size;
  }
  return make_array(arrow::utf8(), cells, nulls, is_text, {offsets, arrow::SliceBuffer(bytes, 0, size)});
}

struct NoShortcut {
  bool operator()(Text /*text*/, auto& /*value*/) const { return false; }
};

// The reading whose values `parse(text)` gives as optionals. `shortcut(text, value)` may give common ones
// faster.
template <class Parse, class Shortcut = NoShortcut>
Reading values(const TypePointer& type, const Parse& parse, const Shortcut& shortcut = {}) {
  using Value = typename decltype(parse(Text()))::value_type;
  auto convert = [type, parse, shortcut](Cells cells) -> ArrayPointer {
    constexpr bool kBits = std::is_same_v<Value, bool>;
    const int64_t rows = std::ssize(cells);
    const auto data = kBits ? unwrap(arrow::AllocateEmptyBitmap(rows)) : allocate(rows * sizeof(Value));
    uint8_t* const out = data->mutable_data();
    int64_t nulls = 0;
    for (int64_t row = 0; row < rows; ++row) {
      if (!kBits && is_value(cells[row]) && shortcut(cells[row].text(), reinterpret_cast<Value*>(out)[row]))
        continue;
      const std::optional<Value> value = is_value(cells[row]) ? parse(trimmed(cells[row].text())) : Value{};
      if (!value) return nullptr;
      nulls += is_value(cells[row]) ? 0 : 1;
      if constexpr (kBits) {
        arrow::bit_util::SetBitTo(out, row, *value);
      } else {
        reinterpret_cast<Value*>(out)[row] = *value;
      }
    }
    return make_array(type, cells, nulls, is_value, {data});
  };
  return {type, [parse](Text text) { return parse(text).has_value(); }, convert};
}

// The reading, for a column whose every value also passes the test.
Reading only_if(const std::function<bool(Text)>& test, Reading reading) {
  reading.fits = [test, fits = reading.fits](Text text) { return test(text) && fits(text); };
  reading.convert = [test, convert = reading.convert](Cells cells) {
    auto passes = [&](const Cell& cell) { return !is_value(cell) || test(trimmed(cell.text())); };
    return std::ranges::all_of(cells, passes) ? convert(cells) : nullptr;
  };
  return reading;
}

Reading any_text(std::string doubt = {}) {
  return {arrow::utf8(), [](Text /*text*/) { return true; }, to_text, std::move(doubt)};
}

Reading text_if(const std::function<bool(Text)>& test, std::string doubt = {}) {
  return only_if(test, any_text(std::move(doubt)));
}

bool never(Text /*text*/) { return false; }

Reading nothing() {
  auto convert = [](Cells cells) -> ArrayPointer {
    auto is_null = [](const Cell& cell) {
      return cell.kind == Cell::Kind::Null || cell.kind == Cell::Kind::MissingWord;
    };
    if (!std::ranges::all_of(cells, is_null)) return nullptr;
    return unwrap(arrow::MakeArrayOfNull(arrow::null(), std::ssize(cells)));
  };
  return {arrow::null(), never, convert};
}

Reading integers(NumberStyle style) {
  auto parse = [style](Text text) { return parse_integer(text, style); };
  if (style.forced) return values(arrow::int64(), parse);
  return values(arrow::int64(), parse,
                [](Text text, int64_t& value) { return parse_short_integer(text, value); });
}

Reading floats(NumberStyle style) {
  Reading reading = values(
      arrow::float64(), [style](Text text) { return parse_float(text, style); },
      [mark = style.decimal](Text text, double& value) { return parse_short_float(text, mark, value); });
  reading.decimal = style.decimal;
  return reading;
}

Reading decimals(const TypePointer& type, NumberStyle style) {
  return values(type, [type, style](Text text) -> std::optional<arrow::Decimal128> {
    const auto& wanted = static_cast<const arrow::DecimalType&>(*type);
    constexpr int32_t kMostDigits = arrow::Decimal128Type::kMaxPrecision;
    std::string scratch;
    const auto plain = plain_number(text, style, scratch);
    arrow::Decimal128 value;
    int32_t precision = 0;
    int32_t scale = 0;
    if (!plain || !arrow::Decimal128::FromString(*plain, &value, &precision, &scale).ok())
      return std::nullopt;
    if (precision > kMostDigits || scale > kMostDigits ||
        precision - scale + wanted.scale() > kMostDigits + 1)
      return std::nullopt;
    const auto scaled = value.Rescale(scale, wanted.scale());
    return scaled.ok() && scaled->FitsInPrecision(wanted.precision()) ? std::optional(*scaled) : std::nullopt;
  });
}

NumberStyle style_for(const TypePointer& forced, char decimal, bool grouped) {
  NumberStyle style{decimal, grouped, forced != nullptr};
  if (!forced) return style;
  const arrow::Type::type id = forced->id();
  if (arrow::is_floating(id)) {
    style.highest =
        id == arrow::Type::FLOAT ? std::numeric_limits<float>::max() : std::numeric_limits<double>::max();
    style.lowest = -style.highest;
  } else if (arrow::is_integer(id)) {
    const bool is_signed = arrow::is_signed_integer(id);
    const double limit = std::exp2(forced->bit_width() - (is_signed ? 1 : 0));
    style.highest = limit - 1;
    style.lowest = is_signed ? -limit : 0;
  }
  return style;
}

// Numbers of any type, or of the type `forced`.
void add_numbers(Readings& readings, std::optional<char> decimal, bool points_may_group,
                 const TypePointer& forced) {
  const bool is_forced = forced != nullptr;
  auto add_integers = [&](char mark, bool grouped) {
    if (!forced || arrow::is_integer(forced->id()))
      readings.push_back(integers(style_for(forced, mark, grouped)));
  };
  const bool has_fractions = !forced || !arrow::is_integer(forced->id());
  auto fractions = [&](char mark, bool grouped) {
    const NumberStyle style = style_for(forced, mark, grouped);
    return forced && arrow::is_decimal(forced->id()) ? decimals(forced, style) : floats(style);
  };
  auto add_fractions = [&](char mark, bool grouped) {
    if (has_fractions) readings.push_back(fractions(mark, grouped));
  };
  auto add_doubt = [&](const std::function<bool(Text)>& test, Text mark) {
    readings.push_back(
        text_if(test, fmt::format("its {} may mark decimals or thousands. Set the option decimal", mark)));
  };
  auto grouped_by_points = [](Text text) { return parse_integer(text, {',', true}).has_value(); };

  add_integers('.', false);
  if (!forced || forced->id() == arrow::Type::UINT64) {
    readings.push_back(values(
        arrow::uint64(), [is_forced](Text text) { return parse_unsigned(text, {'.', false, is_forced}); }));
  }
  if (decimal) {
    add_integers(*decimal, true);
    if (decimal == '.') add_fractions('.', false);
    add_fractions(*decimal, true);
    return;
  }
  // Plain numbers come before each doubt, so that a column is doubted only if it holds the mark.
  if (has_fractions) {
    auto lacks_point = [](Text text) { return text.find('.') == Text::npos; };
    auto is_ambiguous = [=](Text text) { return grouped_by_points(text) && parse_float(text, {'.'}); };
    if (forced) readings.push_back(only_if(lacks_point, fractions('.', false)));
    add_doubt(is_ambiguous, "points");
    if (!points_may_group) readings.back() = only_if(is_ambiguous, fractions('.', false));
  }
  add_fractions('.', false);
  add_doubt([](Text text) { return parse_integer(text, {'.', true}) && parse_float(text, {','}); }, "commas");
  add_integers('.', true);
  add_fractions('.', true);
  // Without a decimal comma in sight, 192.168.100.200 is no number.
  add_doubt(grouped_by_points, "points");
  add_fractions(',', true);
}

Reading formatted(const std::string& format) {
  auto uses = [&](Text letters) {
    return std::ranges::any_of(letters,
                               [&](char letter) { return format.find({'%', letter}) != std::string::npos; });
  };
  if (!uses("HIMSTRrcXsklz")) {
    return values(arrow::date32(), [format](Text text) -> std::optional<int32_t> {
      const auto seconds = parse_formatted(text, format);
      return seconds ? std::optional(static_cast<int32_t>(*seconds / kSecondsPerDay)) : std::nullopt;
    });
  }
  return values(arrow::timestamp(TimeUnit::MICRO, uses("z") ? "UTC" : ""),
                [format](Text text) -> std::optional<int64_t> {
                  const auto seconds = parse_formatted(text, format);
                  return seconds ? std::optional(*seconds * kMicrosecondsPerSecond) : std::nullopt;
                });
}

void add_iso_times(Readings& readings) {
  readings.push_back(values(arrow::date32(), parse_date));
  for (const TimeUnit::type unit : {TimeUnit::MICRO, TimeUnit::NANO}) {
    for (const char* zone : {"", "UTC"}) {
      const auto type = std::make_shared<arrow::TimestampType>(unit, zone);
      readings.push_back(values(type, [type](Text text) { return parse_timestamp(text, *type); }));
    }
    const auto type = std::make_shared<arrow::Time64Type>(unit);
    readings.push_back(values(type, [type](Text text) { return parse_time(text, *type); }));
  }
}

void add_local_times(Readings& readings) {
  for (const std::string time : {"", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p"}) {
    for (const char mark : {'/', '.', '-'}) {
      const std::string day_first = fmt::format("%d{0}%m{0}%Y{1}", mark, time);
      const std::string month_first = fmt::format("%m{0}%d{0}%Y{1}", mark, time);
      readings.push_back(text_if(
          [=](Text text) { return parse_formatted(text, day_first) && parse_formatted(text, month_first); },
          fmt::format(
              "its dates may have the day or the month first. Set the option date_format to \"{}\" or \"{}\"",
              day_first, month_first)));
      readings.push_back(formatted(day_first));
      readings.push_back(formatted(month_first));
    }
    for (const char* date : {"%Y-%m-%d", "%Y/%m/%d", "%d %b %Y", "%d-%b-%Y", "%b %d, %Y"})
      readings.push_back(formatted(date + time));
  }
  readings.push_back(text_if(
      [](Text text) { return parse_formatted(text, "%d/%m/%y") || parse_formatted(text, "%m/%d/%y"); },
      "its dates have no century. Set the option date_format, perhaps to \"%m/%d/%y\""));
}

}  // namespace

Readings readings_for_any_type(const ReadOptions& options, bool points_may_group) {
  // Where there is no value, a quote is the only sign of a type.
  Readings readings = {nothing(), text_if(never)};
  // The user's format comes before numbers, since it may be %Y%m%d.
  if (!options.date_format.empty()) readings.push_back(formatted(options.date_format));
  add_numbers(readings, options.decimal, points_may_group, nullptr);
  readings.push_back(values(arrow::boolean(), parse_boolean));
  add_iso_times(readings);
  if (options.date_format.empty()) add_local_times(readings);
  readings.push_back(any_text());
  return readings;
}

Readings readings_for(const TypePointer& type, const ReadOptions& options, bool points_may_group) {
  Readings readings;
  if (arrow::is_numeric(type->id()) || arrow::is_decimal(type->id())) {
    add_numbers(readings, options.decimal, points_may_group, type);
  } else if (type->id() == arrow::Type::BOOL) {
    readings.push_back(values(
        type, [](Text text) { return text == "0" || text == "1" ? text == "1" : parse_boolean(text); }));
  } else if (type->id() != arrow::Type::STRING) {
    if (!options.date_format.empty()) readings.push_back(formatted(options.date_format));
    add_iso_times(readings);
    if (type->id() == arrow::Type::TIME64) {
      readings.push_back(values(type, [type](Text text) {
        return parse_time(std::string(text) + ":00", static_cast<const arrow::Time64Type&>(*type));
      }));
    }
    if (options.date_format.empty()) add_local_times(readings);
    std::erase_if(readings, [&](const Reading& reading) {
      const bool widens = type->id() == arrow::Type::TIMESTAMP && reading.type->id() == arrow::Type::DATE32;
      return reading.type->id() != type->id() && !widens && reading.doubt.empty();
    });
  }
  readings.push_back(any_text());
  return readings;
}

}  // namespace shoal::io::csv

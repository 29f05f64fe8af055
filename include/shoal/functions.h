#pragma once

// Written by `make generate`.

#include "shoal/expr.h"

/// Every function of the pipeline language: `fn::sum(col("x"))`. To pass an argument by name, as those after
/// `*` or `..` in a signature must be, write `Argument("where", col("x") > 0)`.
namespace shoal::fn {

// Aggregates

/// `n(*, where = true, skip_nulls = true)`
/// The number of rows.
inline constexpr Function n{"n"};

/// `count(x, *, where = true, skip_nulls = true)`
/// The number of values that are not null.
inline constexpr Function count{"count"};

/// `sum(x, *, where = true, skip_nulls = true)`
/// The sum: exact for integers and decimals, with booleans as 0 and 1.
inline constexpr Function sum{"sum"};

/// `prod(x, *, where = true, skip_nulls = true)`
/// The product: exact for integers.
inline constexpr Function prod{"prod"};

/// `mean(x, *, where = true, skip_nulls = true)`
/// The mean of numbers, durations or times. That of dates is a timestamp.
inline constexpr Function mean{"mean"};

/// `weighted_mean(x, w, *, where = true, skip_nulls = true)`
/// The mean of x with the weights w.
inline constexpr Function weighted_mean{"weighted_mean"};

/// `var(x, *, where = true, skip_nulls = true)`
/// The variance, over n - 1. Null for one value.
inline constexpr Function var{"var"};

/// `sd(x, *, where = true, skip_nulls = true)`
/// The standard deviation, over n - 1. Null for one value.
inline constexpr Function sd{"sd"};

/// `cov(x, y, *, where = true, skip_nulls = true)`
/// The covariance of the complete pairs, over n - 1.
inline constexpr Function cov{"cov"};

/// `cor(x, y, *, where = true, skip_nulls = true)`
/// Pearson's correlation of the complete pairs.
inline constexpr Function cor{"cor"};

/// `min(x, *, where = true, skip_nulls = true)`
/// The least value.
inline constexpr Function min{"min"};

/// `max(x, *, where = true, skip_nulls = true)`
/// The greatest value.
inline constexpr Function max{"max"};

/// `any(x, *, where = true, skip_nulls = true)`
/// Whether some value is true.
inline constexpr Function any{"any"};

/// `all(x, *, where = true, skip_nulls = true)`
/// Whether every value is true.
inline constexpr Function all{"all"};

/// `first(x, *, where = true, skip_nulls = false)`
/// The value on the first row.
inline constexpr Function first{"first"};

/// `last(x, *, where = true, skip_nulls = false)`
/// The value on the last row.
inline constexpr Function last{"last"};

/// `nth(x, i, *, where = true, skip_nulls = false)`
/// The value on row i, from 0, or from the end if negative. Null outside the group.
inline constexpr Function nth{"nth"};

/// `min_by(x, key, *, where = true, skip_nulls = true)`
/// x on the earliest row with the least key.
inline constexpr Function min_by{"min_by"};

/// `max_by(x, key, *, where = true, skip_nulls = true)`
/// x on the earliest row with the greatest key.
inline constexpr Function max_by{"max_by"};

/// `same(x, *, where = true, skip_nulls = true)`
/// The group's one value. More than one is an error.
inline constexpr Function same{"same"};

/// `median(x, *, where = true, skip_nulls = true)`
/// The middle value, or the mean of the middle two.
inline constexpr Function median{"median"};

/// `quantile(x, p, *, where = true, skip_nulls = true)`
/// The value a share p of the way through the sorted values, interpolated linearly.
inline constexpr Function quantile{"quantile"};

/// `n_distinct(x, *, where = true, skip_nulls = true)`
/// The number of different values that are not null.
inline constexpr Function n_distinct{"n_distinct"};

/// `mode(x, *, where = true, skip_nulls = true)`
/// The most frequent value. A tie goes to the earliest.
inline constexpr Function mode{"mode"};

/// `trapz(x, y, *, where = true, skip_nulls = true)`
/// The area under y along x, by trapezoids between rows in their order.
inline constexpr Function trapz{"trapz"};

/// `interp(at, x, y, *, where = true, skip_nulls = true)`
/// y where x is at, on the line between its neighbours. Beyond the ends, the end's y.
inline constexpr Function interp{"interp"};

/// `join_text(x, separator, *, where = true, skip_nulls = true)`
/// The texts in row order, with the separator between them.
inline constexpr Function join_text{"join_text"};

// Windows

/// `rank(key..)`
/// The row's place in sorted order, from 1. Ties share the lowest.
inline constexpr Function rank{"rank"};

/// `dense_rank(key..)`
/// Like rank, without gaps after ties.
inline constexpr Function dense_rank{"dense_rank"};

/// `ntile(key, n)`
/// Which of n equal parts of the sorted rows this one is in, from 1. Larger parts come first.
inline constexpr Function ntile{"ntile"};

/// `lag(x, n = 1, default = null, *, order_by = null)`
/// The value n rows earlier, or the default outside the group.
inline constexpr Function lag{"lag"};

/// `lead(x, n = 1, default = null, *, order_by = null)`
/// The value n rows later, or the default outside the group.
inline constexpr Function lead{"lead"};

/// `diff(x, n = 1, default = null, *, order_by = null)`
/// x less its value n rows earlier, or the default where there is no such row.
inline constexpr Function diff{"diff"};

/// `fill_forward(x, *, order_by = null)`
/// x, with each null replaced by the last value before it.
inline constexpr Function fill_forward{"fill_forward"};

/// `fill_backward(x, *, order_by = null)`
/// x, with each null replaced by the next value after it.
inline constexpr Function fill_backward{"fill_backward"};

/// `row_index(*, order_by = null)`
/// The row's position in its group, from 0.
inline constexpr Function row_index{"row_index"};

/// `cumsum(x, *, order_by = null)`
/// The sum so far.
inline constexpr Function cumsum{"cumsum"};

/// `cumprod(x, *, order_by = null)`
/// The product so far.
inline constexpr Function cumprod{"cumprod"};

/// `cummin(x, *, order_by = null)`
/// The least value so far.
inline constexpr Function cummin{"cummin"};

/// `cummax(x, *, order_by = null)`
/// The greatest value so far.
inline constexpr Function cummax{"cummax"};

/// `cummean(x, *, order_by = null)`
/// The mean so far.
inline constexpr Function cummean{"cummean"};

/// `ewm_mean(x, alpha, *, order_by = null)`
/// A mean that starts at the first value and moves a share alpha toward each next one.
inline constexpr Function ewm_mean{"ewm_mean"};

/// `run_id(x, *, order_by = null)`
/// The number of the run of equal values, from 0. Null counts as a value.
inline constexpr Function run_id{"run_id"};

/// `rolling_sum(x, width, min_count = null, *, order_by = null)`
/// The sum of the trailing window.
inline constexpr Function rolling_sum{"rolling_sum"};

/// `rolling_mean(x, width, min_count = null, *, order_by = null)`
/// The mean of the trailing window.
inline constexpr Function rolling_mean{"rolling_mean"};

/// `rolling_min(x, width, min_count = null, *, order_by = null)`
/// The least value of the trailing window.
inline constexpr Function rolling_min{"rolling_min"};

/// `rolling_max(x, width, min_count = null, *, order_by = null)`
/// The greatest value of the trailing window.
inline constexpr Function rolling_max{"rolling_max"};

/// `rolling_sd(x, width, min_count = null, *, order_by = null)`
/// The standard deviation of the trailing window.
inline constexpr Function rolling_sd{"rolling_sd"};

/// `rolling_median(x, width, min_count = null, *, order_by = null)`
/// The median of the trailing window.
inline constexpr Function rolling_median{"rolling_median"};

/// `over(e, key..)`
/// The value of e for each row when the table is grouped by the keys instead, or not at all.
inline constexpr Function over{"over"};

// Scalar functions

/// `is_null(x)`
/// Whether the value is missing.
inline constexpr Function is_null{"is_null"};

/// `if_else(condition, then, otherwise)`
/// One of two values, or null for a null condition. The branch that is not taken cannot fail.
inline constexpr Function if_else{"if_else"};

/// `case_when(condition_and_value.., default = null)`
/// The value after the first condition that is true. A null condition counts as false.
inline constexpr Function case_when{"case_when"};

/// `coalesce(x..)`
/// The first value that is not null.
inline constexpr Function coalesce{"coalesce"};

/// `clip(x, low = null, high = null)`
/// x, raised to low and then lowered to high. A null bound is no bound.
inline constexpr Function clip{"clip"};

/// `least(x..)`
/// The smallest of the values that are not null.
inline constexpr Function least{"least"};

/// `greatest(x..)`
/// The largest of the values that are not null.
inline constexpr Function greatest{"greatest"};

/// `abs(x)`
/// Absolute value.
inline constexpr Function abs{"abs"};

/// `sign(x)`
/// -1, 0 or 1.
inline constexpr Function sign{"sign"};

/// `round(x, digits = 0)`
/// The nearest value with so many decimals. A half goes to the even one.
inline constexpr Function round{"round"};

/// `floor(x)`
/// Rounds down.
inline constexpr Function floor{"floor"};

/// `ceil(x)`
/// Rounds up.
inline constexpr Function ceil{"ceil"};

/// `trunc(x)`
/// Rounds toward zero.
inline constexpr Function trunc{"trunc"};

/// `is_nan(x)`
/// Whether it is NaN, which is a value and not a null.
inline constexpr Function is_nan{"is_nan"};

/// `is_finite(x)`
/// Whether it is neither NaN nor infinite.
inline constexpr Function is_finite{"is_finite"};

/// `is_inf(x)`
/// Whether it is infinite, of either sign.
inline constexpr Function is_inf{"is_inf"};

/// `sqrt(x)`
/// Square root.
inline constexpr Function sqrt{"sqrt"};

/// `cbrt(x)`
/// Cube root.
inline constexpr Function cbrt{"cbrt"};

/// `exp(x)`
/// e to the power of x.
inline constexpr Function exp{"exp"};

/// `exp2(x)`
/// 2 to the power of x.
inline constexpr Function exp2{"exp2"};

/// `expm1(x)`
/// exp(x) - 1, accurate near 0.
inline constexpr Function expm1{"expm1"};

/// `log(x)`
/// Natural logarithm.
inline constexpr Function log{"log"};

/// `log2(x)`
/// Logarithm to base 2.
inline constexpr Function log2{"log2"};

/// `log10(x)`
/// Logarithm to base 10.
inline constexpr Function log10{"log10"};

/// `log1p(x)`
/// log(1 + x), accurate near 0.
inline constexpr Function log1p{"log1p"};

/// `sin(x)`
/// Sine of radians.
inline constexpr Function sin{"sin"};

/// `cos(x)`
/// Cosine of radians.
inline constexpr Function cos{"cos"};

/// `tan(x)`
/// Tangent of radians.
inline constexpr Function tan{"tan"};

/// `asin(x)`
/// Inverse sine.
inline constexpr Function asin{"asin"};

/// `acos(x)`
/// Inverse cosine.
inline constexpr Function acos{"acos"};

/// `atan(x)`
/// Inverse tangent.
inline constexpr Function atan{"atan"};

/// `atan2(y, x)`
/// The angle of the point (x, y).
inline constexpr Function atan2{"atan2"};

/// `sinh(x)`
/// Hyperbolic sine.
inline constexpr Function sinh{"sinh"};

/// `cosh(x)`
/// Hyperbolic cosine.
inline constexpr Function cosh{"cosh"};

/// `tanh(x)`
/// Hyperbolic tangent.
inline constexpr Function tanh{"tanh"};

/// `asinh(x)`
/// Inverse hyperbolic sine.
inline constexpr Function asinh{"asinh"};

/// `acosh(x)`
/// Inverse hyperbolic cosine.
inline constexpr Function acosh{"acosh"};

/// `atanh(x)`
/// Inverse hyperbolic tangent.
inline constexpr Function atanh{"atanh"};

/// `hypot(x, y)`
/// The distance of the point (x, y) from the origin.
inline constexpr Function hypot{"hypot"};

/// `degrees(x)`
/// Radians as degrees.
inline constexpr Function degrees{"degrees"};

/// `radians(x)`
/// Degrees as radians.
inline constexpr Function radians{"radians"};

/// `copysign(x, y)`
/// The size of x with the sign of y.
inline constexpr Function copysign{"copysign"};

/// `int(x, *, strict = true)`
/// A number, a boolean or text as an int64. Losing a value is an error, or null unless strict.
inline constexpr Function to_int{"int"};

/// `float(x, *, strict = true)`
/// A number, a boolean or text as the nearest float64.
inline constexpr Function to_float{"float"};

/// `cast(x, type, *, strict = true)`
/// As int and float, for any of "int8" to "int64", "uint8" to "uint64", "float32" and "float64".
inline constexpr Function cast{"cast"};

/// `decimal(x, scale, *, precision = 38, strict = true)`
/// A number or text as an exact decimal with scale digits after the point. Round it first if it has more.
inline constexpr Function decimal{"decimal"};

/// `bool(x, *, strict = true)`
/// 0 and 1, or the text true and false in any case, as a boolean.
inline constexpr Function to_bool{"bool"};

/// `type_of(x)`
/// The name of its type, as constant text.
inline constexpr Function type_of{"type_of"};

/// `text(x)`
/// Any plain value as text.
inline constexpr Function text{"text"};

/// `cut(x, breaks, labels = null)`
/// The bin [a, b) between neighbouring breaks that holds x, as an ordered dictionary, or null outside them. A
/// null as the first or last break leaves that end open.
inline constexpr Function cut{"cut"};

/// `length(x)`
/// The number of characters (Unicode code points) in a text.
inline constexpr Function length{"length"};

/// `starts_with(x, part)`
/// Whether it starts with the plain text part.
inline constexpr Function starts_with{"starts_with"};

/// `ends_with(x, part)`
/// Whether it ends with the plain text part.
inline constexpr Function ends_with{"ends_with"};

/// `contains(x, part)`
/// Whether the plain text part stands in it. For a pattern, use regex_contains.
inline constexpr Function contains{"contains"};

/// `find(x, part)`
/// The character, from 0, at which the plain text part first stands, or null if nowhere.
inline constexpr Function find{"find"};

/// `substring(x, start, stop = null)`
/// The characters that Python's x[start:stop] gives: from 0, or from the end if negative.
inline constexpr Function substring{"substring"};

/// `split_part(x, separator, index)`
/// What Python's x.split(separator)[index] gives, or null if there is no such part.
inline constexpr Function split_part{"split_part"};

/// `strip(x, characters = null)`
/// Without white space, or these characters, at both ends.
inline constexpr Function strip{"strip"};

/// `lstrip(x, characters = null)`
/// Without white space, or these characters, at the start.
inline constexpr Function lstrip{"lstrip"};

/// `rstrip(x, characters = null)`
/// Without white space, or these characters, at the end.
inline constexpr Function rstrip{"rstrip"};

/// `concat_text(x.., separator = "")`
/// Texts end to end, or null if one of them is. For two, a + b does the same.
inline constexpr Function concat_text{"concat_text"};

/// `replace(x, old, new, count = null)`
/// With new in place of the plain text old: everywhere, or the first count times. For a pattern, use
/// regex_replace.
inline constexpr Function replace{"replace"};

/// `pad_left(x, width, fill = " ")`
/// Filled at the start to at least width characters.
inline constexpr Function pad_left{"pad_left"};

/// `pad_right(x, width, fill = " ")`
/// Filled at the end to at least width characters.
inline constexpr Function pad_right{"pad_right"};

/// `lower(x)`
/// Text in lower case.
inline constexpr Function lower{"lower"};

/// `upper(x)`
/// Text in upper case.
inline constexpr Function upper{"upper"};

/// `regex_contains(x, pattern)`
/// Whether a regular expression matches anywhere in it. Anchor it with ^ and $.
inline constexpr Function regex_contains{"regex_contains"};

/// `regex_extract(x, pattern, group = null)`
/// A group of the first match, by number or name, or null if there is no match. By default the first group,
/// or the whole match (0) if the pattern has none.
inline constexpr Function regex_extract{"regex_extract"};

/// `regex_replace(x, pattern, new)`
/// With new in place of every match. In it, \1 stands for the first group, and so on.
inline constexpr Function regex_replace{"regex_replace"};

/// `regex_count(x, pattern)`
/// The number of matches that do not overlap.
inline constexpr Function regex_count{"regex_count"};

/// `date(x, *, strict = true)`
/// The date in text like "2024-01-31", or a timestamp's day in its zone. Unless strict, other text gives
/// null.
inline constexpr Function date{"date"};

/// `timestamp(x, zone = null, *, unit = null, ambiguous = "error", strict = true)`
/// The time in text like "2024-01-31 09:30", or a date's midnight, in "s", "ms", "us" (the usual unit) or
/// "ns". With a zone, a time that has none is taken as local to it, and one that has a zone is shown in it.
/// Where the clocks skip or repeat a time, ambiguous may be "earlier", "later" or "null".
inline constexpr Function timestamp{"timestamp"};

/// `local_time(x)`
/// What the clocks in a timestamp's zone show, as a timestamp with no zone.
inline constexpr Function local_time{"local_time"};

/// `time_of_day(x)`
/// The time in text like "09:30", or a timestamp's time in its zone.
inline constexpr Function time_of_day{"time_of_day"};

/// `duration(length)`
/// A length of time like "30m" or "1d 12h", in w, d, h, m, s, ms, us or ns.
inline constexpr Function duration{"duration"};

/// `total_seconds(x)`
/// A duration in seconds, as a float.
inline constexpr Function total_seconds{"total_seconds"};

/// `to_epoch(x, unit = "s")`
/// The whole "s", "ms", "us" or "ns" since 1970 began in UTC, rounded down.
inline constexpr Function to_epoch{"to_epoch"};

/// `from_epoch(x, unit = "s", zone = null)`
/// The timestamp so many units after 1970 began in UTC. Fractions count to the microsecond.
inline constexpr Function from_epoch{"from_epoch"};

/// `make_date(year, month, day)`
/// A date from its parts. An impossible one is an error.
inline constexpr Function make_date{"make_date"};

/// `make_time(hour, minute = 0, second = 0)`
/// A time of day from its parts. The second may have a fraction.
inline constexpr Function make_time{"make_time"};

/// `make_timestamp(year, month, day, hour = 0, minute = 0, second = 0, *, zone = null, ambiguous = "error")`
/// A timestamp from its parts, which are local to the zone.
inline constexpr Function make_timestamp{"make_timestamp"};

/// `year(x)`
/// The year of a date or timestamp.
inline constexpr Function year{"year"};

/// `quarter(x)`
/// The quarter of the year, 1 to 4.
inline constexpr Function quarter{"quarter"};

/// `month(x)`
/// The month, 1 to 12.
inline constexpr Function month{"month"};

/// `day(x)`
/// The day of the month, from 1.
inline constexpr Function day{"day"};

/// `day_of_year(x)`
/// The day of the year, from 1.
inline constexpr Function day_of_year{"day_of_year"};

/// `weekday(x)`
/// The day of the week as in Python: 0 for Monday to 6 for Sunday.
inline constexpr Function weekday{"weekday"};

/// `week(x)`
/// The ISO week, 1 to 53. Weeks start on Monday, and go with iso_year.
inline constexpr Function week{"week"};

/// `iso_year(x)`
/// The year that the ISO week belongs to.
inline constexpr Function iso_year{"iso_year"};

/// `hour(x)`
/// The hour of a timestamp or time, 0 to 23.
inline constexpr Function hour{"hour"};

/// `minute(x)`
/// The minute, 0 to 59.
inline constexpr Function minute{"minute"};

/// `second(x)`
/// The whole second, 0 to 59.
inline constexpr Function second{"second"};

/// `millisecond(x)`
/// The milliseconds since the whole second.
inline constexpr Function millisecond{"millisecond"};

/// `microsecond(x)`
/// The microseconds since the whole second.
inline constexpr Function microsecond{"microsecond"};

/// `nanosecond(x)`
/// The nanoseconds since the whole second.
inline constexpr Function nanosecond{"nanosecond"};

/// `truncate(x, unit)`
/// The start of the "year", "quarter", "month", "week" (Monday), "day", "hour", "minute" or "second" that
/// holds a time, or of a span like "15m", on its zone's clocks.
inline constexpr Function truncate{"truncate"};

/// `add_days(x, n)`
/// The same time on the clock, n days later.
inline constexpr Function add_days{"add_days"};

/// `add_months(x, n)`
/// The same day and time, n months later, or that month's last day if it is shorter.
inline constexpr Function add_months{"add_months"};

/// `parse_date(x, format, *, strict = true)`
/// The date in text of a format for strptime, like "%d/%m/%Y". Text that does not fit, or an impossible date,
/// is an error, or null unless strict.
inline constexpr Function parse_date{"parse_date"};

/// `parse_timestamp(x, format, zone = null, *, unit = "us", ambiguous = "error", strict = true)`
/// The same for a time, like "%d/%m/%Y %H:%M". It is local to the zone, unless the format has %z.
inline constexpr Function parse_timestamp{"parse_timestamp"};

/// `format_time(x, format)`
/// A date, time or timestamp as text, in a format for strftime like "%d %b %Y %H:%M".
inline constexpr Function format_time{"format_time"};

// Operators, keys and selectors

/// `x ** y`
/// x to the power of y.
inline constexpr Function pow{"**"};

/// `x // y`
/// The quotient, rounded down.
inline constexpr Function floor_divide{"//"};

/// `x in list({..})`
/// Whether x is one of the listed values.
inline constexpr Function is_in{"in"};

/// `desc(key)`
/// Reverses a key of sort, of a rank or of order_by.
inline constexpr Function desc{"desc"};

/// `closest(comparison, within = null)`
/// In a join's on, matches only the nearest row.
inline constexpr Function closest{"closest"};

/// `columns(regex)`
/// Stands for the non-group columns whose names match.
inline constexpr Function columns{"columns"};

}  // namespace shoal::fn

# To update: make generate
# fmt: off

from shoal import _types as t
from shoal._apply import apply as apply
from shoal._expr import Expr as Expr
from shoal._expr import across as across
from shoal._expr import closest as closest
from shoal._expr import col as col
from shoal._expr import columns as columns
from shoal._expr import desc as desc
from shoal._expr import lit as lit
from shoal._expr import numeric as numeric
from shoal._expr import parse as parse
from shoal._native import Error as Error
from shoal._native import set_threads as set_threads
from shoal._native import threads as threads
from shoal._table import LazyTable as LazyTable
from shoal._table import Table as Table
from shoal._table import read as read
from shoal._table import scan as scan

__version__: t.Text

def n(*, where: t.Condition = True, skip_nulls: t.Flag = True) -> Expr:
    """The number of rows. In `where`, a string is pipeline text."""
def count(x: t.Column, *, where: t.Condition = True, skip_nulls: t.Flag = True) -> Expr:
    """The number of values that are not null. In `where`, a string is pipeline text."""
def sum(x: t.Column, *, where: t.Condition = True, skip_nulls: t.Flag = True) -> Expr:
    """The sum: exact for integers and decimals, with booleans as 0 and 1. In `where`, a string is pipeline
    text."""
def prod(x: t.Column, *, where: t.Condition = True, skip_nulls: t.Flag = True) -> Expr:
    """The product: exact for integers. In `where`, a string is pipeline text."""
def mean(x: t.Column, *, where: t.Condition = True, skip_nulls: t.Flag = True) -> Expr:
    """The mean of numbers, durations or times. That of dates is a timestamp. In `where`, a string is pipeline
    text."""
def weighted_mean(x: t.Column, w: t.Column, *, where: t.Condition = True, skip_nulls: t.Flag = True) -> Expr:
    """The mean of x with the weights w. In `where`, a string is pipeline text."""
def var(x: t.Column, *, where: t.Condition = True, skip_nulls: t.Flag = True) -> Expr:
    """The variance, over n - 1. Null for one value. In `where`, a string is pipeline text."""
def sd(x: t.Column, *, where: t.Condition = True, skip_nulls: t.Flag = True) -> Expr:
    """The standard deviation, over n - 1. Null for one value. In `where`, a string is pipeline text."""
def cov(x: t.Column, y: t.Column, *, where: t.Condition = True, skip_nulls: t.Flag = True) -> Expr:
    """The covariance of the complete pairs, over n - 1. In `where`, a string is pipeline text."""
def cor(x: t.Column, y: t.Column, *, where: t.Condition = True, skip_nulls: t.Flag = True) -> Expr:
    """Pearson's correlation of the complete pairs. In `where`, a string is pipeline text."""
def min(x: t.Column, *, where: t.Condition = True, skip_nulls: t.Flag = True) -> Expr:
    """The least value. In `where`, a string is pipeline text."""
def max(x: t.Column, *, where: t.Condition = True, skip_nulls: t.Flag = True) -> Expr:
    """The greatest value. In `where`, a string is pipeline text."""
def any(x: t.Column, *, where: t.Condition = True, skip_nulls: t.Flag = True) -> Expr:
    """Whether some value is true. In `where`, a string is pipeline text."""
def all(x: t.Column, *, where: t.Condition = True, skip_nulls: t.Flag = True) -> Expr:
    """Whether every value is true. In `where`, a string is pipeline text."""
def first(x: t.Column, *, where: t.Condition = True, skip_nulls: t.Flag = False) -> Expr:
    """The value on the first row. In `where`, a string is pipeline text."""
def last(x: t.Column, *, where: t.Condition = True, skip_nulls: t.Flag = False) -> Expr:
    """The value on the last row. In `where`, a string is pipeline text."""
def nth(x: t.Column, i: t.Whole, *, where: t.Condition = True, skip_nulls: t.Flag = False) -> Expr:
    """The value on row i, from 0, or from the end if negative. Null outside the group. In `where`, a string
    is pipeline text."""
def min_by(x: t.Column, key: t.Name, *, where: t.Condition = True, skip_nulls: t.Flag = True) -> Expr:
    """x on the earliest row with the least key. In `key`, a string is a column's name. In `where`, a string
    is pipeline text."""
def max_by(x: t.Column, key: t.Name, *, where: t.Condition = True, skip_nulls: t.Flag = True) -> Expr:
    """x on the earliest row with the greatest key. In `key`, a string is a column's name. In `where`, a
    string is pipeline text."""
def same(x: t.Column, *, where: t.Condition = True, skip_nulls: t.Flag = True) -> Expr:
    """The group's one value. More than one is an error. In `where`, a string is pipeline text."""
def median(x: t.Column, *, where: t.Condition = True, skip_nulls: t.Flag = True) -> Expr:
    """The middle value, or the mean of the middle two. In `where`, a string is pipeline text."""
def quantile(x: t.Column, p: t.Value, *, where: t.Condition = True, skip_nulls: t.Flag = True) -> Expr:
    """The value a share p of the way through the sorted values, interpolated linearly. In `where`, a string
    is pipeline text."""
def n_distinct(x: t.Column, *, where: t.Condition = True, skip_nulls: t.Flag = True) -> Expr:
    """The number of different values that are not null. In `where`, a string is pipeline text."""
def mode(x: t.Column, *, where: t.Condition = True, skip_nulls: t.Flag = True) -> Expr:
    """The most frequent value. A tie goes to the earliest. In `where`, a string is pipeline text."""
def trapz(x: t.Column, y: t.Column, *, where: t.Condition = True, skip_nulls: t.Flag = True) -> Expr:
    """The area under y along x, by trapezoids between rows in their order. In `where`, a string is pipeline
    text."""
def interp(
    at: t.Value,
    x: t.Column,
    y: t.Column,
    *,
    where: t.Condition = True,
    skip_nulls: t.Flag = True,
) -> Expr:
    """y where x is at, on the line between its neighbours. Beyond the ends, the end's y. In `where`, a string
    is pipeline text."""
def join_text(
    x: t.Column,
    separator: t.Value,
    *,
    where: t.Condition = True,
    skip_nulls: t.Flag = True,
) -> Expr:
    """The texts in row order, with the separator between them. In `where`, a string is pipeline text."""
def rank(*keys: t.Name) -> Expr:
    """The row's place in sorted order, from 1. Ties share the lowest. In `keys`, a string is a column's
    name."""
def dense_rank(*keys: t.Name) -> Expr:
    """Like rank, without gaps after ties. In `keys`, a string is a column's name."""
def ntile(key: t.Name, n: t.Whole) -> Expr:
    """Which of n equal parts of the sorted rows this one is in, from 1. Larger parts come first. In `key`, a
    string is a column's name."""
def lag(x: t.Column, n: t.Whole = 1, default: t.Value = None, *, order_by: t.Name | None = None) -> Expr:
    """The value n rows earlier, or the default outside the group. In `order_by`, a string is a column's
    name."""
def lead(x: t.Column, n: t.Whole = 1, default: t.Value = None, *, order_by: t.Name | None = None) -> Expr:
    """The value n rows later, or the default outside the group. In `order_by`, a string is a column's
    name."""
def diff(x: t.Column, n: t.Whole = 1, default: t.Value = None, *, order_by: t.Name | None = None) -> Expr:
    """x less its value n rows earlier, or the default where there is no such row. In `order_by`, a string is
    a column's name."""
def fill_forward(x: t.Column, *, order_by: t.Name | None = None) -> Expr:
    """x, with each null replaced by the last value before it. In `order_by`, a string is a column's name."""
def fill_backward(x: t.Column, *, order_by: t.Name | None = None) -> Expr:
    """x, with each null replaced by the next value after it. In `order_by`, a string is a column's name."""
def row_index(*, order_by: t.Name | None = None) -> Expr:
    """The row's position in its group, from 0. In `order_by`, a string is a column's name."""
def cumsum(x: t.Column, *, order_by: t.Name | None = None) -> Expr:
    """The sum so far. In `order_by`, a string is a column's name."""
def cumprod(x: t.Column, *, order_by: t.Name | None = None) -> Expr:
    """The product so far. In `order_by`, a string is a column's name."""
def cummin(x: t.Column, *, order_by: t.Name | None = None) -> Expr:
    """The least value so far. In `order_by`, a string is a column's name."""
def cummax(x: t.Column, *, order_by: t.Name | None = None) -> Expr:
    """The greatest value so far. In `order_by`, a string is a column's name."""
def cummean(x: t.Column, *, order_by: t.Name | None = None) -> Expr:
    """The mean so far. In `order_by`, a string is a column's name."""
def ewm_mean(x: t.Column, alpha: t.Value, *, order_by: t.Name | None = None) -> Expr:
    """A mean that starts at the first value and moves a share alpha toward each next one. In `order_by`, a
    string is a column's name."""
def run_id(x: t.Column, *, order_by: t.Name | None = None) -> Expr:
    """The number of the run of equal values, from 0. Null counts as a value. In `order_by`, a string is a
    column's name."""
def rolling_sum(
    x: t.Column,
    width: t.Value,
    min_count: t.Value = None,
    *,
    order_by: t.Name | None = None,
) -> Expr:
    """The sum of the trailing window. In `order_by`, a string is a column's name."""
def rolling_mean(
    x: t.Column,
    width: t.Value,
    min_count: t.Value = None,
    *,
    order_by: t.Name | None = None,
) -> Expr:
    """The mean of the trailing window. In `order_by`, a string is a column's name."""
def rolling_min(
    x: t.Column,
    width: t.Value,
    min_count: t.Value = None,
    *,
    order_by: t.Name | None = None,
) -> Expr:
    """The least value of the trailing window. In `order_by`, a string is a column's name."""
def rolling_max(
    x: t.Column,
    width: t.Value,
    min_count: t.Value = None,
    *,
    order_by: t.Name | None = None,
) -> Expr:
    """The greatest value of the trailing window. In `order_by`, a string is a column's name."""
def rolling_sd(
    x: t.Column,
    width: t.Value,
    min_count: t.Value = None,
    *,
    order_by: t.Name | None = None,
) -> Expr:
    """The standard deviation of the trailing window. In `order_by`, a string is a column's name."""
def rolling_median(
    x: t.Column,
    width: t.Value,
    min_count: t.Value = None,
    *,
    order_by: t.Name | None = None,
) -> Expr:
    """The median of the trailing window. In `order_by`, a string is a column's name."""
def is_null(x: t.Value) -> Expr:
    """Whether the value is missing."""
def if_else(condition: t.Condition, then: t.Value, otherwise: t.Value) -> Expr:
    """One of two values, or null for a null condition. The branch that is not taken cannot fail. In
    `condition`, a string is pipeline text."""
def case_when(*condition_and_values: t.Value, default: t.Value = None) -> Expr:
    """The value after the first condition that is true. A null condition counts as false."""
def coalesce(*xs: t.Value) -> Expr:
    """The first value that is not null."""
def clip(x: t.Value, low: t.Value = None, high: t.Value = None) -> Expr:
    """x, raised to low and then lowered to high. A null bound is no bound."""
def least(*xs: t.Value) -> Expr:
    """The smallest of the values that are not null."""
def greatest(*xs: t.Value) -> Expr:
    """The largest of the values that are not null."""
def abs(x: t.Value) -> Expr:
    """Absolute value."""
def sign(x: t.Value) -> Expr:
    """-1, 0 or 1."""
def round(x: t.Value, digits: t.Value = 0) -> Expr:
    """The nearest value with so many decimals. A half goes to the even one."""
def floor(x: t.Value) -> Expr:
    """Rounds down."""
def ceil(x: t.Value) -> Expr:
    """Rounds up."""
def trunc(x: t.Value) -> Expr:
    """Rounds toward zero."""
def is_nan(x: t.Value) -> Expr:
    """Whether it is NaN, which is a value and not a null."""
def is_finite(x: t.Value) -> Expr:
    """Whether it is neither NaN nor infinite."""
def is_inf(x: t.Value) -> Expr:
    """Whether it is infinite, of either sign."""
def sqrt(x: t.Value) -> Expr:
    """Square root."""
def cbrt(x: t.Value) -> Expr:
    """Cube root."""
def exp(x: t.Value) -> Expr:
    """e to the power of x."""
def exp2(x: t.Value) -> Expr:
    """2 to the power of x."""
def expm1(x: t.Value) -> Expr:
    """exp(x) - 1, accurate near 0."""
def log(x: t.Value) -> Expr:
    """Natural logarithm."""
def log2(x: t.Value) -> Expr:
    """Logarithm to base 2."""
def log10(x: t.Value) -> Expr:
    """Logarithm to base 10."""
def log1p(x: t.Value) -> Expr:
    """log(1 + x), accurate near 0."""
def sin(x: t.Value) -> Expr:
    """Sine of radians."""
def cos(x: t.Value) -> Expr:
    """Cosine of radians."""
def tan(x: t.Value) -> Expr:
    """Tangent of radians."""
def asin(x: t.Value) -> Expr:
    """Inverse sine."""
def acos(x: t.Value) -> Expr:
    """Inverse cosine."""
def atan(x: t.Value) -> Expr:
    """Inverse tangent."""
def atan2(y: t.Value, x: t.Value) -> Expr:
    """The angle of the point (x, y)."""
def sinh(x: t.Value) -> Expr:
    """Hyperbolic sine."""
def cosh(x: t.Value) -> Expr:
    """Hyperbolic cosine."""
def tanh(x: t.Value) -> Expr:
    """Hyperbolic tangent."""
def asinh(x: t.Value) -> Expr:
    """Inverse hyperbolic sine."""
def acosh(x: t.Value) -> Expr:
    """Inverse hyperbolic cosine."""
def atanh(x: t.Value) -> Expr:
    """Inverse hyperbolic tangent."""
def hypot(x: t.Value, y: t.Value) -> Expr:
    """The distance of the point (x, y) from the origin."""
def degrees(x: t.Value) -> Expr:
    """Radians as degrees."""
def radians(x: t.Value) -> Expr:
    """Degrees as radians."""
def copysign(x: t.Value, y: t.Value) -> Expr:
    """The size of x with the sign of y."""
def int(x: t.Value, *, strict: t.Flag = True) -> Expr:
    """A number, a boolean or text as an int64. Losing a value is an error, or null unless strict."""
def float(x: t.Value, *, strict: t.Flag = True) -> Expr:
    """A number, a boolean or text as the nearest float64."""
def cast(x: t.Value, type: t.Value, *, strict: t.Flag = True) -> Expr:
    """As int and float, for any of 'int8' to 'int64', 'uint8' to 'uint64', 'float32' and 'float64'."""
def decimal(x: t.Value, scale: t.Value, *, precision: t.Value = 38, strict: t.Flag = True) -> Expr:
    """A number or text as an exact decimal with scale digits after the point. Round it first if it has
    more."""
def bool(x: t.Value, *, strict: t.Flag = True) -> Expr:
    """0 and 1, or the text true and false in any case, as a boolean."""
def type_of(x: t.Value) -> Expr:
    """The name of its type, as constant text."""
def text(x: t.Value) -> Expr:
    """Any plain value as text."""
def cut(x: t.Value, breaks: t.Value, labels: t.Value = None) -> Expr:
    """The bin [a, b) between neighbouring breaks that holds x, as an ordered dictionary, or null outside
    them. A null as the first or last break leaves that end open."""
def length(x: t.Value) -> Expr:
    """The number of characters (Unicode code points) in a text."""
def starts_with(x: t.Value, part: t.Value) -> Expr:
    """Whether it starts with the plain text part."""
def ends_with(x: t.Value, part: t.Value) -> Expr:
    """Whether it ends with the plain text part."""
def contains(x: t.Value, part: t.Value) -> Expr:
    """Whether the plain text part stands in it. For a pattern, use regex_contains."""
def find(x: t.Value, part: t.Value) -> Expr:
    """The character, from 0, at which the plain text part first stands, or null if nowhere."""
def substring(x: t.Value, start: t.Value, stop: t.Value = None) -> Expr:
    """The characters that Python's x[start:stop] gives: from 0, or from the end if negative."""
def split_part(x: t.Value, separator: t.Value, index: t.Value) -> Expr:
    """What Python's x.split(separator)[index] gives, or null if there is no such part."""
def strip(x: t.Value, characters: t.Value = None) -> Expr:
    """Without white space, or these characters, at both ends."""
def lstrip(x: t.Value, characters: t.Value = None) -> Expr:
    """Without white space, or these characters, at the start."""
def rstrip(x: t.Value, characters: t.Value = None) -> Expr:
    """Without white space, or these characters, at the end."""
def concat_text(*xs: t.Value, separator: t.Value = "") -> Expr:
    """Texts end to end, or null if one of them is. For two, a + b does the same."""
def replace(x: t.Value, old: t.Value, new: t.Value, count: t.Value = None) -> Expr:
    """With new in place of the plain text old: everywhere, or the first count times. For a pattern, use
    regex_replace."""
def pad_left(x: t.Value, width: t.Value, fill: t.Value = " ") -> Expr:
    """Filled at the start to at least width characters."""
def pad_right(x: t.Value, width: t.Value, fill: t.Value = " ") -> Expr:
    """Filled at the end to at least width characters."""
def lower(x: t.Value) -> Expr:
    """Text in lower case."""
def upper(x: t.Value) -> Expr:
    """Text in upper case."""
def regex_contains(x: t.Value, pattern: t.Value) -> Expr:
    """Whether a regular expression matches anywhere in it. Anchor it with ^ and $."""
def regex_extract(x: t.Value, pattern: t.Value, group: t.Value = None) -> Expr:
    """A group of the first match, by number or name, or null if there is no match. By default the first
    group, or the whole match (0) if the pattern has none."""
def regex_replace(x: t.Value, pattern: t.Value, new: t.Value) -> Expr:
    """With new in place of every match. In it, \\1 stands for the first group, and so on."""
def regex_count(x: t.Value, pattern: t.Value) -> Expr:
    """The number of matches that do not overlap."""
def date(x: t.Value, *, strict: t.Flag = True) -> Expr:
    """The date in text like '2024-01-31', or a timestamp's day in its zone. Unless strict, other text gives
    null."""
def timestamp(
    x: t.Value,
    zone: t.Value = None,
    *,
    unit: t.Value = None,
    ambiguous: t.Value = "error",
    strict: t.Flag = True,
) -> Expr:
    """The time in text like '2024-01-31 09:30', or a date's midnight, in 's', 'ms', 'us' (the usual unit) or
    'ns'. With a zone, a time that has none is taken as local to it, and one that has a zone is shown in it.
    Where the clocks skip or repeat a time, ambiguous may be 'earlier', 'later' or 'null'."""
def local_time(x: t.Value) -> Expr:
    """What the clocks in a timestamp's zone show, as a timestamp with no zone."""
def time_of_day(x: t.Value) -> Expr:
    """The time in text like '09:30', or a timestamp's time in its zone."""
def duration(length: t.Value) -> Expr:
    """A length of time like '30m' or '1d 12h', in w, d, h, m, s, ms, us or ns."""
def total_seconds(x: t.Value) -> Expr:
    """A duration in seconds, as a float."""
def to_epoch(x: t.Value, unit: t.Value = "s") -> Expr:
    """The whole 's', 'ms', 'us' or 'ns' since 1970 began in UTC, rounded down."""
def from_epoch(x: t.Value, unit: t.Value = "s", zone: t.Value = None) -> Expr:
    """The timestamp so many units after 1970 began in UTC. Fractions count to the microsecond."""
def make_date(year: t.Value, month: t.Value, day: t.Value) -> Expr:
    """A date from its parts. An impossible one is an error."""
def make_time(hour: t.Value, minute: t.Value = 0, second: t.Value = 0) -> Expr:
    """A time of day from its parts. The second may have a fraction."""
def make_timestamp(
    year: t.Value,
    month: t.Value,
    day: t.Value,
    hour: t.Value = 0,
    minute: t.Value = 0,
    second: t.Value = 0,
    *,
    zone: t.Value = None,
    ambiguous: t.Value = "error",
) -> Expr:
    """A timestamp from its parts, which are local to the zone."""
def year(x: t.Value) -> Expr:
    """The year of a date or timestamp."""
def quarter(x: t.Value) -> Expr:
    """The quarter of the year, 1 to 4."""
def month(x: t.Value) -> Expr:
    """The month, 1 to 12."""
def day(x: t.Value) -> Expr:
    """The day of the month, from 1."""
def day_of_year(x: t.Value) -> Expr:
    """The day of the year, from 1."""
def weekday(x: t.Value) -> Expr:
    """The day of the week as in Python: 0 for Monday to 6 for Sunday."""
def week(x: t.Value) -> Expr:
    """The ISO week, 1 to 53. Weeks start on Monday, and go with iso_year."""
def iso_year(x: t.Value) -> Expr:
    """The year that the ISO week belongs to."""
def hour(x: t.Value) -> Expr:
    """The hour of a timestamp or time, 0 to 23."""
def minute(x: t.Value) -> Expr:
    """The minute, 0 to 59."""
def second(x: t.Value) -> Expr:
    """The whole second, 0 to 59."""
def millisecond(x: t.Value) -> Expr:
    """The milliseconds since the whole second."""
def microsecond(x: t.Value) -> Expr:
    """The microseconds since the whole second."""
def nanosecond(x: t.Value) -> Expr:
    """The nanoseconds since the whole second."""
def truncate(x: t.Value, unit: t.Value) -> Expr:
    """The start of the 'year', 'quarter', 'month', 'week' (Monday), 'day', 'hour', 'minute' or 'second' that
    holds a time, or of a span like '15m', on its zone's clocks."""
def add_days(x: t.Value, n: t.Value) -> Expr:
    """The same time on the clock, n days later."""
def add_months(x: t.Value, n: t.Value) -> Expr:
    """The same day and time, n months later, or that month's last day if it is shorter."""
def parse_date(x: t.Value, format: t.Value, *, strict: t.Flag = True) -> Expr:
    """The date in text of a format for strptime, like '%d/%m/%Y'. Text that does not fit, or an impossible
    date, is an error, or null unless strict."""
def parse_timestamp(
    x: t.Value,
    format: t.Value,
    zone: t.Value = None,
    *,
    unit: t.Value = "us",
    ambiguous: t.Value = "error",
    strict: t.Flag = True,
) -> Expr:
    """The same for a time, like '%d/%m/%Y %H:%M'. It is local to the zone, unless the format has %z."""
def format_time(x: t.Value, format: t.Value) -> Expr:
    """A date, time or timestamp as text, in a format for strftime like '%d %b %Y %H:%M'."""
def over(e: t.Column, *keys: t.Name) -> Expr:
    """The value of e for each row when the table is grouped by the keys instead, or not at all. In `keys`, a
    string is a column's name."""

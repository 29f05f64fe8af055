# To update: make generate
# fmt: off

from typing import Generic, TypeVar

from shoal import _types as t
from shoal._expr import Expr

Result = TypeVar("Result")

class Functions:
    def count(self, /, *, where: t.Condition = True, skip_nulls: t.Flag = True) -> Expr:
        """The number of values that are not null. In `where`, a string is pipeline text."""
    def sum(self, /, *, where: t.Condition = True, skip_nulls: t.Flag = True) -> Expr:
        """The sum: exact for integers and decimals, with booleans as 0 and 1. In `where`, a string is
        pipeline text."""
    def prod(self, /, *, where: t.Condition = True, skip_nulls: t.Flag = True) -> Expr:
        """The product: exact for integers. In `where`, a string is pipeline text."""
    def mean(self, /, *, where: t.Condition = True, skip_nulls: t.Flag = True) -> Expr:
        """The mean of numbers, durations or times. That of dates is a timestamp. In `where`, a string is
        pipeline text."""
    def weighted_mean(self, /, w: t.Column, *, where: t.Condition = True, skip_nulls: t.Flag = True) -> Expr:
        """The mean of x with the weights w. In `where`, a string is pipeline text."""
    def sd(self, /, *, where: t.Condition = True, skip_nulls: t.Flag = True) -> Expr:
        """The standard deviation, over n - 1. Null for one value. In `where`, a string is pipeline text."""
    def cov(self, /, y: t.Column, *, where: t.Condition = True, skip_nulls: t.Flag = True) -> Expr:
        """The covariance of the complete pairs, over n - 1. In `where`, a string is pipeline text."""
    def cor(self, /, y: t.Column, *, where: t.Condition = True, skip_nulls: t.Flag = True) -> Expr:
        """Pearson's correlation of the complete pairs. In `where`, a string is pipeline text."""
    def min(self, /, *, where: t.Condition = True, skip_nulls: t.Flag = True) -> Expr:
        """The least value. In `where`, a string is pipeline text."""
    def max(self, /, *, where: t.Condition = True, skip_nulls: t.Flag = True) -> Expr:
        """The greatest value. In `where`, a string is pipeline text."""
    def any(self, /, *, where: t.Condition = True, skip_nulls: t.Flag = True) -> Expr:
        """Whether some value is true. In `where`, a string is pipeline text."""
    def all(self, /, *, where: t.Condition = True, skip_nulls: t.Flag = True) -> Expr:
        """Whether every value is true. In `where`, a string is pipeline text."""
    def first(self, /, *, where: t.Condition = True, skip_nulls: t.Flag = False) -> Expr:
        """The value on the first row. In `where`, a string is pipeline text."""
    def last(self, /, *, where: t.Condition = True, skip_nulls: t.Flag = False) -> Expr:
        """The value on the last row. In `where`, a string is pipeline text."""
    def nth(self, /, i: t.Whole, *, where: t.Condition = True, skip_nulls: t.Flag = False) -> Expr:
        """The value on row i, from 0, or from the end if negative. Null outside the group. In `where`, a
        string is pipeline text."""
    def min_by(self, /, key: t.Name, *, where: t.Condition = True, skip_nulls: t.Flag = True) -> Expr:
        """x on the earliest row with the least key. In `key`, a string is a column's name. In `where`, a
        string is pipeline text."""
    def max_by(self, /, key: t.Name, *, where: t.Condition = True, skip_nulls: t.Flag = True) -> Expr:
        """x on the earliest row with the greatest key. In `key`, a string is a column's name. In `where`, a
        string is pipeline text."""
    def same(self, /, *, where: t.Condition = True, skip_nulls: t.Flag = True) -> Expr:
        """The group's one value. More than one is an error. In `where`, a string is pipeline text."""
    def median(self, /, *, where: t.Condition = True, skip_nulls: t.Flag = True) -> Expr:
        """The middle value, or the mean of the middle two. In `where`, a string is pipeline text."""
    def quantile(self, /, p: t.Value, *, where: t.Condition = True, skip_nulls: t.Flag = True) -> Expr:
        """The value a share p of the way through the sorted values, interpolated linearly. In `where`, a
        string is pipeline text."""
    def n_distinct(self, /, *, where: t.Condition = True, skip_nulls: t.Flag = True) -> Expr:
        """The number of different values that are not null. In `where`, a string is pipeline text."""
    def mode(self, /, *, where: t.Condition = True, skip_nulls: t.Flag = True) -> Expr:
        """The most frequent value. A tie goes to the earliest. In `where`, a string is pipeline text."""
    def trapz(self, /, y: t.Column, *, where: t.Condition = True, skip_nulls: t.Flag = True) -> Expr:
        """The area under y along x, by trapezoids between rows in their order. In `where`, a string is
        pipeline text."""
    def interp(
        self, /,
        x: t.Column,
        y: t.Column,
        *,
        where: t.Condition = True,
        skip_nulls: t.Flag = True,
    ) -> Expr:
        """y where x is at, on the line between its neighbours. Beyond the ends, the end's y. In `where`, a
        string is pipeline text."""
    def join_text(
        self, /,
        separator: t.Value,
        *,
        where: t.Condition = True,
        skip_nulls: t.Flag = True,
    ) -> Expr:
        """The texts in row order, with the separator between them. In `where`, a string is pipeline text."""
    def rank(self, /, *keys: t.Name) -> Expr:
        """The row's place in sorted order, from 1. Ties share the lowest. In `keys`, a string is a column's
        name."""
    def dense_rank(self, /, *keys: t.Name) -> Expr:
        """Like rank, without gaps after ties. In `keys`, a string is a column's name."""
    def ntile(self, /, n: t.Whole) -> Expr:
        """Which of n equal parts of the sorted rows this one is in, from 1. Larger parts come first. In
        `key`, a string is a column's name."""
    def lag(self, /, n: t.Whole = 1, default: t.Value = None, *, order_by: t.Name | None = None) -> Expr:
        """The value n rows earlier, or the default outside the group. In `order_by`, a string is a column's
        name."""
    def lead(self, /, n: t.Whole = 1, default: t.Value = None, *, order_by: t.Name | None = None) -> Expr:
        """The value n rows later, or the default outside the group. In `order_by`, a string is a column's
        name."""
    def diff(self, /, n: t.Whole = 1, default: t.Value = None, *, order_by: t.Name | None = None) -> Expr:
        """x less its value n rows earlier, or the default where there is no such row. In `order_by`, a string
        is a column's name."""
    def fill_forward(self, /, *, order_by: t.Name | None = None) -> Expr:
        """x, with each null replaced by the last value before it. In `order_by`, a string is a column's
        name."""
    def fill_backward(self, /, *, order_by: t.Name | None = None) -> Expr:
        """x, with each null replaced by the next value after it. In `order_by`, a string is a column's
        name."""
    def cumsum(self, /, *, order_by: t.Name | None = None) -> Expr:
        """The sum so far. In `order_by`, a string is a column's name."""
    def cumprod(self, /, *, order_by: t.Name | None = None) -> Expr:
        """The product so far. In `order_by`, a string is a column's name."""
    def cummin(self, /, *, order_by: t.Name | None = None) -> Expr:
        """The least value so far. In `order_by`, a string is a column's name."""
    def cummax(self, /, *, order_by: t.Name | None = None) -> Expr:
        """The greatest value so far. In `order_by`, a string is a column's name."""
    def cummean(self, /, *, order_by: t.Name | None = None) -> Expr:
        """The mean so far. In `order_by`, a string is a column's name."""
    def ewm_mean(self, /, alpha: t.Value, *, order_by: t.Name | None = None) -> Expr:
        """A mean that starts at the first value and moves a share alpha toward each next one. In `order_by`,
        a string is a column's name."""
    def run_id(self, /, *, order_by: t.Name | None = None) -> Expr:
        """The number of the run of equal values, from 0. Null counts as a value. In `order_by`, a string is a
        column's name."""
    def rolling_sum(
        self, /,
        width: t.Value,
        min_count: t.Value = None,
        *,
        order_by: t.Name | None = None,
    ) -> Expr:
        """The sum of the trailing window. In `order_by`, a string is a column's name."""
    def rolling_mean(
        self, /,
        width: t.Value,
        min_count: t.Value = None,
        *,
        order_by: t.Name | None = None,
    ) -> Expr:
        """The mean of the trailing window. In `order_by`, a string is a column's name."""
    def rolling_min(
        self, /,
        width: t.Value,
        min_count: t.Value = None,
        *,
        order_by: t.Name | None = None,
    ) -> Expr:
        """The least value of the trailing window. In `order_by`, a string is a column's name."""
    def rolling_max(
        self, /,
        width: t.Value,
        min_count: t.Value = None,
        *,
        order_by: t.Name | None = None,
    ) -> Expr:
        """The greatest value of the trailing window. In `order_by`, a string is a column's name."""
    def rolling_sd(
        self, /,
        width: t.Value,
        min_count: t.Value = None,
        *,
        order_by: t.Name | None = None,
    ) -> Expr:
        """The standard deviation of the trailing window. In `order_by`, a string is a column's name."""
    def rolling_median(
        self, /,
        width: t.Value,
        min_count: t.Value = None,
        *,
        order_by: t.Name | None = None,
    ) -> Expr:
        """The median of the trailing window. In `order_by`, a string is a column's name."""
    def is_null(self, /) -> Expr:
        """Whether the value is missing."""
    def if_else(self, /, then: t.Value, otherwise: t.Value) -> Expr:
        """One of two values, or null for a null condition. The branch that is not taken cannot fail. In
        `condition`, a string is pipeline text."""
    def case_when(self, /, *condition_and_values: t.Value, default: t.Value = None) -> Expr:
        """The value after the first condition that is true. A null condition counts as false."""
    def coalesce(self, /, *xs: t.Value) -> Expr:
        """The first value that is not null."""
    def clip(self, /, low: t.Value = None, high: t.Value = None) -> Expr:
        """x, raised to low and then lowered to high. A null bound is no bound."""
    def least(self, /, *xs: t.Value) -> Expr:
        """The smallest of the values that are not null."""
    def greatest(self, /, *xs: t.Value) -> Expr:
        """The largest of the values that are not null."""
    def abs(self, /) -> Expr:
        """Absolute value."""
    def sign(self, /) -> Expr:
        """-1, 0 or 1."""
    def round(self, /, digits: t.Value = 0) -> Expr:
        """The nearest value with so many decimals. A half goes to the even one."""
    def floor(self, /) -> Expr:
        """Rounds down."""
    def ceil(self, /) -> Expr:
        """Rounds up."""
    def trunc(self, /) -> Expr:
        """Rounds toward zero."""
    def is_nan(self, /) -> Expr:
        """Whether it is NaN, which is a value and not a null."""
    def is_finite(self, /) -> Expr:
        """Whether it is neither NaN nor infinite."""
    def is_inf(self, /) -> Expr:
        """Whether it is infinite, of either sign."""
    def sqrt(self, /) -> Expr:
        """Square root."""
    def cbrt(self, /) -> Expr:
        """Cube root."""
    def exp(self, /) -> Expr:
        """e to the power of x."""
    def exp2(self, /) -> Expr:
        """2 to the power of x."""
    def expm1(self, /) -> Expr:
        """exp(x) - 1, accurate near 0."""
    def log(self, /) -> Expr:
        """Natural logarithm."""
    def log2(self, /) -> Expr:
        """Logarithm to base 2."""
    def log10(self, /) -> Expr:
        """Logarithm to base 10."""
    def log1p(self, /) -> Expr:
        """log(1 + x), accurate near 0."""
    def sin(self, /) -> Expr:
        """Sine of radians."""
    def cos(self, /) -> Expr:
        """Cosine of radians."""
    def tan(self, /) -> Expr:
        """Tangent of radians."""
    def asin(self, /) -> Expr:
        """Inverse sine."""
    def acos(self, /) -> Expr:
        """Inverse cosine."""
    def atan(self, /) -> Expr:
        """Inverse tangent."""
    def atan2(self, /, x: t.Value) -> Expr:
        """The angle of the point (x, y)."""
    def sinh(self, /) -> Expr:
        """Hyperbolic sine."""
    def cosh(self, /) -> Expr:
        """Hyperbolic cosine."""
    def tanh(self, /) -> Expr:
        """Hyperbolic tangent."""
    def asinh(self, /) -> Expr:
        """Inverse hyperbolic sine."""
    def acosh(self, /) -> Expr:
        """Inverse hyperbolic cosine."""
    def atanh(self, /) -> Expr:
        """Inverse hyperbolic tangent."""
    def hypot(self, /, y: t.Value) -> Expr:
        """The distance of the point (x, y) from the origin."""
    def degrees(self, /) -> Expr:
        """Radians as degrees."""
    def radians(self, /) -> Expr:
        """Degrees as radians."""
    def copysign(self, /, y: t.Value) -> Expr:
        """The size of x with the sign of y."""
    def int(self, /, *, strict: t.Flag = True) -> Expr:
        """A number, a boolean or text as an int64. Losing a value is an error, or null unless strict."""
    def float(self, /, *, strict: t.Flag = True) -> Expr:
        """A number, a boolean or text as the nearest float64."""
    def cast(self, /, type: t.Value, *, strict: t.Flag = True) -> Expr:
        """As int and float, for any of 'int8' to 'int64', 'uint8' to 'uint64', 'float32' and 'float64'."""
    def decimal(self, /, scale: t.Value, *, precision: t.Value = 38, strict: t.Flag = True) -> Expr:
        """A number or text as an exact decimal with scale digits after the point. Round it first if it has
        more."""
    def bool(self, /, *, strict: t.Flag = True) -> Expr:
        """0 and 1, or the text true and false in any case, as a boolean."""
    def type_of(self, /) -> Expr:
        """The name of its type, as constant text."""
    def text(self, /) -> Expr:
        """Any plain value as text."""
    def cut(self, /, breaks: t.Value, labels: t.Value = None) -> Expr:
        """The bin [a, b) between neighbouring breaks that holds x, as an ordered dictionary, or null outside
        them. A null as the first or last break leaves that end open."""
    def length(self, /) -> Expr:
        """The number of characters (Unicode code points) in a text."""
    def starts_with(self, /, part: t.Value) -> Expr:
        """Whether it starts with the plain text part."""
    def ends_with(self, /, part: t.Value) -> Expr:
        """Whether it ends with the plain text part."""
    def contains(self, /, part: t.Value) -> Expr:
        """Whether the plain text part stands in it. For a pattern, use regex_contains."""
    def find(self, /, part: t.Value) -> Expr:
        """The character, from 0, at which the plain text part first stands, or null if nowhere."""
    def substring(self, /, start: t.Value, stop: t.Value = None) -> Expr:
        """The characters that Python's x[start:stop] gives: from 0, or from the end if negative."""
    def split_part(self, /, separator: t.Value, index: t.Value) -> Expr:
        """What Python's x.split(separator)[index] gives, or null if there is no such part."""
    def strip(self, /, characters: t.Value = None) -> Expr:
        """Without white space, or these characters, at both ends."""
    def lstrip(self, /, characters: t.Value = None) -> Expr:
        """Without white space, or these characters, at the start."""
    def rstrip(self, /, characters: t.Value = None) -> Expr:
        """Without white space, or these characters, at the end."""
    def concat_text(self, /, *xs: t.Value, separator: t.Value = "") -> Expr:
        """Texts end to end, or null if one of them is. For two, a + b does the same."""
    def replace(self, /, old: t.Value, new: t.Value, count: t.Value = None) -> Expr:
        """With new in place of the plain text old: everywhere, or the first count times. For a pattern, use
        regex_replace."""
    def pad_left(self, /, width: t.Value, fill: t.Value = " ") -> Expr:
        """Filled at the start to at least width characters."""
    def pad_right(self, /, width: t.Value, fill: t.Value = " ") -> Expr:
        """Filled at the end to at least width characters."""
    def lower(self, /) -> Expr:
        """Text in lower case."""
    def upper(self, /) -> Expr:
        """Text in upper case."""
    def regex_contains(self, /, pattern: t.Value) -> Expr:
        """Whether a regular expression matches anywhere in it. Anchor it with ^ and $."""
    def regex_extract(self, /, pattern: t.Value, group: t.Value = None) -> Expr:
        """A group of the first match, by number or name, or null if there is no match. By default the first
        group, or the whole match (0) if the pattern has none."""
    def regex_replace(self, /, pattern: t.Value, new: t.Value) -> Expr:
        """With new in place of every match. In it, \\1 stands for the first group, and so on."""
    def regex_count(self, /, pattern: t.Value) -> Expr:
        """The number of matches that do not overlap."""
    def date(self, /, *, strict: t.Flag = True) -> Expr:
        """The date in text like '2024-01-31', or a timestamp's day in its zone. Unless strict, other text
        gives null."""
    def timestamp(
        self, /,
        zone: t.Value = None,
        *,
        unit: t.Value = None,
        ambiguous: t.Value = "error",
        strict: t.Flag = True,
    ) -> Expr:
        """The time in text like '2024-01-31 09:30', or a date's midnight, in 's', 'ms', 'us' (the usual unit)
        or 'ns'. With a zone, a time that has none is taken as local to it, and one that has a zone is shown
        in it. Where the clocks skip or repeat a time, ambiguous may be 'earlier', 'later' or 'null'."""
    def local_time(self, /) -> Expr:
        """What the clocks in a timestamp's zone show, as a timestamp with no zone."""
    def time_of_day(self, /) -> Expr:
        """The time in text like '09:30', or a timestamp's time in its zone."""
    def duration(self, /) -> Expr:
        """A length of time like '30m' or '1d 12h', in w, d, h, m, s, ms, us or ns."""
    def total_seconds(self, /) -> Expr:
        """A duration in seconds, as a float."""
    def to_epoch(self, /, unit: t.Value = "s") -> Expr:
        """The whole 's', 'ms', 'us' or 'ns' since 1970 began in UTC, rounded down."""
    def from_epoch(self, /, unit: t.Value = "s", zone: t.Value = None) -> Expr:
        """The timestamp so many units after 1970 began in UTC. Fractions count to the microsecond."""
    def make_date(self, /, month: t.Value, day: t.Value) -> Expr:
        """A date from its parts. An impossible one is an error."""
    def make_time(self, /, minute: t.Value = 0, second: t.Value = 0) -> Expr:
        """A time of day from its parts. The second may have a fraction."""
    def make_timestamp(
        self, /,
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
    def year(self, /) -> Expr:
        """The year of a date or timestamp."""
    def quarter(self, /) -> Expr:
        """The quarter of the year, 1 to 4."""
    def month(self, /) -> Expr:
        """The month, 1 to 12."""
    def day(self, /) -> Expr:
        """The day of the month, from 1."""
    def day_of_year(self, /) -> Expr:
        """The day of the year, from 1."""
    def weekday(self, /) -> Expr:
        """The day of the week as in Python: 0 for Monday to 6 for Sunday."""
    def week(self, /) -> Expr:
        """The ISO week, 1 to 53. Weeks start on Monday, and go with iso_year."""
    def iso_year(self, /) -> Expr:
        """The year that the ISO week belongs to."""
    def hour(self, /) -> Expr:
        """The hour of a timestamp or time, 0 to 23."""
    def minute(self, /) -> Expr:
        """The minute, 0 to 59."""
    def second(self, /) -> Expr:
        """The whole second, 0 to 59."""
    def millisecond(self, /) -> Expr:
        """The milliseconds since the whole second."""
    def microsecond(self, /) -> Expr:
        """The microseconds since the whole second."""
    def nanosecond(self, /) -> Expr:
        """The nanoseconds since the whole second."""
    def truncate(self, /, unit: t.Value) -> Expr:
        """The start of the 'year', 'quarter', 'month', 'week' (Monday), 'day', 'hour', 'minute' or 'second'
        that holds a time, or of a span like '15m', on its zone's clocks."""
    def add_days(self, /, n: t.Value) -> Expr:
        """The same time on the clock, n days later."""
    def add_months(self, /, n: t.Value) -> Expr:
        """The same day and time, n months later, or that month's last day if it is shorter."""
    def parse_date(self, /, format: t.Value, *, strict: t.Flag = True) -> Expr:
        """The date in text of a format for strptime, like '%d/%m/%Y'. Text that does not fit, or an
        impossible date, is an error, or null unless strict."""
    def parse_timestamp(
        self, /,
        format: t.Value,
        zone: t.Value = None,
        *,
        unit: t.Value = "us",
        ambiguous: t.Value = "error",
        strict: t.Flag = True,
    ) -> Expr:
        """The same for a time, like '%d/%m/%Y %H:%M'. It is local to the zone, unless the format has %z."""
    def format_time(self, /, format: t.Value) -> Expr:
        """A date, time or timestamp as text, in a format for strftime like '%d %b %Y %H:%M'."""
    def over(self, /, *keys: t.Name) -> Expr:
        """The value of e for each row when the table is grouped by the keys instead, or not at all. In
        `keys`, a string is a column's name."""

class Verbs(Generic[Result]):
    def group_by(self, /, *keys: t.Name, order: t.Text = "original", **definitions: t.Value) -> Result:
        """Groups the rows, in place of any earlier grouping. The orders 'cluster' and 'sort' first move the
        rows as those verbs do. In `keys`, a string is a column's name. In `definitions`, a string is pipeline
        text."""
    def ungroup(self, /) -> Result:
        """Removes the grouping."""
    def summarize(self, /, *names: t.Name, **definitions: t.Value) -> Result:
        """A row per group, in group order: the keys, then the new columns. The result is ungrouped. In
        `names`, a string is a column's name. In `definitions`, a string is pipeline text."""
    def count(self, /, *keys: t.Name, name: t.Text = "n", **definitions: t.Value) -> Result:
        """The number of rows for each combination of the groups and these keys. In `keys`, a string is a
        column's name. In `definitions`, a string is pipeline text."""
    def mutate(self, /, *names: t.Name, **definitions: t.Value) -> Result:
        """Adds or replaces columns. A value per group is repeated over the group's rows. In `names`, a string
        is a column's name. In `definitions`, a string is pipeline text."""
    def select(self, /, *names: t.Name, **definitions: t.Value) -> Result:
        """Keeps the named and the newly defined columns, and the group columns. In `names`, a string is a
        column's name. In `definitions`, a string is pipeline text."""
    def drop(self, /, *names: t.Name) -> Result:
        """Removes columns. In `names`, a string is a column's name."""
    def rename(self, /, **new_from_old: t.Name) -> Result:
        """Renames columns, group columns included. In `new_from_old`, a string is a column's name."""
    def filter(self, /, *conditions: t.Condition, skip_nulls: t.Flag = False) -> Result:
        """The rows where every condition is true, in their order. A null answer is an error unless it is
        skipped. In `conditions`, a string is pipeline text."""
    def filter_groups(self, /, *conditions: t.Condition, skip_nulls: t.Flag = False) -> Result:
        """The groups for which every condition is true, with their rows in order. In `conditions`, a string
        is pipeline text."""
    def distinct(self, /, *keys: t.Name) -> Result:
        """The first row of each distinct key in each group. No keys mean all columns. In `keys`, a string is
        a column's name."""
    def sort(self, /, *keys: t.Name, nulls: t.Text = "last") -> Result:
        """Sorts each group, stably, within the rows it owns. desc(key) reverses a key. In `keys`, a string is
        a column's name."""
    def cluster(self, /, *keys: t.Name) -> Result:
        """Brings equal keys together, in order of first appearance, within the rows each group owns. In
        `keys`, a string is a column's name."""
    def head(self, /, n: t.Whole = 10) -> Result:
        """The first n rows of each group, in their order."""
    def tail(self, /, n: t.Whole = 10) -> Result:
        """The last n rows of each group, in their order."""
    def slice(self, /, start: t.Whole, stop: t.Whole | None = None) -> Result:
        """Each group's rows from start up to stop, counted as in Python."""
    def sample(self, /, n: t.Whole, seed: t.Whole = 0) -> Result:
        """n random rows of each group, in their order. The same seed picks the same rows."""
    def top(self, /, n: t.Whole, key: t.Name, ties: t.Flag = False) -> Result:
        """Each group's n rows with the largest key, best first, group after group. In `key`, a string is a
        column's name."""
    def bottom(self, /, n: t.Whole, key: t.Name, ties: t.Flag = False) -> Result:
        """Each group's n rows with the smallest key, best first, group after group. In `key`, a string is a
        column's name."""
    def join(
        self, /,
        other: t.OtherTable,
        on: t.Name | None = None,
        how: t.Text = "inner",
        *,
        suffix: t.Text = "_right",
        nulls_equal: t.Flag = False,
        validate: t.Text = "m:m",
        unmatched: t.Text = "drop",
    ) -> Result:
        """Pairs the rows that meet the conditions, in left order and then right order. how is inner, left,
        right, full, semi, anti or cross. In `on`, a string is a column's name, or a comparison."""
    def update(self, /, other: t.OtherTable, on: t.Name, *, nulls_equal: t.Flag = False) -> Result:
        """Overwrites the same-named columns of the matched rows, and adds the other table's new columns. In
        `on`, a string is a column's name, or a comparison."""
    def concat(self, /, *others: t.OtherTable, fill: t.Flag = False) -> Result:
        """The rows of the tables end to end, with columns matched by name."""
    def pivot_longer(
        self, /,
        *names: t.Name,
        names_to: t.Text = "name",
        values_to: t.Text = "value",
    ) -> Result:
        """Turns columns into rows, with each row's values together. In `names`, a string is a column's
        name."""
    def pivot_wider(
        self, /,
        names_from: t.Name,
        values_from: t.Name,
        keys: t.Name | None = None,
        fill: t.Value = None,
    ) -> Result:
        """Turns rows into columns: a row per distinct keys, by default all other columns, and a column per
        name. In `names_from`, a string is a column's name. In `values_from`, a string is a column's name. In
        `keys`, a string is a column's name."""
    def describe(self, /) -> Result:
        """A row per column and group: the type, counts of nulls and of distinct values, the least and the
        greatest as text, the mean, the median and a small histogram."""

"""Functions of dates and times agree with Python's datetime and zoneinfo."""

import calendar
import functools
from datetime import UTC, date, datetime, time, timedelta, timezone
from random import Random
from zoneinfo import ZoneInfo

import pyarrow as pa
import pytest

import shoal
from harness import query
from row_functions import assert_agrees, values_of, with_nulls

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
MICROSECOND = timedelta(microseconds=1)
PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
# Clocks that change by an hour, by half an hour, at midnight and by a whole day, and a mere offset.
ZONES = ["Europe/Berlin", "Australia/Lord_Howe", "America/Havana", "Pacific/Apia", "-03:30", "UTC", None]
TYPES = [pa.timestamp(unit, zone) for unit, zone in zip([*PER_SECOND, *PER_SECOND], ZONES, strict=False)]
each_type = pytest.mark.parametrize("kind", TYPES, ids=str)


def rules(zone):
    return timezone(-timedelta(hours=3.5)) if zone == "-03:30" else ZoneInfo(zone or "UTC")


def offset_at(second, zone):
    return (EPOCH + timedelta(seconds=second)).astimezone(rules(zone)).utcoffset()


@functools.cache
def changes(zone):
    """The hours around which the clocks change, in some years before, within and after the listed ones."""
    found = [0]
    for year in (1945, 2011, 2024, 2038, 2100, 2250):
        start = int(datetime(year, 1, 1, tzinfo=UTC).timestamp())
        for day in range(start, start + 366 * 86400, 86400):
            if offset_at(day, zone) != (after := offset_at(day + 86400, zone)):
                found.append(next(t for t in range(day, day + 86401, 3600) if offset_at(t, zone) == after))
    return found


def timestamps(kind, zone=None):
    random, per_second = Random(str(kind)), PER_SECOND[kind.unit]
    reach = 9 * 10**9 if kind.unit == "ns" else 29 * 10**9
    seconds = [random.randrange(-reach, reach) for _ in range(60)]
    for change in changes(zone or kind.tz):
        seconds += [change + 1800 * step for step in range(-5, 5)]
        seconds += [change + days * 86400 + random.randrange(-3600, 3600) for days in (-31, -1, 1)]
    steps = [second * per_second + random.choice([0, -1, random.randrange(per_second)]) for second in seconds]
    if kind.unit == "ns":
        steps = [step - step % 1000 for step in steps]
    return pa.array(with_nulls(random, steps), kind)


class Instant:
    """A timestamp that is equal only to the same instant, which zoned datetimes are not."""

    def __init__(self, moment):
        self.moment = moment
        self.microseconds = (moment.replace(tzinfo=moment.tzinfo or UTC) - EPOCH) // MICROSECOND

    def __eq__(self, other):
        return isinstance(other, Instant) and self.microseconds == other.microseconds

    def __hash__(self):
        return self.microseconds

    def __repr__(self):
        return str(self.moment)


def read(column):
    if not pa.types.is_timestamp(column.type):
        return column.to_pylist()

    def instant(steps):
        moment = EPOCH + steps * 10**6 // PER_SECOND[column.type.unit] * MICROSECOND
        return Instant(
            moment.astimezone(rules(column.type.tz)) if column.type.tz else moment.replace(tzinfo=None)
        )

    return [None if steps is None else instant(steps) for steps in column.cast(pa.int64()).to_pylist()]


def agrees(expression, function, **columns):
    def on_instants(*values):
        result = function(*(value.moment if isinstance(value, Instant) else value for value in values))
        return Instant(result) if isinstance(result, datetime) else result

    assert_agrees(expression, on_instants, read=read, **columns)


DATE_PARTS = {
    "year": lambda t: t.year,
    "quarter": lambda t: (t.month + 2) // 3,
    "month": lambda t: t.month,
    "day": lambda t: t.day,
    "day_of_year": lambda t: t.timetuple().tm_yday,
    "weekday": lambda t: t.weekday(),
    "week": lambda t: t.isocalendar().week,
    "iso_year": lambda t: t.isocalendar().year,
}
CLOCK_PARTS = {
    "hour": lambda t: t.hour,
    "minute": lambda t: t.minute,
    "second": lambda t: t.second,
    "millisecond": lambda t: t.microsecond // 1000,
    "microsecond": lambda t: t.microsecond,
    "nanosecond": lambda t: t.microsecond * 1000,
}
CONVERSIONS = {
    "date": datetime.date,
    "time_of_day": datetime.time,
    "local_time": lambda t: t.replace(tzinfo=None),
    "to_epoch": lambda t: Instant(t).microseconds // 10**6,
}


@each_type
def test_parts_of_timestamps(kind):
    t = timestamps(kind)
    for name, part in (DATE_PARTS | CLOCK_PARTS | CONVERSIONS).items():
        agrees(f"{name}(t)", part, t=t)


def dates(kind):
    random = Random(0)
    days = [date.fromordinal(random.randrange(400_000, 3_000_000)) for _ in range(100)]
    days += [
        date(year, 1, 1) + timedelta(step) for year in range(1895, 1910) for step in (-4, -2, -1, 0, 2, 59)
    ]
    return pa.array(with_nulls(random, days), kind)


@pytest.mark.parametrize("kind", [pa.date32(), pa.date64()], ids=str)
def test_dates(kind):
    d = dates(kind)
    for name, part in DATE_PARTS.items():
        agrees(f"{name}(d)", part, d=d)
    agrees('truncate(d, "week")', lambda d: d - timedelta(d.weekday()), d=d)
    agrees('truncate(d, "month")', lambda d: d.replace(day=1), d=d)
    agrees('truncate(d, "hour")', lambda d: d, d=d)
    agrees("add_months(d, -13)", lambda d: months_later(d, -13), d=d)
    agrees("add_days(d, 40)", lambda d: d + timedelta(40), d=d)
    agrees("make_date(year(d), month(d), day(d))", lambda d: d, d=d)
    agrees("text(d)", date.isoformat, d=d)
    agrees("date(text(d))", lambda d: d, d=d)


@pytest.mark.parametrize("kind", [pa.time32("ms"), pa.time64("us")], ids=str)
def test_times_of_day(kind):
    t = pa.array([time(0), time(23, 59, 59, 999_000), None, time(9, 30, 1, 5000)], kind)
    for name, part in CLOCK_PARTS.items():
        agrees(f"{name}(t)", part, t=t)
    agrees('truncate(t, "hour")', lambda t: time(t.hour), t=t)
    agrees("time_of_day(text(t))", lambda t: t, t=t)
    agrees("make_time(hour(t), minute(t), second(t) + microsecond(t) / 1e6)", lambda t: t, t=t)


def is_real(moment):
    return moment.astimezone(UTC).astimezone(moment.tzinfo).replace(tzinfo=None) == moment.replace(
        tzinfo=None
    )


def midnight(t):
    return t.replace(hour=0, minute=0, second=0, microsecond=0)


STARTS = {
    "year": lambda t: midnight(t).replace(month=1, day=1),
    "quarter": lambda t: midnight(t).replace(month=(t.month - 1) // 3 * 3 + 1, day=1),
    "month": lambda t: midnight(t).replace(day=1),
    "week": lambda t: midnight(t) - timedelta(t.weekday()),
    "day": midnight,
    "2h": lambda t: midnight(t).replace(hour=t.hour // 2 * 2),
    "hour": lambda t: midnight(t).replace(hour=t.hour),
    "15m": lambda t: midnight(t).replace(hour=t.hour, minute=t.minute // 15 * 15),
    "second": lambda t: t.replace(microsecond=0),
}


@each_type
@pytest.mark.parametrize("unit", STARTS)
def test_truncate(kind, unit):
    def start_of(t):
        start = STARTS[unit](t).replace(fold=0)
        if t.tzinfo is None:
            return start
        while not is_real(start):
            start += timedelta(minutes=1)
        again = start.replace(fold=1)
        is_short = unit in ("2h", "hour", "15m", "second")
        return again if is_short and Instant(again).microseconds <= Instant(t).microseconds else start

    agrees(f'truncate(t, "{unit}")', start_of, t=timestamps(kind))


def months_later(t, months):
    year, month = divmod(t.year * 12 + t.month - 1 + months, 12)
    return t.replace(year=year, month=month + 1, day=min(t.day, calendar.monthrange(year, month + 1)[1]))


@each_type
def test_moves_keep_the_time_on_the_clock(kind):
    t, random = timestamps(kind), Random(0)
    for n in ([1] * len(t), with_nulls(random, random.choices([-14, -1, 0, 1, 12], k=len(t)))):
        agrees("add_days(t, n)", lambda t, n: t + timedelta(n) if n else t, t=t, n=n)
        agrees("add_months(t, n)", lambda t, n: months_later(t, n).replace(fold=0) if n else t, t=t, n=n)


@pytest.mark.parametrize("zone", ZONES[:5])
@pytest.mark.parametrize("ambiguous", ["earlier", "later", "null"])
def test_local_times_get_their_zone(zone, ambiguous):
    def instant(local):
        readings = (local.replace(tzinfo=rules(zone), fold=fold).astimezone(UTC) for fold in (0, 1))
        earlier, later = sorted(readings)
        return {"earlier": earlier, "later": later, "null": earlier if earlier == later else None}[ambiguous]

    utc = timestamps(pa.timestamp("ms"), zone)
    t = query({"t": utc}, f'select(t = t + {offset_at(0, zone) // timedelta(minutes=1)} * duration("1m"))')[
        "t"
    ]
    options = f'zone = "{zone}", ambiguous = "{ambiguous}"'
    agrees(f"timestamp(t, {options})", instant, t=t)
    agrees(f"timestamp(text(t), {options})", instant, t=t)
    parts = "year(t), month(t), day(t), hour(t), minute(t), second(t) + millisecond(t) / 1000"
    agrees(f"make_timestamp({parts}, {options})", instant, t=t)


@each_type
def test_formatting_and_reading_back(kind):
    t, zone = timestamps(kind), " %z" if kind.tz else ""
    every = "%Y %y %m %d %e %j %b %B %a %A %u %w %V %G %H %I %M %S %f %p %F %T %% é" + zone
    agrees(f'format_time(t, "{every}")', lambda t: t.strftime(every), t=t)
    for layout in ("%d/%m/%Y %H:%M:%S.%f", "%A %e %B %Y, %I%M%S %p %9f", "%Y%j%T.%f"):
        agrees(f'parse_timestamp(format_time(t, "{layout}{zone}"), "{layout}{zone}")', lambda t: t, t=t)
    given = f'"{kind.tz}"' if kind.tz else "null"
    agrees(f'timestamp(text(t), {given}, unit = "{kind.unit}")', lambda t: t, t=t)
    agrees(f'from_epoch(to_epoch(t, "{kind.unit}"), "{kind.unit}", {given})', lambda t: t, t=t)


@pytest.mark.parametrize("layout", ["%d/%m/%Y", "%d %b %y", "%Y-%m-%d %H:%M"])
def test_parsing_accepts_what_strptime_does(layout):
    random = Random(layout)
    spellings = {
        "%d": ["1", "01", "28", "29", "30", "31", "32", "0", ""],
        "%m": ["2", "02", "4", "12", "13", "00"],
        "%b": ["Feb", "FEB", "apr", "Dec", "Fe"],
        "%Y": ["1900", "2000", "2023", "2024", "24", "20245"],
        "%y": ["00", "68", "69", "7"],
        "%H": ["0", "23", "24"],
        "%M": ["5", "59", "60", "59x"],
    }

    def spelled():
        return functools.reduce(
            lambda text, key: text.replace(key, random.choice(spellings[key])), spellings, layout
        )

    def parsed(text):
        try:
            return datetime.strptime(text, layout)
        except ValueError:
            return None

    s = with_nulls(random, [spelled() for _ in range(400)])
    agrees(f'parse_timestamp(s, "{layout}", strict = false)', parsed, s=s)
    coded = pa.array(s).dictionary_encode()
    agrees(f'parse_date(s, "{layout}", strict = false)', lambda s: parsed(s) and parsed(s).date(), s=coded)


def test_nanoseconds_are_kept():
    text = "1969-12-31 23:59:59.999999999"
    assert values_of('to_epoch(timestamp(s, unit = "ns"), "ns")', s=[text]) == [-1]
    assert values_of(f'text(timestamp("{text}"))', s=[0]) == [text]
    t = pa.array([-1, -(2**63) + 10**9, 2**63 - 1], pa.timestamp("ns"))
    assert values_of("nanosecond(t)", t=t) == [999_999_999, 145_224_192, 854_775_807]
    with pytest.raises(shoal.Error, match='unit = "ns"'):
        values_of("timestamp(s)", s=[text])


def test_seconds_with_fractions():
    lengths = [timedelta(days=-3, microseconds=5), timedelta(0), None, timedelta(hours=36.5)]
    agrees("if_else(d > 0, d, 0)", lambda d: max(d, timedelta(0)), d=lengths)
    agrees("total_seconds(d)", timedelta.total_seconds, d=lengths)
    agrees(
        'from_epoch(x, zone = "UTC")',
        lambda x: datetime.fromtimestamp(x, UTC),
        x=[1.7e9 + 0.123456, -0.25, None],
    )


def test_a_branch_that_is_not_taken_cannot_fail():
    columns = {"s": ["30/02/2024", "29/02/2024"], "d": [30, 29], "t": pa.array([2**62, 0], pa.timestamp("s"))}
    for expression, value in {
        'parse_date(s, "%d/%m/%Y")': date(2024, 2, 29),
        "make_date(2024, 2, d)": date(2024, 2, 29),
        "year(add_months(t, 1))": 1970,
        'format_time(t, "%Y")': "1970",
        'hour(truncate(timestamp(t, "Asia/Tokyo"), "hour"))': 0,
    }.items():
        assert values_of(f"if_else(d < 30, {expression}, null)", **columns) == [None, value]
        with pytest.raises(shoal.Error, match="In row 0"):
            values_of(expression, **columns)

"""The same calls on the same values give the same bits, whatever the threads, chunks and vector width."""

import itertools

import numpy as np
import pyarrow as pa
import pytest

import shoal
from generate.large import large_table
from harness import Setting

PIPELINES = {
    "states": """summarize(sum(x), mean(y), var(y), cor(x, y), weighted_mean(x, y), prod(1 + y / 1000),
        mean(i), sum(x, where = i > 0),
        slope = sum((x - mean(x)) * (y - mean(y))) / sum((x - mean(x)) ** 2))""",
    "spans": "summarize(sum(x), quantile(y, 0.3), trapz(x, y), sd(cumsum(y)), mean(abs(y - median(y))))",
    "rows": """select((y - mean(y)) / sd(y), cumsum(y), cummean(x), ewm_mean(y, 0.1), rolling_sum(y, 5),
        rolling_sd(x, 4), over(mean(x), i), exp(y) * log(x) + sin(x) ** 2 / sqrt(x))""",
    "wide": "summarize(sum(x), sum(y), mean(i), var(row), sd(code), max(x * 2), count(s), last(cumsum(y)))",
    "chain": "filter(x > mean(x)) | sort(i) | mutate(z = cumsum(x)) | sample(50000) | summarize(var(z))",
}


def chunked(table, cuts):
    """Each column cut at places of its own, as slices that start off any alignment."""

    def cut(number, column):
        array = pa.concat_arrays([column.chunk(0)[: number + 1], column.chunk(0)])[number + 1 :]
        places = [0, *(place + number for place in cuts), len(array)]
        return pa.chunked_array([array[start:stop] for start, stop in itertools.pairwise(places)])

    return pa.table(list(itertools.starmap(cut, enumerate(table.columns))), table.column_names)


def bits(result):
    columns = [column for column in pa.table(result).columns if column.type == pa.float64()]
    assert columns
    return np.stack([column.to_numpy().view(np.int64) for column in columns])


@pytest.mark.parametrize("work", PIPELINES)
@pytest.mark.parametrize("shape", ["ungrouped", "ten", "few_sparse", "sparse", "hot", "long_runs", "strays"])
def test_threads_chunks_and_vector_width_change_no_bit(shape, work):
    table = large_table("ten" if shape == "ungrouped" else shape)
    pipeline = PIPELINES[work] if shape == "ungrouped" else f"group_by(k) | {PIPELINES[work]}"
    wanted = bits(Setting(threads=1).query(table, pipeline))
    for setting, layout in [
        (Setting({"vector_bits": 128}, threads=2), table),
        (Setting({"vector_bits": 256}, threads=2), table),
        (Setting(threads=7), chunked(table, [1, 1, 65_530, 131_072, 200_001])),
        (Setting(threads=3), chunked(table, range(997, table.num_rows - 10, 997))),
    ]:
        np.testing.assert_array_equal(bits(setting.query(layout, pipeline)), wanted, err_msg=str(setting))


@pytest.mark.parametrize(
    "step", ["summarize(same(i))", "mutate(row // i)", "filter(y > 0)", "mutate(int(y))"]
)
@pytest.mark.parametrize("shape", ["ten", "sparse"])
def test_an_error_names_the_same_row_or_group_whatever_the_threads(shape, step):
    messages = set()
    for threads in (1, 2, 7):
        with pytest.raises(shoal.Error) as raised:
            Setting(threads=threads).query(large_table(shape), f"group_by(k) | {step}")
        messages.add(str(raised.value))
    assert len(messages) == 1

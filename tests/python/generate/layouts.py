"""The same values in other chunks, at other offsets and under other dictionaries."""

import itertools

import pyarrow as pa


def reencoded(random, array):
    """The same values under a shuffled dictionary."""
    levels = array.dictionary.to_pylist()
    order = random.sample(range(len(levels)), len(levels))
    indices = [code if code is None else order.index(code) for code in array.indices.to_pylist()]
    dictionary = pa.array([levels[code] for code in order], array.type.value_type)
    return pa.DictionaryArray.from_arrays(pa.array(indices, array.type.index_type), dictionary)


def odd_chunk(random, array, start, stop):
    chunk = array[start:stop]
    if pa.types.is_dictionary(array.type) and not array.type.ordered and random.random() < 0.5:
        return reencoded(random, chunk)
    padding = array[: random.randrange(12)]
    return pa.concat_arrays([padding, chunk, padding])[len(padding) : len(padding) + len(chunk)]


def scattered(random, table):
    """Each column cut at places of its own, into slices of larger arrays, some of them empty."""

    def scatter(column):
        array = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
        cuts = sorted(random.choices(range(len(array) + 1), k=random.choice([0, 1, 2, 5])))
        spans = itertools.pairwise([0, *cuts, len(array)])
        return pa.chunked_array([odd_chunk(random, array, *span) for span in spans], array.type)

    return pa.table(list(map(scatter, table.columns)), table.column_names)

"""Races Shoal against its peers on generated tables, checks the answers, and prints a Markdown report."""

import sys
from argparse import ArgumentParser
from dataclasses import fields

from bench import columns, data, race, records, report, workloads
from bench.engines import ENGINES, OUTPUT, SHOAL
from bench.options import add_race_options, at_least, some_of, wanted


def make_parser() -> ArgumentParser:
    parser = ArgumentParser(prog="python -m bench", description=__doc__)
    suites = workloads.SUITES
    add = parser.add_argument
    add("--suite", type=some_of(suites), default=suites, help=f"some of {','.join(suites)}")
    add_race_options(parser)
    add("--rows", type=at_least(1), default=10**7, help="rows of the main tables (default 1e7)")
    add("--null-percent", type=at_least(0), default=0, help="of the two tables below, keys included")
    add = parser.add_argument_group("the first table (grp, x, y)").add_argument
    add("--groups", type=at_least(1), help="values of grp (default: a tenth of the rows)")
    add("--keys", choices=columns.KEYS.keys() - {"three"}, default="integers", help="the type of grp")
    add("--layout", choices=columns.LAYOUTS, default="uniform", help="how rows fall into groups")
    add("--chunk-rows", type=at_least(1), help="give Shoal the table in chunks of this size")
    add("--number-columns", type=at_least(0), default=0, metavar="N", help="add N columns of floats")
    add("--text-columns", type=at_least(0), default=0, metavar="N", help="add N columns of 16-byte text")
    add = parser.add_argument_group("the db-benchmark group-by table").add_argument
    add("--labels", type=at_least(1), default=100, help="values of id1, id2, id4 and id5 (default 100)")
    add("--sorted-rows", action="store_true", help="sort the rows by id1 to id6")
    return parser


def main() -> int:
    parser = make_parser()
    options = parser.parse_args()
    options.groups = options.groups or max(1, options.rows // 10)
    shape = data.Shape(**{field.name: getattr(options, field.name) for field in fields(data.Shape)})
    engines = [engine for engine in ENGINES if engine.name in options.engines]
    offered = {workload.name: workload for suite in options.suite for workload in workloads.load(suite)}
    chosen = [offered[name] for name in wanted(parser, offered, options.only)]

    rules = race.Rules(options.repeats, len(engines) > 1 or options.recall, options.thorough)
    races: list[race.Race] = []
    for name in dict.fromkeys(workload.data for workload in chosen):
        folder = data.prepare(name, shape, OUTPUT / "data")
        races += race.run([each for each in chosen if each.data == name], folder, engines, rules)
    races.sort(key=lambda each: chosen.index(each.workload))

    if options.recall:
        records.recall(races, [engine for engine in ENGINES if engine not in engines], shape, OUTPUT)
    markdown = "\n".join(report.markdown(races, list(ENGINES) if options.recall else engines, shape))
    print(markdown)
    records.save(races, shape, OUTPUT).with_suffix(".md").write_text(markdown + "\n")
    return int(SHOAL in engines and not all(each.best_of(SHOAL.name) for each in races))


if __name__ == "__main__":
    sys.exit(main())

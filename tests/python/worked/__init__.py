"""Small cases with answers worked out on paper, by area."""

from . import functions, groups, joins, values, verbs

CASES = {
    f"{area.__name__.rpartition('.')[2]}: {case.name}": case
    for area in (groups, verbs, functions, values, joins)
    for case in area.CASES
}

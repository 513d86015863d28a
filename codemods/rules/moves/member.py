"""Write renamed members of C++ and Python classes, and renamed keywords, under their new names.

A member is rewritten where the object's class is evident, or where nobody but the library has a
member of the old name. Overrides follow too. Each other member gets one finding, with its count of
uses.

Example:

    main.cc:
     #include <geo/box.h>

    -int Paint(const geo::Box& box) { return box.area(); }
    +int Paint(const geo::Box& box) { return box.surface(); }
"""

from collections import defaultdict
from collections.abc import Iterator

from codemods.analysis.moves.table import key_of
from codemods.model.change import Finding, Result
from codemods.model.moves import is_compound
from codemods.model.tree import Tree

from ._counting import counted
from ._cpp_members import cpp_sightings
from ._python_members import python_sightings
from ._sightings import Owner, Sighting


def check(tree: Tree) -> Iterator[Result]:
    left: list[Finding] = []
    for find in (cpp_sightings, python_sightings):
        by_name: dict[str, list[Sighting]] = defaultdict(list)
        for each in find(tree):
            if isinstance(each, Finding):
                yield each
            else:
                by_name[each.moves[0].last].append(each)
        for sightings in by_name.values():
            for result in _judge(sightings):
                if isinstance(result, Finding):
                    left.append(result)
                else:
                    yield result
    yield from counted(tree, left)


def _judge(sightings: list[Sighting]) -> Iterator[Result]:
    """All the places in one language that have a member of one name."""
    is_also_own = any(each.owner is Owner.OTHER for each in sightings)
    clash = next((each.clash for each in sightings if each.clash), None)
    for each in (each for each in sightings if each.owner is not Owner.OTHER):
        move = each.moves[0]
        is_evident = each.owner is Owner.LIBRARY
        is_alone = not (is_also_own or each.is_common or any(m.is_shared for m in each.moves))
        is_alone &= is_compound(move.last) or not each.has_strangers
        has_successor = move.new and all(m.new_last == move.new_last for m in each.moves)
        if has_successor and clash:
            own = f"{clash.path}:{clash.line} declares that name too"
            yield Finding(each.place, f"{move.old} is now {move.new}, and {own}; rename that one")
        elif has_successor and (is_evident or is_alone):
            yield each.change(f"{move.old} is now {move.new}", [key_of(each.place.path)])
        elif is_evident:
            yield Finding(each.place, f"{move.without_successor}; replace it by hand")
        # A common word that is gone is reported only in a file that names its class.
        elif move.new or is_alone or each.names_the_class or is_compound(move.last):
            fate = f"is now {move.new_last}" if move.new else f"is gone ({move.note or 'removed'})"
            message = f"this may be {move.old}, which {fate}, but what it belongs to is not evident"
            yield Finding(each.place, f"{message}; if it is, mend it by hand")

"""Lazy imports follow a move and stay lazy. The interpreter is the judge."""

import pytest

from tests.upstream.test_python import BOTH, LIBRARY, SHAPES, renamed, split_off_area

# Each program prints this first, so an import that became eager changes its output.
IS_LOADED = "import sys\nprint('geo' in sys.modules)\n"


@pytest.mark.parametrize(
    ("imports", "use"),
    [
        ("lazy import geo\n", "geo.shapes.Circle"),
        ("lazy import os, geo.shapes\n", "geo.shapes.Circle"),
        ("lazy  import geo.shapes as s\n", "s.Circle"),
        ("lazy from geo import shapes\n", "shapes.Circle"),
        ("lazy \\\n  from geo.shapes import (\n    Circle,\n)\n", "Circle"),
        ("lazy = 1; lazy from geo import Circle\n", "lazy and Circle"),
        ("if True: lazy from geo import Circle\n", "Circle"),
        ("lazy from geo import Circle\n", "[*(each, Circle) for each in 'a'][1]"),
        ("lazy from geo import Circle\n", "{**{each: Circle} for each in 'a'}['a']"),
        (
            "__lazy_modules__ = [\n    'os',\n    'geo.shapes',\n]\nimport geo.shapes\n",
            "geo.shapes.Circle",
        ),
        ("__lazy_modules__: set[str] = {'geo.shapes'}\nfrom geo.shapes import Circle\n", "Circle"),
    ],
)
def test_every_form(python, imports, use):
    main = f"{imports}{IS_LOADED}print(({use})().get_area())\n"
    renamed(python, main, BOTH)
    assert python.printed.split() == ["False", "3"]
    assert python.mend() == main.replace("shapes", "figures").replace("Circle", "Disc")


@pytest.mark.parametrize(
    "local",
    [
        "(lambda Circle: Circle)(1)",
        "{**Circle for Circle in [{}]}",
        "[*Circle for Circle in 'a']",
        "{**Circle for _ in 'a' for Circle in [{}]}",
        "{**{}, 1: [1 for _ in 'a']}",
    ],
)
def test_a_local_of_the_same_name_stays(python, local):
    main = f"lazy from geo import %s\nprint({local}, %s().get_area())\n"
    renamed(python, main % ("Circle", "Circle"), BOTH)
    assert python.mend() == main % ("Disc", "Disc")


def test_lazy_is_also_a_plain_name(python):
    main = (
        "from lazy import lazy\nfrom geo import %s\n"
        "def f(): raise lazy from %s\nprint(lazy, %s().get_area())\n"
    )
    renamed(python, main % (("Circle",) * 3), BOTH, {"lazy.py": "lazy = 1\n"})
    assert python.mend() == main % (("Disc",) * 3)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "lazy from geo.shapes import UNIT, area\n%sprint(UNIT, bool(area))\n",
            "lazy from geo.shapes import UNIT\nlazy from geo.maths.size import area\n%sprint(UNIT, bool(area))\n",
        ),
        (
            "lazy from geo import shapes\n%sprint(bool(shapes.area))\n",
            "lazy from geo.maths import size\n%sprint(bool(size.area))\n",
        ),
        (
            "lazy import geo\n%sprint(bool(geo.shapes.area))\n",
            "lazy import geo\nlazy import geo.maths.size\n%sprint(bool(geo.maths.size.area))\n",
        ),
        (
            "lazy from geo.shapes import UNIT, area; x = 1\n%sprint(UNIT, bool(area))\n",
            "lazy from geo.shapes import UNIT; lazy from geo.maths.size import area; x = 1\n%sprint(UNIT, bool(area))\n",
        ),
    ],
)
def test_an_import_that_is_added_is_lazy_too(python, before, after):
    split_off_area(python, before % IS_LOADED)
    assert python.mend() == after % IS_LOADED


def test_an_import_that_loses_its_last_use_goes_with_its_keyword(python):
    main = "lazy from geo import %s\n" + IS_LOADED + "print(%s.UNIT)\n"
    files = {"geo/__init__.py": "", "geo/shapes.py": SHAPES, "geo/units.py": "METRE = 1\n"}
    python.start(files, {"main.py": main % ("shapes\nlazy from geo import units", "shapes")})
    shapes, _, value = SHAPES.partition("UNIT")
    units = f"from .shapes import Circle, area\nMETRE = 1\nUNIT{value}"
    python.step({"geo/shapes.py": shapes, "geo/units.py": units})
    assert python.mend() == main % ("units", "units")


def test_a_name_that_the_library_exports_lazily(python):
    files = LIBRARY | {"geo/__init__.py": "lazy from .shapes import Circle\n"}
    python.start(files, {"main.py": "import geo\nprint(geo.Circle().get_area())\n"})
    python.step({path: text.replace("Circle", "Disc") for path, text in files.items()})
    assert python.mend() == "import geo\nprint(geo.Disc().get_area())\n"

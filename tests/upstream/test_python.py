"""Modules, names, attributes and keywords in Python. The interpreter is the judge."""

import sys
from textwrap import dedent

import pytest

from tests.helpers import ROOT, run, write

SHAPES = """
class Circle:
    def get_area(self):
        return 3

def area(shape, scale_by=1):
    return shape.get_area() * scale_by

UNIT = area(Circle(), scale_by=1)
"""
LIBRARY = {
    "geo/__init__.py": "from . import shapes\nfrom .shapes import Circle\n",
    "geo/shapes.py": SHAPES,
}


def renamed(python, main, renames, others=None):
    """One commit makes the replacements in the library's paths and texts."""
    python.start(LIBRARY, {"main.py": main, **(others or {})})
    files = {}
    for path, text in LIBRARY.items():
        for old, new in renames.items():
            path, text = path.replace(old, new), text.replace(old, new)
        files[path] = text
    return python.step(dict.fromkeys(LIBRARY) | files)[:10]


def split_off_area(python, main):
    python.start(LIBRARY, {"main.py": main})
    start, end = SHAPES.index("def area"), SHAPES.index("UNIT")
    python.step(
        {
            "geo/shapes.py": SHAPES[:start] + "UNIT = 3\n",
            "geo/maths/__init__.py": "",
            "geo/maths/size.py": SHAPES[start:end],
        }
    )


BOTH = {"shapes": "figures", "Circle": "Disc"}


@pytest.mark.parametrize(
    "main",
    [
        "import geo\nprint(geo.shapes.Circle and geo.Circle and 1)\n",
        "import os, geo.shapes\nprint(geo.shapes.UNIT)\n",
        "import geo.shapes as s\nprint(s.Circle().get_area())\n",
        "from geo import shapes\nprint(f'{shapes.UNIT}', (shapes\n  .Circle)().get_area())\n",
        "from geo import shapes as s, Circle as C\nprint(s.area(C()))\n",
        "from geo.shapes import (\n    Circle,  # Round.\n    area,\n)\nprint(area(Circle()))\n",
        "from geo.shapes import \\\n    Circle\nprint(Circle().get_area())\n",
        "def f():\n    from geo import Circle; return Circle\nprint(f()().get_area())\n",
        "import importlib\nprint(importlib.import_module('geo.shapes').UNIT)\n",
        "import typing\nfrom geo import Circle, shapes\ndef f(a: 'Circle', b: typing.List['shapes.Circle']) -> Circle: ...\n"
        "print(len(typing.get_type_hints(f)))\n",
        "from geo import Circle\ndef f():\n    global Circle\n    return Circle().get_area()\nprint(f())\ndel Circle\n",
    ],
)
def test_every_form_of_import(python, main):
    renamed(python, main, BOTH)
    assert python.mend() == main.replace("shapes", "figures").replace("Circle", "Disc")


@pytest.mark.parametrize(
    ("main", "expected"),
    [
        (
            "from geo import shapes\ndef f(shapes): return shapes\nprint(f(1), [shapes for shapes in 'a'], shapes.UNIT)\n",
            "from geo import figures\ndef f(shapes): return shapes\nprint(f(1), [shapes for shapes in 'a'], figures.UNIT)\n",
        ),
        (
            "from geo import shapes\ndef f(figures): return figures + shapes.UNIT\nprint(f(1))\n",
            "from geo import figures as shapes\ndef f(figures): return figures + shapes.UNIT\nprint(f(1))\n",
        ),
        (
            "try:\n    from geo import shapes\nexcept ImportError:\n    shapes = None\nprint(shapes.Circle().get_area())\n",
            "try:\n    from geo import figures as shapes\nexcept ImportError:\n    shapes = None\nprint(shapes.Disc().get_area())\n",
        ),
        (
            "from typing import Literal\nfrom geo import Circle\nx: Literal['Circle'] = 'Circle'\nprint(x, dict(Circle=1), bool(Circle))\n",
            "from typing import Literal\nfrom geo import Disc\nx: Literal['Circle'] = 'Circle'\nprint(x, dict(Circle=1), bool(Disc))\n",
        ),
        (
            "from geo.shapes import *\nprint(area(Circle()))\n",
            "from geo.figures import *\nfrom geo.figures import Disc\nprint(area(Disc()))\n",
        ),
    ],
    ids=["local", "taken", "optional", "strings", "star"],
)
def test_other_names_keep_their_meaning(python, main, expected):
    renamed(python, main, BOTH)
    assert python.mend() == expected


def test_a_name_that_other_modules_take_from_the_project_stays(python):
    others = {"compat.py": "from geo import Circle, shapes\n"}
    main = "import compat\nfrom compat import shapes\nprint(compat.Circle().get_area(), bool(shapes.%s))\n"
    renamed(python, main % "Circle", BOTH, others)
    assert python.mend() == main % "Disc"
    assert (
        python.app / "compat.py"
    ).read_text() == "from geo import Disc as Circle, figures as shapes\n"


def test_a_fallback_that_already_works_is_left_alone(python):
    main = "try:\n    from geo import Disc\nexcept ImportError:\n    from geo import Circle as Disc\nprint(Disc().get_area())\n"
    renamed(python, main, BOTH)
    assert python.follow("--dry-run")[:2] == (0, b"")


@pytest.mark.parametrize(
    ("main", "expected"),
    [
        (
            "from geo.shapes import UNIT, area\nprint(UNIT, bool(area))\n",
            "from geo.shapes import UNIT\nfrom geo.maths.size import area\nprint(UNIT, bool(area))\n",
        ),
        (
            "from geo import shapes\nprint(bool(shapes.area))\n",
            "from geo.maths import size\nprint(bool(size.area))\n",
        ),
        (
            "import geo\nprint(bool(geo.shapes.area))\n",
            "import geo\nimport geo.maths.size\nprint(bool(geo.maths.size.area))\n",
        ),
    ],
)
def test_a_name_that_went_to_a_module_that_nothing_imports(python, main, expected):
    split_off_area(python, main)
    assert python.mend() == expected


def test_users_are_sent_to_the_public_path_of_a_private_module(python):
    main = "import geo\nfrom geo.shapes import Circle\nprint(geo.shapes.area(Circle()))\n"
    python.start(LIBRARY, {"main.py": main})
    python.step(
        {
            "geo/__init__.py": "from ._shapes import *\n",
            "geo/shapes.py": None,
            "geo/_shapes.py": SHAPES,
        }
    )
    assert python.mend() == "import geo\nfrom geo import Circle\nprint(geo.area(Circle()))\n"


@pytest.mark.parametrize(
    ("alias", "expected"),
    [
        ("from .shapes import Circle as Ring", "from geo import Circle"),
        ("Ring = shapes.Circle", "from geo import Circle"),
        ("from fractions import Fraction as Ring", "from fractions import Fraction"),
    ],
)
def test_a_removed_alias_leads_to_what_it_named(python, alias, expected):
    library = LIBRARY | {"geo/__init__.py": f"{LIBRARY['geo/__init__.py']}{alias}\n"}
    python.start(library, {"main.py": "from geo import Ring\nprint(Ring.__name__)\n"})
    python.step(LIBRARY)
    assert python.mend().startswith(expected + "\n")


@pytest.mark.parametrize(
    ("shim", "use"),
    [
        (
            "def old(shape, scale_by=1):\n    warn('Use area.', DeprecationWarning)\n    return area(shape, scale_by=scale_by)",
            "area",
        ),
        (
            "class old(Circle):\n    def __init__(self):\n        warn('Use Circle.', DeprecationWarning)",
            "Circle",
        ),
    ],
)
def test_a_deprecated_wrapper_leads_to_what_it_wrapped(python, shim, use):
    main = "from geo.shapes import %s\nprint(callable(%s))\n"
    python.start(
        LIBRARY | {"geo/shapes.py": f"{SHAPES}{shim}\n"}, {"main.py": main % ("old", "old")}
    )
    python.step(LIBRARY)
    assert python.mend() == main % (use, use)


@pytest.mark.parametrize(
    "renames",
    [
        {
            "def area(shape, scale_by=1):\n    return shape.get_area() * scale_by": "from builtins import dict as other",
            "= area(": "= other(",
        },
        {"def area(": "def _hidden(", "= area(": "= _hidden("},
    ],
    ids=["an import", "private"],
)
def test_what_the_library_now_uses_itself_is_not_always_a_successor(python, renames):
    renamed(python, "from geo.shapes import area\n", renames)
    assert "geo.shapes.area has no certain successor" in python.finding()


def test_a_package_that_moved_with_its_modules(python):
    def package(name):
        return {
            f"geo/{name}/__init__.py": "",
            f"geo/{name}/shapes.py": SHAPES,
            "geo/other/__init__.py": "",
        }

    main = "import geo.%s.shapes\nprint(geo.%s.shapes.UNIT)\n"
    python.start(package("flat"), {"main.py": main % ("flat", "flat")})
    python.step(dict.fromkeys(package("flat")) | package("plane"))
    python.geo.joinpath("geo/flat").rmdir()
    assert python.mend() == main % ("plane", "plane")


def test_a_name_that_was_given_to_something_else(python):
    main = "from geo import shapes\nprint(shapes.%s(shapes.Circle()))\n"
    python.start(LIBRARY, {"main.py": main % "area"})
    python.step(
        {
            "geo/shapes.py": SHAPES.replace(" area(", " flat_area(")
            + "\ndef area(mesh):\n    return len(mesh)\n"
        }
    )
    assert python.mend() == main % "flat_area"


def test_a_name_that_a_module_serves_when_asked_is_not_gone(python):
    python.start(LIBRARY, {"main.py": "from geo import Circle\nprint(Circle().get_area())\n"})
    lazy = "def __getattr__(name):\n    if name != 'Circle':\n        raise AttributeError(name)\n    from .shapes import Circle\n    return Circle\n"
    python.step({"geo/__init__.py": lazy})
    assert python.builds()
    assert python.follow()[:2] == (0, b"")


def test_a_gone_name_gets_one_finding_with_its_count(python):
    others = {"other.py": "import geo\ngeo.shapes.UNIT\ngeo.shapes.UNIT\n"}
    remover = renamed(python, "from geo.shapes import UNIT\n", {"UNIT = area": "area"}, others)
    finding = python.finding()
    assert f"geo.shapes.UNIT has no certain successor upstream (removed by {remover})" in finding
    assert "(3 uses in 2 files)" in finding


def test_attributes_and_keywords(python):
    main = dedent("""
        from geo import Circle, shapes
        class Mine(Circle):
            def AREA(self):
                return super().AREA() + 1
        class Field:
            def get_area(self):
                return 7
        def f(a: Circle, b: Field):
            return a.AREA() + b.get_area()
        c = Circle()
        print(c.AREA(), Circle.AREA(c), shapes.area(Mine(), SCALE=2), f(c, Field()), dict(scale_by=1))
    """).lstrip()
    renamed(
        python,
        main.replace("AREA", "get_area").replace("SCALE", "scale_by"),
        {"get_area": "surface", "scale_by": "factor"},
    )
    assert python.mend() == main.replace("AREA", "surface").replace("SCALE", "factor")


def test_an_attribute_that_only_the_library_has_needs_no_evident_class(python):
    main = "import geo\nprint([each.%s() for each in [geo.Circle()]])\n"
    renamed(python, main % "get_area", {"get_area": "surface"})
    assert python.mend() == main % "surface"


def test_an_attribute_that_may_be_either_is_reported(python):
    main = "import geo\nclass Field:\n    def get_area(self): ...\nprint([each.get_area() for each in [geo.Circle()]])\n"
    renamed(python, main, {"get_area": "surface"})
    assert "what it belongs to is not evident" in python.finding()


def test_the_libcst_command_follows_an_upstream(python):
    renamed(python, "from geo.shapes import Circle\nprint(Circle().get_area())\n", BOTH)
    command = ["codemod", "-x", "codemods.libcst_command.MigrateNvtx", "--no-format", "main.py"]
    options = ["--upstream", python.geo, "--follow", "HEAD"]
    run(
        sys.executable,
        "-m",
        "libcst.tool",
        *command,
        *options,
        cwd=python.app,
        env={"PYTHONPATH": ROOT},
    )
    assert python.builds()


def test_a_name_that_getattr_looks_up_is_reported(python):
    renamed(python, "import geo\nprint(hasattr(geo, 'Circle'))\n", {"Circle": "Disc"})
    assert "geo.Circle, which is now geo.Disc" in python.finding()


def test_joined_template_strings_are_read(python):
    renamed(python, "", BOTH)
    main = 'from geo import %s\nx = t"a{%s.UNIT}" t"b"\n'
    write(python.app, {"main.py": main % ("shapes", "shapes")})
    assert python.follow().status == 0
    assert python.main == main % ("figures", "figures")


@pytest.mark.parametrize(
    "main",
    [
        "import geo\nheld = geo.shapes\nprint(held.Circle().get_area())\n",
        "import importlib\nm = importlib.import_module('geo.shapes')\nprint(m.Circle().get_area())\n",
        "import geo\nclass K:\n    m = geo.shapes\n    def f(self): return self.m.Circle and 1\n"
        "print(K().f())\n",
        "class K:\n    from geo import Circle\nprint(K.Circle().get_area())\n",
        "from geo import Circle\nprint(globals()['Circle']().get_area())\n",
        "from geo import Circle\ndef f():\n    '''\n    >>> Circle().get_area()\n    3\n    '''\n"
        "import doctest\nprint(doctest.testmod().failed)\n",
    ],
)
def test_a_name_that_is_reached_indirectly(python, main):
    renamed(python, main, BOTH)
    assert "Disc" in python.mend()


def test_a_keyword_that_is_given_to_partial(python):
    main = "import functools, geo\nprint(functools.partial(geo.shapes.area, scale_by=2)(geo.Circle()))\n"
    renamed(python, main, {"scale_by": "factor"})
    assert python.mend() == main.replace("scale_by", "factor")


@pytest.mark.parametrize(
    ("main", "old"),
    [
        ("top = geo\nprint(top.shapes.UNIT)", "shapes"),
        ("print(getattr(geo.Circle(), 'get_area')())", "get_area"),
        ("given = {'scale_by': 2}\nprint(geo.shapes.area(geo.Circle(), **given))", "scale_by"),
        ("f = geo.shapes.area\nprint(f(geo.Circle(), scale_by=2))", "scale_by"),
        (
            "def f(**given): return geo.shapes.area(geo.Circle(), **given)\nprint(f(scale_by=2))",
            "scale_by",
        ),
    ],
)
def test_an_indirect_use_that_is_not_certain_is_reported(python, main, old):
    renamed(python, f"import geo\n{main}\n", {old: "other_name"})
    assert old in python.finding()

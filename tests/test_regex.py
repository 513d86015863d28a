"""A pattern is compiled on first use, so importing its module does not show a fault in it."""

import gc
import pkgutil
import re
from importlib import import_module

import pytest

import codemods
from codemods.model.regex import regex


def test_every_pattern_compiles():
    for module in pkgutil.walk_packages(codemods.__path__, "codemods."):
        import_module(module.name)
    patterns = [each for each in gc.get_objects() if type(each) is type(regex(""))]
    assert len(patterns) > 100
    for pattern in patterns:
        pattern.search("")


def test_a_pattern_keeps_its_flags_and_is_not_compiled_before_it_is_used():
    assert regex("a.b", re.S | re.I).fullmatch("A\nB")
    faulty = regex("(")
    with pytest.raises(re.error):
        faulty.search("")

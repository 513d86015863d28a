"""Random programs must call the same constructors before and after. g++ is the judge."""

import random

import pytest

from tests.helpers import migrate, run, write

CLASS = """
#pragma once
extern "C" int puts(const char*);
namespace tvm { namespace %s {
struct NVTXScopedRange { NVTXScopedRange(int) { puts("tvm"); } };
} }
"""
NAMESPACES = ["tvm", "runtime", "support", "app", "detail"]
PLACES = [
    "tvm::runtime",
    "::tvm::runtime",
    "runtime",
    "tvm",
    "app",
    "detail",
    "support",
    "rt",
    "::app",
]
SPELLINGS = ["", "", "", "", "::", *(f"{place}::" for place in PLACES)]


class Program:
    """One statement a line, so that the lines that g++ rejects can be taken out."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.count = 0

    def block(self, path=()):
        return [line for _ in range(self.random.randint(2, 6)) for line in self.item(path)]

    def item(self, path):
        pick, self.count = self.random.choice, self.count + 1
        number, name = self.count, pick(SPELLINGS) + "NVTXScopedRange"
        if len(path) < 3 and self.random.random() < 0.4:
            opened = pick([*NAMESPACES, "inner" if path else "tvm::runtime"])
            return [f"namespace {opened} {{", *self.block((*path, opened)), "}"]
        local = pick(
            ["", "", f"using namespace {pick(PLACES)};", f"using {pick(PLACES)}::NVTXScopedRange;"]
        )
        own = f'struct NVTXScopedRange {{ NVTXScopedRange(int) {{ puts("own {number}"); }} }};'
        choices = {
            f"using namespace {pick(PLACES)};": 5,
            f"namespace rt = {pick(PLACES)};": 1,
            f"using {pick(PLACES)}::NVTXScopedRange;": path != ("tvm", "support"),
            own: path != ("tvm", "support"),
            f"int v{number} = [] {{ {local} {name} r(1'0); return 0; }}();": 7,
            f"using A{number} = {name}; A{number} v{number}(1);": 1,
            f"struct D{number} : {name} {{ D{number}() : NVTXScopedRange(1) {{}} }} v{number};": 1,
            f"struct M{number} {{ M{number}(); }} v{number}; M{number}::M{number}() {{ {name} r(1); }}": 2,
            f"struct S{number} {{ struct support; S{number}() {{ {name} r(1); }} }} v{number};": 1,
            f'/* {name} {{ */ int v{number} = puts(R"({name} }})");': 1,
        }
        return self.random.choices(list(choices), list(choices.values()))


def valid_program(seed, folder, include):
    """Comments out the lines that g++ rejects, until it accepts the rest."""
    program = Program(seed)
    files = {
        "common.h": ["#include <tvm/runtime/nvtx.h>", *program.block()],
        "main.cc": [
            '#include "common.h"',
            *(n for _ in range(6) for n in program.block()),
            "int main() {}",
        ],
    }
    for _ in range(50):
        write(folder, {name: "\n".join(lines) + "\n" for name, lines in files.items()})
        result = run(
            "g++", "-std=c++17", "-fsyntax-only", f"-I{include}", "main.cc", cwd=folder, check=False
        )
        errors = [line.split(":")[:2] for line in result.stderr.splitlines() if " error: " in line]
        if not errors:
            return
        for name, number in errors:
            line = files[name][int(number) - 1]
            if line != "}":
                files[name][int(number) - 1] = 'extern "C++" {' if line.endswith("{") else "//"
    raise AssertionError(result.stderr)


def behaviour(folder, include):
    run("g++", "-std=c++17", f"-I{include}", "main.cc", "-o", folder.parent / "program", cwd=folder)
    return run(folder.parent / "program").stdout


@pytest.mark.parametrize("seed", range(40))
def test_behaviour_is_the_same(seed, tmp_path):
    old = write(tmp_path / "old", {"tvm/runtime/nvtx.h": CLASS % "runtime"})
    new = write(tmp_path / "new", {"tvm/support/cuda/nvtx.h": CLASS % "support"})
    tree = tmp_path / "tree"
    valid_program(seed, tree, old)
    before = behaviour(tree, old)

    outcome = migrate(tree, "--qualify", "using" if seed % 4 == 0 else "inline")

    assert outcome.findings == []
    assert behaviour(tree, new) == before
    assert migrate(tree, "--check").status == 0

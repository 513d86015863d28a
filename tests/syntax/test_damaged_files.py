"""Seeded fuzzing of the whole command: a damaged file gives findings, never a traceback."""

import random

import pytest

from codemods.rules import FAMILIES
from tests.helpers import TESTDATA, case_options, migrate, snapshot, write

CASES = sorted(path.parent for path in TESTDATA.glob("*/*/before"))
PIECES = [
    *(bytes([byte]) for byte in b"\"'\\\n\r\t\0 #()[]{}<>,;:=$\xe4"),
    *(b"/*", b"\\\n", b"::", b"<<<", b"\n#if A\n", b"\n#else\n", b"\n#endif\n", b"\nelse()\n"),
]


def damaged(data, generator):
    for _ in range(generator.randint(1, 3)):
        start = generator.randint(0, len(data))
        end = start + generator.choice([0, 0, 1, 8, 60, len(data)])
        elsewhere = generator.choice(data.splitlines(keepends=True) or [b""])
        data = (
            data[:start] + generator.choice([b"", elsewhere, generator.choice(PIECES)]) + data[end:]
        )
    return data


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case.parent.name}/{case.name}")
def test_no_traceback(case, tmp_path, seeds=range(3)):
    files = dict(sorted(snapshot(case / "before").items()))
    for seed in seeds:
        generator = random.Random(f"{case.parent.name}/{case.name}/{seed}")
        sources = {n: d if n.endswith(".toml") else damaged(d, generator) for n, d in files.items()}
        tree = write(tmp_path / str(seed), sources)

        outcome = migrate(tree, *case_options(case), "--dry-run", "--select", ",".join(FAMILIES))

        assert outcome.status == 0, f"seed {seed}: {outcome.err}"

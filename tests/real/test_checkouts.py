"""Compares a migration with the commit in which a project's maintainers made it by hand.

Each test needs the path of a clone of that project in an environment variable, and only reads it.
"""

import os

import pytest

from tests.helpers import git, migrate


def migrated(variable, commit, folder):
    """Migrates `commit` in a scratch clone. Gives the files in which that differs from a commit."""
    if variable not in os.environ:
        pytest.skip(f"{variable} is not set")
    git(folder, "clone", "--shared", "--no-checkout", os.path.abspath(os.environ[variable]), ".")
    git(folder, "checkout", "--force", "--detach", commit)
    assert migrate(folder).status == 0
    assert migrate(folder, "--check").status == 0
    git(folder, "add", "--all")
    return lambda other: set(git(folder, "diff", "--cached", "--name-only", other).splitlines())


def test_apache_tvm(tmp_path):
    by_hand = "66a4bcd40154f86015c85bfe5f2de8b1e70ec235"
    differences = migrated("TVM_CLONE", f"{by_hand}^", tmp_path)
    # The header is derived from the old one, so its comments are not upstream's.
    assert differences(by_hand) == {"include/tvm/support/cuda/nvtx.h"}


def test_multi_gpu_programming_models(tmp_path):
    before = "2aaa5ceeefc1754299e1bf98b40f091683d162bf"
    differences = migrated("MULTI_GPU_CLONE", before, tmp_path)
    assert len(differences(before)) == 28
    assert differences(before).isdisjoint(differences("2dc777a18c"))

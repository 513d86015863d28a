"""The Python rewriters as a LibCST codemod command.

python -m libcst.tool codemod -x codemods.libcst_command.MigrateNvtx --no-format .
"""

import os

import libcst as cst
from libcst.codemod import CodemodCommand, SkipFile

from codemods import api


class MigrateNvtx(CodemodCommand):
    DESCRIPTION = "Migrate the NVTX code in a Python file's strings, source lists and link flags."

    def transform_module_impl(self, tree: cst.Module) -> cst.Module:
        if not self.context.filename or not os.path.isfile(self.context.filename):
            raise SkipFile("it needs a file on disk, whose project gives the context")
        (plan,) = api.plan(self.context.filename)
        for finding in plan.findings:
            self.warn(f"line {finding.place.line}: {finding.rule}: {finding.message}")
        with open(self.context.filename, "rb") as file:
            new = plan.files[0].new if plan.files else file.read()
        module = cst.parse_module(new) if plan.files else tree
        # LibCST writes out whatever is returned, and does not give back every file as it was.
        if module.bytes != new:
            if plan.files:
                self.warn("LibCST would alter other bytes of this file; run nvtx-migrate on it")
            raise SkipFile("LibCST would alter this file")
        return module

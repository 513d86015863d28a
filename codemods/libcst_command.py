"""The Python rewriters as a LibCST codemod command."""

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
        if not plan.files:
            return tree
        new = plan.files[0].new
        module = cst.parse_module(new)
        if module.bytes != new:
            self.warn("LibCST would alter other bytes of this file; run nvtx-migrate on it")
            return tree
        return module

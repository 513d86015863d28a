"""The compiler decides which declarations NVTX3's header breaks."""

import pytest

from codemods.analysis.system_names import clashes_in
from codemods.engine.project import Project
from codemods.engine.tree import DiskTree
from codemods.model.options import Options
from codemods.syntax.cpp.graph import IncludeGraph
from tests import system_names
from tests.helpers import run, write

DECLARATIONS = [
    "enum Mode { read, write };",
    "enum Result {\n  R_OK,\n  R_FAIL\n};",
    "enum class Mode { read, write };",
    "enum class Mode { O_RDONLY };",
    "static int count = 1, link = 2;",
    "double time = 0;",
    "#define close(x) 0",
    "#define entryPointStatus 1",
    "int entryPointStatus;",
    "float index[4];",
    "static void\nsync() {}",
    "int pause() noexcept { return 0; }\nvoid (*alarm)(int);",
    "typedef int pid_t_, key_t[2];",
    "struct flock { int birds; };",
    "struct link {};\nlink first;",
    "namespace { bool sync; }\nbool get() { return sync; }",
    "namespace app { bool sync; }",
    "namespace app { bool sync; }\nusing namespace app;\nbool get() { return sync; }",
    "struct File { int read; void close(); };",
    "void f(int index) { int time = index; }",
    "struct File {};\nvoid close(File&);",
    '#include <unistd.h>\nint f() { return access("", R_OK); }',
    '// int link;\nconst char* text = "int link;";',
    'const char* url = "a://b"; int link;',
    "/*\n see a://b */ int link;",
    'const char* text = "a\\\n b, "; int link;',
    "int count; // the next link;",
    "template <class> struct Box {};\nBox<int> link;",
    "struct File { void sync(); };\nvoid f(File* file) { file->sync(); }",
    "void f(int count,\n       double time);",
    "struct { int count; } link;",
    "static struct Counts { int count; }\n  pipe = {1};",
    "void f() { if (true) {} }\nint time_taken, count = (int) time_taken;",
    "decltype(1) link = 1;",
    "typedef void (*sleep)(int);",
    "void f(void (*sleep)(int));",
    "int link __attribute__((unused));",
    "enum Mode {\n  first,\n  /* the second */ write\n};",
    "template <int F_OK> int f() { return F_OK; }",
    "enum { NVTX_BUFSIZE = 64 };",
]


@pytest.mark.parametrize("code", DECLARATIONS)
def test_a_clash_is_found_when_the_compiler_sees_one(code, tmp_path, cuda_13):
    own, nvtx = '#include "own.h"\n', "#include <nvtx3/nvToolsExt.h>\n"
    units = {"main.cc": own, "first.cc": nvtx + own, "last.cc": own + nvtx}
    write(tmp_path, {"own.h": code + "\n", **units})
    compile_ = ["g++", "-fsyntax-only", f"-I{cuda_13}/include"]
    run(*compile_, "main.cc", cwd=tmp_path)
    breaks = run(*compile_, "first.cc", "last.cc", cwd=tmp_path, check=False).returncode

    tree = DiskTree(Project(str(tmp_path), None, ("",)), Options(), [])
    assert any(clashes_in(IncludeGraph(tree), tree.read("main.cc"))) == bool(breaks)


def test_the_table_covers_the_headers_that_nvtx3_includes():
    blocks = system_names.TABLE.read_text().split("\n\n")
    assert [block.split()[0] for block in blocks[:-1]] == system_names.system_headers()

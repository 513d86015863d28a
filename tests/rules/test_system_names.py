"""The compiler decides which declarations NVTX3's header breaks."""

import pytest

from codemods.analysis.clashes import clashes_in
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
    "struct nvtxGlobals_t { int depth; };",
    "#include <stdlib.h>\n#define getenv(name) use_the_settings",
    "#define path(name) name",
    "#define \\\n  close(x) 0",
    "#include <string.h>\n#pragma GCC poison strcpy getenv",
    "#pragma GCC poison goto_ old_api",
    "int f() {\n  goto R_OK;\nR_OK:\n  return 0;\n}",
    "int f() {\n  goto close;\nclose:\n  return 0;\n}",
    "int pair[2];\nauto [first, link] = pair;",
    "int pair[2];\nvoid f() { auto [R_OK, second] = pair; }",
    "int pair[2];\nint f(int index) { auto [first, link] = pair; return pair[index]; }",
    "#define DECLARE(type, name) extern type name\nDECLARE(int, link);",
    "#define DECLARE(type, name) extern type my_##name\nDECLARE(int, link);",
    "#define declare(name) int name;\ndeclare(link)",
    "#define FIELD(name) int name;\nstruct S {\n  FIELD(link)\n};",
    "#define GLOBALS int link; int count;\nGLOBALS",
    "#define MEMBERS int link; int count;\nstruct S { MEMBERS };",
    "#define MODES read, write\nenum Mode { MODES };",
    "#define MODES(X) X(read) X(write)\n#define ITEM(name) name,\nenum Mode { MODES(ITEM) };",
    "#define MODES(X) X(read) X(write)\n#define ITEM(name) name,\nenum class M { MODES(ITEM) };",
    "#define MODES(X) X(read) X(write)\n#define TEXT(name) #name,\nconst char* a[] = {MODES(TEXT)};",
    "#define A(X) \\\n  X(1, F_OK) \\\n  X(2, other)\n#define ALL(X) A(X)\n"
    "#define ITEM(value, name) name = value,\nstruct S { enum { ALL(ITEM) }; };",
    "#define MODES \\\n  X(read) \\\n  X(write)\n#define X(name) #name,\n"
    "const char* names[] = {MODES};\n#undef X\n#define X(name) name,\nenum Mode { MODES };",
    '#define MODE(name) name,\nenum Mode {\n#include "calls.def"\n};',
    '#define MODE(name) k_##name,\nenum Mode {\n#include "calls.def"\n};',
    'enum Mode {\n#include "names.def"\n};',
    'enum class Mode {\n#include "names.def"\n};',
]


@pytest.mark.parametrize("code", DECLARATIONS)
def test_a_clash_is_found_when_the_compiler_sees_one(code, tmp_path, cuda_13):
    own, nvtx = '#include "own.h"\n', "#include <nvtx3/nvToolsExt.h>\n"
    units = {"main.cc": own, "first.cc": nvtx + own, "last.cc": own + nvtx}
    lists = {"calls.def": "MODE(read)\nMODE(write)\n", "names.def": "read,\nwrite\n"}
    write(tmp_path, {"own.h": code + "\n", **units, **lists})
    compile_ = ["g++", "-std=c++17", "-fsyntax-only", f"-I{cuda_13}/include"]
    run(*compile_, "main.cc", cwd=tmp_path)
    breaks = run(*compile_, "first.cc", "last.cc", cwd=tmp_path, check=False).returncode

    tree = DiskTree(Project(str(tmp_path), None, ("",)), Options(), [])
    assert any(clashes_in(IncludeGraph(tree), tree.read("main.cc"))) == bool(breaks)


def test_the_table_covers_the_headers_that_nvtx3_includes():
    blocks = system_names.TABLE.read_text().split("\n\n")
    assert [block.split()[0] for block in blocks[:-2]] == system_names.system_headers()

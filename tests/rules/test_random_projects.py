"""Seeded projects in CMake and Make, built on both toolkits before and after the migration.

PROJECT_SEEDS sets how many there are.
"""

import itertools
import os
import posixpath
import random
from typing import NamedTuple

import pytest

from tests.builds import judge

SEEDS = range(int(os.environ.get("PROJECT_SEEDS", 16)))
LEGACY, V3 = "#include <nvToolsExt.h>\n", "#include <nvtx3/nvToolsExt.h>\n"
PROTOTYPES = "int nvtxRangePushA(const char*);\nextern int\nnvtxRangePop (void);\n"
STUBS = "#define nvtxRangePushA(name) 0\n#define nvtxRangePop() 0\n"
# How a unit comes by NVTX's functions, and the compiler flag that it needs for that.
CALLERS = [
    (LEGACY, ""),
    (LEGACY, ""),
    ('#include "nvToolsExt.h"\n', ""),
    ('#include "trace.h"\n', ""),
    ("#define HEADER <nvToolsExt.h>\n#include HEADER\n", ""),
    ("", "-includenvToolsExt.h"),
    (PROTOTYPES, ""),
    (V3, ""),
    (f"#if __has_include(<nvtx3/nvToolsExt.h>)\n{V3}#else\n{LEGACY}#endif\n", ""),
    (f"#if __has_include(<nvToolsExt.h>)\n{LEGACY}#else\n{STUBS}#endif\n", ""),
    (f"#ifdef _WIN32\n{V3}#else\n{LEGACY}#endif\n", ""),
    (f"#ifdef NEW_NVTX\n{V3}#else\n{LEGACY}#endif\n", ""),
    (f"{LEGACY}static int sync;\n", ""),
    (f"enum {{ R_OK }};\n{LEGACY}", ""),
    (LEGACY, "-std=c99"),
    (LEGACY, "-std=c89"),
    (LEGACY, "-DNVTX_DISABLE=0"),
]


class Target(NamedTuple):
    name: str
    folder: str
    sources: list  # relative to its folder
    flag: str
    library: Target | None = None


class Project:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.pick = self.random.choice
        self.is_gated = self.random.random() < 0.5
        self.files = {"include/trace.h": self.pick([LEGACY, LEGACY, PROTOTYPES])}
        self.programs = [self._program(f"app{n}") for n in range(self.random.randint(1, 3))]

    def add(self, folder, name, text):
        path = posixpath.normpath(posixpath.join(folder, name))
        self.files[path] = self.files.get(path, "") + text

    def _unit(self, folder, name):
        head, flag = self.pick(CALLERS)
        if self.is_gated and head:
            head = f"#ifdef USE_NVTX\n{head}#else\n{STUBS}#endif\n"
        path = self.pick(["", "", "src/", "../common/" if folder != "." else ""]) + f"{name}.c"
        body = f'void {name}(void) {{ nvtxRangePushA("{name}"); nvtxRangePop(); }}\n'
        self.add(folder, path, head + body)
        self.add(folder, "README", "It is profiled with nvToolsExt.\n")
        return path, flag

    def _program(self, name):
        folder, library = self.pick([name, name, "."]), None
        path, flag = self._unit(folder, f"{name}_work")
        calls = [f"{name}_work"]
        if self.random.random() < 0.4:
            calls.append(f"{name}_lib")
            source, own_flag = self._unit(calls[1], calls[1])
            library = Target(calls[1], calls[1], [source], own_flag)
        declared = "".join(f"void {call}(void);\n" for call in calls)
        body = "".join(f"{call}(); " for call in calls)
        self.add(folder, f"{name}.c", f"{declared}int main(void) {{ {body}return 0; }}\n")
        return Target(name, folder, [f"{name}.c", path], flag, library)


class CMake(Project):
    # The lookup, its condition, and what is linked then.
    LOOKUPS = (
        ("", "WITH_NVTX", "nvToolsExt"),
        ("", "UNIX AND WITH_NVTX", "-lnvToolsExt"),
        ("", "NOT WIN32", "$ENV{CUDA_HOME}/lib/libnvToolsExt.so"),
        ("find_library(TOOLS nvToolsExt)", "TOOLS", "${TOOLS}"),
        ("find_library(TOOLS NAMES nvToolsExt nvToolsExt64_1 REQUIRED)", "WITH_NVTX", "${TOOLS}"),
        ("find_path(HEADER nvToolsExt.h)", "HEADER", "nvToolsExt"),
        ("", 'EXISTS "$ENV{CUDA_HOME}/include/nvToolsExt.h"', "nvToolsExt"),
        ("", 'EXISTS "$ENV{CUDA_HOME}/lib/libnvToolsExt.so"', "-lnvToolsExt"),
        (
            'include(CheckLibraryExists)\ncheck_library_exists(nvToolsExt nvtxMarkA "" HAS)',
            "HAS",
            "nvToolsExt",
        ),
        ("find_package(CUDAToolkit)", "CUDAToolkit_FOUND", "CUDA::nvToolsExt"),
        ("find_package(CUDAToolkit)", "TARGET CUDA::nvToolsExt", "CUDA::nvToolsExt"),
        ("find_package(CUDAToolkit)", "CUDA_nvToolsExt_LIBRARY", "${CUDA_nvToolsExt_LIBRARY}"),
    )
    # A way to hold the library, and how a target names it then.
    HOLDERS = (
        ("set(PROFILING {})", "${PROFILING}"),
        ("list(APPEND EXTRA m {})", "${EXTRA}"),
        ("set(INNER {})\nset(OUTER m ${{INNER}})", "${OUTER}"),
        ("target_link_libraries(profiling INTERFACE {})", "profiling"),
        ("link_libraries({})", "m"),
    )

    def case(self):
        lookup, condition, library = self.pick(self.LOOKUPS)
        holder, held = self.pick(self.HOLDERS)
        setup = holder.format(library)
        links = itertools.chain([held], iter(lambda: self.pick([held, held, library]), None))
        if self.is_gated:
            setup = f"if({condition})\nadd_definitions(-DUSE_NVTX)\n{setup}\nendif()"
        elif self.random.random() < 0.3:
            setup = f"if(WIN32)\n{holder.format('nvToolsExt64_1')}\nelse()\n{setup}\nendif()"
        place = self.pick(["CMakeLists.txt", "cmake/Profiling.cmake"])
        self.files["CMakeLists.txt"] = (
            f"cmake_minimum_required(VERSION {self.pick(['3.18', '3.25'])})\nproject(p C)\n"
            'option(WITH_NVTX "" ON)\nadd_library(profiling INTERFACE)\n'
            "include_directories(include)\n" + f"include({place})\n" * ("/" in place)
        )
        self.add(".", place, f"{lookup}\n{setup}\n")
        for program in self.programs:
            self._target(program, links)
        programs = " && ".join(f"b/{each.folder}/{each.name}" for each in self.programs)
        build = "cmake -B b -GNinja -DCMAKE_C_COMPILER_FORCED=ON -DCMAKE_SIZEOF_VOID_P=8"
        return {"files": self.files, "run": f"{build} && ninja -C b && {programs}"}

    def _target(self, target, links):
        if target.library:
            self._target(target.library, links)
        name, sources = target.name, " ".join(target.sources)
        lines = [f"set(FILES {sources})"] if self.random.random() < 0.3 else []
        command = "add_library" if name.endswith("_lib") else "add_executable"
        lines.append(f"{command}({name} {'${FILES}' if lines else sources})")
        if target.flag:
            lines.append(f"target_compile_options({name} PRIVATE {target.flag})")
        if target.library:
            lines.append(f"target_link_libraries({name} PRIVATE {target.library.name})")
        # A static library may leave the link to its program.
        if command == "add_executable" or self.random.random() < 0.5:
            lines.append(f"target_link_libraries({name} PRIVATE {next(links)})")
        self.add(target.folder, "CMakeLists.txt", "\n".join(lines) + "\n")
        if target.folder != ".":
            self.add(".", "CMakeLists.txt", f"add_subdirectory({target.folder})\n")


class Make(Project):
    CONDITIONS = (
        "ifeq ($(PROFILE),1)",
        "ifneq ($(wildcard $(CUDA_HOME)/lib/libnvToolsExt.so),)",
        "ifneq ($(wildcard $(CUDA_HOME)/include/nvToolsExt.h),)",
        "ifneq ($(OS),Windows_NT)",
    )
    HOLDERS = (
        "LIBS = -lnvToolsExt",
        "LIBS += -lm -lnvToolsExt",
        "LIBS := -L$(CUDA_HOME)/lib -lnvToolsExt -ldl",
        "LIBS = $(CUDA_HOME)/lib/libnvToolsExt.so",
        "TOOLS = -lnvToolsExt\nLIBS = -lm \\\n  $(TOOLS)",
        "NAMES = m nvToolsExt\nLIBS = $(addprefix -l,$(NAMES))",
        "NAME = nvToolsExt\nLIBS = -l$(NAME)",
    )

    def case(self):
        setup, gate = self.pick(self.HOLDERS), "CFLAGS += -DUSE_NVTX"
        if self.is_gated and "-lnvToolsExt" in setup and self.random.random() < 0.4:
            test = self.pick(["$(findstring nvToolsExt,$(LIBS))", "$(LIBS)"])
            setup += f"\nifneq ({test},)\n{gate}\nendif"
        elif self.is_gated:
            setup = f"{self.pick(self.CONDITIONS)}\n{gate}\n{setup}\nendif"
        shared = self.pick(["config.mk", "make/common.inc", None])
        if shared:
            self.files[shared] = f"PROFILE ?= 1\n{setup}\n"
        for folder in dict.fromkeys(each.folder for each in self.programs):
            head = f"include $(TOP)/{shared}" if shared else f"PROFILE ?= 1\n{setup}"
            top = "." if folder == "." else ".."
            self.add(folder, "Makefile", f"TOP = {top}\nCFLAGS = -I$(TOP)/include\n{head}\n")
        for program in self.programs:
            self._rules(program)
        runs = (f"make -sC {p.folder} {p.name} && {p.folder}/{p.name}" for p in self.programs)
        return {"files": self.files, "run": " && ".join(runs)}

    def _rules(self, target):
        inputs, rules = list(target.sources), ""
        if library := target.library:
            source = f"$(TOP)/{library.folder}/{library.sources[0]}"
            inputs.append(f"{library.name}.o")
            rules = f"{inputs[-1]}: {source}\n\t$(CC) $(CFLAGS) {library.flag} -c $< -o $@\n"
        link = self.pick(["$(LIBS)", "$(LIBS)", "-lnvToolsExt"])
        files = self.pick(["$^", " ".join(inputs)])
        recipe = f"$(CC) $(CFLAGS) {target.flag} -o $@ {files} {link}"
        self.add(
            target.folder, "Makefile", f"{target.name}: {' '.join(inputs)}\n\t{recipe}\n{rules}"
        )


@pytest.mark.parametrize("seed", SEEDS)
def test_no_wrong_edit_and_no_silent_miss(seed, tmp_path, real_toolkits):
    project = (CMake, Make)[seed % 2](seed)
    assert judge(project.case(), tmp_path, real_toolkits) in ("mended", "reported")

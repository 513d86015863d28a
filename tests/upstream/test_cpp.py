"""Renames, aliases, members and macros in C++."""

import pytest

from tests.helpers import NEW_INCLUDE, OLD_INCLUDE, commit, migrate, snapshot, write
from tests.upstream.pairs import code, header, user

H = "include/geo/shape.h"
INCLUDE = "#include <geo/shape.h>\n"


def change(pair, before, renames, main, others=None):
    """The library has `before` in its header, and one commit makes the replacements."""
    pair.start({H: "#pragma once\n" + code(before)}, {"main.cc": INCLUDE + main, **(others or {})})
    for old, new in renames.items():
        before = before.replace(old, new)
    return pair.step({H: "#pragma once\n" + code(before)})[:10]


def returning(expression):
    return f"int main() {{ return {expression}; }}\n"


@pytest.mark.parametrize(
    ("library", "use"),
    [
        ("struct Old { };\ninline int n() { return sizeof(Old); }", "sizeof(geo::Old)"),
        ("inline int Old() { return 0; }\ninline int n() { return Old(); }", "geo::Old()"),
        ("enum class Old { a };\ninline int n() { return int(Old::a); }", "int(geo::Old::a)"),
        ("enum E { Old };\ninline int n() { return Old; }", "geo::Old + geo::E::Old"),
        ("enum class E { Old };\ninline int n() { return int(E::Old); }", "int(geo::E::Old)"),
        ("constexpr int Old = 0;\ninline int n() { return Old; }", "geo::Old"),
        ("#define Old(x) (x)\ninline int n() { return Old(0); }", "Old(0)"),
    ],
)
def test_a_rename_that_the_upstreams_own_uses_show(pair, library, use):
    change(pair, library, {"Old": "New"}, returning(use))
    assert pair.mend() == INCLUDE + returning(use.replace("Old", "New"))


def test_a_rename_in_several_steps_and_with_its_header(pair):
    def shape(name):
        return code(f"struct {name} {{ }};\ninline int {name}Size() {{ return sizeof({name}); }}")

    pair.start(
        {"include/geo/old.h": shape("Old")}, {"main.cc": user("geo/old.h", "sizeof(geo::Old)")}
    )
    pair.step({"include/geo/old.h": None, "include/geo/mid.h": shape("Mid")})
    pair.step({"include/geo/mid.h": shape("New")})
    assert pair.mend() == user("geo/mid.h", "sizeof(geo::New)")


def test_a_new_name_in_the_same_place_is_only_a_candidate(pair):
    remover = change(
        pair,
        "inline int area() { return 0; }",
        {"area": "colour"},
        returning("geo::area() + geo::area()"),
    )
    assert (
        f"(removed by {remover}; perhaps now colour); replace it by hand (2 uses)" in pair.finding()
    )


def test_uses_that_went_two_ways_are_no_rename(pair):
    body = "inline int area() { return 0; }\ninline int a() { return area(); }\ninline int b() { return 1 + area(); }"
    renames = {
        "int area() { return 0; }": "int flat() { return 0; }\ninline int solid() { return 0; }"
    }
    change(
        pair,
        body,
        renames | {"return area": "return flat", "+ area": "+ solid"},
        returning("geo::area()"),
    )
    assert "perhaps now flat or solid" in pair.finding()


def test_a_gone_name_gets_one_finding_for_all_files(pair):
    other = {"other.cc": INCLUDE + "int f() { return geo::area(); }\n"}
    change(
        pair,
        "inline int area() { return 0; }",
        {"inline int area() { return 0; }": ""},
        returning("geo::area()"),
        other,
    )
    assert "(2 uses in 2 files)" in pair.finding()


RENAMED = "struct Old { int n = 1; };\ninline int n() { return Old().n; }"


@pytest.mark.parametrize(
    "main",
    [
        "using geo::Old;\nstruct New { int own = 0; };\nint main() { return Old().n + New().own; }\n",
        "using namespace geo;\nstruct New { int own = 0; };\nint main() { return Old().n + New().own; }\n",
        "using namespace geo;\nint main() { int New = 0; return Old().n + New; }\n",
        "using geo::Old;\nint main() { int New = 0; return Old().n + New; }\n",
    ],
)
def test_a_new_name_that_the_project_has_too(pair, main):
    change(pair, RENAMED, {"Old": "New"}, main)
    assert "geo::New().n" in pair.mend()


@pytest.mark.parametrize(
    "alias",
    ["using Box = core::Cube;", "typedef core::Cube Box;", "using Box = ::geo::core::Cube;"],
)
def test_a_removed_alias_leads_to_what_it_named(pair, alias):
    change(
        pair,
        f"namespace core {{ struct Cube {{ }}; }}\n{alias}",
        {alias: ""},
        returning("sizeof(geo::Box)"),
    )
    assert pair.mend() == INCLUDE + returning("sizeof(geo::core::Cube)")


def test_an_alias_of_something_more_than_a_name_is_reported(pair):
    alias = "using Box = Cube*;"
    change(pair, f"struct Cube {{ }};\n{alias}", {alias: ""}, returning("sizeof(geo::Box)"))
    assert "geo::Box has no certain successor" in pair.finding()


def test_two_aliases_of_one_thing_become_one_using_declaration(pair):
    aliases = "using core::Cube;\nnamespace run { using core::Cube; }"
    body = "namespace app {\nusing namespace geo;\nusing namespace geo::run;\n%sCube a, b = Cube();\n}\n"
    main = '#include "own.h"\nnamespace app {\nCube c;\n}\nint main() {}\n'
    change(
        pair,
        f"namespace core {{ struct Cube {{ }}; }}\n{aliases}",
        {aliases: "namespace run { }"},
        main,
        {"own.h": INCLUDE + body % ""},
    )
    assert pair.mend() == INCLUDE + main
    assert (pair.app / "own.h").read_text() == INCLUDE + body % "using geo::core::Cube;\n"


def test_a_header_of_aliases_gives_way_to_the_public_one_behind_it(pair):
    library = {
        "include/geo/core.h": "#pragma once\n" + code("struct Cube { };", "geo::core"),
        "include/geo/box.h": "#include <vector>\n"
        + code("using Box = core::Cube;", includes=["core.h"]),
    }
    main = "int main() { return std::vector<geo::%s>().size(); }\n"
    pair.start(library, {"main.cc": "#include <geo/box.h>\n" + main % "Box"})
    pair.move("include/geo/box.h", "src/box.h")
    assert pair.mend() == "#include <geo/core.h>\n#include <vector>\n" + main % "core::Cube"


BOX = """struct Box {
  virtual int area() const { return 1; }
  static int unit_area() { return 1; }
  int side_length = 1;
};
inline Box make() { return Box(); }
inline int n(Box b) { return b.area() + Box::unit_area() + b.side_length; }"""
MEMBERS = {"area": "surface", "side_length": "edge_length"}


@pytest.mark.parametrize(
    "main",
    [
        "int main() { geo::Box b; return b.area() + b.side_length; }\n",
        "int f(const geo::Box* b) { return b->area(); }\nint main() { return geo::Box().area(); }\n",
        "int main() { return geo::Box::unit_area() + geo::make().side_length; }\n",
        "struct Mine : geo::Box { int area() const override { return side_length; } };\n"
        "int main() { Mine m; return m.area(); }\n",
    ],
)
def test_renamed_members(pair, main):
    change(pair, BOX, MEMBERS, main)
    assert pair.mend() == INCLUDE + main.replace("area", "surface").replace("side_", "edge_")


def test_the_projects_own_member_of_that_name_stays(pair):
    main = "struct Field { int area() { return 2; } };\nint main() { Field f; geo::Box b; int area = 0; return f.area() + b.%s() + area; }\n"
    change(pair, BOX, MEMBERS, main % "area")
    assert pair.mend() == INCLUDE + main % "surface"


def test_a_member_that_may_be_either_is_reported(pair):
    change(pair, BOX, MEMBERS, "struct Field { int area(); };\n" + returning("geo::make().area()"))
    assert "this may be geo::Box::area, which is now surface" in pair.finding()


def test_a_member_that_went_to_a_base_class_is_not_gone(pair):
    change(
        pair,
        "struct Box { int area_of(); };",
        {
            "struct Box { int area_of(); };": "struct Base { int area_of(); };\nstruct Box : Base { };"
        },
        returning("sizeof(geo::Box().area_of())"),
    )
    assert pair.follow("--dry-run")[:2] == (0, b"")
    assert pair.follow().findings == []


MACRO = "#define GEO_OLD(a) (a)\ninline int n() { return GEO_OLD(0); }"


@pytest.mark.parametrize("name", ["GEO_OLD", "GEO_NEW"])
def test_a_reshaped_macro_is_reported(pair, name):
    remover = change(
        pair,
        MACRO,
        {"GEO_OLD(a)": f"{name}(a, b)", "GEO_OLD(0)": f"{name}(0, 1)"},
        returning("GEO_OLD(0)"),
    )
    assert remover in pair.finding()
    write(pair.app, {"main.cc": INCLUDE + returning(f"{name}(0, 1)")})
    assert pair.follow().findings == []


def test_a_macro_that_was_an_alias(pair):
    alias = "#define GEO_ALIAS GEO_OLD\n"
    change(
        pair,
        alias + MACRO,
        {alias: ""},
        "#ifdef GEO_ALIAS\n" + returning("GEO_ALIAS(0)") + "#endif\n",
    )
    assert "GEO_ALIAS" not in pair.mend()


def test_a_macro_that_the_project_defines_for_itself_stays(pair):
    own = {"own.cc": "#define OLD(a) a\nint f() { return OLD(1); }\n"}
    change(pair, MACRO.replace("GEO_", ""), {"OLD": "NEW"}, returning("OLD(0)"), own)
    pair.mend()
    assert (pair.app / "own.cc").read_text() == own["own.cc"]


def test_a_renamed_setting_is_followed_in_code_and_reported_in_builds(pair):
    setting = "#ifndef GEO_OLD\n#define GEO_OLD 1\n#endif\ninline int n() { return GEO_OLD; }"
    files = {"a.cc": "#define GEO_OLD 2\n" + INCLUDE, "Makefile": "CXXFLAGS += -DGEO_OLD=2\n"}
    change(pair, setting, {"OLD": "NEW"}, returning("0"), files)
    (finding,) = pair.follow().findings
    assert finding.startswith("Makefile:1:")
    assert (pair.app / "a.cc").read_text() == "#define GEO_NEW 2\n" + INCLUDE


def test_a_setting_that_only_a_build_names_is_reported(pair):
    setting = "#ifndef GEO_OLD\n#define GEO_OLD 1\n#endif"
    change(pair, setting, {setting: ""}, returning("0"), {"Makefile": "CXXFLAGS += -DGEO_OLD=2\n"})
    assert pair.finding().startswith("Makefile:1:")


def test_a_registered_name_is_followed_on_an_exact_match(pair):
    library = 'inline int Register(const char*) { return 0; }\ninline int a = Register("geo.old"), b = 0;\n\ninline int c = Register("geo.lost");'
    main = 'auto a = "geo.%s", b = "geo.old.more", c = "see geo.old";  // "geo.old"\nauto d = "geo.lost";\nint main() {}\n'
    change(
        pair,
        library,
        {"geo.old": "geo.new", 'inline int c = Register("geo.lost");': ""},
        main % "old",
        {"a.py": "get('geo.old')\n"},
    )
    (finding,) = pair.follow().findings
    assert "geo.lost has no certain successor" in finding
    assert (pair.main, (pair.app / "a.py").read_text()) == (
        INCLUDE + main % "new",
        "get('geo.new')\n",
    )


def test_a_range_that_holds_tvms_nvtx_move_leaves_no_mention_open(tmp_path, old_tvm, new_tvm):
    commit(write(tmp_path / "tvm", snapshot(old_tvm)))
    commit(write(tmp_path / "tvm", dict.fromkeys(snapshot(old_tvm)) | snapshot(new_tvm)))
    app = write(tmp_path / "app", {"a.cc": OLD_INCLUDE + 'tvm::runtime::NVTXScopedRange r("r");\n'})
    assert migrate(app, "--upstream", "../tvm", "--follow", "HEAD").findings == []
    assert (app / "a.cc").read_text() == NEW_INCLUDE + 'tvm::support::NVTXScopedRange r("r");\n'


def test_two_upstreams_each_with_its_own_range(tmp_path):
    options = []
    for name, folder in (("geo", "plane"), ("art", "paint")):
        files = {
            f"include/{name}/a.h": header("f", namespace=name),
            "src/core/util.cc": code(f"int {name}_util() {{ return 0; }}"),
        }
        commit(write(tmp_path / name, files))
        moved = {
            path.replace("a.h", "b.h").replace("core", folder): text for path, text in files.items()
        }
        commit(write(tmp_path / name, dict.fromkeys(files) | moved))
        options += ["--upstream", tmp_path / name, "--follow", "HEAD"]
    listed = "add_library(a ${GEO_DIR}/src/%s/util.cc ${ART_DIR}/src/%s/util.cc)\n"
    app = write(
        tmp_path / "app",
        {
            "a.cc": "#include <art/a.h>\n#include <geo/a.h>\n",
            "CMakeLists.txt": listed % ("core", "core"),
        },
    )
    patch = migrate(app, *options, "--dry-run").out
    write(tmp_path, {"both.toml": migrate(app, *options, "--print-moves").out})
    assert migrate(app, "--moves", tmp_path / "both.toml", "--dry-run").out == patch

    assert migrate(app, *options).status == 0
    assert (app / "a.cc").read_text() == "#include <art/b.h>\n#include <geo/b.h>\n"
    assert (app / "CMakeLists.txt").read_text() == listed % ("plane", "paint")


@pytest.mark.parametrize(
    ("path", "expected"), [("runtime", OLD_INCLUDE), ("support/cuda", NEW_INCLUDE)]
)
def test_printed_moves_know_whether_tvm_has_made_its_nvtx_move(tmp_path, path, expected):
    files = {f"include/tvm/{path}/nvtx.h": "", "include/tvm/runtime/base.h": ""}
    commit(write(tmp_path / "tvm", files))
    commit(write(tmp_path / "tvm", {"README.md": ""}))
    app = write(tmp_path / "app", {"a.cc": OLD_INCLUDE})
    printed = migrate(app, "--upstream", "../tvm", "--follow", "HEAD", "--print-moves").out
    assert migrate(app, "--moves", write(tmp_path, {"m.toml": printed}) / "m.toml").status == 0
    assert (app / "a.cc").read_text() == expected


TEMPLATE = "template <class T> struct Old { enum { n }; };\ninline int n() { return Old<int>::n; }"


@pytest.mark.parametrize(
    "main",
    [
        "struct Mine : geo::Old<int> { using Old::Old; Mine() : Old() {} };",
        "namespace geo { template <> struct Old<char> { Old() {} }; }",
        "void end(geo::Old<int>* box) { box->~Old(); }",
        "int count = geo::template Old<int>::n;",
    ],
)
def test_a_class_is_renamed_where_its_context_gives_the_scope(pair, main):
    change(pair, TEMPLATE, {"Old": "New"}, f"{main}\n{returning(0)}")
    assert "Old" not in pair.mend()


AREA = "struct Box { };\ninline int area(Box) { return 0; }\ninline int n() { return area(Box()); }"


@pytest.mark.parametrize("argument", ["geo::Box()", "box"])
def test_a_function_that_only_its_argument_leads_to(pair, argument):
    change(pair, AREA, {"area": "surface"}, "geo::Box box;\n" + returning(f"area({argument})"))
    assert f"surface({argument})" in pair.mend()


def test_a_name_that_a_macro_qualifies_is_reported(pair):
    change(pair, AREA, {"area": "surface"}, "#define GEO(f) geo::f\n" + returning("GEO(area)({})"))
    assert "a macro builds a name" in pair.finding()


SIZED = "struct Box { virtual int area() { return 0; } };\ninline int n() { return Box().area(); }"


@pytest.mark.parametrize(
    "member",
    ["int surface() { return 1; }", "int f() { int surface = 1; return area() + surface; }"],
)
def test_a_members_new_name_that_the_project_has_too(pair, member):
    main = f"struct Mine : geo::Box {{ {member} }};\n" + returning("geo::Box().area()")
    change(pair, SIZED, {"area": "surface"}, main)
    assert "declares that name too" in pair.finding()


CHECK = "#define GEO_CHECK(x) (x)\ninline int n() { return GEO_CHECK(0); }"


def test_a_stand_in_for_a_macro_follows_it(pair):
    main = "#ifndef GEO_CHECK\n#define GEO_CHECK(x) 1\n#endif\nstatic_assert(!GEO_CHECK(0));\n"
    change(pair, CHECK, {"GEO_CHECK": "GEO_REQUIRE"}, main + returning(0))
    assert "GEO_CHECK" not in pair.mend()


def test_a_macros_new_name_that_the_project_has_too(pair):
    main = "#define GEO_REQUIRE(x) 1\n" + returning("GEO_CHECK(0)")
    change(pair, CHECK, {"GEO_CHECK": "GEO_REQUIRE"}, main)
    assert "the project defines too" in pair.finding()


@pytest.mark.parametrize(
    "own",
    [
        "int f(int (*area)(int)) { return area(1); }",
        "int f() { const int*first = nullptr, area = 1; return area + !first; }",
    ],
)
def test_a_local_of_the_old_name_stays(pair, own):
    main = f"using namespace geo;\n{own}\n" + returning("area(Box())")
    change(pair, AREA, {"area": "surface"}, main)
    assert own in pair.mend()


def test_a_macro_that_means_a_local_in_one_place_is_reported(pair):
    main = (
        "using namespace geo;\n#define AREA area(Box())\n"
        "int f() { auto area = [](Box) { return 1; }; return AREA; }\n" + returning("AREA")
    )
    change(pair, AREA, {"area": "surface"}, main)
    assert "depending on where it is compiled" in pair.finding()

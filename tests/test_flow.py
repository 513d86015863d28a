"""A word is followed through the variables of a build, however many there are."""

import pytest

from codemods.build.flow import Flow
from codemods.build.model import Role
from codemods.build.readers import words_with
from codemods.engine.project import Project
from codemods.engine.tree import DiskTree
from codemods.model.options import Options
from codemods.model.regex import regex
from tests.helpers import write

# Each project passes `-lfirst` to the link of `app`, and `-lother` to nothing.
PROJECTS = {
    "parameter": (
        "set(OWN -lother)\nUse_Libs(-lfirst)",
        "function(use_libs libs)\ntarget_link_libraries(app ${libs})\nendfunction()",
    ),
    "further arguments": (
        "function(idle)\nendfunction()\nidle(-lother)\nuse_libs(-lfirst)",
        "MACRO(use_libs)\ntarget_link_libraries(app ${ARGN})\nENDMACRO()",
    ),
    "loop": (
        "set(LIBS -lfirst)\nforeach(lib -lother)\nendforeach()",
        "foreach(lib ${LIBS})\ntarget_link_libraries(app ${lib})\nendforeach()",
    ),
    "overwritten": (
        "set(LIBS -lother)\nset(LIBS -lfirst)\nset(ALL ${LIBS})\nset(LIBS -lother)",
        "target_link_libraries(app ${ALL})",
    ),
}


@pytest.mark.parametrize("asked_before", [0, 100])
@pytest.mark.parametrize("name", PROJECTS)
def test_a_word_reaches_its_link_and_the_link_has_its_value(name, asked_before, tmp_path):
    top, module = PROJECTS[name]
    write(tmp_path, {"CMakeLists.txt": f"{top}\ninclude(link.cmake)\n", "link.cmake": module})
    tree = DiskTree(Project(str(tmp_path), None, ("",)), Options(), [])
    flow = Flow(tree)
    *_, link = words_with(tree.read("link.cmake"), regex(r"\$\{"))
    # After many lookups, an index of the build's words takes the place of searching its text.
    for number in range(asked_before):
        assert flow.setters(link, f"UNSET_{number}") == []

    given = words_with(tree.read("CMakeLists.txt"), regex(r"-l\w"))
    uses = (item for word in given for item in flow.uses(word))
    assert [i.text for i in uses if i.word == link and i.role is Role.LIBRARY] == ["-lfirst"]
    assert [value for value in flow.values(link) if value.startswith("-l")] == ["-lfirst"]

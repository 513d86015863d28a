"""Template strings, which LibCST cannot join."""

from tests.helpers import NEW_INCLUDE, OLD_INCLUDE, migrate, write

SOURCE = 'SOURCE = """\n%s"""\n'


def test_joined_template_strings_do_not_stop_a_migration(tmp_path):
    write(tmp_path, {"a.py": 'x = t"a{1}" t"b"\n' + SOURCE % OLD_INCLUDE})
    assert migrate(tmp_path).status == 0
    assert (tmp_path / "a.py").read_text() == 'x = t"a{1}" t"b"\n' + SOURCE % NEW_INCLUDE


def test_joined_template_strings_inside_a_field_give_a_finding(tmp_path):
    write(tmp_path, {"a.py": 'x = f\'{t"a{1}" t"b"}\'\n' + SOURCE % OLD_INCLUDE})
    (finding,) = migrate(tmp_path).findings
    assert "cannot be migrated" in finding

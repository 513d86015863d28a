import pytest

from codemods.rules import all_rules
from tests.helpers import migrate
from tests.rule_docs import REFERENCE, documentation_of, reference

REMEDY = "run `python -m tests.rule_docs`"


@pytest.mark.parametrize("rule", all_rules(), ids=lambda rule: rule.name)
def test_explain_shows_what_the_rule_does_today(rule, tmp_path):
    assert documentation_of(rule) in migrate(tmp_path, "--explain", rule.name).out.decode(), REMEDY
    assert rule.summary in migrate(tmp_path, "--list-rules").out.decode()


def test_the_reference_is_current():
    assert REFERENCE.read_text() == reference(), REMEDY

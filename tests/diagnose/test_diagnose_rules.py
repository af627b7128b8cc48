import re
import tomllib
from collections import Counter

import pytest
from diagnose_support import findings_of, marked, scripts
from helpers import ROOT

from scaffold.catalog import Catalog
from scaffold.diagnose.report import SNIPPETS, SNIPPETS_BY_EVIDENCE

FAULTY = scripts("torch_faulty.txt") | scripts("sklearn_faulty.txt")
CORRECT = scripts("torch_correct.txt") | scripts("sklearn_correct.txt")
WORDS = {
    path.stem: tomllib.loads(path.read_text(encoding="utf-8"))
    for path in (ROOT / "templates/parts/watcher").glob("*.toml")
}


@pytest.mark.parametrize("title", FAULTY)
def test_a_mistake_is_named_at_its_line_and_nothing_else_is(title):
    found = findings_of(FAULTY[title])
    assert {(f.mistake, f.line) for f in found} == marked(FAULTY[title]) != set()
    for words in WORDS.values():
        assert all("{" not in finding.message(words) for finding in found)


@pytest.mark.parametrize("title", CORRECT)
def test_a_correct_script_has_no_finding(title):
    assert findings_of(CORRECT[title]) == []


def test_the_first_nan_has_its_step_although_routine_steps_get_only_spot_checks():
    (found,) = findings_of(FAULTY["a late NaN"])
    assert found.values["step"] == 111


def test_each_mistake_has_two_scripts_a_text_and_a_snippet():
    counts = Counter(mistake for source in FAULTY.values() for mistake, _ in marked(source))
    assert counts.keys() == WORDS["en"]["mistakes"].keys() == SNIPPETS.keys()
    assert min(counts.values()) >= 2
    blocks = {entry.name for entry in Catalog().entries("block")}
    assert {*SNIPPETS.values(), *SNIPPETS_BY_EVIDENCE.values()} <= blocks


@pytest.mark.parametrize("lang", ["he", "zh-TW"])
def test_each_language_has_every_text_with_the_same_values(lang):
    def shape(words):
        return {
            (title, key): set(re.findall(r"\{\w+\}", text))
            for title, table in words.items()
            for key, text in table.items()
        }

    assert shape(WORDS[lang]) == shape(WORDS["en"])
    assert not set(WORDS[lang]["mistakes"].values()) & set(WORDS["en"]["mistakes"].values())

"""The checks name every known mistake, count it once, and accept any correct solution."""

import tomllib
from functools import cache

import pytest
from helpers import ROOT
from lesson_support import (
    LESSONS,
    answered,
    cases,
    check,
    faults,
    mistakes,
    solution,
    steps_of,
    with_slip,
)

SLIPS = [(lesson, name) for lesson in LESSONS for name in mistakes(lesson)]
STYLES = [(lesson, style) for lesson in LESSONS for style in cases("answers", lesson)]


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    @cache
    def of(lesson):
        brief = solution(lesson).replace("num_epochs = 15", "num_epochs = 2")
        scripts = {name: with_slip(brief, slip) for name, slip in mistakes(lesson).items()}
        for seed, (style, answers) in enumerate(cases("answers", lesson).items()):
            scripts[style] = answered(solution(lesson, seed=seed), **answers)
        return check(tmp_path_factory.mktemp(lesson), scripts)[0]

    return of


@pytest.mark.parametrize(("lesson", "name"), SLIPS)
def test_a_mistake_is_named_and_costs_only_its_step(lesson, name, reports):
    slip = mistakes(lesson)[name]
    assert faults(reports(lesson)[name]) == {slip["step"]: slip["is"]}


@pytest.mark.parametrize(("lesson", "style"), STYLES)
def test_another_correct_solution_passes(lesson, style, reports):
    ours, theirs = steps_of(solution(lesson)), cases("answers", lesson)[style]
    assert all(theirs[step] != ours[step] for step in theirs) and len(theirs) > len(ours) / 2
    assert faults(reports(lesson)[style]) == {}


def test_every_mistake_with_a_sentence_is_tried():
    texts = [
        *ROOT.glob("templates/lessons/*/en.toml"),
        *ROOT.glob("templates/parts/lesson*/en.toml"),
    ]
    known = {name for path in texts for name in tomllib.loads(path.read_text("utf-8"))["mistakes"]}
    tried = {slip["is"] for lesson in LESSONS for slip in mistakes(lesson).values()}
    kit = {"no_value", "not_a_number", "not_a_choice", "wrong_choice"}  # in test_lesson_kit.py
    assert known - tried - kit == {"wrong_device"}  # grading hides the GPU; see the Jupyter tests


def test_other_correct_ways_with_a_table_pass(tmp_path):
    values = "model[-1].coef_ / model[0].scale_"
    answers = {
        "pop": {"features": "y = df.pop(target)\nX = df"},
        "pairs": {"coefficients": f"coefficients = list(zip(X.columns, {values}))"},
        "table": {
            "coefficients": f"coefficients = pd.DataFrame({{'b': {values}, 'x': X.columns}})"
        },
    }
    reading = f"strongest, change = 'radio', 10 * max({values})"
    script = answered(solution("linear-regression"), interpret=reading)
    found = check(tmp_path, {name: answered(script, **steps) for name, steps in answers.items()})[0]
    assert {name: faults(report) for name, report in found.items()} == dict.fromkeys(answers, {})

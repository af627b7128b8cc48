"""Copies of a row stay on one side of the split, and natural repeats do not."""

import numpy as np
import pandas as pd
import pytest
from table_helpers import Project

from scaffold.support.tables.copies import find_copies, near_copies

HAN = [chr(0x4E00 + n) for n in range(800)]
WORDS = ["".join(word) for word in np.random.default_rng(0).choice(list("abcdefghil"), (800, 6))]


def coin_tosses(rows=150):
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(rows, 4)).round(3), columns=list("abcd"))
    return table.assign(y=random.choice(["no", "yes"], rows))


def are_apart(project, originals):
    data = project.data()
    assert len(data.test) == pytest.approx(len(originals) / 5, rel=0.25)
    return set(originals[data.test]).isdisjoint(originals[data.train])


@pytest.mark.parametrize("flags", [("--drop", "export"), ()], ids=["dropped", "a feature"])
def test_copies_that_differ_in_a_label_score_as_coin_tosses(tmp_path, flags):
    table = pd.concat([coin_tosses().assign(export=k) for k in "ABC"]).sample(
        frac=1, random_state=0
    )
    project = Project.of(tmp_path, table, "classification", *flags, "--set", "folds=2")
    assert are_apart(project, table.index)
    metrics = project.train("--model", "forest").metrics
    assert max(metrics["test"]["accuracy"], metrics["cross_validation"]["accuracy"]) < 0.7


@pytest.mark.parametrize("times", [[10] * 100, [20] * 30 + [1] * 600], ids=["all", "oversampled"])
def test_many_copies_of_a_row_stay_together(tmp_path, times):
    table = coin_tosses(len(times))
    table = table.loc[table.index.repeat(times)].sample(frac=1, random_state=0)
    table["exported"] = np.random.default_rng(0).random(len(table))
    assert are_apart(
        Project.of(tmp_path, table, "classification", "--drop", "exported"), table.index
    )


def test_groups_that_share_copied_rows_stay_together(tmp_path):
    once = coin_tosses(200).assign(who=np.arange(200) // 4)
    table = pd.concat([once, once.assign(who=once["who"] + 100)])
    assert are_apart(Project.of(tmp_path, table, "classification", "--group", "who"), table.index)


@pytest.mark.parametrize(("words", "space"), [(WORDS, " "), (HAN, "")], ids=["spaces", "none"])
def test_near_copies_of_prose_score_as_coin_tosses(tmp_path, words, space):
    random = np.random.default_rng(0)
    table = coin_tosses(120)[["y"]].assign(
        m=[space.join(random.choice(words, 14)) for _ in range(120)]
    )
    table = pd.concat([table] * 4).sample(frac=1, random_state=0)
    table["m"] = [f"{text} {random.integers(9999)}" for text in table["m"]]
    project = Project.of(tmp_path, table, "classification", "--text", "m", "--set", "folds=2")
    assert are_apart(project, table.index)
    assert project.train().metrics["test"]["accuracy"] < 0.75


@pytest.mark.parametrize("seed", range(10))
def test_a_small_edit_leaves_a_near_copy_and_other_texts_are_none(seed):
    random = np.random.default_rng(seed)
    edits = [
        lambda words: [word.upper() for word in words],
        lambda words: [*words, "!!!"],
        lambda words: [*words[1:], random.choice(WORDS)],
        lambda words: [*words, "sent", "from", "my", "phone"],
    ]
    texts = [list(random.choice(WORDS, random.integers(15, 40))) for _ in range(200)]
    edited = [edits[random.integers(len(edits))](words) for words in texts]
    groups = near_copies(pd.Series([" ".join(words) for words in texts + edited]))
    assert list(groups[:200]) == list(groups[200:]) and len(set(groups)) == 200


def test_texts_without_words_are_no_near_copies():
    assert len(set(near_copies(pd.Series(["!", "?", ""])))) == 3


def test_equal_rows_with_different_targets_are_separate_cases():
    cities = coin_tosses(40).drop(columns="y").loc[np.arange(400) % 40].reset_index(drop=True)
    assert find_copies(cities, cities, pd.Series(np.arange(400) // 40 % 2)) is None


@pytest.mark.parametrize("flags", [("--drop", "exported"), ()], ids=["dropped", "a feature"])
@pytest.mark.parametrize("rows_a_day", [1, 100])
def test_in_time_a_copy_goes_with_its_first_row(tmp_path, flags, rows_a_day):
    table = pd.concat([coin_tosses(100)] * 6)
    table["exported"] = np.datetime64("2024-01-01") + np.arange(600) // rows_a_day
    project = Project.of(tmp_path, table, "classification", *flags)
    assert project.config["data"]["split"] == "time" and are_apart(project, table.index)


def test_in_time_the_months_of_a_customer_are_no_copies(tmp_path):
    table = pd.concat([coin_tosses(100)] * 10).assign(y="stays")
    table["month"] = np.repeat(pd.date_range("2024-01-01", periods=10, freq="MS"), 100)
    table.iloc[509::100, 4] = table.iloc[720::100, 4] = "left"
    assert list(Project.of(tmp_path, table, "classification").data().test) == [*range(800, 1000)]

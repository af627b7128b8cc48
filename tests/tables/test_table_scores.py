"""The summary is true: splits that hold, rare classes that are found, and the real cause named."""

import numpy as np
import pandas as pd
import pytest
from table_helpers import TASKS, Project, houses, save

from scaffold.support.leaks import is_near_copy

QUICK = ("--set", "folds=2")


def noise(rows, columns, seed=0):
    values = np.random.default_rng(seed).normal(size=(rows, len(columns))).round(3)
    return pd.DataFrame(values, columns=list(columns))


def people(count=40, rows=6):
    """Each person has a voice and an outcome, and the one says nothing about the other."""
    who = np.repeat(np.arange(count), rows)
    table = noise(count, "abcy").iloc[who].reset_index(drop=True) + 0.03 * noise(
        len(who), "abcy", 1
    )
    return table.round(3), who


def test_a_row_that_is_very_common_is_shared_out(tmp_path):
    spread = noise(700, "ab").assign(y=lambda t: (t["a"] > 1) * 1)
    same = pd.DataFrame({"a": -3.0, "b": -3.0, "y": [0] * 295 + [1] * 5})
    table = pd.concat([spread, same]).sample(frac=1, random_state=0).reset_index(drop=True)
    project = Project.of(tmp_path, table, "classification")
    for seed in range(5):
        test = project.data(seed=seed).test
        assert len(test) == pytest.approx(200, abs=2)
        assert table["y"][test].mean() == pytest.approx(table["y"].mean(), abs=0.005)


def test_choosing_features_moves_no_test_row(tmp_path):
    table = pd.concat([houses(60), houses(60)[:30]]).assign(number=range(90))
    data = save(tmp_path / "t.csv", table)
    whole = Project(tmp_path / "a", "regression", data)
    fewer = Project(tmp_path / "b", "regression", data, "y", "--drop", "area")
    fewer.edit(
        "features.py", "    return table\n", "    return table.assign(n=table.index * 0.5)\n"
    )
    test = whole.data().test
    assert list(test) == list(fewer.data().test)
    assert {row % 60 for row in test}.isdisjoint(np.setdiff1d(range(90), test) % 60)


@pytest.mark.parametrize(
    ("label", "shuffle", "by"),
    [
        (lambda who: [f"Land {chr(65 + n // 26)}{chr(97 + n % 26)}" for n in who], True, "land"),
        (lambda who: who * 7 % 41, True, "land"),
        (lambda who: [f"rec_S{n}_{row}" for row, n in enumerate(who)], True, "land prefix"),
        (lambda who: "same", False, "neighbouring rows"),
    ],
    ids=["a name", "a number", "hidden in an ID", "only the order"],
)
def test_rows_that_are_alike_get_both_figures(tmp_path, label, shuffle, by):
    table, who = people()
    table["land"] = label(who)
    table = table.sample(frac=1, random_state=0) if shuffle else table
    run = Project.of(tmp_path, table, "regression", *QUICK).train("--model", "forest")
    [other] = run.metrics["other_splits"]
    assert other["by"] == by and other["r2"] < 0.3 < 0.8 < run.metrics["test"]["r2"]
    message = run.warnings["dependent_rows"]
    assert f"{run.metrics['test']['r2']:.3f} for a" in message and "for a new" in message


def test_people_are_measured_under_a_split_in_time_too(tmp_path):
    table, who = people(50, 8)
    table = table.assign(patient_id=who, y=table["y"] > 0).sample(frac=1, random_state=0)
    table["day"] = pd.date_range("2024-01-01", periods=400)
    run = Project.of(tmp_path, table, "classification", *QUICK).train("--model", "forest")
    [other] = run.metrics["other_splits"]
    assert (run.metrics["split"], other["by"]) == ("time", "patient_id")
    assert other["accuracy"] < 0.75 < 0.9 < run.metrics["test"]["accuracy"]


def test_a_split_by_group_also_gives_the_figure_for_a_known_group(tmp_path):
    table, who = people()
    project = Project.of(tmp_path, table.assign(who=who), "regression", "--group", "who", *QUICK)
    run = project.train("--model", "forest")
    [other] = run.metrics["other_splits"]
    assert other["by"] == "random" and other["r2"] > 0.8 and "dependent_rows" not in run.warnings


@pytest.mark.parametrize("order", [[], ["y"], ["a"], ["y", "a"]], ids=str)
@pytest.mark.parametrize("task", TASKS)
def test_an_ordinary_table_gets_no_warning_however_it_is_sorted(tmp_path, task, order):
    table = noise(400, "abcy").assign(hour=np.arange(400) * 7 % 24)
    table["y"] = table["a"] + np.sin(table["hour"] / 4) + table["y"] / 2
    table["y"] = table["y"].round(3) if task == "regression" else table["y"] > 0
    table = table.sort_values(order) if order else table.sample(frac=1, random_state=0)
    run = Project.of(tmp_path, table, task, *QUICK).train("--model", "forest")
    assert run.metrics["warnings"] == run.metrics["other_splits"] == []
    interval, figure = run.metrics["interval"], run.metrics["test"][run.metrics["metric"]]
    assert figure - 0.25 < interval["low"] < figure < interval["high"] < figure + 0.25
    assert (
        run.report.index("In short") < run.report.index("95% interval") < run.report.index("<table")
    )


def test_the_interval_is_as_wide_as_theory_says(tmp_path):
    table = noise(5000, "ae")
    table["y"] = table["a"] + table.pop("e") > 0
    run = Project.of(tmp_path, table, "classification", *QUICK).train("--model", "linear")
    accuracy, interval = run.metrics["test"]["accuracy"], run.metrics["interval"]
    half = 1.96 * np.sqrt(accuracy * (1 - accuracy) / 1000)
    assert interval["high"] - interval["low"] == pytest.approx(2 * half, rel=0.2)


@pytest.mark.parametrize("surcharge", [0, 0.1])
def test_columns_that_add_up_to_the_target_are_named(tmp_path, surcharge):
    table = (100 * noise(200, ["casual", "registered", "wind", "e"])).round()
    table["y"] = table["casual"] + table["registered"] + surcharge * table.pop("e")
    run = Project.of(tmp_path, table, "regression", *QUICK).train("--model", "linear")
    assert list(run.warnings) == ["leak"] and "wind" not in run.warnings["leak"]
    assert "'casual'" in run.warnings["leak"] and "'registered'" in run.warnings["leak"]


@pytest.mark.parametrize("task", TASKS)
def test_what_new_pointed_out_reaches_the_report_until_the_column_goes(tmp_path, task):
    table = noise(200, "abe")
    table["y"] = (table["a"] + table.pop("e")).round(2)
    table["tax"] = (0.17 * table["y"]).round(3)
    table["y"] = table["y"] if task == "regression" else table["y"] > 0
    project = Project.of(tmp_path, "My export\n\n" + table.to_csv(index=False), task, *QUICK)
    run = project.train("--model", "linear")
    assert [warning["id"] for warning in run.metrics["warnings"]] == ["leak"]
    assert "'tax'" in run.warnings["leak"] and "overfit" not in run.report
    assert any("above the table" in note for note in run.metrics["notes"])
    project.edit("config.toml", 'tax = "number"', 'tax = "left out"')
    assert "leak" not in project.train("--model", "linear").warnings


@pytest.mark.parametrize("seed", range(2))
def test_a_mistyped_target_is_named_and_not_taken_for_overfitting(tmp_path, seed):
    table = noise(200, "ae").assign(y=lambda t: (100 + 10 * t["a"] + 5 * t.pop("e")).round(1))
    table.loc[5, "y"] = 999_999
    run = Project.of(tmp_path, table, "regression", *QUICK).train("--model=forest", "--seed", seed)
    assert "999999 in row 7" in run.warnings["outlier"] and "overfit" not in run.report


def test_a_rare_class_chooses_the_model_and_is_found(tmp_path):
    table = noise(1500, "ab")
    ring = (table["a"] ** 2 + table["b"] ** 2 < 0.25) & (np.arange(1500) % 3 == 0)
    project = Project.of(
        tmp_path, table.assign(y=np.where(ring, "ill", "well")), "classification", *QUICK
    )
    run = project.train()
    test = run.metrics["test"]
    assert run.metrics["metric"] == "roc_auc" and test["roc_auc"] > 0.9 and test["recall"] > 0.4
    ill, well = run.metrics["classes"]
    assert (ill["class"], ill["recall"], ill["precision"]) == (
        "ill",
        test["recall"],
        test["precision"],
    )
    assert well["recall"] > 0.9 and "Precision-recall curve" in "".join(run.plot_texts)
    rows = project.predict(table.iloc[run.test_rows])
    assert [row["prediction"] for row in rows] == [answer["predicted"] for answer in run.answers]
    assert [row["probability_ill"] for row in rows] == [a["probability_ill"] for a in run.answers]
    by_accuracy = project.train("--metric", "accuracy", "--model", "linear").metrics
    assert (by_accuracy["threshold"], by_accuracy["test"]["recall"]) == (None, 0)


def test_one_rare_class_among_several_is_found(tmp_path):
    table = noise(2000, "ab")
    rare = (table["b"] > 1.2) & (np.arange(2000) % 3 == 0)
    table["y"] = np.where(rare, "rare", np.where(table["a"] > 0, "east", "west"))
    run = Project.of(tmp_path, table, "classification", *QUICK).train("--model", "linear")
    assert {item["class"]: item["recall"] for item in run.metrics["classes"]}["rare"] > 0.4


def test_a_blend_beats_its_members_where_they_differ(tmp_path):
    table = noise(600, "abcde")
    table["y"] = table[["a", "b", "c"]].sum(axis=1) + 3 * (table["d"] > 0) + table.pop("e") / 3
    project = Project.of(tmp_path, table, "regression", "--set", "folds=3")
    blend = project.train().metrics
    assert blend["model"] == "blend" and sum(blend["shares"].values()) == pytest.approx(1)
    for name in blend["shares"]:
        single = project.train("--model", name).metrics
        assert blend["cross_validation"]["r2"] > single["cross_validation"]["r2"]


def test_skewed_amounts_get_a_candidate_that_learns_their_logarithm(tmp_path):
    table = noise(300, "abe")
    table["y"] = (1000 * np.exp(table["a"] + table["b"] / 2 + table.pop("e") / 5)).round()
    run = Project.of(tmp_path, table, "regression", *QUICK).train()
    assert "<td>log-boosting</td><td>0." in run.report


def test_a_linear_model_learns_the_season(tmp_path):
    days = pd.date_range("2015-01-01", periods=1100)
    warmth = 11 + 5 * np.cos(days.day_of_year / 58.1) + 2 * noise(1100, "e")["e"]
    project = Project.of(tmp_path, pd.DataFrame({"day": days, "y": warmth.round(1)}))
    assert project.train("--model", "linear").metrics["test"]["r2"] > 0.6


def test_far_inputs_are_named_and_not_clipped(tmp_path):
    table = noise(200, "ab").abs().assign(y=lambda t: (t["a"] * t["b"]).round(3))
    project = Project.of(tmp_path, table, "regression", *QUICK)
    project.train("--model", "polynomial")
    edge, far = project.predict(f"a,b\n{table['a'].max()},{table['b'].max()}\n9,9\n")
    assert float(far["prediction"]) > 2 * float(edge["prediction"])
    assert "far outside the training range" in project.said


@pytest.mark.parametrize(
    ("filler", "telling", "space"),
    [
        ("the parcel my order came today and was again", ("wonderful", "broken"), " "),
        ("這個 手機 今天 送到 我的 包裹 真的 非常 已經", ("滿意", "失望"), ""),
    ],
)
@pytest.mark.parametrize("task", TASKS)
def test_prose_is_a_feature_in_any_script(tmp_path, filler, telling, space, task):
    rng = np.random.default_rng(0)
    happy = rng.integers(2, size=300)
    texts = [space.join([*rng.choice(filler.split(), 9), telling[1 - n]]) for n in happy]
    table = pd.DataFrame({"review": texts, "y": 3.5 * happy if task == "regression" else happy})
    project = Project.of(tmp_path, table, task, *QUICK)
    run = project.train("--model", "linear")
    assert project.config["columns"]["review"] == "text"
    assert run.metrics["test"][run.metrics["metric"]] > 0.95
    ngrams = run.report.split("most telling n-grams")[1]
    assert all(word in ngrams for word in telling)
    assert len(project.predict(pd.DataFrame({"review": [texts[0], None], "n": 1}))) == 2


def test_prose_that_says_nothing_does_not_fool_the_model(tmp_path):
    rng = np.random.default_rng(0)
    texts = [" ".join(f"w{n}" for n in rng.integers(3000, size=12)) for _ in range(300)]
    table = noise(300, "ae").assign(note=texts, y=lambda t: t["a"] + t.pop("e") / 2)
    project = Project.of(tmp_path, table, "regression", "--text", "note", *QUICK)
    with_prose = project.train("--model", "linear").metrics["test"]["r2"]
    project.edit("config.toml", 'note = "text"', 'note = "left out"')
    without = project.train("--model", "linear").metrics["test"]["r2"]
    assert with_prose == pytest.approx(without, abs=0.02)


def test_a_column_of_mostly_zeros_is_no_leak_in_a_table_that_is_sorted_by_class():
    y = np.repeat([0, 1], 2000)
    x = np.where(np.arange(4000) > 3400, np.random.default_rng(0).random(4000), 0)
    assert not is_near_copy(x, y, are_labels=False, is_amount=False)
    assert is_near_copy(x + 2 * y, y, are_labels=False, is_amount=False)

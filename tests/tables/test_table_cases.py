"""The made-up files in tests/cases, each of which breaks tutorial code."""

import math

import pytest
from table_helpers import CASES, Project, read_rows

from scaffold.planning import plan_table


@pytest.fixture
def case(tmp_path):
    def new(name, target, task="regression", *flags):
        return Project(tmp_path / "project", task, CASES / f"{name}.csv", target, *flags)

    return new


def test_01_a_byte_order_mark_does_not_hide_the_first_column(case):
    assert case("01_bom", "price").train().metrics["test"]["r2"] > 0.999


@pytest.mark.parametrize(
    ("name", "target"), [("02_labels_1_to_k", "grade"), ("03_string_labels", "kind")]
)
def test_02_03_predictions_are_in_the_users_own_labels(case, name, target):
    path = CASES / f"{name}.csv"
    assert plan_table(path, {"target": target}).task == "classification"
    project = case(name, target, "classification")
    run = project.train()
    labels = [row[target] for row in read_rows(path)]
    assert [answer["actual"] for answer in run.answers] == [labels[n] for n in run.test_rows]
    assert run.metrics["test"]["accuracy"] > 0.8
    assert {row["prediction"] for row in project.predict(path)} == set(labels)


def test_04_an_unseen_category_is_answered_and_named(case):
    project = case("04_unseen_train", "price")
    project.train()
    known, unseen = (
        float(row["prediction"]) for row in project.predict(CASES / "04_unseen_predict.csv")
    )
    assert known == pytest.approx(280_000)
    assert unseen == pytest.approx(280_000, rel=0.1)
    assert project.said.count("city=Dogwood") == 1
    assert "Alder" not in project.said


def test_05_columns_are_picked_by_name(case):
    project = case("05_order_train", "price")
    project.train("--model", "linear")
    [row] = project.predict(CASES / "05_order_predict.csv")
    assert float(row.pop("prediction")) == pytest.approx(280_000)
    assert row == {"rooms": "3", "note": "new", "area": "100"}


def test_06_rows_without_a_target_are_dropped_and_counted(case):
    project = case("06_nan_target", "price")
    assert "3 rows with no target dropped; 57 used" in project.said
    run = project.train("--model", "linear")
    assert "Dropped 3 rows with no price; 57 are used" in run.said
    assert run.metrics["train"]["r2"] == pytest.approx(1)  # an imputed price would spoil the fit
    prices = [row["price"] for row in read_rows(CASES / "06_nan_target.csv")]
    assert [float(a["actual"]) for a in run.answers] == [float(prices[n]) for n in run.test_rows]


def test_07_amounts_of_money_are_a_regression(case):
    assert plan_table(CASES / "07_currency.csv", {"target": "price"}).task == "regression"
    run = case("07_currency", "price").train("--model", "linear")
    assert run.coefficients["area"] == pytest.approx(2000)


def test_08_na_and_none_can_be_categories(case):
    X, _ = case("08_na_category", "spend").load()
    assert X.nunique().to_dict() == {"region": 3, "addon": 2}
    assert "NA" in set(X["region"]) and "None" in set(X["addon"])
    assert not X.isin(["(missing)"]).any(axis=None)


def test_09_an_id_that_leaks_is_left_out(case):
    project = case("09_id_leak", "churn", "classification")
    assert "customer_id  left out  ID" in project.said
    assert project.train().metrics["test"]["accuracy"] < 0.7
    project.edit("config.toml", '"left out: ID"', '"number"')
    assert project.train("--model", "boosting").metrics["test"]["accuracy"] > 0.9


def test_10_a_class_with_one_member_is_named(case):
    run = case("10_single_member", "kind", "classification").train()
    assert "quince" in run.said
    assert run.metrics["test"]["accuracy"] > 0.8


def test_11_large_targets_are_reported_in_their_own_units(case):
    run = case("11_big_target", "price").train()
    assert run.metrics["test"]["r2"] > 0.95
    assert all(float(answer["predicted"]) > 100_000 for answer in run.answers)


def test_12_decimal_commas_are_numbers_and_a_time_is_not(case):
    project = case("12_decimal_comma", "cost")
    assert project.config["columns"] == {"weight": "number", "time": "time", "cost": "target"}
    X, y = project.load()
    assert (*X.iloc[1], y[1]) == (9.45, 1, 28.35)


def test_13_a_column_of_tiny_numbers_is_not_lost_beside_a_huge_one(case):
    run = case("13_mixed_scales", "score").train()
    assert run.metrics["test"]["r2"] == pytest.approx(1)
    assert run.coefficients["revenue"] == pytest.approx(1e-6)
    assert run.coefficients["rate"] == pytest.approx(10)


def test_14_a_trailing_separator_shifts_nothing(case):
    X, y = case("14_trailing_comma", "price").load()
    assert (X["area"][0], X["rooms"][0], y[0]) == (191, 2, 452_000)


def test_15_a_tiny_table_gets_a_real_model_and_a_warning(case):
    run = case("15_tiny", "price").train()
    assert "Holding out 6 of 30 rows" in run.said
    assert len({answer["predicted"] for answer in run.answers}) == 6
    assert run.metrics["test"]["r2"] > 0.99
    assert "rough estimate" in run.said and "rough estimate" in run.report


def test_16_an_ambiguous_point_stops_until_a_flag_settles_it(cli, case, tmp_path):
    data = CASES / "16_thousands_points.csv"
    error = cli("new", "regression-project", "--data", data, "--target", "price", ok=False).stderr
    assert "'1.910' in column 'area'" in error and "--decimal comma" in error
    assert not any(tmp_path.iterdir())
    X, _ = case("16_thousands_points", "price", "regression", "--decimal", "comma").load()
    assert math.isclose(X["area"][0], 1910)

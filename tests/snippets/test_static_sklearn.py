"""The scikit-learn snippets as an editor pastes them, with no facts: right, or a clear error."""

from functools import cache

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.metrics import r2_score
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from scaffold.catalog import Catalog
from scaffold.render import Renderer
from scaffold.render.names import read_names

CATALOG = Catalog()
RENDERER = Renderer(CATALOG)
COLUMN_SHAPES = {
    "frame": lambda target: target.to_frame(),
    "array": lambda target: target.to_numpy().reshape(-1, 1),
}
pytestmark = pytest.mark.filterwarnings(
    "ignore:The total space of parameters",  # a random search among fewer settings than its tries
    "ignore:A column-vector y was passed",
)


@pytest.fixture(autouse=True)
def no_windows(monkeypatch):
    plt.switch_backend("agg")
    monkeypatch.setattr(plt, "show", lambda: None)
    yield
    plt.close("all")


@cache
def body(word):
    return RENDERER.snippet(word if word.startswith("torch_") else f"sklearn_{word}").text()


def paste(words, space=None, **names):
    """Run the snippets one after another, and return the variables."""
    space = {**(space or {}), **names}
    for word in words.split():
        exec(body(word), space)
    return space


def patients():
    """Rows whose target can only be told by recognising the patient."""
    rng = np.random.default_rng(0)
    group = np.arange(200) // 10
    X = pd.DataFrame(rng.normal(size=(20, 3))[group], columns=list("abc"))
    return {"X": X.assign(group=group), "y": pd.Series(rng.normal(size=20)[group])}


def days():
    dates = pd.date_range("2020-01-01", periods=200).strftime("%Y-%m-%d")
    X = pd.DataFrame({"day": np.arange(200), "date": dates})
    return {"X": X, "y": pd.Series(np.arange(200.0))}


def test_cross_validation_keeps_the_folds_of_a_group_split(capsys):
    split = paste("group_split", **patients())
    after = paste("knn cross_validate", split)
    honest = cross_val_score(after["model"], split["X_train"], split["y_train"], cv=split["folds"])
    assert after["folds"] is split["folds"] and honest.mean() < 0
    assert f"Score: {honest.mean():.3f}" in capsys.readouterr().out


@pytest.mark.parametrize("search", ["grid_search", "random_search"])
@pytest.mark.parametrize(("split", "data"), [("group_split", patients), ("time_split", days)])
def test_a_search_uses_the_folds_of_the_split(search, split, data):
    before = paste(split, **data())
    assert paste(f"linear {search}", before)["search"].cv is before["folds"]


def test_the_threshold_and_the_learning_curve_use_the_folds_of_the_split():
    data = patients()
    split = paste("group_split", X=data["X"], y=(data["X"]["a"] > 0) ^ (np.arange(200) % 10 == 0))
    assert paste("logistic threshold", split)["model"].cv is split["folds"]
    grouped = paste("group_split knn plot_learning_curve", **data)["chart"]
    leaking = paste("split knn plot_learning_curve", data)["chart"]
    assert grouped.test_scores[-1].mean() < 0 < 0.5 < leaking.test_scores[-1].mean()


def test_a_function_never_passes_over_the_folds_of_its_script():
    space = paste("group_split knn", **patients())
    indented = body("cross_validate").replace("\n", "\n    ")
    with pytest.raises(NameError, match="folds"):
        exec(f"def validate():\n    {indented}\nvalidate()", space)


@pytest.mark.parametrize("word", ["cross_validate", "grid_search", "random_search"])
def test_a_score_after_a_plain_split_says_what_it_is(word, capsys):
    paste(f"data_classes stratify naive_bayes {word}")
    assert "0.9" in (printed := capsys.readouterr().out) and printed.endswith("(accuracy)\n")
    paste(f"data_classes stratify linear {word}")
    assert capsys.readouterr().out.endswith("(r2)\n")


def test_the_baseline_does_not_pass_r2_off_as_accuracy(capsys):
    paste("data_classes stratify baseline")
    assert capsys.readouterr().out.endswith("0.000 (r2)\n")


def test_a_time_split_does_not_leak_through_repeated_row_labels():
    X, y = days().values()
    X.index = y.index = np.arange(200) % 100  # as after pd.concat
    after = paste("time_split", X=X, y=y)
    assert list(after["X_train"]["day"]) == list(after["y_train"]) == list(range(160))
    assert list(after["X_test"]["day"]) == list(after["y_test"]) == list(range(160, 200))


SEARCHED = {
    "data": {
        "linear": "positive",
        "ridge": "alphas",
        "lasso": "positive",
        "elastic_net": "positive",
        "polynomial": "degree",
        "tree": "max_depth",
        "forest": "max_depth",
        "boosting": "max_depth",
        "knn": "n_neighbors",
        "svr": "C",
        "columns svr pipeline": "C",
    },
    "data_classes": {"logistic": "C alpha", "svc": "C", "naive_bayes": "var_smoothing"},
    "data_text": {"tfidf": "alpha"},
}


def test_every_estimator_is_searched_below():
    telling = {e.name for e in CATALOG.entries("block") if "grid" in e.header.get("tells", {})}
    assert telling <= {f"sklearn_{name}" for models in SEARCHED.values() for name in models}


@pytest.mark.parametrize("search", ["grid_search", "random_search"])
@pytest.mark.parametrize(("data", "model"), [(d, m) for d in SEARCHED for m in SEARCHED[d]])
def test_any_estimator_can_be_searched(data, model, search):
    space = paste(f"{data} split {model}")
    if quicker := {"forest": {"n_estimators": 5}, "boosting": {"max_iter": 15}}.get(model):
        space["model"].set_params(**quicker)
    after = paste(search, space, folds=2)
    tuned = {name.split("__")[-1] for name in after["search"].best_params_}
    assert tuned & set(SEARCHED[data][model].split())
    assert after["model"].score(after["X_test"], after["y_test"]) > (0.2 if data == "data" else 0.9)


def test_a_search_takes_full_names_typed_over_its_grid():
    snippet = RENDERER.snippet("sklearn_grid_search")
    space = paste("data split svr")
    exec(snippet.text({snippet.stops[0]: '"regressor__svr__epsilon": [0.2]'}), space)
    assert space["search"].best_params_ == {"regressor__svr__epsilon": 0.2}


def test_a_search_names_the_settings_of_a_model_that_it_does_not_know():
    with pytest.raises(ValueError, match="Add candidates.*shrinkage"):
        paste("data_classes split grid_search", model=LinearDiscriminantAnalysis())


def test_importance_follows_a_scaler():
    space = paste("data split")
    targets = {f"y_{part}": space[f"X_{part}"]["bp"] for part in ("train", "test")}
    after = paste("scale linear fit importance", space, **targets)
    assert after["importance"].idxmax() == list(space["X"]).index("bp")


def in_odd_units(words):
    space = paste(words)
    return space | {name: 100 * space[name] + 7 for name in ("X_train", "X_test")}


@pytest.mark.parametrize(
    "model",
    [
        LinearRegression(),
        make_pipeline(LinearRegression()),
        make_pipeline(StandardScaler(), Ridge()),
    ],
)
@pytest.mark.parametrize("shape", [pd.Series, *COLUMN_SHAPES.values()])
@pytest.mark.parametrize("table", [pd.DataFrame, np.asarray])
def test_coefficients_give_the_predictions_of_a_regression(model, shape, table):
    space = in_odd_units("data split")
    X_train, y_train = table(space["X_train"]), shape(space["y_train"])
    after = paste("fit coefficients", model=model, X_train=X_train, y_train=y_train)
    by_hand = np.asarray(X_train) @ after["coefficients"].to_numpy() + after["intercept"]
    assert by_hand == pytest.approx(model.predict(X_train).ravel())
    assert ("bmi" in after["coefficients"].index) == (table is pd.DataFrame)


@pytest.mark.parametrize("classes", [2, 3])
def test_coefficients_give_the_log_odds_of_a_logistic_model(classes):
    space = in_odd_units("data split")
    y_train = pd.qcut(space["y_train"], classes, labels=False)
    after = paste("logistic fit coefficients", space, y_train=y_train)
    by_hand = space["X_test"] @ after["coefficients"] + after["intercept"]
    assert by_hand.to_numpy() == pytest.approx(after["model"].decision_function(space["X_test"]))


@pytest.mark.parametrize(
    ("words", "steps", "said"),
    [
        ("ridge", 0, ""),
        ("polynomial", 2, "after PolynomialFeatures"),
        ("columns ridge pipeline", 1, "after ColumnTransformer"),
    ],
)
def test_coefficients_say_which_features_they_are_for(words, steps, said, capsys):
    after = paste(f"{words} fit predict coefficients", in_odd_units("data split"))
    features = after["model"][:steps].transform(after["X_test"]) if steps else after["X_test"]
    by_hand = np.asarray(features) @ after["coefficients"].to_numpy() + after["intercept"]
    assert by_hand == pytest.approx(after["y_pred"])
    printed = capsys.readouterr().out
    assert said in printed and "bmi" in printed and ("These are for" in printed) == bool(said)


def test_coefficients_do_not_undo_a_centring_that_never_happened(capsys):
    model = make_pipeline(StandardScaler(with_mean=False), Ridge())
    after = paste("fit coefficients", in_odd_units("data split"), model=model)
    assert after["intercept"] == model[-1].intercept_
    assert "after StandardScaler" in capsys.readouterr().out


@pytest.mark.parametrize("shape", COLUMN_SHAPES)
@pytest.mark.parametrize("model", ["linear", "tree"])  # one predicts a column, the other does not
def test_a_target_in_a_column_gives_the_same_figures_and_plots(shape, model):
    data = paste("data")
    flat = paste(f"split {model} fit predict", data)
    actual, predicted = flat["y_test"].to_numpy(), flat["y_pred"]
    after = paste(f"split {model} fit predict metrics", data, y=COLUMN_SHAPES[shape](data["y"]))
    assert after["r2"] == pytest.approx(r2_score(actual, predicted))

    dots = np.asarray(paste("plot_residuals", after)["ax"].collections[0].get_offsets())
    assert dots == pytest.approx(np.column_stack([predicted, actual - predicted]))
    ax = paste("plot_predictions", after)["ax"]
    dots = np.asarray(ax.collections[0].get_offsets())
    assert dots == pytest.approx(np.column_stack([actual, predicted]))
    assert ax.lines[0].get_xydata().tolist() == [[actual.min()] * 2, [actual.max()] * 2]


@pytest.mark.parametrize("shape", COLUMN_SHAPES)
def test_classes_in_a_column_give_the_same_figures_and_plots(shape):
    data = paste("data_classes")
    words = "stratify logistic threshold predict classification_metrics"
    flat = paste(words, data)
    column = paste(words, data, y=COLUMN_SHAPES[shape](data["y"]))
    assert column["accuracy"] == flat["accuracy"] > 0.9
    for plot, figure in [
        ("plot_confusion", "confusion_matrix"),
        ("plot_roc", "roc_auc"),
        ("plot_precision_recall", "average_precision"),
        ("plot_precision_recall", "prevalence_pos_label"),
    ]:
        right, found = (getattr(paste(plot, space)["chart"], figure) for space in (flat, column))
        assert found == pytest.approx(right)


@pytest.mark.parametrize("word", ["plot_roc", "plot_precision_recall", "threshold"])
def test_a_snippet_for_two_classes_refuses_three(word):
    data = paste("data")
    with pytest.raises(ValueError, match="binary"):
        paste(f"split logistic fit {word}", data, y=pd.qcut(data["y"], 3, labels=False))


@pytest.mark.parametrize("word", ["classification_metrics", "plot_confusion", "plot_roc"])
def test_a_snippet_for_classes_refuses_a_regression(word):
    with pytest.raises(ValueError, match="continuous|classifier"):
        paste(f"data_classes split linear fit predict {word}")


@pytest.mark.parametrize("word", ["scale", "impute", "encode"])
def test_a_validation_set_is_prepared_like_the_test_set(word):
    column = ["Lima", "Oslo", "Oslo"] if word == "encode" else [1.0, 4.0, np.nan]
    rows = pd.DataFrame({"a": column})
    after = paste(word, X_train=rows, X_val=rows[1:], X_test=rows[1:])
    np.testing.assert_array_equal(after["X_val"], after["X_test"])
    assert "X_val" not in paste(word, X_train=rows, X_test=rows)


def test_torch_standardize_scales_a_validation_set_by_the_training_set():
    import torch

    sets = {"X_train": torch.tensor([[1.0], [2], [3]]), "X_test": torch.tensor([[5.0]])}
    assert paste("torch_standardize", sets, X_val=torch.tensor([[4.0]]))["X_val"].item() == 2
    assert "X_val" not in paste("torch_standardize", sets)


def test_no_snippet_hides_the_display_function_of_a_notebook():
    names = [entry.name for entry in CATALOG.entries("block") if entry.group == "sklearn"]
    texts = {name: RENDERER.snippet(name).text() for name in names}
    assert [name for name in names if "display" in read_names(texts[name]).defined] == []

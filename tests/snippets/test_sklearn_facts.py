"""The scikit-learn blocks follow the facts that are read from a user's file."""

import numpy as np
import pytest
from helpers import make_tree
from sklearn.datasets import make_classification, make_regression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.utils import all_estimators

from scaffold.catalog import Catalog
from scaffold.render import Renderer

CLASSES = dict(all_estimators())


@pytest.fixture
def after(tmp_path):
    """Renders blocks after one that only tells the given facts."""

    def render(facts, *names):
        header = f'{{#\ndescription = "Facts"\n\n[tells]\n{facts}\n#}}\npass\n'
        make_tree(tmp_path, {"blocks/facts.py.jinja": header})
        return Renderer(Catalog(tmp_path)).script(["facts", *names])

    return render


def rows(classifies):
    make = make_classification if classifies else make_regression
    X, y = make(120, 4, random_state=0)
    return {"X_train": X, "y_train": y if classifies else y / y.std()}


@pytest.mark.parametrize(
    "name", ["linear", "ridge", "lasso", "elastic_net", "logistic", "knn", "svr", "svc"]
)
def test_a_bare_estimator_is_not_wrapped_and_can_be_searched(name, after):
    script = after('bare = true\nsplit = "random"', f"sklearn_{name}", "sklearn_grid_search")
    space = rows(name in ("logistic", "svc"))
    exec(script, space)
    assert "Pipeline" not in repr(space["model"]) and "StandardScaler" not in script
    assert space["search"].best_score_ > 0.7 and "locals()" not in script


def test_a_bare_polynomial_has_no_scaler(after):
    space = rows(False)
    exec(after("bare = true", "sklearn_polynomial", "sklearn_grid_search"), space)
    assert list(space["model"].named_steps) == ["polynomialfeatures", "ridgecv"]


@pytest.mark.parametrize("search", ["sklearn_grid_search", "sklearn_random_search"])
@pytest.mark.parametrize(
    ("estimator", "settings"),
    [
        ("SVC", "C"),
        ("LogisticRegression", "C alpha"),
        ("KNeighborsClassifier", "n_neighbors"),
        ("DecisionTreeRegressor", "max_depth min_samples_leaf"),
        ("GaussianNB", "var_smoothing"),
        ("MultinomialNB", "alpha"),
        ("Ridge", "alpha"),
        ("RidgeCV", "alphas"),
        ("LinearRegression", "positive"),
    ],
)
def test_a_search_suits_the_class_of_the_users_model(search, estimator, settings, after):
    prefix = f"{estimator.lower()}__"
    script = after(f'estimator = "{estimator}"\nprefix = "{prefix}"\nfolds = "mine"', search)
    model = make_pipeline(MinMaxScaler(clip=True), CLASSES[estimator]())
    space = rows(hasattr(model[-1], "predict_proba") or estimator == "SVC")
    exec(script, space := space | {"model": model, "mine": 2})
    tuned = set(space["search"].best_params_)
    assert tuned and tuned <= {prefix + name for name in settings.split()}
    assert space["search"].cv == 2 and "candidates" not in script


@pytest.mark.parametrize("name", ["scale", "impute", "encode"])
def test_a_validation_set_is_prepared_when_the_file_has_one(name, after):
    assert "X_val" not in after("validation = false", f"sklearn_{name}")
    assert "\nX_val = " in after("validation = true", f"sklearn_{name}")


def test_torch_standardize_scales_the_validation_set_of_the_file(after):
    import torch

    assert "X_val" not in after("validation = false", "torch_standardize")
    column = torch.tensor(np.c_[[1.0, 2, 3]])
    space = {"X_train": column, "X_val": column + 1, "X_test": column}
    exec(after("validation = true", "torch_standardize"), space)
    assert space["X_val"].tolist() == [[0], [1], [2]]

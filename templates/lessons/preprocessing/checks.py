"""A check's parameters are the student's variables."""

import numpy as np
import pandas as pd
from lesson_classes import check_kind, check_learned, check_test_accuracy
from lesson_kit import check_choice, mistake
from lesson_sklearn import close, stages
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.linear_model import LogisticRegression


def kinds(table):
    """The names of the columns of numbers, and of the others."""
    amounts = [name for name in table if pd.api.types.is_numeric_dtype(table[name])]
    return amounts, [name for name in table if name not in amounts]


def dense(table):
    return np.asarray(table.toarray() if hasattr(table, "toarray") else table)


def as_numbers(table):
    try:
        found = dense(table).astype(float)
    except (ValueError, TypeError):
        found = None
    assert found is not None, "text_left"
    return found


def check_untouched(X, X_train, X_test):
    """Later steps need the gaps and the text that the two sets came with."""
    for subset in (X_train, X_test):
        same = isinstance(subset, pd.DataFrame) and subset.index.isin(X.index).all()
        assert same and subset.equals(X.loc[subset.index]), "sets_changed"
    assert len(X_train) + len(X_test) == len(X), "sets_changed"


def check_gaps(df, X, X_train, X_test, gaps):
    assert not callable(gaps), "not_called"
    if isinstance(gaps, dict):
        gaps = pd.Series(gaps)
    wanted = np.count_nonzero(pd.isna(X_train), axis=0)
    if isinstance(gaps, pd.Series) and gaps.index.isin(df.columns).all():
        gaps = gaps.reindex(X_train.columns, fill_value=0)  # perhaps sorted, or only the gappy
    assert np.shape(gaps) != X_train.shape, "not_counted"
    assert np.size(gaps) == len(wanted), "not_by_column"
    if close(gaps, wanted):
        return
    assert not close(gaps, len(X_train) - wanted), "counted_present"
    assert not close(gaps, np.full(len(wanted), len(X_train))), "counted_present"
    for whole in (1, 100):
        assert not close(gaps, whole * wanted / len(X_train)), "shares_not_counts"
    for other in (X, X_test):
        assert not close(gaps, np.count_nonzero(pd.isna(other), axis=0)), "counted_other_rows"
    assert close(gaps, wanted), mistake("wrong_gaps", expected=wanted, actual=np.ravel(gaps))


def check_columns(X_train, target, numbers, categories):
    for names in (numbers, categories):
        assert np.ndim(list(names) if isinstance(names, set) else names) == 1, "not_names"
    amounts, labels = kinds(X_train)
    assert target not in [*numbers, *categories], "target_listed"
    assert set(numbers) != set(labels), "kinds_swapped"
    for name in [*numbers, *categories]:
        assert name in X_train, mistake("no_such_column", column=name)
    for name in X_train:
        own, other = (numbers, categories) if name in amounts else (categories, numbers)
        assert name not in list(other), mistake("wrong_kind", column=name)
        assert name in list(own), mistake("column_left_out", column=name)


def both_sets(function, train, test):
    """What the student's function makes of two small tables."""
    result = function(train.copy(), test.copy())
    assert result is not None, "nothing_returned"
    assert isinstance(result, (tuple, list)) and len(result) == 2, "return_both"
    first, second = map(as_numbers, result)
    sizes = (len(first), len(second))
    assert sizes != (len(test), len(train)), "return_both"
    assert max(sizes) <= len(train) + len(test), "ignores_arguments"
    assert sizes == (len(train), len(test)), "rows_dropped"
    return first.reshape(len(train), -1), second.reshape(len(test), -1)


def check_impute(X, impute):
    name = kinds(X)[0][0]
    train = pd.DataFrame({name: [1, 1, 3, 5, 20, np.nan], "other": [np.nan, 2, 4, 6, 8, 50]})
    test = pd.DataFrame({name: [np.nan, 70, 90], "other": [70, 90, np.nan]})
    first, second = both_sets(impute, train, test)
    assert first.shape[1] == second.shape[1] == 2, "rows_dropped"
    assert not np.isnan(first).any() and not np.isnan(second).any(), "gaps_left"
    put = [first[5, 0], first[0, 1], second[0, 0], second[2, 1]]
    assert put[:2] != [80, 80], "imputed_from_test"
    assert put[2:] != [80, 80], "imputer_refitted"
    assert put[0] != 5 and put[2] != 5, "imputed_from_all"
    assert put == [3, 6, 3, 6], "not_the_median"


def check_encode(X, encode):
    name = kinds(X)[1][0]
    train = pd.DataFrame({name: ["b", "a", "c", "b", "a"]})
    first, second = both_sets(encode, train, pd.DataFrame({name: ["c", "b"]}))
    assert set(first.ravel()) <= {0, 1} and first.shape[1] > 1, "numbered_categories"
    assert first.shape[1] == second.shape[1] and close(second, first[[2, 0]]), "encoder_refitted"
    wider, unknown = both_sets(encode, train, pd.DataFrame({name: ["z", "b"]}))
    assert len({tuple(row) for row in wider}) == 3, "encoder_on_test"
    assert wider.shape == first.shape, "encoder_on_all"
    assert unknown.shape[1] == first.shape[1], "encoder_refitted"


def among(column, table, rows=slice(None)):
    """Some column of `table` is this one."""
    return np.isclose(table[rows], np.asarray(column, float)[rows, None], atol=1e-6).all(0).any()


def follows(column, table):
    """Some column of `table` is this one, perhaps on another scale."""
    spread = np.where(table.std(0) > 0, table.std(0), 1)
    return among((column - column.mean()) / column.std(ddof=0), (table - table.mean(0)) / spread)


def check_prepares(transformer, X):
    """A fresh copy is tried on rows with a gap in every column of numbers."""
    amounts, labels = kinds(X)
    probe = X.astype(dict.fromkeys(amounts, float))[:500].reset_index(drop=True)
    probe.loc[0, amounts] = np.nan
    fresh = clone(transformer)
    made = as_numbers(fresh.fit_transform(probe))
    assert not np.isnan(made).any(), "gaps_left"
    for name in (name for name in amounts if probe[name].nunique() > 1):
        column, known = probe[name], probe[name].notna().to_numpy()
        assert follows(column[known], made[known]), mistake("number_lost", column=name)
        filled = column.fillna(column.median())
        assert not among(filled, made) or abs(filled.std() - 1) < 0.6, "not_scaled"
        assert follows(filled, made), "not_the_median"
    for name in labels:
        known, values = probe[name].notna().to_numpy(), probe[name].dropna().unique()
        shown = [value for value in values if among(probe[name] == value, made, known)]
        assert len(shown) >= len(values) - 1, mistake("category_lost", column=name)
    assert made.shape[1] <= 2 * len(amounts) + (probe[labels].nunique() + 1).sum(), (
        "numbers_encoded"
    )
    fresh.transform(probe[:2].assign(**dict.fromkeys(labels, "never seen")))


def check_transformer(X, preprocess):
    assert not isinstance(preprocess, type), "not_created"
    assert any(isinstance(s, ColumnTransformer) for s in stages(preprocess)), "no_transformer"
    check_prepares(preprocess, X)


def check_pipeline(X, X_train, X_test, y_train, y_test, model):
    check_untouched(X, X_train, X_test)
    check_kind(model, LogisticRegression, "LogisticRegression")
    assert any(isinstance(s, ColumnTransformer) for s in stages(model)), "preprocess_outside"
    check_learned(model, (X_train, y_train), (X_test, y_test))


def check_score(model, X_train, X_test, y_train, y_test, accuracy):
    check_test_accuracy(accuracy, model, (X_train, y_train), (X_test, y_test))
    check_learned(model, (X_train, y_train), (X_test, y_test))  # it may have been fitted again


def check_interpret(importance, suspect):
    chosen = check_choice(suspect, list(importance.index))
    fall = importance[chosen]
    assert fall == importance.max(), mistake("not_the_strongest", column=chosen, fall=fall)


def explain(line, error):
    assert "Found unknown categories" not in error, "unknown_category"
    assert "previously unseen labels" not in error, "numbered_categories"
    assert "with non-numeric data" not in error, "kinds_swapped"
    assert "could not convert string to float" not in error, "text_left"
    assert "Input X contains NaN" not in error, "gaps_left"
    assert "only supported for dataframes" not in error, "prepared_twice"
    assert "All estimators should implement fit and transform" not in error, "transformer_parts"
    assert "not enough values to unpack (expected 3" not in error, "transformer_parts"

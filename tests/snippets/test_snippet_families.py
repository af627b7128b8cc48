"""Snippets that belong together are joined as `scaffold show` joins them, and run."""

from itertools import product

from snippet_support import complaints
from torch.backends.cpu import get_cpu_capability

from scaffold.catalog import Catalog
from scaffold.render import Renderer
from scaffold.render.gaps import gaps
from scaffold.verify.cases import Case, Step
from scaffold.verify.outcome import Machine
from scaffold.verify.snippets import run_cases

CATALOG = Catalog()
RENDERER = Renderer(CATALOG)


def telling(fact):
    """The blocks that state this fact, so that a new one joins its family by itself."""
    entries = [e for e in CATALOG.entries("block") if fact in e.header.get("tells", {})]
    return [entry.name.partition("_")[2] for entry in entries]


NETWORKS, LOOPS, SCHEDULERS = telling("network"), telling("validates"), telling("schedule")
ONE_OUTPUT = {"train_binary": "data_binary", "train_regression": "data_regression"}
CLASS_LOOPS = [loop for loop in LOOPS if loop not in ONE_OUTPUT]
TEXT = "sklearn_data_text sklearn_stratify vocabulary loaders collate"
TORCHRUN = """
import os
os.environ.update(RANK="0", LOCAL_RANK="0", WORLD_SIZE="1")
os.environ.update(MASTER_ADDR="127.0.0.1", MASTER_PORT="0")
"""


def case(library, words, test, setup="", **settings):
    names = [word if word.startswith("sklearn_") else f"{library}_{word}" for word in words.split()]
    script = RENDERER.compose(names, {key: str(value) for key, value in settings.items()})
    assert list(gaps(RENDERER, script)) == [], words
    code = script.text().replace("cv=5", "cv=2")  # fewer folds, only to save time
    steps = [Step("setup", "setup", setup), Step("snippet", "script", code)]
    return Case(words, "", [*steps, Step("test", "test", test)], {})


def torch_case(words, test, setup="", **settings):
    setup += TORCHRUN + "check.require('tensorboard')" * ("tensorboard" in words)
    return case("torch", f"imports device hparams {words}", test, setup, **settings)


# Compares the trained model with a new one.
LOSS_FALLS = """
from copy import deepcopy
fresh = deepcopy(model)
for layer in fresh.modules():
    if hasattr(layer, "reset_parameters"):
        layer.reset_parameters()
data, targets = (part.to(device) for part in next(iter(test_loader)))
def loss_of(network):
    scores = network.eval()(data)
    if scores.shape[1:] == (1,):
        return criterion(scores[:, 0], targets.float())
    return criterion(scores, targets)
assert loss_of(model) < 0.97 * loss_of(fresh), (loss_of(model), loss_of(fresh))
"""


def networks():
    for network, loop in product(NETWORKS, CLASS_LOOPS):
        if (network, loop) == ("lstm", "amp") and get_cpu_capability() != "AVX512":
            continue  # PyTorch has no LSTM in bfloat16 for such a CPU
        if network != "pretrained":  # it takes photos: see `photos`
            data = TEXT if network == "embedding" else "data"
            epochs = 4 if network == "embedding" or loop == "accumulate" else 1
            settings = {"num_epochs": epochs, "batch_size": 16}
            if network in ("cnn", "residual", "transformer"):  # slow, so they get few rows
                settings |= {"test_size": 0.75}
            yield torch_case(f"{data} {network} model loss adam {loop}", LOSS_FALLS, **settings)
    for network in ("embedding", "lstm", "transformer"):
        test = "assert check_accuracy(test_loader, model) > 0.9"
        words = f"{TEXT} {network} model loss adam early_stopping eval"
        yield torch_case(words, test, num_epochs=8, batch_size=16)
    for data, loop in product(ONE_OUTPUT.values(), CLASS_LOOPS):
        words = f"{data} mlp model loss adam overfit {loop}"
        yield torch_case(words, LOSS_FALLS, num_epochs=3, batch_size=16, steps=2)
    for network in sorted(set(NETWORKS) - {"pretrained", "embedding"}):
        test = "assert sum(p.requires_grad for p in model.parameters()) == 2"
        yield torch_case(f"data {network} model freeze", test)


def schedulers():
    # What each loop's scheduler must have counted, and that it has moved the rate.
    tests = {
        "scheduler": "assert scheduler.last_epoch == 2 and scheduler.get_last_lr()[0] < 1e-6",
        "one_cycle": "assert scheduler.last_epoch == scheduler.total_steps",
        "plateau": "assert scheduler.last_epoch == 2 and scheduler.best <= val_loss",
    }
    for scheduler, loop in product(SCHEDULERS, LOOPS):
        data = ONE_OUTPUT.get(loop, "data")
        loss = "" if loop in ONE_OUTPUT else "loss"
        words = f"{data} mlp model {loss} adam {scheduler} {loop}"
        yield torch_case(words, tests[scheduler] + LOSS_FALLS, num_epochs=2, batch_size=16)


def photos():
    setup = CATALOG.get("torch_image_folder").check["setup"]
    pretrained = CATALOG.get("torch_pretrained").check["setup"]
    pretrained = f"check.fields = {{'backbone': 'microsoft/resnet-18'}}\n{pretrained}"
    for network in ("mlp", "cnn", "residual", "lstm", "transformer", "pretrained"):
        words = f"image_folder split loaders augment {network} model loss adam history eval"
        test = "assert num_classes == 2 and min(history['training']) < 0.8 * history['training'][0]"
        both = setup + pretrained * (network == "pretrained")
        yield torch_case(
            words, test, both, size=48, num_epochs=6, batch_size=8, shares=".75, .125, .125"
        )


def endings():
    start = "mlp model loss adam"
    learned = "assert check_accuracy(test_loader, model) > 0.85"
    for data in ("data split loaders collate", "data augment", "data dataset"):
        yield torch_case(f"{data} {start} history eval predict confusion", learned, num_epochs=15)
    test = "right = int((y_pred == y_test).sum())\n"
    test += "assert right / len(y_test) == check_accuracy(test_loader, model) > 0.9\n"
    test += "assert chart.confusion_matrix.trace() == right"
    yield torch_case("data_binary mlp model adam train_binary eval predict confusion", test)
    test = "assert (y_pred - y_test).square().mean() < 0.8 * y_test.var()"
    yield torch_case("data_regression mlp model adam train_regression predict", test)
    again = "train checkpoint model adam scheduler resume train"
    test = "assert check.output.count('Epoch') == 2 and scheduler.last_epoch == 2"
    yield torch_case(f"data {start} scheduler {again}", test, num_epochs=2)


CLASSIFIERS = ["logistic", "tree", "forest", "boosting", "knn", "svc", "naive_bayes"]
ESTIMATORS = telling("grid")
SEARCHES = ["fit", "grid_search", "random_search"]


def sklearn_case(words, test, setup=""):
    settings = {"trees": 10} if "forest" in words else {}
    settings |= {"learning_rate": 0.3} if "boosting" in words else {}
    return case("sklearn", words, test, setup, **settings)


def estimators():
    only_classes = ("logistic", "tfidf", "svc", "naive_bayes")
    regressors = [name for name in ESTIMATORS if name not in only_classes]
    for name, search in product(regressors, SEARCHES):
        for model in (name, f"columns {name} pipeline"):
            words = f"data split {model} cross_validate {search} predict metrics baseline"
            yield sklearn_case(words, "assert r2 > 0.15")
    classes = "predict classification_metrics baseline"
    for name, search in product(CLASSIFIERS, SEARCHES):
        for model in (name, f"columns {name} pipeline"):
            words = f"data_classes split {model} cross_validate {search} {classes}"
            yield sklearn_case(
                words, "assert accuracy > 0.9 > baseline.score(X_test, y_test) > 0.5"
            )
    plots = "plot_confusion plot_roc plot_precision_recall"
    for name in CLASSIFIERS:
        words = f"data_classes stratify {name} threshold {classes} {plots}"
        yield sklearn_case(words, "assert accuracy > 0.88")
    for search in [*SEARCHES, "threshold"]:
        words = f"data_text stratify tfidf {search} {classes} {plots}"
        yield sklearn_case(words, "assert accuracy > 0.95")


def tables():
    setup = CATALOG.get("sklearn_csv").check["setup"] + (
        "\nrows['group'] = np.arange(200) // 5"
        "\nrows['date'] = pd.date_range('2020-01-01', periods=200)"
        "\nrows.assign(id=range(200)).to_csv('test.csv', index=False)"
    )
    for split, other, search in [
        ("group_split", "date", "grid_search"),
        ("time_split", "group", "random_search"),
    ]:
        saved = f"{setup}\nrows.drop(columns='{other}').to_csv('data.csv', index=False)"
        model = f"columns tree pipeline cross_validate {search} plot_learning_curve"
        test = "assert r2 > 0.7 and search.cv is folds and 'KFold' not in str(folds)\n"
        test += "assert pd.read_csv('submission.csv').shape == (200, 2)"
        yield sklearn_case(f"csv {split} {model} predict metrics submission", test, saved)
    words = "data split impute scale linear fit importance"
    yield sklearn_case(words, "assert importance.idxmax() in X.columns")
    yield sklearn_case(
        "data_classes kmeans pca", "assert len(clusters) == len(components) == len(X)"
    )


def assert_all_run(cases, device):
    answers = run_cases(cases, Machine(device))
    found = complaints(cases, answers)
    assert not found, "\n".join(f"{name}: {said}" for name, said in found.items())


def test_the_families_are_found():
    assert len(NETWORKS) >= 9 and len(LOOPS) >= 9 and len(SCHEDULERS) == 3 and len(ESTIMATORS) >= 12


def test_pytorch_snippets_fit_together(device):
    assert_all_run([*networks(), *schedulers(), *photos(), *endings()], device)


def test_scikit_learn_snippets_fit_together():
    assert_all_run([*estimators(), *tables()], "cpu")

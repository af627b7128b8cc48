"""Every block is fitted to the end of programs that have other names and tasks, and executed."""

import re

import pytest
from fitting_support import fitted, offered

from scaffold.verify.cases import Case, Step
from scaffold.verify.outcome import Machine
from scaffold.verify.snippets import run_cases

NETWORK = """\
import torch
from torch.utils.data import DataLoader, TensorDataset

EPOCHS, LR = 2, 0.01
data = loss = scores = "the user's own"
rows = torch.randn(90, 4)
trainloader = DataLoader(TensorDataset(rows[:60], {labels}[:60]), 20, shuffle=True)
testloader = DataLoader(TensorDataset(rows[60:], {labels}[60:]), 20)
net = torch.nn.Sequential({layers})
loss_fn = torch.nn.{loss}()
opt = torch.optim.Adam(net.parameters(), LR)
"""
ESTIMATOR = """\
from sklearn import datasets, linear_model, model_selection

data = loss = scores = "the user's own"
features, labels = datasets.{load}(return_X_y=True, as_frame=True)
features, labels = features.iloc[::3, :4], labels[::3]
trainX, testX, trainY, testY = model_selection.train_test_split(features, labels, random_state=0)
lr = linear_model.{estimator}().fit(trainX, trainY)
"""
PROGRAMS = {
    "torch classes": NETWORK.format(
        labels="rows[:, :3].argmax(1)", layers="torch.nn.Linear(4, 3)", loss="CrossEntropyLoss"
    ),
    "torch probability": NETWORK.format(
        labels="(rows[:, :1] > 0).float()",
        layers="torch.nn.Linear(4, 1), torch.nn.Sigmoid()",
        loss="BCELoss",
    ),
    "torch amount": NETWORK.format(
        labels="rows[:, 0]", layers="torch.nn.Linear(4, 1)", loss="MSELoss"
    ),
    "sklearn classes": ESTIMATOR.format(load="load_breast_cancer", estimator="LogisticRegression"),
    "sklearn amount": ESTIMATOR.format(load="load_diabetes", estimator="Ridge"),
}
NEED_MORE = (
    # files, packages or a launcher
    "image_folder torchvision transforms pretrained load csv submission ddp compile onnx",
    # another kind of data, or a place in a loop
    "vocabulary collate dataframe standardize class_weights group_split time_split",
    "forward checkpoint scheduler_step plot_loss full_batch pipeline split loaders",
    # these do not read the file, and have their own checks
    "script imports",
)
FOR_OTHER_TASKS = {
    "torch classes": "train_binary train_regression eval_binary eval_regression predict_binary",
    "torch amount": "confusion",
    "sklearn amount": "stratify threshold classification_metrics plot_confusion plot_roc "
    "plot_precision_recall",
}


@pytest.mark.parametrize("title", PROGRAMS)
def test_each_block_runs_and_leaves_the_users_variables_alone(title):
    library, text = title.split()[0], PROGRAMS[title]
    left_out = " ".join([*NEED_MORE, FOR_OTHER_TASKS.get(title, "")]).split()
    blocks = [b for b in offered(f"{text}{library}_¦") if b.partition("_")[2] not in left_out]
    test = Step("test", "test", 'assert data == loss == scores == "the user\'s own"')
    cases = [Case(b, "", [Step("snippet", b, fitted(text + "¦", b)), test], {}) for b in blocks]
    answers = run_cases(cases, Machine("cpu"))
    failures = {
        case.name: answer.problem or answer.warnings
        for case, answer in zip(cases, answers, strict=True)
        if answer.problem or any("target size" in said for said in answer.warnings)
    }
    assert len(blocks) > 30 and failures == {}


@pytest.mark.parametrize(("library", "least"), [("torch", 95), ("sklearn", 0.4)])
def test_accepting_the_first_offer_each_time_gives_a_whole_program(library, least):
    text, taken = "", []
    while not taken or not taken[-1].endswith(("_eval", "_metrics")):
        taken.append(offered(f"{text}{library}_¦")[0])
        text = fitted(text + "¦", taken[-1]) + "\n\n"
        assert len(taken) < 12, taken
    figure = r"(?:test set|R2): (\S+)"
    test = f"import re\nassert float(re.search({figure!r}, check.output)[1]) > {least}"
    steps = [Step("snippet", "program", text), Step("test", "test", test)]
    assert run_cases([Case(library, "", steps, {})], Machine("cpu"))[0].problem == ""
    assert not re.search(r"[a-z]_2\b", text)

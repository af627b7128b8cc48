"""Names, imports and tab stops of fitted blocks."""

import pytest
from fitting_support import assistant, cursor, fitted, offer, offered
from helpers import make_tree

from scaffold.catalog import Catalog
from scaffold.editors.assistant import Assistant

NET = "import torch\nnet = torch.nn.Linear(2, 2)\n"
SPLIT = """\
from sklearn.model_selection import train_test_split
X_train, X_test, y_train, y_test = train_test_split(X, y)
"""


@pytest.mark.parametrize(
    ("head", "call", "added"),
    [
        ("import torch", "optim.Adam", "from torch import optim"),
        ("import torch\nimport torch.nn as nn", "optim.Adam", "import torch.optim as optim"),
        ("import torch\ntorch.nn.Linear", "torch.optim.Adam", ""),
        ("import torch as t\nt.optim.SGD", "t.optim.Adam", ""),
        ("from torch.optim import Adam", "Adam", ""),
        ("from torch.optim import SGD as S\nimport torch.optim as o", "o.Adam", ""),
        ("import torch\noptim = 'adam'", "torch.optim.Adam", ""),
    ],
)
def test_a_block_follows_the_files_imports(head, call, added):
    found = offer(f"{head}\nmodel = build()\n¦", "torch_adam")
    assert found.snippet.text() == f"optimizer = {call}(model.parameters(), lr=0.001)"
    assert (found.imports.text.strip() if found.imports else "") == added


@pytest.mark.parametrize(
    ("head", "line"),
    [
        ("#!/usr/bin/env python\n'''A\ndocstring.'''\nx = 1", 3),
        ("from __future__ import annotations\nfrom os import (\n    path,\n)\nx = 1", 4),
        ("%%time\nx = 1", 1),
        ("x = 1\nimport os", 0),
    ],
)
def test_imports_go_to_the_top(head, line):
    assert offer(f"{head}\n¦", "sklearn_save").imports.line == line


def test_no_name_that_is_in_use_is_overwritten():
    text = NET + "data, scores, loss, epoch, seen = range(5)\nloader = DataLoader(rows)\n¦"
    code = offer(text, "torch_train").snippet.text()
    for name in ("data", "scores", "loss", "epoch", "seen"):
        assert name not in {*code.replace(",", " ").split("#")[0].split()}
    assert "for inputs, targets in loader:" in code


def test_a_model_that_is_still_needed_keeps_its_name():
    text = SPLIT + "model = SVC().fit(X_train, y_train)\n¦\nmodel.predict(X_test)"
    snippet = offer(text, "sklearn_forest").snippet
    assert snippet.text().startswith("model_2 = RandomForestClassifier(")
    assert snippet.stops[0].default == "model_2"


def test_what_is_certain_is_text_and_what_is_not_is_a_tab_stop():
    assert offer(SPLIT + "clf = SVC()\n¦", "sklearn_fit").snippet.pieces == (
        "clf.fit(X_train, y_train)",
    )
    two = offer(SPLIT + "svm = SVC()\nbayes = GaussianNB()\n¦", "sklearn_fit").snippet
    assert [stop.default for stop in two.stops] == ["bayes"]
    unknown = offer(SPLIT + "¦", "sklearn_tree")
    assert unknown.snippet.stops[0].choices == ("DecisionTreeRegressor", "DecisionTreeClassifier")
    assert unknown.imports.text.strip() == "from sklearn import tree"  # it suits either choice


@pytest.mark.parametrize(
    ("last", "below", "loss"),
    [
        ("nn.Linear(4, 3)", "", "CrossEntropyLoss"),
        ("nn.Linear(4, 3), nn.LogSoftmax(1)", "", "NLLLoss"),
        ("nn.Linear(4, 1), nn.Sigmoid()", "", "BCELoss"),
        ("nn.Linear(4, 1)", "accuracy_score(y, net(X) > 0)", "BCEWithLogitsLoss"),
        ("nn.Linear(4, 1)", "loss = criterion(net(X).sigmoid(), y)", "BCELoss"),
        ("nn.Sigmoid(), nn.Linear(4, 1)", "r2_score(y, net(X))", "MSELoss"),
    ],
)
def test_the_loss_suits_the_task(last, below, loss):
    text = f"from torch import nn\nnet = nn.Sequential({last})\n¦\n{below}"
    assert offer(text, "torch_loss").snippet.text() == f"criterion = nn.{loss}()"


@pytest.mark.parametrize(
    ("above", "rate"),
    [
        ("LR = 0.002", "LR"),
        ("LR = 0.5", "0.001"),
        ("LR = 0.002\nother = torch.optim.SGD(old.parameters(), LR)", "0.001"),
    ],
)
def test_another_optimizers_learning_rate_is_not_taken(above, rate):
    assert offer(f"{NET}{above}\n¦", "torch_adam").snippet.text().endswith(f"lr={rate})")


def test_early_stopping_never_chooses_on_the_test_set():
    text = NET + "train_dl = DataLoader(a)\ntest_dl = DataLoader(b)\n¦"
    code = offer(text, "torch_early_stopping").snippet.text()
    assert "random_split(train_dl.dataset" in code and "test_dl" not in code


def test_a_class_uses_its_attributes():
    text = """
    import torch
    class Trainer:
        def __init__(self):
            self.net = torch.nn.Linear(1, 1)
            ¦
        def step(self):
            self.opt.zero_grad()
    """
    expected = "self.opt = torch.optim.Adam(self.net.parameters(), lr=0.001)"
    assert offer(text, "torch_adam").snippet.text() == expected


def test_a_broken_line_spoils_no_other():
    broken = ["print('a', (1,", "!pip install x", "net = Net()", "if x = :", "    y(", "z = 1"]
    text = "\n".join(["import torch", *broken, "¦", "opt.step()", "f("])
    assert offer(text, "torch_sgd").snippet.text().endswith("lr=0.01, momentum=0.9)")
    assert "opt = optim.SGD(net.parameters()" in offer(text, "torch_sgd").snippet.text()


def test_a_notebooks_other_cells_count():
    above = ["%matplotlib inline\n" + NET, "%%bash\nnet=3"]
    text = fitted("¦", "torch_adam", above=above, below=["solver.zero_grad()"])
    assert text == "solver = torch.optim.Adam(net.parameters(), lr=0.001)"


def test_a_field_anywhere_in_an_authors_import_is_settled(tmp_path):
    header = '{#\ndescription = "Mine"\n[fields]\nkind = "tree"\nname = "Tree"\n#}\n'
    body = "from sklearn.{{ kind }} import {{ name }}\n\nmodel = {{ name }}()"
    folder = make_tree(tmp_path, {"blocks/mine.py.jinja": header + body})
    code = Assistant(Catalog(folder)).fit(["mine"], cursor("¦"))
    assert code == "from sklearn import tree\n\nmodel = tree.Tree()"


def test_the_users_code_is_never_run(tmp_path):
    assert offered(f"open({str(tmp_path / 'ran')!r}, 'w')\n¦")
    assert not (tmp_path / "ran").exists()


def test_an_authors_block_fits_by_the_names_of_its_roles(tmp_path):
    body = 'optimizer = optim.RMSprop(model.parameters())\nprint(f"é {len(train_loader)}")'
    folder = make_tree(
        tmp_path, {"blocks/rmsprop.py.jinja": '{#\ndescription = "RMSprop"\n#}\n' + body}
    )
    text = NET + "batches = DataLoader(rows)\n¦\nopt.step()"
    code = Assistant(Catalog(folder)).fit(["rmsprop"], cursor(text))
    assert 'opt = torch.optim.RMSprop(net.parameters())\nprint(f"é {len(batches)}")' in code


@pytest.mark.parametrize(
    "text",
    [
        "import torch¦",
        "model.eval¦",
        "x = torch_¦",
        "# torch_¦",
        "'''\ntorch_¦\n'''",
        "f(1,\ntorch_¦\n)",
        "f(\n    torch_¦",
        "x = 1 + \\\ntorch_¦",
        "if x:\n    pass¦",
        "torch_¦ = 1",
    ],
)
def test_nothing_is_offered_where_no_statement_starts(text):
    assert offered(text) == []


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("torch_¦", "torch_imports"),
        ("sklearn_¦", "sklearn_data"),
        (NET + "¦", "torch_loss"),
        (NET + "f = nn.MSELoss()\ntorch_¦", "torch_adam"),
        (NET + "f = nn.MSELoss()\no = Adam(net.parameters())\n¦", "torch_train"),
        (NET + "¦\nopt.zero_grad()", "torch_adam"),
        (SPLIT + "clf = SVC()\n¦", "sklearn_fit"),
        (SPLIT + "clf = SVC().fit(X_train, y_train)\n¦", "sklearn_predict"),
        (NET + "optimizer¦", "torch_adam"),
        (NET + "accuracy¦", "torch_eval"),
        (SPLIT + "accuracy¦", "sklearn_classification_metrics"),
        ("import pandas\ntrain_test¦", "sklearn_split"),
        ("train_test¦", "sklearn_split"),
    ],
)
def test_the_likely_block_comes_first(text, first):
    assert offered(text)[0] == first


def apply(text, fix):
    lines = text.replace("¦", "").splitlines(keepends=True)
    for line, added in reversed(fix.insertions):
        lines.insert(line, added)
    return "".join(lines)


def test_a_quick_fix_defines_a_name_before_its_loop():
    text = NET + "for x in range(3):\n    opt.zero_grad()¦\n"
    fix = assistant().fixes(cursor(text))[0]
    assert fix.title == "Define opt with torch_adam"
    assert "opt = torch.optim.Adam(net.parameters(), lr=0.001)\nfor x" in apply(text, fix)
    assert assistant().fixes(cursor(NET + "print(net)¦")) == []


@pytest.mark.parametrize(
    "use",
    [
        "if a:\n    pass\nelif device == 'cpu':¦\n    pass\n",
        "@torch.no_grad()\ndef f(where=device):¦\n    pass\n",
        "try:\n    pass\nexcept OSError: print(device)¦\n",
    ],
)
def test_a_quick_fix_goes_before_the_whole_statement(use):
    text = f"import torch\n{use}"
    assert apply(text, assistant().fixes(cursor(text))[0]).endswith(use.replace("¦", ""))


def test_no_import_goes_before_a_byte_order_mark():
    assert fitted("\ufeffx = 1\n¦", "torch_device").startswith("\ufeffx = 1\nimport torch\n")


def test_a_quick_fix_makes_an_optimizer_once_and_not_in_each_epoch():
    text = NET + "def epoch():\n    opt.zero_grad()¦\nfor _ in range(3):\n    epoch()\n"
    fixed = apply(text, assistant().fixes(cursor(text))[0])
    assert "\nopt = torch.optim.Adam(net.parameters(), lr=0.001)\nfor _" in fixed


@pytest.mark.parametrize(
    "text",
    [
        "x = 1\n" * 40_000,
        "x = '" + "a" * 2_000_000 + "'\n",
        "PK\x03\x04\0\0\n",
        "".join(" " * depth + "if x:\n" for depth in range(200)) + "x\n",
    ],
    ids=["lines", "characters", "binary", "nested"],
)
def test_an_unreadable_buffer_gets_the_static_snippet(text):
    found = offer(NET + text + "torch_ad¦", "torch_adam")
    assert found.snippet.text() == "optimizer = optim.Adam(model.parameters(), lr=learning_rate)"


IRIS = "X, y = load_iris(return_X_y=True)\n"
LINEAR = "import torch\nfrom torch import nn\n"
MODULE = LINEAR + "class Net(nn.Module):\n    def __init__(self):\n"


@pytest.mark.parametrize(
    ("text", "block", "expected"),
    [
        (
            IRIS + "norm = scaler.fit_transform(X)\n¦\npca.fit(norm, y)",
            "sklearn_split",
            "    norm, y, test_size",
        ),
        (
            IRIS + SPLIT + "m.fit(X_train, y_train)\ny_cls = y > 1\n¦\nn.fit(X_train, y_train_cls)",
            "sklearn_split",
            "X, y_cls, test_size",
        ),
        (
            SPLIT + "m = SVC().fit(X_train, y_train)\n¦\naccuracy_score(guess, y_test)",
            "sklearn_predict",
            "guess = m.predict(X_test)",
        ),
        (SPLIT + "m = SVC()\n¦\ndone.predict(X_test)", "sklearn_fit", "done = m.fit("),
        (
            MODULE + "        self.head = nn.Linear(1, 1)\n        ¦",
            "torch_adam",
            "(self.parameters()",
        ),
        (
            NET + "def load():\n    return {'train': a, 'test': b}\nloaders = load()\n¦",
            "torch_train",
            "in loaders['train']:",
        ),
        (
            NET + "train_ds = MNIST(train=True)\n¦\nfor x, y in valid_dl: ...",
            "torch_loaders",
            "valid_dl = DataLoader(val_set",
        ),
        (
            LINEAR + "X, y = torch.rand(9, 1), torch.rand(9, 1)\nnet = nn.Linear(1, 1)\n¦",
            "torch_sgd",
            "lr=0.1 / (1 + squared_size)",
        ),
        (
            LINEAR + "net = resnet18()\nnet.fc = nn.Linear(512, 2)\n¦",
            "torch_adam",
            "Adam(net.parameters()",
        ),
        (
            NET + "p.add_argument('-e', '--epochs', default=1)\nopt = p.parse_args()\n¦",
            "torch_train",
            "range(opt.epochs)",
        ),
        (
            SPLIT + "m = SVC()\nparams = {'C': [1]}\n¦\nprint(grid.best_score_)",
            "sklearn_grid_search",
            "grid = GridSearchCV(m, params, cv=5)",
        ),
        (
            SPLIT + "once = ShuffleSplit(n_splits=1)\nm = SVC()\n¦",
            "sklearn_cross_validate",
            "folds = StratifiedKFold(",
        ),
        (
            NET + "train_ds, test_ds = MNIST(train=True), MNIST(train=False)\n¦",
            "torch_split",
            "train_set, val_set = random_split(train_ds, [0.8, 0.2]",
        ),
        (
            NET + "opt = Adam(net.parameters())\nbest_model = deepcopy(net)\n¦",
            "torch_train",
            "= net(data",
        ),
        (
            NET + "a = DataLoader(p, shuffle=True)\nb = DataLoader(q)\n¦",
            "torch_train",
            "targets in a:",
        ),
        (
            NET + "a = DataLoader(p, shuffle=True)\nb = DataLoader(q)\n¦",
            "torch_eval",
            "test set: {100 * check_accuracy(b,",
        ),
        (
            IRIS + SPLIT + "X = other\n¦\nm.fit(X_train, y_train)",
            "sklearn_split",
            "X_train_2, X_test_2, y_train_2, y_test_2",
        ),
        (
            SPLIT + "mu = 1\nm = SVC().fit((X_train - mu) / 2, y_train)\n¦",
            "sklearn_predict",
            "m.predict((X_test - mu) / 2)",
        ),
        (
            SPLIT + "m = SVR().fit(X_train, np.log1p(y_train))\n¦",
            "sklearn_metrics",
            "r2_score(np.log1p(y_test), y_pred)",
        ),
        (
            SPLIT + "sc = StandardScaler()\nm = SVC().fit(sc.fit_transform(X_train), y_train)\n¦",
            "sklearn_save",
            "joblib.dump(sc,",
        ),
        (
            IRIS + "for a, b in kf.split(X):\n    m = SVC().fit(X[a], y[a])\n    ¦",
            "sklearn_classification_metrics",
            "accuracy_score(y[b], y_pred)",
        ),
        (
            NET + "dl = DataLoader(p)\nfor x, t in dl:\n    net(x / 255)\n¦",
            "torch_eval",
            "model((data / 255))",
        ),
        (NET + "f = nn.MSELoss(reduction='sum')\n¦", "torch_validate", "val_loss += loss.item()\n"),
        (
            MODULE + "        self.out = nn.Linear(2, 1)\n        self.hid = nn.Linear(2, 2)\n"
            "    def forward(self, x):\n        return self.out(self.hid(x))\nnet = Net()\n¦",
            "torch_freeze",
            "net.out.requires_grad_(True)",
        ),
        (
            MODULE + "        pass\nif a:\n    m = Net()\nelse:\n    ¦\nm.train()",
            "torch_model",
            "m = Net(",
        ),
        (
            NET + "epoch_start = 0\nargs.epochs\ndef f(args):\n    ¦",
            "torch_train",
            "range(args.epochs)",
        ),
        (
            NET
            + "a = MNIST(train=True)\nb = MNIST(train=False)\n¦\nDataLoader(a), DataLoader(val_ds)",
            "torch_split",
            "a, val_ds = random_split(a,",
        ),
        (
            NET + "o = Adam(net.parameters())\nloss.backward()\n¦\nloss.backward()\no.step()",
            "torch_sgd",
            "o = torch.optim.SGD(",
        ),
        (NET + "best_model_state = net.state_dict()\n¦", "torch_save", "net.state_dict()"),
        (
            LINEAR
            + IRIS
            + "class A(nn.Module):\n    def __init__(self, inputf):\n"
            + "        self.a = nn.Linear(inputf, 3)\n¦",
            "torch_model",
            "A(X.shape[1])",
        ),
        (
            SPLIT + "m = SVC().fit(X_train, y_train)\n¦\nprint(pred_nb)",
            "sklearn_predict",
            "pred_nb = ",
        ),
        (
            LINEAR + "from nets import Net\nnet = Net()\n¦\ntorch.sigmoid(net(x))",
            "torch_loss",
            "BCEWithLogitsLoss",
        ),
        (
            NET + "def check(model, loader): ...\nloss = check(net, dl)\n¦",
            "torch_train",
            "= criterion(scores",
        ),
        (LINEAR + "¦", "torch_script", "num_classes).to(device)"),
        (
            "from nets import MLP\nrows = MNIST()\nbrain = MLP(784)\n¦",
            "torch_train",
            "brain(data.flatten(1))",
        ),
    ],
)
def test_what_real_scripts_do_is_understood(text, block, expected):
    assert expected in offer(text, block).snippet.text()

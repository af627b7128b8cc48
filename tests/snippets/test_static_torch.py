"""A plain PyTorch snippet cannot know the task, so it is right for it or fails clearly."""

from scaffold.catalog import Catalog
from scaffold.editors.formats import all_snippets
from scaffold.verify.cases import Case, Step
from scaffold.verify.outcome import Machine
from scaffold.verify.snippets import run_cases

SNIPPETS = {snippet.entry.name: snippet for snippet in all_snippets(Catalog())}
BINARY = "data_binary mlp model adam train_binary"
AMOUNT = "data_regression mlp model adam"


def case(words, test=""):
    names = f"imports device hparams {words}".split()
    code = "\n".join(SNIPPETS[f"torch_{name}"].text() for name in names)
    code = code.replace("num_epochs = 30", "num_epochs = 3")
    code = code.replace("nn.CrossEntropyLoss()", "nn.MSELoss()") if AMOUNT in words else code
    return Case(words, "", [Step("snippet", words, code), Step("test", "test", test)], {})


def test_one_output_is_handled_or_refused():
    refused = [f"{BINARY} {last}" for last in ("eval", "predict", "confusion")]
    refused += [f"{AMOUNT} train_regression eval"]
    mean_error = "abs(val_loss - (model(val_set[:][0])[:, 0] - y_val).square().mean()) < 1e-5"
    right = [
        case(f"{BINARY} eval_binary", "assert check_accuracy(test_loader, model) > 0.9"),
        *(
            case(f"{AMOUNT} loss {loop} validate", f"assert {mean_error}")
            for loop in ("train", "history", "accumulate", "amp", "train_function")
        ),
    ]
    answers = run_cases([*map(case, refused), *right], Machine("cpu"))
    for words, answer in zip(refused, answers, strict=False):
        assert answer.problem.startswith("ValueError") and "output" in answer.problem, words
    for answer in answers[len(refused) :]:
        assert not answer.problem and not any("target size" in w for w in answer.warnings)


def test_names_that_differ_between_files_are_mirrored_placeholders_and_never_choices():
    for snippet in SNIPPETS.values():
        for stop in snippet.stops:
            assert not any("_loader" in choice or "model" in choice for choice in stop.choices)
    train = SNIPPETS["torch_train"]
    names = {"model": "net", "train_loader": "trainloader", "criterion": "f", "optimizer": "opt"}
    typed = train.text({stop: names.get(stop.default, stop.default) for stop in train.stops})
    assert "net.train()" in typed and not any(name in typed for name in names)

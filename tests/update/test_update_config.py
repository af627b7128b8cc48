"""config.toml is merged key by key, and no value of the user's changes."""

import random
import tomllib

import pytest
from helpers import make_tree
from update_support import PROJECT, statuses

BASE = "[train]\n# The rate.\nlr = 1\n# The size.\nsize = 2\n\n[data]\npath = 'a'\n"


@pytest.fixture
def merge(new, update):
    def run(yours, ours):
        new({"config.toml": BASE})
        make_tree(PROJECT, {"config.toml": yours})
        result = update({"config.toml": ours})
        return (PROJECT / "config.toml").read_text(), result

    return run


def test_values_stay_while_comments_and_new_keys_arrive(merge):
    mine = (
        "# Mine.\n'a=b' = [\n  1,  # one\n]\n\n[[jobs]]\nn = 1\n[[jobs]]  # n = 2\nn = 2\n# End.\n"
    )
    ours = BASE.replace("The rate", "The step").replace("lr = 1\n", "lr = 5\n# New.\nnew = 0\n")
    text, result = merge(
        BASE.replace("lr = 1", "lr = 3  # tuned") + mine,
        ours.replace("size = 2", "size = 9") + "\n# A table.\n[more]\nx = 1\n",
    )
    assert (result.exit_code, statuses(result)) == (0, {"config.toml": "merge"})
    more = "\n# A table.\n[more]\nx = 1\n"
    expected = ours.replace("lr = 5", "lr = 3  # tuned") + mine
    assert text == expected.replace("\n[[jobs]]", more + "\n[[jobs]]", 1)


def test_a_comment_that_both_changed_stays_the_users(merge):
    yours = BASE.replace("The rate", "My rate")
    text, result = merge(yours, BASE.replace("The rate", "Our rate"))
    assert (text, result.exit_code) == (yours, 0)


def test_an_obsolete_key_goes_unless_the_user_changed_it(merge):
    text, result = merge(BASE.replace("size = 2", "size = 4"), "[train]\n# The rate.\nlr = 1\n")
    assert text == "[train]\n# The rate.\nlr = 1\n# The size.\nsize = 4\n"
    assert "no longer has train.size" in result.stdout


def test_a_key_that_moves_to_another_table_takes_its_value_along(merge):
    ours = BASE.replace("# The size.\nsize = 2\n", "") + "# The size.\nsize = 2\n"
    text, _ = merge(BASE.replace("size = 2", "size = 4"), ours)
    assert text == ours.replace("size = 2", "size = 4")


def test_a_deleted_key_stays_deleted_and_a_new_one_brings_its_table_back(merge):
    text, _ = merge("[train]\nlr = 1\n", BASE + "new = 0\n")
    assert tomllib.loads(text) == {"train": {"lr": 1}, "data": {"new": 0}}


@pytest.mark.parametrize("yours", [BASE + "broken =\n", "data = { path = 'b' }\n"])
def test_a_file_that_cannot_take_the_new_keys_is_kept_whole(merge, yours):
    text, result = merge(yours, BASE + "new = 0\n")
    assert (text, result.exit_code) == (yours, 1)
    assert "config.toml.scaffold-new" in result.stdout


@pytest.mark.parametrize(
    "option",
    ["", "size = { default = 1, max = 4 }", "size = { default = 1, when = { lr = 0 } }"],
)
def test_a_set_value_that_the_template_no_longer_takes_stays(new, update, option):
    files = {"config.toml.jinja": "{{ config_sections | toml_tables }}\n"}
    new(files, "--set", "size=8", manifest="[options]\nlr = 1\nsize = 2")
    result = update(files, manifest=f"[options]\nlr = 1\nnew = 0\n{option}")
    assert result.exit_code == 0 and "--set size" in result.stdout
    config = tomllib.loads((PROJECT / "config.toml").read_text())
    assert config == {"train": {"lr": 1, "size": 8, "new": 0}}


def random_config(rng, author, like):
    """{(table, key): (comment, value)}, with some of the entries of `like` changed or left out."""
    entries = {place: entry for place, entry in like.items() if rng.random() < 0.85}
    for number in range(6):
        key = rng.choice("abcdefgh")
        place = (f"table{ord(key) % 3}", key)
        comment, value = entries.get(place, ("", 0))
        comment = rng.choice([comment, f"{comment}# {author} {number}\n", f"# {author} {number}\n"])
        entries[place] = (comment, rng.choice([value, rng.getrandbits(32)]))
    return entries


def as_toml(entries):
    tables = {}
    for (table, key), (comment, value) in entries.items():
        tables[table] = tables.get(table, f"\n[{table}]\n") + f"{comment}{key} = {value}\n"
    return "".join(tables.values())


@pytest.mark.parametrize("seed", range(60))
def test_random_edits_lose_no_value_and_no_comment(new, update, seed):
    rng = random.Random(seed)
    base = random_config(rng, "given", {})
    yours, ours = random_config(rng, "user", base), random_config(rng, "ours", base)
    new({"config.toml": as_toml(base)})
    make_tree(PROJECT, {"config.toml": as_toml(yours)})
    assert update({"config.toml": as_toml(ours)}).exit_code == 0

    text = (PROJECT / "config.toml").read_text()
    found = {(name, k): v for name, table in tomllib.loads(text).items() for k, v in table.items()}
    expected = {place: value for place, (_, value) in ours.items() if place not in base}
    for place, (_, value) in yours.items():
        is_obsolete = place in base and place not in ours and value == base[place][1]
        if not is_obsolete:
            expected[place] = value
    assert found == expected
    comments = {line for line in as_toml(yours).splitlines() if line.startswith("# user")}
    assert comments <= set(text.splitlines())

"""Another of the user's files, for step_edits.py."""

calls = 0
scale = 2


def count():
    global calls
    calls += 1
    return calls


def scaled(data):
    return scale * data

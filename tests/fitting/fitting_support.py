"""Puts a block where a text has the mark ¦."""

import textwrap
from functools import cache

from scaffold.catalog import Catalog
from scaffold.editors.assistant import Assistant
from scaffold.fitting import Cursor

MARK = "¦"


@cache
def assistant():
    return Assistant(Catalog())


def cursor(text, **cells):
    before, _, after = textwrap.dedent(text).lstrip("\n").partition(MARK)
    lines = before.split("\n")
    return Cursor(before + after, len(lines) - 1, len(lines[-1]), **cells)


def fitted(text, blocks, **cells):
    """The whole text, with the blocks and their imports in it."""
    return assistant().fit(blocks.split(), cursor(text, **cells))


def offer(text, block):
    offers = assistant().offers(cursor(text))
    return next(offer for offer in offers if offer.snippet.entry.name == block)


def offered(text):
    return [offer.snippet.entry.name for offer in assistant().offers(cursor(text))]

"""The language server. It carries the assistant's offers and fixes to an editor."""

from scaffold.editors.server.protocol import serve

__all__ = ["serve"]

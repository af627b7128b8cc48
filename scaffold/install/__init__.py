"""Finds where editors keep snippets, and puts ours there or connects the language server."""

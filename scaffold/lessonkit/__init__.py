"""What runs inside a lesson: the `lesson` object, the helpers for checks, and the watcher.

A student's file carries these modules as text, under another package name, and `scaffold check`
imports them from here. So they import each other relatively, and nothing else of scaffold.
"""

"""A client that starts a language server's process and speaks to it, as an editor does."""

import json
import re
import subprocess
import sys
from itertools import count

SERVER = [sys.executable, "-m", "scaffold", "lsp"]
URI = "file:///project/train.py"
CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


class Client:
    def __init__(self, command=SERVER, *, snippets=True, encoding="utf-16", options=None, **popen):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self.process = subprocess.Popen(list(map(str, command)), **pipes, **popen)
        self.encoding, self.shown = encoding, []
        self._numbers = count(1)
        item = {"snippetSupport": snippets, "documentationFormat": ["markdown"] * snippets}
        abilities = {
            "general": {"positionEncodings": [encoding]},
            "textDocument": {"completion": {"completionItem": item}},
            "notebookDocument": {"synchronization": {}},
        }
        answer = self.request("initialize", capabilities=abilities, initializationOptions=options)
        self.capabilities = answer["capabilities"]
        self.notify("initialized")

    def __enter__(self):
        return self

    def __exit__(self, *error):
        with self.process:
            self.process.kill()

    def notify(self, method, **params):
        self._send({"method": method, "params": params})

    def request(self, method, **params):
        number = next(self._numbers)
        self._send({"id": number, "method": method, "params": params or None})
        while (message := self._receive()).get("id") != number:
            if message.get("method") == "window/showMessage":
                self.shown.append(message["params"]["message"])
        assert "error" not in message, message
        return message["result"]

    def open(self, text, uri=URI):
        self.notify("textDocument/didOpen", textDocument=document(uri, text))

    def change(self, text):
        version = {"uri": URI, "version": next(self._numbers)}
        self.notify("textDocument/didChange", textDocument=version, contentChanges=[{"text": text}])

    def complete(self, before, uri=URI):
        """The items by their labels, when the text before the cursor is `before`."""
        place = {"textDocument": {"uri": uri}, "position": self.position(before)}
        items = self.request("textDocument/completion", **place)["items"]
        return {item["label"]: item for item in items}

    def accept(self, label, before, after=""):
        """The text after a completion has been accepted, between `before` and `after`."""
        self.open(before + after)
        item = self.complete(before)[label]
        return self.edited(before + after, [*item.get("additionalTextEdits", []), item["textEdit"]])

    def position(self, before):
        lines, (codec, size) = re.split(r"\r\n|\r|\n", before), CODECS[self.encoding]
        return {"line": len(lines) - 1, "character": len(lines[-1].encode(codec)) // size}

    def edited(self, text, edits):
        starts = [0, *(found.end() for found in re.finditer(r"\r\n|\r|\n", text))]
        codec, size = CODECS[self.encoding]

        def offset(position):
            start = starts[position["line"]]
            passed = text[start:].encode(codec)[: position["character"] * size]
            return start + len(passed.decode(codec))

        result, done = "", 0
        for edit in sorted(edits, key=lambda edit: offset(edit["range"]["start"])):
            result += text[done : offset(edit["range"]["start"])] + edit["newText"]
            done = offset(edit["range"]["end"])
        return result + text[done:]

    def _send(self, message):
        body = json.dumps({"jsonrpc": "2.0"} | message).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def _receive(self):
        header = b""
        while not header.endswith(b"\r\n\r\n"):
            header += (line := self.process.stdout.readline())
            assert line, "the server has gone"
        length = int(re.search(rb"Content-Length: (\d+)", header)[1])
        return json.loads(self.process.stdout.read(length))


def document(uri, text, language="python"):
    return {"uri": uri, "languageId": language, "version": 0, "text": text}

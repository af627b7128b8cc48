// Connects VS Code to `scaffold lsp`. `scaffold install --server` wrote this folder, and the
// command that starts the server is in command.json.
const { spawn } = require("child_process");
const vscode = require("vscode");
const [python, ...serverArguments] = require("./command.json");

const PLAIN_SNIPPETS = ".vscode/scaffold.code-snippets";
const CAPABILITIES = {
  textDocument: {
    completion: { completionItem: { snippetSupport: true, documentationFormat: ["markdown"] } },
  },
};

/** The server's process, and JSON-RPC on its standard streams. */
class Server {
  constructor() {
    this.waiting = new Map();
    this.lastId = 0;
    this.unread = Buffer.alloc(0);
    this.lastError = "";
    this.ended = false;
    this.process = spawn(python, serverArguments, { windowsHide: true });
    this.process.stdout.on("data", (bytes) => this.read(bytes));
    this.process.stderr.on("data", (bytes) => {
      this.lastError = bytes.toString().trim().split("\n").pop();
    });
    this.process.stdin.on("error", () => {}); // a broken pipe is followed by "close"
    this.process.on("error", (error) => this.fail(error.message));
    this.process.on("close", (status) => this.fail(this.lastError || `exit status ${status}`));
  }

  notify(method, params) {
    this.send({ method, params });
  }

  /** Resolves to the result, or to undefined if there is none. */
  request(method, params) {
    if (this.ended) return Promise.resolve();
    const id = ++this.lastId;
    this.send({ id, method, params });
    return new Promise((resolve) => this.waiting.set(id, resolve));
  }

  send(message) {
    if (this.ended) return;
    const body = JSON.stringify({ jsonrpc: "2.0", ...message });
    this.process.stdin.write(`Content-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`);
  }

  read(bytes) {
    this.unread = Buffer.concat([this.unread, bytes]);
    while (this.unread.includes("\r\n\r\n")) {
      const start = this.unread.indexOf("\r\n\r\n") + 4;
      const header = this.unread.toString("ascii", 0, start);
      const end = start + Number(header.match(/Content-Length: (\d+)/)[1]);
      if (this.unread.length < end) return;
      this.receive(JSON.parse(this.unread.toString("utf8", start, end)));
      this.unread = this.unread.subarray(end);
    }
  }

  receive({ id, method, params, result, error }) {
    if (method === "window/showMessage") vscode.window.showWarningMessage(params.message);
    if (error) console.error(`scaffold: ${error.message}`);
    this.waiting.get(id)?.(result);
    this.waiting.delete(id);
  }

  fail(reason) {
    if (this.ended) return;
    this.dispose();
    vscode.window.showWarningMessage(
      `scaffold's snippets are off, because ${python} could not run its server (${reason}). ` +
        "Install scaffold again, then run: scaffold install --server",
    );
  }

  dispose() {
    this.ended = true;
    this.process.stdin.end(); // the server leaves when its input ends
    for (const resolve of this.waiting.values()) resolve();
  }
}

/** Opens the document for this one request, so that there are no edits to keep track of. */
function ask(server, method, document, params) {
  const textDocument = identify(document);
  const notebook = vscode.workspace.notebookDocuments.find((notebook) =>
    notebook.getCells().some((cell) => cell.document === document),
  );
  const [kind, opened, closed] = notebook
    ? ["notebookDocument", ...notebookMessages(notebook)]
    : ["textDocument", { textDocument: withText(document) }, { textDocument }];
  server.notify(`${kind}/didOpen`, opened);
  const answer = server.request(method, { textDocument, ...params });
  server.notify(`${kind}/didClose`, closed);
  return answer;
}

function notebookMessages(notebook) {
  const { notebookType, version } = notebook;
  const documents = notebook.getCells().map((cell) => cell.document);
  const cells = notebook
    .getCells()
    .map((cell) => ({ kind: cell.kind, document: cell.document.uri.toString() }));
  const opened = {
    notebookDocument: { ...identify(notebook), notebookType, version, cells },
    cellTextDocuments: documents.map(withText),
  };
  const closed = { notebookDocument: identify(notebook), cellTextDocuments: documents.map(identify) };
  return [opened, closed];
}

function identify(document) {
  return { uri: document.uri.toString() };
}

function withText(document) {
  const { languageId, version } = document;
  return { ...identify(document), languageId, version, text: document.getText() };
}

function fromPosition({ line, character }) {
  return { line, character };
}

function toRange({ start, end }) {
  return new vscode.Range(start.line, start.character, end.line, end.character);
}

function toEdit({ range, newText }) {
  return new vscode.TextEdit(toRange(range), newText);
}

function toCompletion(item) {
  return Object.assign(new vscode.CompletionItem(item.label, vscode.CompletionItemKind.Snippet), {
    detail: item.detail,
    documentation: new vscode.MarkdownString(item.documentation.value),
    filterText: item.filterText,
    sortText: item.sortText,
    range: toRange(item.textEdit.range),
    insertText: new vscode.SnippetString(item.textEdit.newText),
    additionalTextEdits: item.additionalTextEdits?.map(toEdit),
  });
}

function toQuickFix({ title, edit }, document) {
  const action = new vscode.CodeAction(title, vscode.CodeActionKind.QuickFix);
  action.edit = new vscode.WorkspaceEdit();
  action.edit.set(document.uri, edit.changes[document.uri.toString()].map(toEdit));
  return action;
}

const alreadyAsked = new Set();

/** The names in the project's own file of plain snippets, which no extension can hide. */
async function plainSnippets(document) {
  const folders = vscode.workspace.workspaceFolders ?? [];
  const folder = vscode.workspace.getWorkspaceFolder(document.uri) ?? folders[0];
  if (!folder) return [];
  const file = vscode.Uri.joinPath(folder.uri, PLAIN_SNIPPETS);
  const bytes = await vscode.workspace.fs.readFile(file).then(Buffer.from, () => undefined);
  if (!bytes) return [];
  if (!alreadyAsked.has(file.path)) {
    alreadyAsked.add(file.path);
    offerToSetAside(file);
  }
  return Array.from(bytes.toString().matchAll(/"prefix": "(.*?)"/g), (match) => match[1]);
}

async function offerToSetAside(file) {
  const accepted = await vscode.window.showInformationMessage(
    `The plain snippets in ${PLAIN_SNIPPETS} take the place of those that fit your code.`,
    "Rename it to .bak",
  );
  if (accepted) await vscode.workspace.fs.rename(file, file.with({ path: `${file.path}.bak` }));
}

exports.activate = async (context) => {
  const server = new Server();
  context.subscriptions.push(server);
  await server.request("initialize", {
    processId: process.pid,
    capabilities: CAPABILITIES,
    initializationOptions: { choices: true },
  });
  server.notify("initialized", {});

  async function provideCompletionItems(document, position) {
    const params = { position: fromPosition(position) };
    const list = await ask(server, "textDocument/completion", document, params);
    const shownAlready = list?.items.length ? await plainSnippets(document) : [];
    const items = (list?.items ?? []).filter((item) => !shownAlready.includes(item.label));
    return new vscode.CompletionList(items.map(toCompletion), list?.isIncomplete);
  }

  async function provideCodeActions(document, { start, end }) {
    const range = { start: fromPosition(start), end: fromPosition(end) };
    const params = { range, context: { diagnostics: [] } };
    const actions = await ask(server, "textDocument/codeAction", document, params);
    return actions?.map((action) => toQuickFix(action, document));
  }

  const kinds = { providedCodeActionKinds: [vscode.CodeActionKind.QuickFix] };
  context.subscriptions.push(
    vscode.languages.registerCompletionItemProvider("python", { provideCompletionItems }),
    vscode.languages.registerCodeActionsProvider("python", { provideCodeActions }, kinds),
  );
};

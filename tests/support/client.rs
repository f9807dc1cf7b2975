//! A language-server client that behaves like an editor: it holds buffers, and applies edits to them.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::PathBuf;
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tower_lsp_server::ls_types::Uri;

use super::Sandbox;

pub struct Client {
    pub server: Child,
    pub capabilities: Value,
    /// By URI.
    pub diagnostics: HashMap<String, Vec<Value>>,
    /// The version that the latest diagnostics were for, and when they came.
    pub pushed: Option<(Value, Instant)>,
    /// Every other notification and request from the server: its method and parameters.
    pub heard: Vec<(String, Value)>,
    /// The title of the button to press when the server asks.
    pub choice: Option<&'static str>,
    root: PathBuf,
    /// By URI, each with its version.
    buffers: HashMap<String, (String, i64)>,
    messages: Receiver<(Instant, Value)>,
    responses: HashMap<i64, Value>,
    next_id: i64,
}

impl Client {
    pub fn start(sandbox: &Sandbox) -> Self {
        Self::start_with(sandbox, |_| {})
    }

    /// `adjust` may change the parameters of `initialize`.
    pub fn start_with(sandbox: &Sandbox, adjust: impl FnOnce(&mut Value)) -> Self {
        let mut server =
            sandbox.proofmark(&["lsp"]).stdin(Stdio::piped()).stderr(Stdio::inherit()).spawn().unwrap();
        let (mut output, (sender, messages)) = (BufReader::new(server.stdout.take().unwrap()), channel());
        std::thread::spawn(move || {
            std::iter::from_fn(|| receive(&mut output)).try_for_each(|message| sender.send(message))
        });
        let (capabilities, diagnostics, pushed, heard, choice, buffers, responses, next_id) =
            Default::default();
        let root = sandbox.root.clone();
        let mut client = Self {
            server,
            capabilities,
            diagnostics,
            pushed,
            heard,
            choice,
            root,
            buffers,
            messages,
            responses,
            next_id,
        };
        let mut params = json!({
            "workspaceFolders": [{"uri": client.uri(""), "name": "library"}],
            "capabilities": {
                "workspace": {"applyEdit": true, "workspaceEdit": {"documentChanges": true}},
                "window": {"workDoneProgress": true, "showDocument": {"support": true}, "showMessage": {}},
                "experimental": {"proofmark": true},
            },
        });
        adjust(&mut params);
        client.capabilities = client.request("initialize", &params)["capabilities"].clone();
        client.notify("initialized", &json!({}));
        client
    }

    /// A path is relative to the sandbox. A URI is left as it is spelled.
    pub fn uri(&self, path: &str) -> String {
        if path.starts_with("file:") {
            path.into()
        } else {
            Uri::from_file_path(self.root.join(path)).unwrap().as_str().into()
        }
    }

    pub fn open(&mut self, path: &str) {
        let uri = self.uri(path);
        let text = std::fs::read_to_string(uri.parse::<Uri>().unwrap().to_file_path().unwrap()).unwrap();
        self.notify(
            "textDocument/didOpen",
            &json!({"textDocument": {"uri": uri, "languageId": "", "version": 1, "text": text}}),
        );
        self.buffers.insert(uri, (text, 1));
    }

    pub fn text(&self, path: &str) -> &str {
        &self.buffers[&self.uri(path)].0
    }

    /// Replaces bytes of a buffer, and tells the server of just that change.
    pub fn splice(&mut self, path: &str, bytes: std::ops::Range<usize>, new: &str) {
        let text = self.text(path);
        let range = json!({"start": self.position(text, bytes.start), "end": self.position(text, bytes.end)});
        let changed = [&text[..bytes.start], new, &text[bytes.end..]].concat();
        self.change(path, changed, &json!({"range": range, "text": new}));
    }

    #[track_caller]
    pub fn replace(&mut self, path: &str, old: &str, new: &str) {
        let at = self.text(path).find(old).unwrap();
        self.splice(path, at..at + old.len(), new);
    }

    pub fn set_text(&mut self, path: &str, text: &str) {
        self.change(path, text.into(), &json!({"text": text}));
    }

    pub fn save(&mut self, path: &str) {
        std::fs::write(self.root.join(path), self.text(path)).unwrap();
        self.notify("textDocument/didSave", &json!({"textDocument": {"uri": self.uri(path)}}));
    }

    pub fn command(&mut self, command: &str, argument: &Value) -> Value {
        self.request("workspace/executeCommand", &json!({"command": command, "arguments": [argument]}))
    }

    /// Reviews the branch, and gives the state in which that ends.
    pub fn review(&mut self) -> String {
        self.command("proofmark.review", &Value::Null);
        self.outcome()
    }

    pub fn outcome(&mut self) -> String {
        let is_end =
            |(method, params): &(String, Value)| method == "proofmark/status" && params["state"] != "running";
        self.until("the run's end", |client| client.heard.iter().any(is_end));
        let at = self.heard.iter().position(is_end).unwrap();
        self.heard.remove(at).1["state"].as_str().unwrap().to_owned()
    }

    pub fn heard_of(&self, method: &str) -> Vec<&Value> {
        self.heard.iter().filter(|(name, _)| name == method).map(|(_, params)| params).collect()
    }

    #[track_caller]
    pub fn expect_message(&mut self, part: &str) {
        let says = |params: &&Value| params["message"].as_str().unwrap().contains(part);
        self.until(part, |client| client.heard_of("window/showMessage").iter().any(says));
    }

    pub fn diagnostic(&self, path: &str, title: &str) -> Option<&Value> {
        self.diagnostics
            .get(&self.uri(path))?
            .iter()
            .find(|it| it["message"].as_str().unwrap().starts_with(title))
    }

    /// Waits for a diagnostic on a line, counted from 1.
    #[track_caller]
    pub fn expect(&mut self, path: &str, title: &str, line: usize) -> Value {
        self.until(title, |client| {
            client.diagnostic(path, title).is_some_and(|it| it["range"]["start"]["line"] == line - 1)
        });
        self.diagnostic(path, title).unwrap().clone()
    }

    #[track_caller]
    pub fn expect_gone(&mut self, path: &str, title: &str) {
        self.until("a diagnostic to go", |client| client.diagnostic(path, title).is_none());
    }

    pub fn actions(&mut self, path: &str, diagnostic: &Value) -> Vec<Value> {
        let params = json!({"textDocument": {"uri": self.uri(path)}, "range": diagnostic["range"], "context": {"diagnostics": [diagnostic]}});
        self.request("textDocument/codeAction", &params).as_array().cloned().unwrap_or_default()
    }

    /// Chooses the action whose title starts so, and waits for its edit if it is a fix.
    #[track_caller]
    pub fn act(&mut self, path: &str, diagnostic: &Value, title: &str) {
        let action = self
            .actions(path, diagnostic)
            .into_iter()
            .find(|it| it["title"].as_str().unwrap().starts_with(title))
            .unwrap();
        let Some(command) = action.get("command") else { return self.apply(&action["edit"]) };
        let edits = self.heard_of("workspace/applyEdit").len();
        self.request("workspace/executeCommand", command);
        if command["command"].as_str().unwrap().starts_with("proofmark.fix") {
            self.until("the edit", |client| client.heard_of("workspace/applyEdit").len() > edits);
        }
    }

    pub fn request(&mut self, method: &str, params: &Value) -> Value {
        self.next_id += 1;
        let id = self.next_id;
        self.send(json!({"id": id, "method": method, "params": params}));
        self.until(method, |client| client.responses.contains_key(&id));
        let mut response = self.responses.remove(&id).unwrap();
        assert!(response["error"].is_null(), "{method}: {response}");
        response["result"].take()
    }

    pub fn notify(&mut self, method: &str, params: &Value) {
        self.send(json!({"method": method, "params": params}));
    }

    /// Handles the server's messages until `holds`.
    #[track_caller]
    pub fn until(&mut self, what: &str, holds: impl Fn(&Self) -> bool) {
        while !holds(self) {
            let Ok(message) = self.messages.recv_timeout(Duration::from_secs(30)) else {
                panic!(
                    "waited in vain for {what}\n{:#?}\n{:#?}",
                    self.diagnostics,
                    self.heard_of("window/showMessage")
                );
            };
            self.handle(message);
        }
    }

    fn handle(&mut self, (at, mut message): (Instant, Value)) {
        if message["method"] == "textDocument/publishDiagnostics" {
            let Value::Array(diagnostics) = message["params"]["diagnostics"].take() else {
                panic!("no diagnostics")
            };
            self.diagnostics.insert(message["params"]["uri"].as_str().unwrap().into(), diagnostics);
            self.pushed = Some((message["params"]["version"].take(), at));
            return;
        }

        let Some(method) = message["method"].as_str() else {
            self.responses.insert(message["id"].as_i64().unwrap(), message);
            return;
        };
        let params = &message["params"];
        let result = match method {
            "workspace/applyEdit" => {
                self.apply(&params["edit"]);
                json!({"applied": true})
            }
            "window/showDocument" => json!({"success": true}),
            "window/showMessageRequest" => self.choice.map_or(Value::Null, |title| json!({"title": title})),
            _ => Value::Null,
        };
        self.heard.push((method.into(), params.clone()));
        if let Some(id) = message.get("id") {
            self.send(json!({"id": id, "result": result}));
        }
    }

    fn apply(&mut self, edit: &Value) {
        for change in edit["documentChanges"].as_array().unwrap() {
            let uri = change["textDocument"]["uri"].as_str().unwrap();
            match self.buffers.get(uri) {
                Some((_, version)) => assert_eq!(change["textDocument"]["version"], *version),
                None => self.open(uri),
            }
            let mut text = self.text(uri).to_owned();
            for edit in change["edits"].as_array().unwrap().iter().rev() {
                let [start, end] = ["start", "end"].map(|end| self.offset(&text, &edit["range"][end]));
                text.replace_range(start..end, edit["newText"].as_str().unwrap());
            }
            self.set_text(uri, &text);
        }
    }

    fn change(&mut self, path: &str, text: String, change: &Value) {
        let uri = self.uri(path);
        let version = self.buffers[&uri].1 + 1;
        self.notify(
            "textDocument/didChange",
            &json!({"textDocument": {"uri": uri, "version": version}, "contentChanges": [change]}),
        );
        self.buffers.insert(uri, (text, version));
    }

    fn position(&self, text: &str, offset: usize) -> Value {
        let column = text[..offset].rsplit('\n').next().unwrap();
        let width = if self.capabilities["positionEncoding"] == "utf-8" {
            column.len()
        } else {
            column.encode_utf16().count()
        };
        json!({"line": text[..offset].matches('\n').count(), "character": width})
    }

    #[track_caller]
    fn offset(&self, text: &str, position: &Value) -> usize {
        let mut boundaries = (0..=text.len()).filter(|&at| text.is_char_boundary(at));
        boundaries.find(|&at| self.position(text, at) == *position).expect("the position is in the text")
    }

    fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = json!("2.0");
        let body = message.to_string();
        self.server
            .stdin
            .as_mut()
            .unwrap()
            .write_all(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes())
            .unwrap();
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        self.server.kill().and_then(|()| self.server.wait()).ok();
    }
}

fn receive(output: &mut impl BufRead) -> Option<(Instant, Value)> {
    let headers: Vec<String> =
        output.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let mut body =
        vec![0; headers.iter().find_map(|line| line.strip_prefix("Content-Length: ")?.parse().ok())?];
    output.read_exact(&mut body).ok()?;
    Some((Instant::now(), serde_json::from_slice(&body).ok()?))
}

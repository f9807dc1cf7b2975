//! A scripted model. It proves the plumbing, and says nothing of the quality of a review.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::http::{Exchange, Server};
use super::wire::{Part, Wire};

/// A defect that the model reports if a prompt shows it the line, and then confirms.
#[derive(Debug, Clone)]
pub struct Bug {
    /// The arguments of `report_finding`.
    pub report: Value,
    /// The arguments of `submit_verdict`.
    pub verdict: Value,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Finder,
    Verifier,
}

/// One request.
#[derive(Debug, Clone)]
pub struct Ask {
    pub role: Role,
    /// How many turns the model has had in this conversation.
    pub turn: usize,
    /// The instructions and the first message.
    pub opening: String,
    /// The tool results so far.
    pub results: Vec<String>,
    /// Everything but the model's own turns.
    pub text: String,
    pub body: Value,
    pub headers: HashMap<String, String>,
    pub bytes: usize,
    pub at: Instant,
}

#[derive(Debug, Clone, Default)]
pub struct Reply {
    pub text: String,
    pub calls: Vec<(&'static str, Value)>,
    pub ending: Ending,
    /// Sent in place of a stream: the status, a header, and the body.
    pub error: Option<(u16, (&'static str, String), Value)>,
    /// Before anything is sent.
    pub delay: Duration,
    /// Before the closing events.
    pub pause: Duration,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum Ending {
    #[default]
    Whole,
    /// The output cap is hit inside the last call.
    Capped,
    Refused,
    /// The stream ends properly, but without its closing event.
    Unclosed,
    /// The connection drops.
    Cut,
}

type Script = dyn Fn(&Ask) -> Option<Reply> + Send + Sync;

#[derive(Default)]
struct State {
    bugs: Vec<Bug>,
    script: Option<Arc<Script>>,
    asks: Vec<Ask>,
}

pub struct Model {
    pub server: Server,
    state: Arc<Mutex<State>>,
}

impl Bug {
    pub fn new(path: &str, line: usize, quote: &str, title: &str) -> Self {
        let report = json!({
            "path": path, "line": line, "quote": quote, "title": title, "body": format!("In ordinary use: {title}."),
            "severity": "blocker", "category": "bug", "confidence": 0.9,
        });
        let evidence = json!([{"path": path, "line": line}]);
        Self { report, verdict: json!({"verdict": "confirmed", "reason": "It is so.", "evidence": evidence}) }
    }

    /// Changes what the finder says.
    pub fn with(mut self, argument: &str, value: impl Into<Value>) -> Self {
        self.report[argument] = value.into();
        self
    }

    /// Changes what the verifier says.
    pub fn judged(mut self, argument: &str, value: impl Into<Value>) -> Self {
        self.verdict[argument] = value.into();
        self
    }

    pub fn title(&self) -> &str {
        self.report["title"].as_str().unwrap()
    }

    pub fn call(&self) -> (&'static str, Value) {
        ("report_finding", self.report.clone())
    }
}

/// The finder's closing call.
pub fn close() -> (&'static str, Value) {
    ("submit_review", json!({"summary": "It changes how loans are handled."}))
}

impl Reply {
    pub fn calls(calls: impl IntoIterator<Item = (&'static str, Value)>) -> Self {
        Self { calls: calls.into_iter().collect(), ..Self::default() }
    }

    pub fn text(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    /// An error after which the client may ask again at once.
    pub fn error(status: u16, kind: &str, message: &str) -> Self {
        let body = json!({"type": "error", "error": {"type": kind, "message": message}});
        Self { error: Some((status, ("retry-after", "0".into()), body)), ..Self::default() }
    }

    pub fn header(mut self, name: &'static str, value: &str) -> Self {
        self.error.as_mut().unwrap().1 = (name, value.into());
        self
    }

    pub fn ending(self, ending: Ending) -> Self {
        Self { ending, ..self }
    }

    pub fn after(self, delay: Duration) -> Self {
        Self { delay, ..self }
    }

    /// What a model that knows of `bugs` says, in as few turns as it can.
    pub fn usual(ask: &Ask, bugs: &[Bug]) -> Self {
        if ask.role == Role::Finder {
            let is_shown = |bug: &&Bug| {
                ask.turn == 0 && ask.opening.contains(bug.report["quote"].as_str().unwrap().trim())
            };
            return Self::calls(bugs.iter().filter(is_shown).map(Bug::call).chain([close()]));
        }
        let bug = bugs.iter().find(|bug| ask.opening.contains(&format!("Title: {}\n", bug.title())));
        let unknown = || json!({"verdict": "rejected", "reason": "It is not so.", "evidence": []});
        Self::calls([("submit_verdict", bug.map_or_else(unknown, |bug| bug.verdict.clone()))])
    }
}

impl Model {
    pub fn start(wire: Wire) -> Self {
        let state = Arc::<Mutex<State>>::default();
        let shared = Arc::clone(&state);
        Self { server: Server::start(move |exchange| serve(wire, &shared, exchange)), state }
    }

    pub fn knows(&self, bugs: impl IntoIterator<Item = Bug>) {
        self.state.lock().unwrap().bugs = bugs.into_iter().collect();
    }

    /// Where `script` gives a reply, it takes the place of the usual one.
    pub fn script(&self, script: impl Fn(&Ask) -> Option<Reply> + Send + Sync + 'static) {
        self.state.lock().unwrap().script = Some(Arc::new(script));
    }

    /// Gives these replies to the next requests, and then the usual ones.
    pub fn first(&self, replies: impl IntoIterator<Item = Reply>) {
        let replies = Mutex::new(replies.into_iter().collect::<Vec<_>>().into_iter());
        self.script(move |_| replies.lock().unwrap().next());
    }

    pub fn asks(&self) -> Vec<Ask> {
        self.state.lock().unwrap().asks.clone()
    }

    pub fn asks_of(&self, role: Role) -> Vec<Ask> {
        self.asks().into_iter().filter(|ask| ask.role == role).collect()
    }

    /// The requests so far, which are then forgotten.
    pub fn take(&self) -> Vec<Ask> {
        std::mem::take(&mut self.state.lock().unwrap().asks)
    }

    /// All the text that it has been sent.
    pub fn seen(&self) -> String {
        self.state.lock().unwrap().asks.iter().map(|ask| ask.text.as_str()).collect()
    }
}

fn serve(wire: Wire, state: &Mutex<State>, mut exchange: Exchange) {
    let ask = read(&exchange);
    let (id, script, bugs) = {
        let mut state = state.lock().unwrap();
        state.asks.push(ask.clone());
        (state.asks.len(), state.script.clone(), state.bugs.clone())
    };
    let reply = script.and_then(|script| script(&ask)).unwrap_or_else(|| Reply::usual(&ask, &bugs));
    std::thread::sleep(reply.delay);
    if let Some((status, header, body)) = reply.error {
        return exchange.answer(status, &[header], &body);
    }
    let (events, closing) = wire.write(&reply, id, ask.bytes / 4);
    exchange.begin_stream();
    exchange.chunk(&events.concat());
    std::thread::sleep(reply.pause);
    match reply.ending {
        Ending::Cut => return,
        Ending::Unclosed => {}
        _ => exchange.chunk(&closing.concat()),
    }
    exchange.chunk("");
}

fn read(exchange: &Exchange) -> Ask {
    let (at, body) = (Instant::now(), serde_json::from_slice(&exchange.body).unwrap());
    let (mut turn, mut opening, mut results, mut text) = (0, String::new(), Vec::new(), String::new());
    for part in Wire::read(&body) {
        match part {
            Part::Assistant => turn += 1,
            Part::Prompt(prompt) => text += &(prompt + "\n"),
            Part::Result(result) => {
                text += &(result.clone() + "\n");
                results.push(result);
            }
        }
        if turn == 0 {
            opening.clone_from(&text);
        }
    }
    let role =
        if opening.trim_start().starts_with("Another reviewer") { Role::Verifier } else { Role::Finder };
    Ask {
        role,
        turn,
        opening,
        results,
        text,
        body,
        headers: exchange.headers.clone(),
        bytes: exchange.body.len(),
        at,
    }
}

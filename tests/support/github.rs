//! A stand-in for GitHub with one pull request, town/library#7, on a real bare repository.
//! It refuses what GitHub refuses.

use std::collections::HashMap;
use std::path::PathBuf;
use std::process::Command;
use std::sync::{Arc, Mutex, MutexGuard};

use reqwest::Url;
use serde_json::{Value, json};

use super::http::{Exchange, Server};
use super::{KEY, Sandbox};

pub const US: &str = "tester";

pub struct GitHub {
    pub server: Server,
    state: Arc<Mutex<Forge>>,
}

#[derive(Default)]
pub struct Forge {
    /// As GraphQL gives them.
    pub reviews: Vec<Value>,
    pub threads: Vec<Value>,
    /// Each request's method, path and body.
    pub requests: Vec<(String, String, Value)>,
    /// Why reviews were answered with 422.
    pub refusals: Vec<&'static str>,
    pub login: &'static str,
    pub author: &'static str,
    pub head_owner: &'static str,
    pub base_branch: &'static str,
    pub is_draft: bool,
    /// For the next GraphQL request.
    pub is_rate_limited: bool,
    /// Answers for the next requests to create a review, each with whether the review is made all the same.
    pub mishaps: Vec<(u16, &'static str, bool)>,
    bare: PathBuf,
    /// The head when the pull request was opened.
    head: String,
}

impl Sandbox {
    /// Pushes `topic`, and opens a pull request to `main`.
    pub fn github(&mut self) -> GitHub {
        let bare = self.home.join("town/library.git");
        self.git(&["init", "--quiet", "--bare", "--template=", bare.to_str().unwrap()]);
        self.git(&["remote", "add", "origin", bare.to_str().unwrap()]);
        self.push();
        let forge = Forge {
            login: US,
            author: "visitor",
            head_owner: "town",
            base_branch: "main",
            bare,
            head: self.git(&["rev-parse", "topic"]),
            ..Forge::default()
        };
        let state = Arc::new(Mutex::new(forge));
        let shared = Arc::clone(&state);
        let server = Server::start(move |exchange| shared.lock().unwrap().serve(exchange));
        self.set("GITHUB_API_URL", &server.url());
        self.set("GH_TOKEN", KEY);
        GitHub { server, state }
    }

    /// As from a fork: the branch itself is not in the repository.
    pub fn push(&self) {
        self.git(&["push", "--quiet", "--force", "origin", "main", "topic:refs/pull/7/head"]);
    }
}

impl GitHub {
    pub fn state(&self) -> MutexGuard<'_, Forge> {
        self.state.lock().unwrap()
    }

    /// Each thread of ours as `path:line`.
    pub fn places(&self) -> Vec<String> {
        let ours = |thread: &&Value| thread["comments"]["nodes"][0]["author"]["login"] == US;
        self.state()
            .threads
            .iter()
            .filter(ours)
            .map(|it| format!("{}:{}", it["path"].as_str().unwrap(), it["line"]))
            .collect()
    }

    pub fn body(&self, review: usize) -> String {
        self.state().reviews[review]["body"].as_str().unwrap().to_owned()
    }

    pub fn comment(&self, thread: usize) -> String {
        self.state().threads[thread]["comments"]["nodes"][0]["body"].as_str().unwrap().to_owned()
    }

    /// Everything that has been said.
    pub fn all(&self) -> String {
        let state = self.state();
        json!([state.reviews, state.threads]).to_string()
    }
}

impl Forge {
    /// Anyone but `visitor` is a member.
    pub fn note(&self, login: &str, body: &str) -> Value {
        let association = if login == "visitor" { "NONE" } else { "MEMBER" };
        let id = format!("note-{}-{}", self.reviews.len(), self.threads.len());
        json!({"id": id, "body": body, "url": "https://github.invalid/review", "author": {"login": login, "__typename": "User"}, "authorAssociation": association, "originalCommit": {"oid": self.head}})
    }

    pub fn say(&mut self, login: &str, comment: &Value) {
        self.threads.push(json!({
            "id": format!("thread-{}", self.threads.len()), "path": comment["path"], "line": comment["line"],
            "startLine": comment["start_line"], "originalLine": comment["line"], "diffSide": comment["side"].as_str().unwrap_or("RIGHT"),
            "isResolved": false, "viewerCanResolve": true, "resolvedBy": null,
            "comments": {"nodes": [self.note(login, comment["body"].as_str().unwrap())]},
        }));
    }

    pub fn resolve(&mut self, thread: usize, login: &str) {
        (self.threads[thread]["isResolved"], self.threads[thread]["resolvedBy"]) =
            (json!(true), json!({"login": login}));
    }

    fn git(&self, arguments: &[&str]) -> String {
        let mut git = Command::new("git");
        git.env_clear()
            .env("PATH", std::env::var("PATH").unwrap())
            .arg("--git-dir")
            .arg(&self.bare)
            .args(["-c", "core.quotePath=false"]);
        String::from_utf8(git.args(arguments).output().unwrap().stdout).unwrap().trim_end().to_owned()
    }

    fn serve(&mut self, exchange: Exchange) {
        let url = Url::parse(&format!("http://github.invalid{}", exchange.target)).unwrap();
        let query: HashMap<String, String> = url.query_pairs().into_owned().collect();
        let body: Value = serde_json::from_slice(&exchange.body).unwrap_or_default();
        self.requests.push((exchange.method.clone(), exchange.target.clone(), body.clone()));
        let is_known = exchange.headers.contains_key("user-agent")
            && exchange.headers.get("authorization") == Some(&format!("Bearer {KEY}"));
        let (status, answer) = match (&*exchange.method, url.path().trim_start_matches("/repos/town/library"))
        {
            _ if !is_known => (401, json!({"message": "Bad credentials"})),
            ("POST", "/graphql") if std::mem::take(&mut self.is_rate_limited) => {
                (200, json!({"errors": [{"type": "RATE_LIMITED"}]}))
            }
            ("POST", "/graphql") => {
                (200, json!({"data": self.graphql(body["query"].as_str().unwrap(), &body["variables"])}))
            }
            ("POST", "/pulls/7/reviews") => self.review(&body),
            ("GET", "/pulls/7") => (200, self.pull()),
            ("GET", "/pulls") => (
                200,
                (query["head"] == format!("{}:topic", self.head_owner))
                    .then(|| self.pull())
                    .into_iter()
                    .collect(),
            ),
            ("GET", "/pulls/7/files") => {
                let number = |name: &str, default| query.get(name).map_or(default, |it| it.parse().unwrap());
                let (size, page) = (number("per_page", 30_usize).min(100), number("page", 1));
                (200, self.files("refs/pull/7/head").into_iter().skip((page - 1) * size).take(size).collect())
            }
            ("GET", "" | "/repos/fork/library") => {
                (200, json!({"clone_url": "", "parent": {"clone_url": self.bare}}))
            }
            _ => (404, json!({"message": "Not Found"})),
        };
        exchange.answer(status, &[("retry-after", "0".into())], &answer);
    }

    fn pull(&self) -> Value {
        let end = |branch: &str, name: &str| json!({"ref": branch, "label": format!("{}:{branch}", self.head_owner), "sha": self.git(&["rev-parse", name]), "repo": {"clone_url": self.bare}});
        json!({
            "number": 7, "state": "open", "draft": self.is_draft, "title": "Charge for late books", "body": "By the day.",
            "html_url": "https://github.invalid/town/library/pull/7", "user": {"login": self.author},
            "head": end("topic", "refs/pull/7/head"), "base": end(self.base_branch, "main"),
        })
    }

    fn files(&self, head: &str) -> Vec<Value> {
        let diff = format!("\n{}", self.git(&["diff", "--find-renames", &format!("main...{head}")]));
        let file = |text: &str| {
            let name = text.lines().next().unwrap().rsplit_once(" b/").unwrap().1;
            json!({"filename": name, "patch": text.split_once("\n@@").map(|(_, patch)| format!("@@{patch}"))})
        };
        diff.split("\ndiff --git ").skip(1).map(file).collect()
    }

    fn review(&mut self, request: &Value) -> (u16, Value) {
        let mishap = self.mishaps.pop();
        let refusal = self.refusal(request).inspect(|why| self.refusals.push(why));
        if refusal.is_none() && mishap.is_none_or(|(.., is_made)| is_made) {
            let mut review = self.note(self.login, request["body"].as_str().unwrap());
            review["state"] =
                json!(if request["event"] == "COMMENT" { "COMMENTED" } else { "CHANGES_REQUESTED" });
            review["commit"] = request["commit_id"].clone();
            self.reviews.push(review);
            request["comments"].as_array().unwrap().iter().for_each(|comment| self.say(self.login, comment));
        }
        match refusal.map(|why| (422, why, false)).or(mishap) {
            Some((status, why, _)) => (status, json!({"message": "Failed", "errors": [why]})),
            None => (200, json!({"html_url": "https://github.invalid/review"})),
        }
    }

    fn refusal(&self, request: &Value) -> Option<&'static str> {
        let (files, comments) =
            (self.files(request["commit_id"].as_str().unwrap()), request["comments"].as_array().unwrap());
        let hunk = |comment: &Value, line: &str, side: &str| {
            let patch = files.iter().find(|file| file["filename"] == comment["path"])?["patch"].as_str()?;
            patch.lines().filter(|line| line.starts_with("@@")).position(|header| {
                let range = &header.split(' ').nth(if comment[side] == "LEFT" { 1 } else { 2 }).unwrap()[1..];
                let [start, count] = <[&str; 2]>::from(range.split_once(',').unwrap_or((range, "1")))
                    .map(|it| it.parse::<u64>().unwrap());
                (start..start + count).contains(&comment[line].as_u64().unwrap())
            })
        };
        let ranges = || comments.iter().filter(|comment| comment.get("start_line").is_some());
        let rules = [
            (
                self.reviews.iter().any(|it| it["state"] == "PENDING"),
                "User can only have one pending review per pull request",
            ),
            (
                request["event"] != "COMMENT" && request["event"] != "REQUEST_CHANGES",
                "We never approve, and leave no draft",
            ),
            (
                request["event"] == "REQUEST_CHANGES" && self.author == self.login,
                "Can not request changes on your own pull request",
            ),
            (
                comments
                    .iter()
                    .chain([request])
                    .any(|it| it["body"].as_str().unwrap().chars().count() > 65_536),
                "Body is too long",
            ),
            (comments.len() > 50, "was submitted too quickly"),
            (comments.iter().any(|it| hunk(it, "line", "side").is_none()), "Line could not be resolved"),
            (
                ranges().any(|it| it["start_line"].as_u64() >= it["line"].as_u64()),
                "start line must precede the end line",
            ),
            (
                ranges().any(|it| hunk(it, "start_line", "start_side") != hunk(it, "line", "side")),
                "must be part of the same hunk as the line",
            ),
        ];
        rules.into_iter().find_map(|(is_broken, why)| is_broken.then_some(why))
    }

    fn graphql(&mut self, query: &str, variables: &Value) -> Value {
        for (name, id) in variables.as_object().unwrap().iter().filter(|_| query.starts_with("mutation")) {
            if let Some(thread) = self.threads.iter().position(|thread| thread["id"] == *id) {
                self.resolve(thread, self.login);
            } else if let Some(review) = self.reviews.iter_mut().find(|review| review["id"] == *id) {
                let is_dismissal = query.contains(&format!("{name}: dismiss"));
                let (field, value) =
                    if is_dismissal { ("state", json!("DISMISSED")) } else { ("isMinimized", json!(true)) };
                review[field] = value;
            }
        }
        let sign = |note: &mut Value| note["viewerDidAuthor"] = json!(note["author"]["login"] == self.login);
        let (mut reviews, mut threads) = (self.reviews.clone(), self.threads.clone());
        reviews
            .iter_mut()
            .chain(threads.iter_mut().flat_map(|it| it["comments"]["nodes"].as_array_mut().unwrap()))
            .for_each(sign);
        let page = |all: Vec<Value>, list: &str| {
            let start =
                variables[format!("{list}After")].as_str().map_or(0, |cursor| cursor.parse().unwrap());
            let info =
                json!({"hasNextPage": start + 100 < all.len(), "endCursor": (start + 100).to_string()});
            (variables[list] == true).then(|| json!({"pageInfo": info, "nodes": all.into_iter().skip(start).take(100).collect::<Value>()}))
        };
        let pull = json!({"viewerDidAuthor": self.author == self.login, "reviews": page(reviews, "reviews"), "reviewThreads": page(threads, "threads")});
        json!({"viewer": {"login": self.login}, "repository": {"pullRequest": pull}})
    }
}

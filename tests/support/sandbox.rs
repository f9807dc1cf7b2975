//! A throw-away home and repository, in which the built program runs with no other environment.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::fs;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

use super::model::{Bug, Model};
use super::wire::Wire;

pub const KEY: &str = "key-of-the-scripted-model";

pub struct Sandbox {
    /// Where commands run.
    pub root: PathBuf,
    pub home: PathBuf,
    pub variables: HashMap<String, String>,
    _folder: TempDir,
}

#[derive(Debug)]
pub struct Run {
    pub exit: i32,
    pub out: String,
    pub err: String,
}

impl Sandbox {
    /// An empty repository, on `main`.
    pub fn new() -> Self {
        let folder = TempDir::with_prefix("proofmark-test-").unwrap();
        let home = folder.path().canonicalize().unwrap();
        let root = home.join("library");
        fs::create_dir(&root).unwrap();
        let settings = "[user]\nname = Test\nemail = test@example.invalid\n[init]\ndefaultBranch = main\n[gc]\nauto = 0\n";
        fs::write(home.join(".gitconfig"), settings).unwrap();
        let mut sandbox = Self { root, home, variables: HashMap::new(), _folder: folder };
        sandbox.set("PATH", &std::env::var("PATH").unwrap());
        sandbox.set("HOME", &sandbox.home.display().to_string());
        sandbox.set("GIT_CONFIG_NOSYSTEM", "1");
        sandbox.git(&["init", "--quiet", "--template="]);
        sandbox
    }

    /// `base` committed on `main`, and `change` on the branch `topic`.
    pub fn branch(base: &[(&str, &str)], change: &[(&str, &str)]) -> Self {
        let sandbox = Self::new();
        sandbox.commit(base);
        sandbox.git(&["checkout", "--quiet", "-b", "topic"]);
        sandbox.commit(change);
        sandbox
    }

    pub fn set(&mut self, name: &str, value: &str) {
        self.variables.insert(name.into(), value.into());
    }

    pub fn configure(&self, toml: &str) {
        self.write("../.config/proofmark/config.toml", toml);
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let file = self.root.join(path);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, content).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root.join(path)).unwrap()
    }

    #[track_caller]
    pub fn replace(&self, path: &str, old: &str, new: &str) {
        assert!(self.read(path).contains(old), "{path} doesn't hold {old}");
        self.write(path, self.read(path).replacen(old, new, 1));
    }

    pub fn commit(&self, files: &[(&str, &str)]) {
        for (path, content) in files {
            self.write(path, content);
        }
        self.git(&["add", "--all"]);
        self.git(&["commit", "--quiet", "--allow-empty", "--message", "Work on loans"]);
    }

    #[track_caller]
    pub fn git(&self, arguments: &[&str]) -> String {
        let output = self.program("git").args(arguments).output().unwrap();
        assert!(output.status.success(), "git {arguments:?}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8_lossy(&output.stdout).trim_end().to_owned()
    }

    /// Starts a model that speaks Messages and knows of `bugs`.
    pub fn model(&mut self, bugs: impl IntoIterator<Item = Bug>) -> Model {
        self.model_on(Wire::Messages, bugs)
    }

    /// Starts a model, and puts it at the end of the chain.
    pub fn model_on(&mut self, wire: Wire, bugs: impl IntoIterator<Item = Bug>) -> Model {
        let (model, [provider, address, key]) = (Model::start(wire), wire.provider());
        model.knows(bugs);
        self.set(address, &model.server.url());
        self.set(key, KEY);
        self.variables.entry("PROOFMARK_MODEL".into()).or_default().extend([provider, "/scripted,"]);
        model
    }

    pub fn program(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.root).env_clear().envs(&self.variables).stdin(Stdio::null());
        command
    }

    pub fn proofmark(&self, arguments: &[&str]) -> Command {
        let mut command = self.program(env!("CARGO_BIN_EXE_proofmark"));
        command.args(arguments).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    #[track_caller]
    pub fn try_run(&self, arguments: &[&str]) -> Run {
        let output = self.proofmark(arguments).output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert!(!out.contains(KEY) && !err.contains(KEY), "the key was printed:\n{out}\n{err}");
        Run { exit: output.status.code().unwrap(), out, err }
    }

    #[track_caller]
    pub fn run(&self, arguments: &[&str], exit: i32) -> Run {
        let run = self.try_run(arguments);
        assert_eq!(run.exit, exit, "proofmark {arguments:?}\n{}\n{}", run.out, run.err);
        run
    }

    #[track_caller]
    pub fn json(&self, arguments: &[&str], exit: i32) -> Value {
        serde_json::from_str(&self.run(&[arguments, &["--format", "json"]].concat(), exit).out).unwrap()
    }

    #[track_caller]
    pub fn review(&self, arguments: &[&str], exit: i32) -> Value {
        self.json(&[&["review"], arguments].concat(), exit)
    }
}

/// Each finding as `path:line`, sorted.
pub fn places(review: &Value) -> Vec<String> {
    let findings = review["findings"].as_array().unwrap().iter();
    let mut places: Vec<String> =
        findings.map(|it| format!("{}:{}", it["path"].as_str().unwrap(), it["line"])).collect();
    places.sort();
    places
}

/// "reviewed", "skipped", "failed", or "absent".
pub fn status_of<'a>(review: &'a Value, path: &str) -> &'a str {
    let file = review["files"].as_array().unwrap().iter().find(|file| file["path"] == path);
    file.map_or("absent", |file| file["status"].as_str().unwrap())
}

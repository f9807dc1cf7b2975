//! All that the server knows: the client, its settings, and the repositories that it has open.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::{Value, json};
use tower_lsp_server::ls_types::{
    ClientCapabilities, DidChangeTextDocumentParams, PositionEncodingKind, TextDocumentItem, Uri,
};

use super::diagnostics::{self, Published};
use super::document::{Counting, Document};
use super::outbox::{Outbox, RunState, Status};
use super::project::Project;
use super::runner::Run;
use crate::config::{Config, Environment, Layer, Origin, Settings};
use crate::workspace::Workspace;

pub(super) struct State {
    pub outbox: Outbox,
    pub client: ClientCapabilities,
    pub counting: Counting,
    /// The client's workspace folders.
    pub folders: Vec<Uri>,
    /// By their real roots.
    pub projects: BTreeMap<PathBuf, Project>,
    pub run: Option<Run>,
    /// Counts the saves in each project, so that only the last of a burst starts a review.
    pub saves: HashMap<PathBuf, u64>,
    pub environment: Environment,
    settings: Value,
    /// The project and path of each open document that is in a repository.
    open: HashMap<Uri, (PathBuf, String)>,
    /// The other open documents: those in no repository so far, and second names of an open file.
    spare: HashMap<Uri, Document>,
}

impl State {
    pub(super) fn new(outbox: Outbox, environment: Environment) -> Self {
        let (client, counting, folders, projects, run, saves, settings, open, spare) = Default::default();
        Self { outbox, client, counting, folders, projects, run, saves, environment, settings, open, spare }
    }

    pub(super) fn meet(&mut self, client: ClientCapabilities, name: &str) {
        let encodings = client.general.as_ref().and_then(|general| general.position_encodings.as_ref());
        let in_utf_8 = encodings.is_some_and(|encodings| encodings.contains(&PositionEncodingKind::UTF8));
        self.counting = Counting { in_utf_8, keeps_lone_cr: name == "Neovim" };
        self.client = client;
    }

    /// Takes the settings themselves, or an object that holds them under `proofmark`.
    pub(super) fn configure(&mut self, settings: &Value) {
        let own = settings.get("proofmark").unwrap_or(settings);
        // Some clients send every server's settings to all, each in an object under its name.
        let is_ours = |(key, value): (&String, &Value)| {
            !value.is_object() || json!(Settings::default()).get(key).is_some()
        };
        if own.as_object().is_some_and(|own| own.iter().any(is_ours)) || settings.get("proofmark").is_some() {
            self.settings = own.clone();
        }
    }

    pub(super) fn config(&self, project: &Project) -> Result<Config> {
        project.workspace.config(&[self.layer()?])
    }

    /// Whatever the repository's own settings are like, which can't switch it on.
    pub(super) fn reviews_on_save(&self) -> bool {
        let config = self.layer().and_then(|layer| Config::load(&self.environment, &[layer], None));
        config.is_ok_and(|config| config.settings.review_on_save)
    }

    fn layer(&self) -> Result<Layer> {
        Layer::new(Origin::Editor, self.settings.as_object().cloned().unwrap_or_default())
    }

    pub(super) fn wants_status(&self) -> bool {
        self.client.experimental.as_ref().is_some_and(|experimental| experimental["proofmark"] == true)
    }

    /// Whether the client can get a GitHub token from the user.
    pub(super) fn can_log_in(&self) -> bool {
        self.client.experimental.as_ref().is_some_and(|experimental| experimental["proofmarkLogin"] == true)
    }

    /// Tells a client that waits for a review's end that it never began.
    pub(super) fn refuse(&self, error: &anyhow::Error) {
        if self.wants_status() && self.run.is_none() {
            self.outbox.notify::<Status>(Status {
                state: RunState::Failed,
                message: error.to_string(),
                steps: 0,
                tokens: 0,
            });
        }
    }

    /// Makes the projects agree with the client's folders. A folder that is no repository is left alone.
    pub(super) fn adopt_folders(&mut self) {
        let roots: Vec<PathBuf> =
            self.folders.clone().iter().filter_map(|uri| Some(self.discover(uri)?.0)).collect();
        let Self { projects, open, outbox, .. } = self;
        projects.retain(|root, project| {
            project.is_folder = roots.contains(root);
            let is_in_use = project.is_folder || open.values().any(|(its_root, _)| its_root == root);
            if !is_in_use {
                diagnostics::withdraw(&project.published, &Published::new(), outbox);
            }
            is_in_use
        });
    }

    /// The root of the repository that holds a file or folder, and its path there.
    pub(super) fn discover(&mut self, uri: &Uri) -> Option<(PathBuf, String)> {
        if let Some(known) = self.open.get(uri) {
            return Some(known.clone());
        }
        let path = uri.to_file_path().filter(|_| uri.scheme().as_str() == "file")?;
        let real = path.ancestors().find_map(|existing| existing.canonicalize().ok())?;
        let root = real.ancestors().find(|folder| folder.join(".git").exists())?;
        if !self.projects.contains_key(root) {
            let workspace = Workspace::open(root, self.environment.clone())
                .inspect_err(|error| self.outbox.log(format!("{error:#}")))
                .ok()?;
            let is_root = |folder: &&Path| folder.canonicalize().is_ok_and(|folder| folder == root);
            let client_root = path.ancestors().find(is_root).unwrap_or(root).to_owned();
            self.projects.insert(root.to_owned(), Project::new(workspace, client_root, self.counting));
            self.catch_up();
        }
        // A link's buffer holds its target's text, which may be a file that is never sent.
        let file = path.canonicalize().unwrap_or_else(|_| path.to_path_buf());
        Some((root.to_owned(), self.projects[root].workspace.repository.relative(&file)?))
    }

    /// The project and path of an open document.
    pub(super) fn locate(&self, uri: &Uri) -> Option<(&Project, &str)> {
        let (root, path) = self.open.get(uri)?;
        Some((self.projects.get(root)?, path))
    }

    pub(super) fn catch_up(&mut self) {
        for project in self.projects.values_mut() {
            match project.catch_up() {
                Ok(false) => {}
                Ok(true) => diagnostics::refresh(project, &self.outbox),
                Err(error) => self.outbox.error(&error),
            }
        }
    }

    pub(super) fn did_open(&mut self, item: TextDocumentItem) {
        let document = Document::new(item.uri.clone(), Some(item.version), item.text, self.counting);
        self.open.remove(&item.uri);
        self.spare.insert(item.uri.clone(), document);
        self.attach(&item.uri);
    }

    pub(super) fn did_change(&mut self, params: &DidChangeTextDocumentParams) {
        self.edit(&params.text_document.uri, |document| document.change(params));
    }

    pub(super) fn did_save(&mut self, uri: &Uri) {
        self.edit(uri, Document::mark_saved);
    }

    pub(super) fn did_close(&mut self, uri: &Uri) {
        self.update(uri, Project::close);
        self.open.remove(uri);
        self.spare.remove(uri);
        self.attach_the_rest();
    }

    /// Makes a spare document the one that stands for its file, if that is in a repository.
    pub(super) fn attach(&mut self, uri: &Uri) {
        let Some(place) = self.spare.contains_key(uri).then(|| self.discover(uri)).flatten() else { return };
        let (document, mut before) = (self.spare.remove(uri).expect("just seen"), None);
        self.open.insert(uri.clone(), place);
        self.update(uri, |project, path| before = project.open(path, document));
        if let Some(before) = before.filter(|before| before.uri != *uri) {
            self.open.remove(&before.uri);
            self.spare.insert(before.uri.clone(), before);
        }
    }

    /// A folder may have become a repository since its files were opened.
    pub(super) fn attach_the_rest(&mut self) {
        for uri in self.spare.keys().cloned().collect::<Vec<_>>() {
            if self.discover(&uri).is_some_and(|place| self.open.values().all(|taken| *taken != place)) {
                self.attach(&uri);
            }
        }
    }

    fn edit(&mut self, uri: &Uri, change: impl FnOnce(&mut Document)) {
        if let Some(document) = self.spare.get_mut(uri) {
            change(document);
            return self.attach(uri);
        }
        self.update(uri, |project, path| project.open_mut(path).map(change).unwrap_or_default());
    }

    fn update(&mut self, uri: &Uri, change: impl FnOnce(&mut Project, &str)) {
        if let Some((root, path)) = self.open.get(uri)
            && let Some(project) = self.projects.get_mut(root)
        {
            change(project, path);
            diagnostics::refresh(project, &self.outbox);
        }
    }
}

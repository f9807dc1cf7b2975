//! All that the server knows: the client, its settings, and the repositories that it has open.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::Value;
use tower_lsp_server::ls_types::{
    ClientCapabilities, DidChangeTextDocumentParams, PositionEncodingKind, TextDocumentItem, Uri,
};

use super::diagnostics::{self, Published};
use super::document::{Columns, Document};
use super::outbox::{Outbox, RunState, Status};
use super::project::Project;
use super::runner::Run;
use crate::config::{Config, Environment, Layer, Origin};
use crate::workspace::Workspace;

pub(super) struct State {
    pub outbox: Outbox,
    pub client: ClientCapabilities,
    pub columns: Columns,
    /// The client's workspace folders.
    pub folders: Vec<Uri>,
    /// By their real roots.
    pub projects: BTreeMap<PathBuf, Project>,
    pub run: Option<Run>,
    /// Counts edits and saves, to tell whether anything has happened since some moment.
    pub activity: u64,
    /// Counts the saves in each project, so that only the last of a burst starts a review.
    pub saves: HashMap<PathBuf, u64>,
    pub environment: Environment,
    settings: Value,
    /// The project and path of each open document that is in a repository.
    open: HashMap<Uri, (PathBuf, String)>,
}

impl State {
    pub(super) fn new(outbox: Outbox, environment: Environment) -> Self {
        let (client, columns, folders, projects, run, activity, saves, settings, open) = Default::default();
        Self { outbox, client, columns, folders, projects, run, activity, saves, environment, settings, open }
    }

    pub(super) fn meet(&mut self, client: ClientCapabilities) {
        let encodings = client.general.as_ref().and_then(|general| general.position_encodings.as_ref());
        if encodings.is_some_and(|encodings| encodings.contains(&PositionEncodingKind::UTF8)) {
            self.columns = Columns::Utf8;
        }
        self.client = client;
    }

    /// Takes the settings themselves, or an object that holds them under `proofmark`.
    pub(super) fn configure(&mut self, settings: &Value) {
        let own = settings.get("proofmark").unwrap_or(settings);
        if own.as_object().is_some_and(|own| !own.is_empty()) || settings.get("proofmark").is_some() {
            self.settings = own.clone();
        }
    }

    pub(super) fn config(&self, project: &Project) -> Result<Config> {
        project
            .workspace
            .config(&[Layer::new(Origin::Editor, self.settings.as_object().cloned().unwrap_or_default())?])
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
            self.projects.insert(root.to_owned(), Project::new(workspace, client_root, self.columns));
            self.catch_up();
        }
        Some((root.to_owned(), self.projects[root].workspace.repository.relative(&path)?))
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
        let Some(place) = self.discover(&item.uri) else { return };
        self.open.insert(item.uri.clone(), place);
        let document = Document::new(item.uri.clone(), Some(item.version), item.text, self.columns);
        self.update(&item.uri, |project, path| project.open(path.to_owned(), document));
    }

    pub(super) fn did_change(&mut self, params: &DidChangeTextDocumentParams) {
        self.activity += 1;
        self.update(&params.text_document.uri, |project, path| {
            if let Some(document) = project.open_mut(path) {
                params.content_changes.iter().for_each(|change| document.change(change));
                document.version = Some(params.text_document.version);
            }
        });
    }

    pub(super) fn did_save(&mut self, uri: &Uri) {
        self.activity += 1;
        self.update(uri, |project, path| {
            if let Some(document) = project.open_mut(path) {
                document.is_unsaved = false;
            }
        });
    }

    pub(super) fn did_close(&mut self, uri: &Uri) {
        self.update(uri, Project::close);
        self.open.remove(uri);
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

//! One repository: its review, its documents, and the findings as they stand on today's text.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;
use std::time::SystemTime;

use anyhow::Result;
use tower_lsp_server::ls_types::Uri;

use super::diagnostics::Published;
use super::document::{Columns, Document};
use crate::finding::{Finding, Follower, Review};
use crate::text;
use crate::workspace::Workspace;

pub(super) struct Project {
    pub workspace: Workspace,
    /// The root as the client spells it, which may be through a symlink.
    pub client_root: PathBuf,
    /// It holds one of the client's folders, and is not merely where some open file is.
    pub is_folder: bool,
    /// The stored review, on the text that was reviewed.
    pub review: Option<Review>,
    /// What the running review has confirmed so far.
    pub live: Vec<Finding>,
    /// `live` has grown since the findings were last followed.
    pub has_news: bool,
    /// Both of those on today's text.
    pub findings: Vec<Finding>,
    pub published: Published,
    columns: Columns,
    open: HashMap<String, Document>,
    /// The closed files that findings refer to.
    closed: HashMap<String, (FileStamp, Option<Document>)>,
    stamp: Vec<u8>,
    branch: Option<String>,
}

type FileStamp = Option<(SystemTime, u64)>;

impl Project {
    pub(super) fn new(workspace: Workspace, client_root: PathBuf, columns: Columns) -> Self {
        let (review, live, findings, published, open, closed, stamp, branch) = Default::default();
        Self {
            workspace,
            client_root,
            is_folder: false,
            has_news: false,
            review,
            live,
            findings,
            published,
            columns,
            open,
            closed,
            stamp,
            branch,
        }
    }

    pub(super) fn document(&self, path: &str) -> Option<&Document> {
        self.open.get(path).or_else(|| self.closed.get(path)?.1.as_ref())
    }

    pub(super) fn open_mut(&mut self, path: &str) -> Option<&mut Document> {
        self.open.get_mut(path)
    }

    pub(super) fn uri(&self, path: &str) -> Option<Uri> {
        self.document(path)
            .map(|document| document.uri.clone())
            .or_else(|| Uri::from_file_path(self.client_root.join(path)))
    }

    pub(super) fn open(&mut self, path: String, mut document: Document) {
        // An editor may bring unsaved text back from its last run. It may also read a legacy
        // encoding better than we do, which is no edit.
        let saved = self.read(&path, document.uri.clone());
        document.is_unsaved = saved.is_none_or(|saved| {
            saved.layout.version() != document.layout.version() && !saved.text().contains('\u{fffd}')
        });
        self.closed.remove(&path);
        self.open.insert(path, document);
    }

    pub(super) fn close(&mut self, path: &str) {
        if let Some(document) = self.open.remove(path) {
            self.closed.insert(path.to_owned(), (self.file_stamp(path), self.read(path, document.uri)));
        }
    }

    pub(super) fn unsaved(&self) -> HashMap<String, String> {
        let unsaved = self.open.iter().filter(|(_, document)| document.is_unsaved);
        unsaved.map(|(path, document)| (path.clone(), document.text().into_owned())).collect()
    }

    /// Takes in what other programs have done: reviews, dismissals, checkouts and edits. True if there was any.
    pub(super) fn catch_up(&mut self) -> Result<bool> {
        let is_outdated = |(path, (stamp, _)): (&String, &(FileStamp, _))| {
            (*stamp != self.file_stamp(path)).then(|| path.clone())
        };
        let outdated: Vec<String> = self.closed.iter().filter_map(is_outdated).collect();
        for path in &outdated {
            self.load(path);
        }
        let stamp = self.workspace.stamp();
        if stamp == self.stamp {
            return Ok(self.has_news || !outdated.is_empty());
        }
        self.stamp = stamp;
        self.branch = self.workspace.repository.branch()?;
        self.review = self.workspace.stored()?;
        Ok(true)
    }

    pub(super) fn branch(&self) -> Option<&str> {
        self.branch.as_deref()
    }

    /// The findings on the text that was reviewed.
    pub(super) fn reviewed(&self) -> impl Iterator<Item = &Finding> {
        let stored = self.review.iter().flat_map(|review| &review.findings);
        self.live.iter().chain(stored.filter(|finding| self.live.iter().all(|newer| newer.id != finding.id)))
    }

    /// Moves the findings onto today's text.
    pub(super) fn follow(&mut self) {
        self.has_news = false;
        let wanted: BTreeSet<&str> =
            self.reviewed().flat_map(Finding::anchors).map(|anchor| anchor.path.as_str()).collect();
        let is_known = |path: &str| self.open.contains_key(path) || self.closed.contains_key(path);
        let missing: Vec<String> =
            wanted.iter().filter(|path| !is_known(path)).map(|path| (*path).to_owned()).collect();
        let unwanted: Vec<String> =
            self.closed.keys().filter(|path| !wanted.contains(path.as_str())).cloned().collect();
        for path in unwanted {
            self.closed.remove(&path);
        }
        for path in missing {
            self.load(&path);
        }
        let mut follower = Follower::new(|path: &str| Some(self.document(path)?.layout.version().clone()));
        self.findings = self.reviewed().filter_map(|finding| follower.finding(finding)).collect();
    }

    fn load(&mut self, path: &str) {
        let entry = (self.file_stamp(path), self.uri(path).and_then(|uri| self.read(path, uri)));
        self.closed.insert(path.to_owned(), entry);
    }

    fn read(&self, path: &str, uri: Uri) -> Option<Document> {
        let bytes = self.workspace.repository.read(path).ok()??;
        Some(Document::new(uri, None, text::decode(&bytes).into_owned(), self.columns))
    }

    fn file_stamp(&self, path: &str) -> FileStamp {
        let metadata = self.workspace.repository.root().join(path).metadata().ok()?;
        Some((metadata.modified().ok()?, metadata.len()))
    }
}

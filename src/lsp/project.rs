//! One repository: its review, its documents, and the findings as they stand on today's text.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;
use std::time::SystemTime;

use anyhow::Result;
use tower_lsp_server::ls_types::Uri;

use super::diagnostics::Published;
use super::document::{Counting, Document};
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
    counting: Counting,
    open: HashMap<String, Document>,
    /// The closed files that findings refer to.
    closed: HashMap<String, (FileStamp, Option<Document>)>,
    /// The state of each open file and of its document, when the two were last compared.
    compared: HashMap<String, (FileStamp, Option<i32>)>,
    stamp: Vec<u8>,
    dismissed: Vec<String>,
    branch: Option<String>,
}

type FileStamp = Option<(SystemTime, u64)>;

impl Project {
    pub(super) fn new(workspace: Workspace, client_root: PathBuf, counting: Counting) -> Self {
        let (review, live, findings, published, open, closed, compared, stamp, dismissed, branch) =
            Default::default();
        Self {
            workspace,
            client_root,
            is_folder: false,
            has_news: false,
            review,
            live,
            findings,
            published,
            counting,
            open,
            closed,
            compared,
            stamp,
            dismissed,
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

    /// Gives back the document that had the path, if the file is also open under another name.
    pub(super) fn open(&mut self, path: &str, document: Document) -> Option<Document> {
        self.closed.remove(path);
        let before = self.open.insert(path.to_owned(), document);
        self.compare(path);
        before
    }

    pub(super) fn close(&mut self, path: &str) {
        if let Some(document) = self.open.remove(path) {
            self.closed.insert(path.to_owned(), (self.file_stamp(path), self.read(path, document.uri)));
            self.compared.remove(path);
            self.mind_if_missing(path);
        }
    }

    pub(super) fn unsaved(&self) -> HashMap<String, String> {
        let unsaved = self.open.iter().filter(|(_, document)| document.is_unsaved());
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
            self.mind_if_missing(path);
        }
        // After a checkout, an editor loads the new text as if it had been typed.
        let may_be_saved = |(path, document): &(&String, &Document)| {
            let (now, then) = ((self.file_stamp(path), document.version), self.compared[*path]);
            now.0 != then.0 || now != then && document.is_unsaved()
        };
        for path in self.open.iter().filter(may_be_saved).map(|(path, _)| path.clone()).collect::<Vec<_>>() {
            self.compare(&path);
        }
        let stamp = self.workspace.stamp();
        if stamp == self.stamp {
            return Ok(self.has_news || !outdated.is_empty());
        }
        self.stamp = stamp;
        let branch = self.workspace.repository.branch()?;
        if branch != self.branch {
            self.live.clear();
        }
        self.branch = branch;
        self.dismissed = self.workspace.dismissed_ids()?;
        self.review = self.workspace.stored()?;
        Ok(true)
    }

    pub(super) fn branch(&self) -> Option<&str> {
        self.branch.as_deref()
    }

    /// The findings on the text that was reviewed.
    pub(super) fn reviewed(&self) -> impl Iterator<Item = &Finding> + Clone {
        let stored = self.review.iter().flat_map(|review| &review.findings);
        self.live
            .iter()
            .filter(|finding| !self.dismissed.contains(&finding.id))
            .chain(stored.filter(|finding| self.live.iter().all(|newer| newer.id != finding.id)))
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
        let mut follower = Follower::new(|path: &str| Some(self.document(path)?.lines()));
        self.findings = follower.findings(self.reviewed());
    }

    fn compare(&mut self, path: &str) {
        let (stamp, file) = (self.file_stamp(path), self.workspace.repository.read(path).ok().flatten());
        let document = self.open.get_mut(path).expect("it is open");
        file.inspect(|file| document.compare(file));
        self.compared.insert(path.to_owned(), (stamp, document.version));
    }

    /// A file that is gone may have been renamed, which the stored review knows how to follow.
    fn mind_if_missing(&mut self, path: &str) {
        if self.document(path).is_none() {
            self.stamp.clear();
        }
    }

    fn load(&mut self, path: &str) {
        let entry = (self.file_stamp(path), self.uri(path).and_then(|uri| self.read(path, uri)));
        self.closed.insert(path.to_owned(), entry);
    }

    fn read(&self, path: &str, uri: Uri) -> Option<Document> {
        let bytes = self.workspace.repository.read_even_if_sparse(path)?;
        Some(Document::new(uri, None, text::decode(&bytes).into_owned(), self.counting))
    }

    fn file_stamp(&self, path: &str) -> FileStamp {
        let metadata = self.workspace.repository.root().join(path).metadata().ok()?;
        Some((metadata.modified().ok()?, metadata.len()))
    }
}

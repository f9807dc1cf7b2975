//! What has been said on a pull request, and how far each speaker is trusted.

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::{Value, json};

use super::Pull;
use super::fingerprint::Fingerprint;
use super::marker::{self, Marker, Stamp};
use crate::repo::Side;
use crate::text::Lines;

#[derive(Debug, Default)]
pub struct History {
    pub viewer_is_author: bool,
    pub threads: Vec<Thread>,
    /// Oldest first.
    pub reviews: Vec<Note>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Thread {
    pub id: String,
    pub path: String,
    pub is_resolved: bool,
    pub viewer_can_resolve: bool,
    line: Option<usize>,
    start_line: Option<usize>,
    original_line: Option<usize>,
    diff_side: String,
    resolved_by: Option<Author>,
    comments: Page<Note>,
}

/// A review's body, or a comment.
#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Note {
    pub id: String,
    pub body: String,
    pub url: String,
    /// Written under the login that we have now.
    #[serde(rename = "viewerDidAuthor")]
    pub is_ours: bool,
    pub state: String,
    pub is_minimized: bool,
    author: Option<Author>,
    author_association: String,
    original_commit: Value,
    reaction_groups: Option<Vec<Value>>,
}

#[derive(Debug, Deserialize)]
struct Author {
    login: String,
    #[serde(rename = "__typename", default)]
    kind: String,
}

#[derive(Debug, Deserialize)]
struct Page<T> {
    nodes: Vec<T>,
}

impl Pull {
    pub async fn history(&self) -> Result<History> {
        let mut history = History::default();
        let mut variables = json!({"owner": self.remote.owner, "name": self.remote.name, "number": self.facts.number, "threads": true, "reviews": true});
        while variables["threads"] == true || variables["reviews"] == true {
            let data = self.api.graphql(include_str!("history.graphql"), &variables).await?;
            let pull = &data["repository"]["pullRequest"];
            history.viewer_is_author = pull["viewerDidAuthor"] == true;
            history.threads.extend(turn(&mut variables, "threads", &pull["reviewThreads"])?);
            history.reviews.extend(turn(&mut variables, "reviews", &pull["reviews"])?);
        }
        Ok(history)
    }
}

/// A page's items, if it was asked for. Sets the variables for the next.
fn turn<T: serde::de::DeserializeOwned>(variables: &mut Value, list: &str, page: &Value) -> Result<Vec<T>> {
    if variables[list] == false {
        return Ok(Vec::new());
    }
    let has_more = page["pageInfo"]["hasNextPage"] == true;
    variables[list] = json!(has_more);
    variables[format!("{list}After")] =
        if has_more { page["pageInfo"]["endCursor"].clone() } else { Value::Null };
    Ok(Page::deserialize(page).context("GitHub's answer could not be read")?.nodes)
}

impl History {
    /// Every finding that has been posted by someone who is trusted, with its note, and its thread if it has one.
    /// Those in threads come last, oldest first.
    pub fn posted(&self) -> Vec<(Fingerprint, &Note, Option<&Thread>)> {
        let inline = self.threads.iter().filter_map(|thread| Some((thread.notes().first()?, Some(thread))));
        let notes = self.reviews.iter().map(|review| (review, None)).chain(inline);
        // GitHub follows a thread from push to push, which tells apart two copies of its code.
        let follow = |posted: Fingerprint, thread: Option<&Thread>| match thread.and_then(Thread::place) {
            Some((Side::New, lines)) => Fingerprint { line: lines.start, ..posted },
            _ => posted,
        };
        notes
            .flat_map(|(note, thread)| {
                note.fingerprints().into_iter().map(move |it| (follow(it, thread), note, thread))
            })
            .collect()
    }

    /// Our own reviews, oldest first.
    pub(super) fn stamps(&self) -> impl DoubleEndedIterator<Item = (&Note, Stamp)> {
        let ours = self.reviews.iter().filter(|review| review.is_ours);
        ours.filter_map(|review| Some((review, review.stamp()?)))
    }

    /// Whether the last round, under whatever trusted login, found a finding's problem gone.
    pub(super) fn is_gone(&self, id: &String) -> bool {
        let last = self.reviews.iter().rev().find_map(|review| review.stamp()?.round);
        last.is_some_and(|round| round.gone.contains(id))
    }
}

impl Thread {
    pub fn notes(&self) -> &[Note] {
        &self.comments.nodes
    }

    /// Where it stands in today's diff. `None` once its lines have changed.
    pub fn place(&self) -> Option<(Side, Lines)> {
        let end = self.line?;
        Some((self.side(), self.start_line.unwrap_or(end).saturating_sub(1)..end))
    }

    /// The commit that it was written on, and its line there, from 1.
    pub fn origin(&self) -> Option<(&str, Side, usize)> {
        Some((self.notes().first()?.original_commit["oid"].as_str()?, self.side(), self.original_line?))
    }

    fn side(&self) -> Side {
        if self.diff_side == "LEFT" { Side::Old } else { Side::New }
    }

    pub fn resolver(&self) -> Option<&str> {
        self.resolved_by.as_ref().filter(|_| self.is_resolved).map(|user| user.login.as_str())
    }
}

impl Note {
    pub fn login(&self) -> &str {
        self.author.as_ref().map_or("ghost", |author| &author.login)
    }

    pub fn is_by_a_person(&self) -> bool {
        self.author.as_ref().is_none_or(|author| author.kind != "Bot")
    }

    /// How many have reacted so, such as with `THUMBS_UP`.
    pub fn reactions(&self, content: &str) -> u64 {
        let group = self.reaction_groups.iter().flatten().find(|group| group["content"] == content);
        group.and_then(|group| group["reactors"]["totalCount"].as_u64()).unwrap_or_default()
    }

    pub fn fingerprints(&self) -> Vec<Fingerprint> {
        self.markers()
            .filter_map(|it| if let Marker::Finding(fingerprint) = it { Some(fingerprint) } else { None })
            .collect()
    }

    fn stamp(&self) -> Option<Stamp> {
        self.markers().find_map(|it| if let Marker::Review(stamp) = it { Some(stamp) } else { None })
    }

    /// None count from a stranger. An app counts, as only the repository's owners can install one.
    fn markers(&self) -> impl Iterator<Item = Marker> {
        let is_trusted = self.is_ours
            || !self.is_by_a_person()
            || matches!(&*self.author_association, "OWNER" | "MEMBER" | "COLLABORATOR");
        marker::read(&self.body).into_iter().filter(move |_| is_trusted && self.state != "PENDING")
    }
}

//! Posting a draft as one review, once, and tidying up what it supersedes.

use anyhow::{Result, bail};
use serde_json::{Map, Value, json};

use super::api::Refusal;
use super::draft::{Draft, Hold};
use crate::finding::{Finding, Severity};

const ATTEMPTS: usize = 4;
/// Mutations in one request.
const MAX_CHORES: usize = 50;

/// What came of a draft.
#[derive(Debug, Default)]
pub struct Receipt {
    /// `None` if there was nothing new to say.
    pub url: Option<String>,
    pub inline: usize,
    pub in_body: usize,
    pub held: Vec<(Finding, Hold)>,
    pub notes: Vec<String>,
    pub keeps_summary: bool,
}

impl Draft {
    pub async fn post(mut self) -> Result<Receipt> {
        let mut receipt = Receipt::default();
        if self.has_news() {
            receipt = self.create().await?;
            if let Err(error) = self.tidy().await {
                receipt
                    .notes
                    .push(format!("Earlier threads and summaries were not all tidied up: {error:#}"));
            }
        }
        receipt.held.append(&mut self.held);
        Ok(Receipt { keeps_summary: self.keeps_summary, ..receipt })
    }

    /// The request that creates the review, and what it comes to.
    pub fn request(&self, nonce: u64) -> (Value, Receipt) {
        let inline = self.findings.iter().filter_map(|(finding, spot)| Some((finding, spot.as_ref()?)));
        let comments: Vec<Value> = inline
            .map(|(finding, spot)| {
                spot.comment(finding.path(), &self.comment(finding, spot.takes_suggestion))
            })
            .collect();
        let listed: Vec<&Finding> =
            self.findings.iter().filter(|(_, spot)| spot.is_none()).map(|(finding, _)| finding).collect();
        let (body, in_body) = self.body(&listed, nonce);
        let held = listed[in_body..].iter().map(|&finding| (finding.clone(), Hold::NoRoom)).collect();
        let receipt = Receipt { inline: comments.len(), in_body, held, ..Receipt::default() };
        let event = if self.requests_changes() && !self.history.viewer_is_author {
            "REQUEST_CHANGES"
        } else {
            "COMMENT"
        };
        (json!({"commit_id": self.review.head, "event": event, "body": body, "comments": comments}), receipt)
    }

    pub(super) fn requests_changes(&self) -> bool {
        let open = self.findings.iter().map(|(finding, _)| finding).chain(
            self.held
                .iter()
                .filter(|(_, hold)| {
                    matches!(hold, Hold::Posted | Hold::Discussed)
                        || *hold == Hold::Resolved && self.terms.round.is_some()
                })
                .map(|(it, _)| it),
        );
        self.terms.request_changes && open.into_iter().any(|finding| finding.fails_at(Severity::Blocker))
    }

    async fn create(&mut self) -> Result<Receipt> {
        let (nonce, mut notes) = (fastrand::u64(..1 << 53), Vec::new());
        for attempt in 1.. {
            let (request, mut receipt) = self.request(nonce);
            let outcome = self.pull.api.create::<Value>(&self.pull.path("/reviews"), &request).await;
            receipt.url = match outcome {
                Ok(review) => {
                    Some(review["html_url"].as_str().unwrap_or(&self.pull.facts.html_url).to_owned())
                }
                Err(error) => {
                    match (Refusal::status_of(&error), format!("{error}")) {
                        (Some(422), said) if said.contains("pending review") => bail!(
                            "you have a pending review on {}; submit or discard that draft, and publish again",
                            self.pull.facts.html_url
                        ),
                        (Some(422), said)
                            if said.contains("your own pull request") && !self.history.viewer_is_author =>
                        {
                            self.history.viewer_is_author = true;
                            None
                        }
                        // GitHub doesn't say which comment it refuses.
                        (Some(422), _) if receipt.inline > 0 => {
                            notes.push("GitHub refused the comments' places, so the findings are in the review's body.".into());
                            self.findings.iter_mut().for_each(|(_, spot)| *spot = None);
                            None
                        }
                        // The review may have been made all the same.
                        (None | Some(0 | 500..), _) => {
                            tokio::time::sleep(std::time::Duration::from_millis(500 << attempt)).await;
                            let made = self
                                .pull
                                .history()
                                .await?
                                .stamps()
                                .find(|(_, stamp)| stamp.nonce == nonce)
                                .map(|(review, _)| review.url.clone());
                            if made.is_none() && attempt >= ATTEMPTS {
                                return Err(error);
                            }
                            made
                        }
                        _ => return Err(error),
                    }
                }
            };
            if receipt.url.is_some() {
                notes.extend(
                    (self.requests_changes() && self.history.viewer_is_author)
                        .then(|| "GitHub lets no author request changes, so this is a comment.".into()),
                );
                return Ok(Receipt { notes, ..receipt });
            }
        }
        unreachable!("every kind of failure is given up in the end")
    }

    async fn tidy(&self) -> Result<()> {
        let mut chores: Vec<(&str, &str)> = Vec::new();
        let round = self.terms.round.as_ref();
        let is_gone = |id: &String| round.is_some_and(|round| round.gone.contains(id));
        for (review, _) in self.history.stamps() {
            // A body that holds a finding is the only place where it can be read.
            if !review.is_minimized && review.fingerprints().iter().all(|it| is_gone(&it.id)) {
                chores.push(("minimizeComment(input: {subjectId: $ID, classifier: OUTDATED})", &review.id));
            }
            if review.state == "CHANGES_REQUESTED"
                && round.is_some_and(|round| round.is_complete && round.blockers.is_empty())
            {
                chores.push(("dismissPullRequestReview(input: {pullRequestReviewId: $ID, message: \"No blocker is open now.\"})", &review.id));
            }
        }
        for (posted, note, thread) in self.history.posted() {
            if let Some(thread) = thread
                .filter(|it| note.is_ours && is_gone(&posted.id) && !it.is_resolved && it.viewer_can_resolve)
            {
                chores.push(("resolveReviewThread(input: {threadId: $ID})", &thread.id));
            }
        }
        for chores in chores.chunks(MAX_CHORES) {
            let variables: Map<String, Value> =
                chores.iter().enumerate().map(|(at, (_, id))| (format!("id{at}"), json!(id))).collect();
            let declared: Vec<String> = variables.keys().map(|name| format!("${name}: ID!")).collect();
            let call = |(name, (chore, _)): (&String, &(&str, _))| {
                format!("{name}: {} {{ clientMutationId }}", chore.replace("ID", name))
            };
            let calls: Vec<String> = variables.keys().zip(chores).map(call).collect();
            self.pull
                .api
                .graphql(
                    &format!("mutation Tidy({}) {{ {} }}", declared.join(", "), calls.join(" ")),
                    &variables.into(),
                )
                .await?;
        }
        Ok(())
    }
}

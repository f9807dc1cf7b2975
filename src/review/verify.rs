//! The verifier: a fresh conversation that tries to refute one finding.

use futures::future::join_all;

use super::agent::{Halt, Role, converse};
use super::docket::Case;
use super::engine::Engine;
use super::memory::{Claim, Read, Verdict};
use super::plan::{Tie, tie};
use super::source::Source;
use super::tools::{self, Decision, Ruling};
use super::unit::Unit;
use super::{blocking, ground, prompt};
use crate::finding::{Anchor, Finding};
use crate::model::{Conversation, Reserve};
use crate::repo::Side;
use crate::text::{clip, one_line};

/// Where a finding's cause is not plain, so many of the units that may cause it are shown.
const MAX_UNITS: usize = 3;
const MAX_EVIDENCE: usize = 12;

/// Puts a case to the vote.
pub(super) async fn verify(engine: &Engine, case: &Case) -> Claim {
    let suspects = suspects(engine, case);
    let finding = Finding { verified: false, ..case.filed.clone() };
    let mut claim = Claim {
        finding,
        verdict: Verdict::Open(None),
        evidence: Vec::new(),
        units: suspects.iter().map(|unit| unit.key).collect(),
    };
    let votes = usize::from(engine.options.settings.verify_votes);
    if votes == 0 || engine.docket.is_dismissed(&case.filed.id) {
        return claim;
    }
    let shown = &suspects[..suspects.len().min(MAX_UNITS)];
    let ask = async |with_related: bool| {
        let opening =
            prompt::verifier(&engine.source, &engine.options, &case.filed, shown, &case.rivals, with_related);
        let mut conversation = Conversation::new(prompt::VERIFIER.into(), tools::for_verifier(), opening);
        conversation.can_shrink = with_related;
        let mut verifier = Verifier { source: &engine.source, case };
        let closed = converse(engine, &engine.verifiers, conversation, &mut verifier).await?;
        Ok::<_, Halt>(Ballot { reads: closed.reads, ..closed.outcome })
    };
    let vote = |_| async {
        match ask(true).await {
            Err(halt) if halt.is_too_much() => ask(false).await,
            ballot => ballot,
        }
    };
    let ballots = join_all((0..votes).map(vote)).await;
    let (ayes, noes): (Vec<&Ballot>, Vec<&Ballot>) =
        ballots.iter().flatten().partition(|ballot| ballot.ruling.verdict == Decision::Confirmed);

    let (verdict, deciding) = if ayes.len() * 2 > votes {
        amend(&mut claim.finding, &ayes);
        (Verdict::Confirmed, &ayes)
    } else if noes.len() * 2 >= votes {
        (Verdict::Rejected(one_line(&clip(noes[0].ruling.reason.trim(), 400))), &noes)
    } else {
        claim.verdict =
            Verdict::Open(ballots.iter().find_map(|ballot| Some(ballot.as_ref().err()?.cause.clone())));
        return claim;
    };
    let cited: Vec<Anchor> = deciding.iter().flat_map(|ballot| ballot.evidence.clone()).collect();
    let source = std::sync::Arc::clone(&engine.source);
    let mut evidence: Vec<Read> =
        blocking(move || cited.iter().filter_map(|anchor| surroundings(&source, anchor)).collect()).await;
    // A rejection that cites nothing rests on all that was read for it.
    evidence.extend(deciding.iter().filter(|it| it.evidence.is_empty()).flat_map(|it| it.reads.clone()));
    Claim { verdict, evidence, ..claim }
}

/// The unit that the finding is in, or else those of its batch that may cause it, likeliest first.
fn suspects<'a>(engine: &'a Engine, case: &Case) -> Vec<&'a Unit> {
    let plan = &engine.plan;
    if let Some((Tie::OnItsChange | Tie::Inside, at)) = plan.owner(&case.filed, plan.all()) {
        return vec![&plan.units[at]];
    }
    let mut ties: Vec<(Tie, usize)> =
        case.batch.iter().map(|&at| (tie(&plan.units[at], &case.filed), at)).collect();
    ties.sort_unstable();
    if ties[0].0 <= Tie::Related {
        ties.retain(|(tie, _)| *tie <= Tie::Related);
    }
    ties.iter().map(|&(_, at)| &plan.units[at]).collect()
}

/// The confirming verifiers have the last word. Of several, the middle opinion holds, and any can veto the fix.
fn amend(finding: &mut Finding, ayes: &[&Ballot]) {
    fn middle<T: Ord + Copy>(opinions: impl Iterator<Item = T>) -> T {
        let mut opinions: Vec<T> = opinions.collect();
        opinions.sort_unstable();
        opinions[opinions.len() / 2]
    }
    let rulings = || ayes.iter().map(|ballot| &ballot.ruling);
    finding.severity = middle(rulings().map(|ruling| ruling.severity.unwrap_or(finding.severity)));
    finding.pre_existing =
        middle(rulings().map(|ruling| ruling.pre_existing.unwrap_or(finding.pre_existing)));
    finding.fix.take_if(|_| rulings().any(|ruling| ruling.fix_ok == Some(false)));
    if let Some(id) = ayes[0]
        .ruling
        .same_as
        .as_ref()
        .filter(|id| rulings().all(|ruling| ruling.same_as.as_ref() == Some(id)))
    {
        finding.id.clone_from(id);
    }
    finding.evidence.clone_from(&ayes[0].evidence);
    (finding.verified, finding.stale) = (true, false);
}

/// A line means what it does because of the definition around it.
fn surroundings(source: &Source, anchor: &Anchor) -> Option<Read> {
    let outline = source.outline(&anchor.path, Side::New).unwrap_or_default();
    let definition =
        outline.enclosing(anchor.lines.start).next().filter(|definition| definition.lines.len() <= 200);
    let lines = definition
        .map_or(source.text(&anchor.path, Side::New)?.around(&anchor.lines, 3), |it| it.lines.clone());
    Read::lines(source, &anchor.path, Side::New, lines)
}

struct Ballot {
    ruling: Ruling,
    evidence: Vec<Anchor>,
    reads: Vec<Read>,
}

struct Verifier<'a> {
    source: &'a Source,
    case: &'a Case,
}

impl Role for Verifier<'_> {
    type Outcome = Ballot;
    const CLOSING_TOOL: &'static str = tools::SUBMIT_VERDICT;

    fn reserve(_turn: usize) -> Reserve {
        Reserve { percent: 0 }
    }

    fn close(&mut self, arguments: &str) -> Result<Ballot, String> {
        let mut ruling: Ruling = tools::parse(arguments)?;
        ruling.same_as.take_if(|id| self.case.rivals.iter().all(|rival| rival.id != *id));
        let removed = self.case.filed.removed.as_ref();
        let locate = |place: &tools::Place| {
            let is_own = removed
                .is_some_and(|it| it.path == place.path && it.lines.contains(&place.line.wrapping_sub(1)));
            ground::place(self.source, place, is_own.then_some(Side::Old))
        };
        let places = ruling.evidence.iter().take(MAX_EVIDENCE).map(locate);
        let mut evidence: Vec<Anchor> = match ruling.verdict {
            Decision::Confirmed => places.collect::<Result<_, _>>()?,
            Decision::Rejected => places.flatten().collect(),
        };
        if ruling.verdict == Decision::Confirmed && evidence.is_empty() {
            return Err("to confirm a finding, cite at least one line as `evidence`".into());
        }
        evidence.dedup();
        Ok(Ballot { ruling, evidence, reads: Vec::new() })
    }
}

//! Hover: a finding's explanation, and its fix as a diff.

use tower_lsp_server::ls_types::{
    Hover, HoverContents, MarkupContent, MarkupKind, TextDocumentPositionParams,
};

use super::state::State;
use crate::report::explanation;

pub(super) fn hover(state: &State, params: &TextDocumentPositionParams) -> Option<Hover> {
    let (project, path) = state.locate(&params.text_document.uri)?;
    let line = params.position.line as usize;
    let here: Vec<_> = project
        .findings
        .iter()
        .filter(|finding| finding.path() == path && finding.anchor.lines.contains(&line))
        .collect();
    let range = project.document(path)?.range(&here.first()?.anchor.lines);
    let value = here.into_iter().map(explanation).collect::<Vec<_>>().join("\n\n---\n\n");
    Some(Hover {
        contents: HoverContents::Markup(MarkupContent { kind: MarkupKind::Markdown, value }),
        range: Some(range),
    })
}

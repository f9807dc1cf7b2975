//! `proofmark prompt`.

use anyhow::Result;

use super::review::{How, What};
use super::{Exit, output};
use crate::model::estimate_tokens;
use crate::text::{count, printable, thousands};

#[derive(clap::Args)]
pub(super) struct Arguments {
    #[command(flatten)]
    what: What,
    #[command(flatten)]
    how: How,
}

pub(super) fn run(arguments: &Arguments) -> Result<Exit> {
    let workspace = super::workspace()?;
    let config = workspace.config(&[arguments.how.layer()?])?.with_stand_in_keys();
    let preview = workspace.preview(&arguments.how.job(arguments.what.target(&workspace)?)?, &config)?;
    let (shared, requests) = (preview.instructions.len() + preview.tools.len(), preview.messages.len());
    let mut sections = vec![
        ("Instructions, sent with each request".to_owned(), preview.instructions.as_str()),
        ("Tools, sent with each request".into(), &preview.tools),
    ];
    sections.extend(
        preview
            .messages
            .iter()
            .enumerate()
            .map(|(at, message)| (format!("Message {} of {requests}", at + 1), message.as_str())),
    );
    for (title, text) in sections.into_iter().filter(|(_, text)| requests > 0 && !text.is_empty()) {
        output::print(&format!(
            "===== {title} ({}) =====\n{}\n\n",
            count(text.len(), "byte"),
            printable(text.trim_end())
        ))?;
    }
    let bytes = shared * requests + preview.messages.iter().map(String::len).sum::<usize>();
    let size = format!(
        "{} bytes, at most about {} tokens",
        thousands(bytes as u64),
        thousands(estimate_tokens(bytes))
    );
    output::print(&format!(
        "A fresh review would begin with {} of {size}. Nothing was sent.\n",
        count(requests, "request")
    ))?;
    Ok(Exit::Success)
}

//! `proofmark demo`: a throw-away repository whose branch has real bugs, reviewed by the real engine.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result, ensure};

use super::Exit;
use super::output::{self, Format};
use super::review::{How, with_progress};
use crate::config::Environment;
use crate::repo::Repository;
use crate::report::Age;
use crate::workspace::{Job, Workspace};

const MAIN: [(&str, &str); 4] = [
    ("shop/pricing.py", include_str!("main/pricing.py")),
    ("shop/orders.py", include_str!("main/orders.py")),
    ("shop/views.py", include_str!("main/views.py")),
    ("shop/reports.py", include_str!("main/reports.py")),
];
const BRANCH: [(&str, &str); 3] = [
    ("shop/orders.py", include_str!("branch/orders.py")),
    ("shop/coupons.py", include_str!("branch/coupons.py")),
    ("shop/views.py", include_str!("branch/views.py")),
];

const WITHOUT_A_MODEL: &str = "
No model is set up, so only the checks that need none have run. A model would also read the
branch's logic, where several more bugs are, and propose fixes. To use one, set ANTHROPIC_API_KEY
or OPENAI_API_KEY, or PROOFMARK_MODEL=ollama/NAME for a local model, and review again.
";

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Where to make the repository [default: a new temporary folder]
    folder: Option<PathBuf>,
    #[command(flatten)]
    how: How,
}

pub(super) fn run(arguments: &Arguments) -> Result<Exit> {
    let folder = match &arguments.folder {
        Some(folder) => std::path::absolute(folder)?,
        None => tempfile::TempDir::with_prefix("proofmark-demo-")?.keep(),
    };
    create(&folder).with_context(|| format!("could not make the demo in {}", folder.display()))?;

    let started = Instant::now();
    let workspace = Workspace::open(&folder, Environment::current())?;
    let config = workspace.config(&[arguments.how.layer()?])?;
    let lacks_model = !arguments.how.no_model && config.models()?.is_none();
    let job = Job { checks_only: lacks_model || arguments.how.no_model, ..Job::default() };
    let review = with_progress(async |events, cancel| workspace.review(job, config, events, cancel).await)?;
    output::review(&review, Format::Text, Age::Fresh(started.elapsed()))?;
    if lacks_model {
        output::print(WITHOUT_A_MODEL)?;
    }
    output::print(&format!(
        "\nThe demo is in {}\nOpen it in your editor, or run `proofmark review` there.\n",
        folder.display()
    ))?;
    // Its findings are the point, and no failure.
    Ok(if review.is_complete() { Exit::Success } else { Exit::Incomplete })
}

fn create(folder: &Path) -> Result<()> {
    fs::create_dir_all(folder)?;
    ensure!(folder.read_dir()?.next().is_none(), "it is not empty; name a new folder");
    fs::create_dir(folder.join("shop"))?;
    let repository = Repository::create(folder)?;
    let commit = |files: &[(&str, &str)], message: &str| {
        files.iter().try_for_each(|(path, text)| fs::write(folder.join(path), text))?;
        repository.commit_all(message)
    };
    commit(&MAIN, "Open the shop")?;
    repository.run(&["checkout", "--quiet", "-b", "coupons"])?;
    commit(&BRANCH, "Add coupons, and tidy the order queries")?;
    // Made up here, so that this program holds nothing that looks like a credential.
    let token: String = std::iter::repeat_with(fastrand::alphanumeric).take(32).collect();
    let payments = format!(
        "\"\"\"Settings for the payment provider.\"\"\"\n\nCURRENCY = \"eur\"\nAPI_KEY = \"sk_live_{token}\"\n"
    );
    commit(&[("shop/payments.py", &payments)], "Configure the payment provider")
}

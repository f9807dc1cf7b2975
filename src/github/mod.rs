//! Pull requests: reading them, publishing a review once, and remembering rounds on the pull request itself.

mod api;
mod draft;
mod fate;
mod fingerprint;
mod history;
mod host;
mod known;
mod ledger;
mod marker;
mod placement;
mod post;
mod pull;
mod remote;
mod wording;

pub use api::Api;
pub use draft::{Draft, Hold, Terms};
pub use fate::Fate;
pub use fingerprint::Fingerprint;
pub use history::{History, Note, Thread};
pub use host::{Host, NoLogin};
pub use ledger::Ledger;
pub use marker::Round;
pub use post::Receipt;
pub use pull::Pull;
pub use remote::Remote;

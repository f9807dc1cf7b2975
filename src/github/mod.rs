//! GitHub: which repository is meant, and its API.

mod api;
mod host;
mod remote;

pub use api::Api;
pub use host::Host;
pub use remote::Remote;

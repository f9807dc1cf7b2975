//! Repositories as git remotes and web addresses name them.

use std::fmt;

use anyhow::Result;
use reqwest::Url;

use crate::repo::Repository;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Remote {
    /// The remote's name, or else the address, for `git fetch`.
    pub source: String,
    /// In lower case, and with its port if that is the web server's.
    pub host: String,
    pub owner: String,
    pub name: String,
}

impl Remote {
    /// Those of a clone, the likeliest to hold its pull requests first.
    pub fn all(repository: &Repository) -> Result<Vec<Self>> {
        let listing = repository.run(&["remote", "--verbose"])?;
        let fetched = listing.lines().filter_map(|line| line.split_once(" (fetch)")?.0.split_once('\t'));
        let mut remotes: Vec<Self> = fetched
            .filter_map(|(name, address)| Some(Self { source: name.into(), ..Self::parse(address)? }))
            .collect();
        remotes.sort_by_key(|remote| (remote.source != "upstream", remote.source != "origin"));
        Ok(remotes)
    }

    pub fn parse(address: &str) -> Option<Self> {
        let scp_like = address
            .split_once(':')
            .filter(|(host, path)| !path.starts_with("//") && !host.contains('/') && host.len() > 1);
        let url = Url::parse(
            &scp_like.map_or_else(|| address.to_owned(), |(host, path)| format!("ssh://{host}/{path}")),
        );
        let (host, path) = match &url {
            Ok(url) => {
                let port =
                    url.port().filter(|_| url.scheme().starts_with("http")).map(|port| format!(":{port}"));
                (url.host_str().unwrap_or_default().to_lowercase() + &port.unwrap_or_default(), url.path())
            }
            Err(_) => (String::new(), address),
        };
        let host =
            if matches!(&*host, "ssh.github.com" | "www.github.com") { "github.com".into() } else { host };
        let is_name = |part: &&str| {
            !part.trim_matches('.').is_empty()
                && part.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte))
        };
        let mut parts = path
            .trim_end_matches('/')
            .trim_end_matches(".git")
            .rsplit('/')
            .take_while(is_name)
            .map(str::to_owned);
        Some(Self { source: address.into(), host, name: parts.next()?, owner: parts.next()? })
    }
}

impl fmt::Display for Remote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.owner, self.name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_of_address_is_read() {
        let cases = [
            ("git@github.com:town/library.git", "github.com"),
            ("https://me:pass@GitHub.com/town/library/", "github.com"),
            ("ssh://git@ssh.github.com:443/town/library.git", "github.com"),
            ("ssh://git@code.example:2222/town/library", "code.example"),
            ("https://code.example:8443/town/library.git", "code.example:8443"),
            ("/srv/town/library.git", ""),
        ];
        for (address, host) in cases {
            let remote = Remote::parse(address).unwrap();
            assert_eq!((&*remote.host, &*remote.to_string()), (host, "town/library"), "{address}");
        }
        assert_eq!(Remote::parse("../library"), None);
    }
}

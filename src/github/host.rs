//! Where a host's API is, and which token is for it. A token goes to no other host.

use anyhow::{Context, Result, bail, ensure};
use reqwest::Url;

use crate::config::Environment;
use crate::secret::{Secret, command};

#[derive(Debug, Clone)]
pub struct Host {
    pub name: String,
    pub(super) rest: Url,
    pub(super) graphql: Url,
    pub(super) token: Secret,
    /// Where the token came from, in words.
    pub login: String,
}

/// The user has no token for a host. The text names the remedy.
#[derive(Debug)]
pub struct NoLogin(String);

impl std::fmt::Display for NoLogin {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

impl Host {
    /// Holds an editor's login, which is for github.com alone.
    pub const LENT_TOKEN: &str = "the editor's GitHub login";

    /// `name` is the host of a remote or of a pull request's address.
    pub fn new(name: &str, environment: &Environment) -> Result<Self> {
        let named_api = environment.get("GITHUB_API_URL");
        let is_cloud = name == "github.com" || name.ends_with(".ghe.com");
        ensure!(
            named_api.is_some() || !name.is_empty(),
            "the remote is a folder, and not on GitHub; add a remote that is"
        );
        let usual = if is_cloud { format!("https://api.{name}") } else { format!("https://{name}/api/v3") };
        let rest = named_api.as_deref().unwrap_or(&usual).trim_end_matches('/');
        let graphql = environment
            .get("GITHUB_GRAPHQL_URL")
            .unwrap_or_else(|| format!("{}/graphql", rest.trim_end_matches("/v3")));
        let url = |address: &str, variable: &str| {
            Url::parse(address).with_context(|| format!("{variable} is not a web address"))
        };
        let (rest, graphql) = (url(rest, "GITHUB_API_URL")?, url(&graphql, "GITHUB_GRAPHQL_URL")?);
        let name =
            if named_api.is_some() { rest.authority().trim_start_matches("api.") } else { name }.to_owned();

        // Any link can name any host, so the user must have named an Enterprise server too.
        let variables: &[&str] = match environment.get("GH_HOST") {
            _ if name == "github.com" => &["GH_TOKEN", "GITHUB_TOKEN", Self::LENT_TOKEN],
            _ if named_api.is_some() => &["GH_TOKEN", "GITHUB_TOKEN"],
            Some(named) if is_cloud && named.eq_ignore_ascii_case(&name) => &["GH_TOKEN", "GITHUB_TOKEN"],
            Some(named) if named.eq_ignore_ascii_case(&name) => {
                &["GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"]
            }
            _ => &[],
        };
        let from_variable =
            variables.iter().find_map(|&variable| Some((environment.get(variable)?, variable)));
        let Some((token, login)) =
            from_variable.or_else(|| Some((stored_token(&name)?, "the login of `gh`")))
        else {
            let usual = if is_cloud { "GH_TOKEN" } else { "GH_ENTERPRISE_TOKEN" };
            let variable =
                variables.first().map_or_else(|| format!("GH_HOST={name} and {usual}"), |it| (*it).into());
            bail!(NoLogin(format!(
                "there is no GitHub login for {name}; run `gh auth login --hostname {name}`, or set {variable}"
            )));
        };
        Ok(Self { name, rest, graphql, token: Secret::new(&token), login: login.into() })
    }
}

fn stored_token(host: &str) -> Option<String> {
    let output = command("gh").args(["auth", "token", &format!("--hostname={host}")]).output().ok()?;
    String::from_utf8(output.stdout).ok().filter(|token| output.status.success() && !token.trim().is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn host(name: &str, variables: &[(&str, &str)]) -> (String, String, String) {
        let tokens = [("GH_TOKEN", "cloud"), ("GH_ENTERPRISE_TOKEN", "own")];
        let environment = Environment(
            tokens.iter().chain(variables).map(|&(name, value)| (name.into(), value.into())).collect(),
        );
        let host = Host::new(name, &environment).unwrap();
        (host.rest.into(), host.graphql.into(), host.token.expose().into())
    }

    #[test]
    fn each_kind_of_host_has_its_addresses_and_token() {
        let expect =
            |rest: &str, graphql: &str, token: &str| (rest.to_owned(), graphql.to_owned(), token.to_owned());
        assert_eq!(
            host("github.com", &[]),
            expect("https://api.github.com/", "https://api.github.com/graphql", "cloud")
        );
        assert_eq!(
            host("town.ghe.com", &[("GH_HOST", "town.ghe.com")]),
            expect("https://api.town.ghe.com/", "https://api.town.ghe.com/graphql", "cloud")
        );
        assert_eq!(
            host("code.example", &[("GH_HOST", "code.example")]),
            expect("https://code.example/api/v3", "https://code.example/api/graphql", "own")
        );
        assert_eq!(
            host("other.example", &[("GITHUB_API_URL", "https://code.example/api/v3/")]),
            expect("https://code.example/api/v3", "https://code.example/api/graphql", "cloud")
        );
    }
}

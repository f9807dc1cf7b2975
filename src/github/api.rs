//! Requests to GitHub: pages, rate limits, and errors in words.

use std::fmt;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, anyhow};
use reqwest::header::HeaderMap;
use reqwest::{Client, Method, Url};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::Host;
use crate::net;
use crate::text::{clip, one_line};

const TIMEOUT: Duration = Duration::from_mins(1);
const ATTEMPTS: u32 = 4;
/// GitHub lists at most 3,000 files.
const MAX_PAGES: usize = 30;
const LONGEST_WAIT: Duration = Duration::from_mins(5);

#[derive(Clone)]
pub struct Api {
    pub host: Host,
    client: Client,
}

/// An answer that is no success. With status 0, none came.
#[derive(Debug)]
pub(super) struct Refusal {
    status: u16,
    message: String,
    remedy: String,
}

impl Api {
    pub fn new(host: Host) -> Result<Self> {
        Ok(Self { client: net::client(&host.rest, TIMEOUT).map_err(|cause| anyhow!(cause))?, host })
    }

    /// Whose token it is.
    pub async fn login(&self) -> Result<String> {
        let data = self.graphql("query Login { viewer { login } }", &json!({})).await?;
        Ok(one_line(data["viewer"]["login"].as_str().context("GitHub did not say whose token it is")?))
    }

    pub(super) async fn get<T: DeserializeOwned>(&self, path: &str, query: &[(&str, &str)]) -> Result<T> {
        let mut url = self.url(path);
        url.query_pairs_mut().extend_pairs(query);
        self.send(Method::GET, url, None, true).await
    }

    /// Counts the pages itself, for a link to the next could lead the token anywhere.
    pub(super) async fn pages<T: DeserializeOwned>(&self, path: &str) -> Result<Vec<T>> {
        let mut all = Vec::new();
        for page in 1..=MAX_PAGES {
            all.extend(self.get::<Vec<T>>(path, &[("per_page", "100"), ("page", &page.to_string())]).await?);
            if all.len() < page * 100 {
                break;
            }
        }
        Ok(all)
    }

    pub(super) async fn create<T: DeserializeOwned>(&self, path: &str, body: &Value) -> Result<T> {
        self.send(Method::POST, self.url(path), Some(body), false).await
    }

    /// The answer's `data`. Our mutations do no harm if they are repeated.
    pub(super) async fn graphql(&self, query: &str, variables: &Value) -> Result<Value> {
        let body = json!({"query": query, "variables": variables});
        let mut answer: Value = self.send(Method::POST, self.host.graphql.clone(), Some(&body), true).await?;
        // Errors come with status 200.
        if answer["errors"][0].is_null() {
            return Ok(answer["data"].take());
        }
        Err(self.refusal(403, &complaint(&answer), None).into())
    }

    fn url(&self, path: &str) -> Url {
        let mut url = self.host.rest.clone();
        url.set_path(&format!("{}/{path}", url.path().trim_end_matches('/')));
        url
    }

    /// A request that is not `repeatable` is sent again only if it was turned away unread.
    async fn send<T: DeserializeOwned>(
        &self,
        method: Method,
        url: Url,
        body: Option<&Value>,
        repeatable: bool,
    ) -> Result<T> {
        for attempt in 1.. {
            let request =
                self.client.request(method.clone(), url.clone()).bearer_auth(self.host.token.expose());
            // The newest version that Enterprise servers also speak.
            let request = request
                .header("accept", "application/vnd.github+json")
                .header("x-github-api-version", "2022-11-28");
            let exchange = async {
                let response = body.into_iter().fold(request, reqwest::RequestBuilder::json).send().await?;
                Ok((response.status().as_u16(), response.headers().clone(), response.bytes().await?))
            };
            let (status, headers, message) = match exchange.await {
                Ok((status, headers, bytes)) => {
                    let answer = serde_json::from_slice::<Value>(&bytes);
                    let is_limited =
                        answer.as_ref().is_ok_and(|it| it["errors"][0]["type"] == "RATE_LIMITED");
                    if (200..300).contains(&status) && !is_limited {
                        return answer
                            .and_then(serde_json::from_value)
                            .context("GitHub's answer could not be read");
                    }
                    (if is_limited { 429 } else { status }, headers, complaint(&answer.unwrap_or_default()))
                }
                Err(error) => (0, HeaderMap::new(), net::cause(error)),
            };
            let is_outage = repeatable && matches!(status, 0 | 500..);
            let wait = rate_limit(status, &headers, &message)
                .or(is_outage
                    .then(|| net::asked_wait(&headers).unwrap_or(Duration::from_millis(250 << attempt))));
            match wait.filter(|wait| attempt < ATTEMPTS && *wait <= LONGEST_WAIT) {
                Some(wait) => tokio::time::sleep(wait).await,
                None => return Err(self.refusal(status, &message, wait).into()),
            }
        }
        unreachable!("the last attempt returns")
    }

    fn refusal(&self, status: u16, message: &str, wait: Option<Duration>) -> Refusal {
        let Host { name, login, token, .. } = &self.host;
        let remedy = match (status, wait) {
            (0, _) => format!("check the network, any proxy, and that {name} is a GitHub server"),
            (300..=399, _) => "the repository has moved, so update the remote's address".into(),
            (401, _) => format!("renew the token in {login}"),
            (403 | 429, Some(wait)) => format!("try again in {} minutes", wait.as_secs().div_ceil(60).max(1)),
            (403 | 404, _) => format!(
                "check the repository and the number, and that the token in {login} may read and write its pull requests"
            ),
            _ => "try again later".into(),
        };
        Refusal { status, message: one_line(&clip(&token.scrub(message), 400)), remedy }
    }
}

/// How long to wait, if this answer is a rate limit.
fn rate_limit(status: u16, headers: &HeaderMap, message: &str) -> Option<Duration> {
    let number = |name: &str| headers.get(name)?.to_str().ok()?.parse::<u64>().ok();
    let until_reset = || {
        let reset = number("x-ratelimit-reset").filter(|_| number("x-ratelimit-remaining") == Some(0))?;
        Some(Duration::from_secs(reset).saturating_sub(SystemTime::UNIX_EPOCH.elapsed().ok()?))
    };
    let unspoken = (status == 429 || message.contains("rate limit")).then_some(Duration::from_mins(1));
    net::asked_wait(headers).or_else(until_reset).or(unspoken).filter(|_| matches!(status, 403 | 429))
}

/// An error's message and its details, which are strings or objects.
fn complaint(body: &Value) -> String {
    let details =
        body["errors"].as_array().into_iter().flatten().map(|error| error.get("message").unwrap_or(error));
    std::iter::once(&body["message"]).chain(details).filter_map(Value::as_str).collect::<Vec<_>>().join(": ")
}

impl Refusal {
    pub(super) fn status_of(error: &anyhow::Error) -> Option<u16> {
        error.downcast_ref::<Self>().map(|refusal| refusal.status)
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.status {
            0 => write!(f, "GitHub could not be reached ({}); {}", self.message, self.remedy),
            status => write!(f, "GitHub answered {status} ({}); {}", self.message, self.remedy),
        }
    }
}

impl std::error::Error for Refusal {}

//! The calls that control makes to an operator's own services.

use reqwest::redirect::Policy;
use reqwest::{Client, ClientBuilder, RequestBuilder, Url};

use super::causes::root_cause;

/// Of an error's body, which goes into the admin log.
const QUOTED_CHARS: usize = 200;

/// The error leaves the URL out, in case it holds a secret.
pub(crate) fn parse(setting: &str, url: &str) -> Result<Url, String> {
    let url = Url::parse(url).ok().filter(|url| ["http", "https"].contains(&url.scheme()));
    url.ok_or_else(|| format!("{setting} must be a URL that begins with http:// or https://"))
}

pub(crate) fn client(url: &Url) -> ClientBuilder {
    super::tls::install_provider();
    let client = Client::builder().no_proxy().redirect(Policy::none());
    // A machine that needs no certificates may have none.
    if url.scheme() == "http" { client.tls_certs_only([]) } else { client }
}

pub(crate) fn explain(error: reqwest::Error) -> String {
    root_cause(&error.without_url())
}

/// The start of a reply's body, on one line.
pub(crate) fn excerpt(body: &str) -> String {
    body.chars().filter(|character| !character.is_control()).take(QUOTED_CHARS).collect()
}

/// Gives the first piece of a successful reply's body.
pub(crate) async fn send(whom: &str, request: RequestBuilder) -> Result<String, String> {
    let mut response =
        request.send().await.map_err(|error| format!("{whom} cannot be reached: {}", explain(error)))?;
    let body = response.chunk().await.ok().flatten().unwrap_or_default();
    let text = excerpt(&String::from_utf8_lossy(&body));
    if response.status().is_success() {
        Ok(text)
    } else {
        Err(format!("{whom} answered {}: {text}", response.status()))
    }
}

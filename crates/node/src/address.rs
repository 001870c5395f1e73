//! The address of a Hexshard process, under which its routes lie.

use std::fmt;
use std::net::{IpAddr, SocketAddr};
use std::str::FromStr;

use reqwest::Url;

/// An `http` or `https` URL that others can reach, perhaps with a path prefix.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct BaseUrl(Url);

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum BadUrl {
    #[error("expected a URL such as http://10.0.0.5:7700 or https://example.com/hexshard")]
    Malformed,
    #[error("the URL may have a path, but no user, password, query or fragment")]
    Extras,
    #[error("nobody can connect to {0}; use an address or name that others reach this machine by")]
    Unspecified(IpAddr),
}

impl BaseUrl {
    /// The URL of a route, which starts with a slash.
    pub fn join(&self, route: &str) -> String {
        format!("{self}{route}")
    }

    /// The host, if the URL leads straight to a listener on this port: it has that port, and no path.
    #[doc(hidden)]
    pub fn direct_host(&self, port: u16) -> Option<&str> {
        self.0.host_str().filter(|_| self.port() == port && self.0.path() == "/")
    }

    pub(crate) fn websocket(&self, route: &str) -> String {
        self.join(route).replacen("http", "ws", 1)
    }

    pub(crate) fn is_secure(&self) -> bool {
        self.0.scheme() == "https"
    }

    pub(crate) fn host(&self) -> &str {
        self.0.host_str().unwrap_or_default().trim_matches(['[', ']'])
    }

    pub(crate) fn port(&self) -> u16 {
        self.0.port_or_known_default().unwrap_or_default()
    }
}

impl FromStr for BaseUrl {
    type Err = BadUrl;

    /// Takes `ws` and `wss` to mean `http` and `https`.
    fn from_str(text: &str) -> Result<Self, BadUrl> {
        let mut url = Url::parse(text).map_err(|_| BadUrl::Malformed)?;
        let scheme = match url.scheme() {
            "http" | "ws" => "http",
            "https" | "wss" => "https",
            _ => return Err(BadUrl::Malformed),
        };
        url.set_scheme(scheme).map_err(|()| BadUrl::Malformed)?;
        if !url.username().is_empty() || url.password().or(url.query()).or(url.fragment()).is_some() {
            return Err(BadUrl::Extras);
        }
        let url = Self(url);
        match url.host().parse::<IpAddr>() {
            Ok(address) if address.is_unspecified() => Err(BadUrl::Unspecified(address)),
            _ => Ok(url),
        }
    }
}

impl TryFrom<SocketAddr> for BaseUrl {
    type Error = BadUrl;

    fn try_from(address: SocketAddr) -> Result<Self, BadUrl> {
        format!("http://{address}").parse()
    }
}

impl fmt::Display for BaseUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0.as_str().trim_end_matches('/'))
    }
}

/// Where control answers: one URL, or several in the order in which they are tried.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ControlUrls(pub(crate) Vec<BaseUrl>);

impl From<BaseUrl> for ControlUrls {
    fn from(url: BaseUrl) -> Self {
        Self(vec![url])
    }
}

impl FromStr for ControlUrls {
    type Err = BadUrl;

    /// Takes URLs with commas between them.
    fn from_str(text: &str) -> Result<Self, BadUrl> {
        text.split(',').map(|url| url.trim().parse()).collect::<Result<_, _>>().map(Self)
    }
}

impl fmt::Display for ControlUrls {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.iter().map(BaseUrl::to_string).collect::<Vec<_>>().join(","))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn routes_lie_under_the_prefix() {
        let url: BaseUrl = "https://example.com/nodes/a/".parse().unwrap();
        assert_eq!(url.websocket("/play"), "wss://example.com/nodes/a/play");
        assert_eq!((url.host(), url.port()), ("example.com", 443));
        let url: BaseUrl = "ws://[::1]:7701".parse().unwrap();
        assert_eq!(url.join("/healthz"), "http://[::1]:7701/healthz");
        assert_eq!((url.host(), url.port()), ("::1", 7701));
    }

    #[test]
    fn addresses_that_cannot_work_are_refused() {
        for text in ["http://0.0.0.0:7700", "http://[::]:7700", "ws://0:1"] {
            assert!(matches!(text.parse::<BaseUrl>(), Err(BadUrl::Unspecified(_))), "{text}");
        }
        assert_eq!("localhost:7700".parse::<BaseUrl>(), Err(BadUrl::Malformed));
        assert_eq!("http://me:secret@example.com".parse::<BaseUrl>(), Err(BadUrl::Extras));
    }
}

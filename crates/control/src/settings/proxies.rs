//! The address of a caller who comes through proxies.

use std::fmt;
use std::net::{IpAddr, SocketAddr};
use std::str::FromStr;

use axum::http::HeaderMap;
use ipnet::IpNet;

/// The addresses whose `X-Forwarded-For` is believed. As text: addresses and networks, with commas between.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Proxies(Vec<IpNet>);

impl Proxies {
    /// Each proxy adds the address that it was called from. So the header is read from its end, and only for as
    /// long as the one who wrote the entry is listed: the rest is the caller's own invention.
    pub(crate) fn caller(&self, peer: IpAddr, headers: &HeaderMap) -> IpAddr {
        let lines = headers.get_all("x-forwarded-for").into_iter().rev();
        let mut entries = lines.flat_map(|line| line.as_bytes().rsplit(|&byte| byte == b','));
        let mut caller = peer.to_canonical();
        while self.0.iter().any(|network| network.contains(&caller))
            && let Some(earlier) = entries.next().and_then(address)
        {
            caller = earlier.to_canonical();
        }
        caller
    }
}

/// Some proxies add the port.
fn address(entry: &[u8]) -> Option<IpAddr> {
    let entry = str::from_utf8(entry).ok()?.trim();
    entry.parse().or_else(|_| entry.parse().map(|socket: SocketAddr| socket.ip())).ok()
}

impl FromStr for Proxies {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let network = |item: &str| {
            let network = item.parse::<IpNet>().or_else(|_| item.parse::<IpAddr>().map(IpNet::from));
            network.map_err(|_| format!("expected an address or a network such as 10.0.0.0/8, not {item:?}"))
        };
        let items = text.split(',').map(str::trim).filter(|item| !item.is_empty());
        items.map(network).collect::<Result<_, _>>().map(Self)
    }
}

impl fmt::Display for Proxies {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.iter().map(IpNet::to_string).collect::<Vec<_>>().join(","))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_caller_is_the_last_address_that_is_not_a_listed_proxy() {
        let proxies: Proxies = "10.0.0.0/8, 2001:db8::1".parse().unwrap();
        let cases: [(&str, &[&str], &str); 9] = [
            ("192.0.2.1", &["198.51.100.7"], "192.0.2.1"),
            ("10.0.0.1", &[], "10.0.0.1"),
            ("10.0.0.1", &["203.0.113.9, 198.51.100.7"], "198.51.100.7"),
            ("10.0.0.1", &["203.0.113.9", "198.51.100.7, 10.1.1.1"], "198.51.100.7"),
            ("10.0.0.1", &["203.0.113.9, unknown, 10.1.1.1"], "10.1.1.1"),
            ("10.0.0.1", &["é, 198.51.100.7:4711"], "198.51.100.7"),
            ("::ffff:10.0.0.1", &["::ffff:198.51.100.7"], "198.51.100.7"),
            ("2001:db8::1", &["[2001:db8:5::9]:443"], "2001:db8:5::9"),
            ("2001:db8::2", &["198.51.100.7"], "2001:db8::2"),
        ];
        for (peer, lines, caller) in cases {
            let header =
                |line: &&str| ("x-forwarded-for".parse().unwrap(), line.as_bytes().try_into().unwrap());
            let headers: HeaderMap = lines.iter().map(header).collect();
            assert_eq!(
                proxies.caller(peer.parse().unwrap(), &headers).to_string(),
                caller,
                "{peer} {lines:?}"
            );
        }
    }
}

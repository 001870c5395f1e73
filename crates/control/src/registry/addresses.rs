//! The addresses that nodes and servers advertise.

use std::net::{IpAddr, Ipv6Addr};

use axum::http::Uri;

use crate::refusals::{ServiceResult, require};

const MAX_URL_BYTES: usize = 1024;

pub(super) fn check_host(host: &str) -> ServiceResult<()> {
    let address = host.trim_matches(['[', ']']).parse::<IpAddr>().ok();
    let is_name = host.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-._".contains(&byte));
    let is_host = address.is_some() || (is_name && (1..=253).contains(&host.len()));
    require(is_host, "host must be a host name or an IP address, with no scheme or port")?;
    require(
        !address.is_some_and(|address| address.is_unspecified()),
        format_args!("clients cannot connect to {host}: advertise an address that they can reach"),
    )
}

/// The message leaves the URL out, in case it holds a password.
pub(super) fn check_url(field: &str, url: &str) -> ServiceResult<()> {
    let uri = url.parse::<Uri>().ok().filter(|uri| uri.scheme().is_some() && url.len() <= MAX_URL_BYTES);
    let authority = uri.as_ref().and_then(Uri::authority).filter(|it| !it.as_str().contains('@'));
    require(
        authority.is_some(),
        format_args!("{field} must be a URL such as ws://host:port, with no user name"),
    )?;
    authority.map_or(Ok(()), |authority| check_host(authority.host()))
}

/// Text that means something only to a platform.
pub(super) fn check_opaque(field: &str, text: &str, most_bytes: usize) -> ServiceResult<()> {
    let fits = (1..=most_bytes).contains(&text.len()) && !text.contains(char::is_control);
    require(fits, format_args!("{field} has 1 to {most_bytes} bytes, and no control characters"))
}

pub(super) fn socket_url(host: &str, port: u16) -> String {
    if host.parse::<Ipv6Addr>().is_ok() {
        format!("ws://[{host}]:{port}")
    } else {
        format!("ws://{host}:{port}")
    }
}

//! Opening the port that the settings name, and the URLs by which it is known.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};

use anyhow::{Context, anyhow};
use hexshard_node::{BaseUrl, Identity, Listener, UdpPort};
use tokio::net::TcpListener;

use crate::settings::Settings;

pub(super) async fn listen(settings: &Settings) -> anyhow::Result<(Listener, SocketAddr)> {
    let identity = match settings.tls_cert.clone().zip(settings.tls_key.clone()) {
        Some((chain, key)) => Some(Identity::load(chain.0, key.0).await?),
        None => None,
    };
    let (tcp, address) = bind(settings.listen)?;
    Ok((Listener { tcp, identity }, address))
}

/// A plain port for this process's own use.
pub(super) fn loopback() -> anyhow::Result<(TcpListener, SocketAddr)> {
    bind((Ipv4Addr::LOCALHOST, 0).into())
}

fn bind(wanted: SocketAddr) -> anyhow::Result<(TcpListener, SocketAddr)> {
    let listener = hexshard_node::bind(wanted).map_err(|error| match error.kind() {
        std::io::ErrorKind::AddrInUse => {
            anyhow!(
                "cannot listen on {wanted}: the port is in use; stop what uses it, or pass another --listen"
            )
        }
        _ => anyhow!("cannot listen on {wanted}: {error}"),
    })?;
    let address = listener.local_addr()?;
    Ok((listener, address))
}

pub(super) fn advertised(settings: &Settings, address: SocketAddr) -> anyhow::Result<BaseUrl> {
    let scheme = settings.scheme();
    settings.advertise.clone().or_else(|| format!("{scheme}://{address}").parse().ok()).with_context(|| {
        let (ip, port) = (address.ip(), address.port());
        format!("clients cannot connect to {ip}: add --advertise {scheme}://HOST:{port} with this machine's address")
    })
}

/// Nothing if WebTransport is off, or clients come through a proxy, which would not pass it on.
pub(super) fn udp_port(settings: &Settings, address: SocketAddr, advertise: &BaseUrl) -> Option<UdpPort> {
    let host = advertise.direct_host(address.port());
    if !settings.webtransport || (host.is_none() && settings.advertise_udp.is_none()) {
        return None;
    }
    // A TCP port that the system picked may be taken for UDP, and then any other will do.
    let bound = UdpSocket::bind(address).or_else(|_| UdpSocket::bind(settings.listen));
    let (port, socket) = bound
        .and_then(|socket| Ok((socket.local_addr()?.port(), socket)))
        .inspect_err(|error| tracing::warn!("no WebTransport: cannot listen on UDP {address}: {error}"))
        .ok()?;
    let advertise = match (&settings.advertise_udp, host.unwrap_or_default()) {
        (Some(given), _) => given.0.clone(),
        // A browser would try only one of the addresses that this name has.
        (None, "localhost") if address.is_ipv4() => format!("127.0.0.1:{port}"),
        (None, host) => format!("{host}:{port}"),
    };
    Some(UdpPort { socket, advertise })
}

/// A listener's URL from its own machine.
pub(super) fn reachable(scheme: &str, mut address: SocketAddr) -> anyhow::Result<BaseUrl> {
    match address.ip() {
        IpAddr::V4(ip) if ip.is_unspecified() => address.set_ip(Ipv4Addr::LOCALHOST.into()),
        IpAddr::V6(ip) if ip.is_unspecified() => address.set_ip(Ipv6Addr::LOCALHOST.into()),
        _ => {}
    }
    Ok(format!("{scheme}://{address}").parse()?)
}

//! TLS on Hexshard's own listeners.

use std::fs;

use hexshard_client::{Account, Api};
use hexshard_testbed::services::{Authority, free_port};
use hexshard_testbed::{Cluster, in_time, until};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use super::{browser, build_and_cross, certified_setup};
use crate::scene::*;

fn secure() -> hexshard_testbed::Setup {
    certified_setup().with("tls_cert", "cert.pem").with("tls_key", "key.pem")
}

#[tokio::test]
async fn players_nodes_and_links_all_speak_tls() {
    let (cluster, world) = with_world(Cluster::with_nodes(secure(), &["a", "b"]).await).await;
    assert!(cluster.url.starts_with("https://"));
    let [from, to] = build_and_cross(&cluster.api, &cluster.admin, world).await;
    assert_ne!(from, to);
    let join = cluster.account("Cat").await.join(home(world)).await.unwrap();
    assert!(join.url.starts_with("wss://"), "{}", join.url);
    cluster.setup.spawn(&["health", "--listen", &cluster.url["https://".len()..]]).succeeds().await;

    // Another process finds the authority by the standard variable.
    let bots = cluster.bots("build", world, 2);
    bots.gathered().await;
    assert_eq!(bots.stop().await.joined, 2);
}

#[tokio::test]
async fn serve_hosts_its_world_without_trusting_its_own_certificate() {
    let (cluster, world) = one_process(secure().with_variable("SSL_CERT_FILE", "key.pem")).await;
    assert_eq!(build_and_cross(&cluster.api, &cluster.admin, world).await, ["local", "local"]);
}

#[tokio::test]
async fn links_take_their_own_way_when_a_node_advertises_one() {
    let (mut cluster, world) = with_world(Cluster::with_nodes(setup(), &["a"]).await).await;
    let (door, links) = (hexshard_testbed::Proxy::new().await, hexshard_testbed::Proxy::new().await);
    let (control, advertise) = (cluster.url.clone(), format!("{}/nodes/b", door.url));
    // No node serves /nodes/b/border, so Ann and Bob meet only if the links go the other way.
    let flags = ["--url", &control, "--advertise", &advertise, "--advertise-links", &links.url];
    let node = cluster.start_node_with("b", &flags).await;
    door.forward_to(&node);
    links.forward_to(&node);
    let [from, to] = build_and_cross(&cluster.api, &cluster.admin, world).await;
    assert_ne!(from, to);
}

#[tokio::test]
async fn a_renewed_certificate_is_taken_up_and_a_broken_one_is_not() {
    let (cluster, world) = one_process(secure()).await;
    let (ann, next) = (cluster.player("Ann", world).await, Authority::named("The next authority"));
    let is_signed_by = async |authority| {
        browser(authority).build().unwrap().get(format!("{}/healthz", cluster.url)).send().await.is_ok()
    };
    let renewal = tempfile::tempdir().unwrap();
    let [cert, key] = next.certify(renewal.path());

    fs::copy(cert, cluster.setup.path("cert.pem")).unwrap();
    cluster.control.logs("keeping the old certificate: the key in key.pem is not that of").await;
    assert!(is_signed_by(Authority::shared()).await && !is_signed_by(&next).await);
    fs::copy(key, cluster.setup.path("key.pem")).unwrap();
    until("the new certificate", async || is_signed_by(&next).await).await;
    assert!(!is_signed_by(Authority::shared()).await);
    ann.is_playing().await;
    assert_eq!(ann.reconnections(), 0);
}

#[tokio::test]
async fn a_handshake_that_stalls_loses_its_place_and_plain_http_is_told_so() {
    let setup = secure().with("tls_timeout", "2s").with("max_connections", 1);
    let control = setup.spawn(&["api", "--listen", "127.0.0.1:0"]);
    let url = control.url().await;
    for opening in [&b""[..], b"\x16\x03\x01\x02\x00\x01"] {
        let mut stalled = TcpStream::connect(&url["https://".len()..]).await.unwrap();
        stalled.write_all(opening).await.unwrap();
        assert_eq!(in_time("a hang-up", stalled.read(&mut [0])).await.unwrap_or(0), 0);
    }
    let plain = Api::new(&url.replace("https", "http")).unwrap();
    let failure = Account::guest(&plain, None).await.map(drop).unwrap_err().to_string();
    assert!(failure.contains("use https://"), "{failure}");
    Account::guest(&Api::new(&url).unwrap(), None).await.unwrap();
}

#[tokio::test]
async fn a_node_that_does_not_trust_control_says_why_and_is_not_ready() {
    let cluster = Cluster::with_nodes(secure(), &[]).await;
    let stranger = setup();
    let root = Authority::named("Another authority").write_root(&stranger.path(""));
    let (stranger, listen) =
        (stranger.with_variable("SSL_CERT_FILE", root.display()), format!("127.0.0.1:{}", free_port()));
    let node = stranger.spawn(&["node", "--name", "a", "--url", &cluster.url, "--listen", &listen]);
    node.logs("UnknownIssuer").await;
    fails_with_one_line(&stranger, &["health", "--listen", &listen], "not registered with control").await;
    fails_with_one_line(&stranger, &["keys", "list", "--url", &cluster.url], "SSL_CERT_FILE").await;
}

#[tokio::test]
async fn unusable_files_stop_the_start_with_one_line() {
    let setup = certified_setup();
    fs::create_dir(setup.path("other")).unwrap();
    Authority::shared().certify(&setup.path("other"));
    for (flags, cause) in [
        ("--tls-cert cert.pem", "set both tls_cert and tls_key"),
        ("--tls-cert lost.pem --tls-key key.pem", "cannot read lost.pem"),
        ("--tls-cert key.pem --tls-key cert.pem", "key.pem holds no certificate"),
        ("--tls-cert cert.pem --tls-key cert.pem", "cert.pem holds no private key"),
        ("--tls-cert cert.pem --tls-key other/key.pem", "is not that of the first certificate"),
        ("--trusted-proxies 10.0.0.0/33", "a network such as 10.0.0.0/8"),
    ] {
        let arguments: Vec<_> =
            ["api", "--listen", "127.0.0.1:0"].into_iter().chain(flags.split(' ')).collect();
        fails_with_one_line(&setup, &arguments, cause).await;
    }
    assert!(hexshard_client::trust_authority(&fs::read(setup.path("key.pem")).unwrap()).is_err());
}

//! The recipe in `deploy/nginx`, run by a real nginx.

use std::fs;
use std::net::IpAddr;
use std::process::Command;

use hexshard_client::Api;
use hexshard_testbed::services::{Authority, find_program, free_port};
use hexshard_testbed::{ADMIN_KEY, Cluster, Process, Setup, until};
use serde_json::{Value, json};
use tokio::net::TcpStream;

use super::{browser, build_and_cross, certified_setup, deploy};
use crate::scene::*;

/// Runs `routes.conf` as it is, and `site.conf` with the addresses and paths that an operator would change.
async fn start_nginx(setup: &Setup, port: u16, [control, alpha, beta]: [&str; 3]) -> Process {
    let folder = setup.path("").display().to_string();
    let mut site = fs::read_to_string(deploy("nginx/site.conf")).unwrap();
    for (example, real) in [
        ("listen 443", format!("listen 127.0.0.1:{port}")),
        ("127.0.0.1:7700;", control.replace("http://", "") + ";"),
        ("127.0.0.1:7701;", alpha.replace("http://", "") + ";"),
        ("127.0.0.1:7702;", beta.replace("http://", "") + ";"),
        ("/etc/ssl/hexshard/", folder.clone()),
        ("/var/log/nginx/", folder.clone()),
        ("/etc/nginx/hexshard/", deploy("nginx/")),
    ] {
        assert!(site.contains(example), "{example}");
        site = site.replace(example, &real);
    }
    let scratch =
        ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map(|it| format!("{it}_temp_path {it};"));
    let main = "daemon off; master_process off; pid nginx.pid; error_log stderr; events {}";
    let whole = format!("{main} http {{ access_log off; {}\n{site} }}", scratch.concat());
    fs::write(setup.path("nginx.conf"), whole).unwrap();
    let mut command = Command::new(find_program("nginx", &["/usr/sbin".into()]));
    command.args(["-p", &folder, "-c", "nginx.conf"]);
    let mut nginx = Process::spawn(command, &setup.path("nginx"));
    until("nginx to listen", async || {
        assert_eq!(nginx.status(), None, "{}", nginx.log());
        TcpStream::connect(("127.0.0.1", port)).await.is_ok()
    })
    .await;
    nginx
}

#[tokio::test]
async fn a_player_joins_builds_and_crosses_between_nodes_under_one_name_and_prefix() {
    let setup = certified_setup().with("trusted_proxies", "127.0.0.1");
    let (mut cluster, world) = with_world(Cluster::with_nodes(setup, &[]).await).await;
    let [port, alpha, beta] = [(); 3].map(|()| free_port());
    let (url, [alpha, beta]) =
        (format!("https://localhost:{port}/game"), [alpha, beta].map(|it| format!("127.0.0.1:{it}")));
    let _nginx = start_nginx(&cluster.setup, port, [&cluster.url, &alpha, &beta]).await;
    let mut nodes = Vec::new();
    for (name, listen) in [("alpha", &alpha), ("beta", &beta)] {
        let advertise = format!("{url}/nodes/{name}");
        let flags = ["node", "--name", name, "--listen", listen, "--url", &url, "--advertise", &advertise];
        // So the crossing is between a WebSocket through nginx and WebTransport round it.
        let udp = if name == "alpha" { vec!["--advertise-udp", listen.as_str()] } else { Vec::new() };
        nodes.push(cluster.setup.spawn(&[&flags[..], &udp[..]].concat()));
        until("a node to register", async || cluster.admin.node_id(name).await.is_some()).await;
    }
    cluster.api = Api::new(&url).unwrap();
    let [from, to] = build_and_cross(&cluster.api, &cluster.admin, world).await;
    assert_ne!(from, to);

    let browser = browser(Authority::shared()).local_address(IpAddr::from([127, 0, 0, 7])).build().unwrap();
    let get = async |path: &str| browser.get(format!("{url}{path}")).send().await.unwrap();
    assert_eq!(get("").await.headers()["location"], "/game/");
    assert_eq!(get("/console").await.headers()["location"], "console/");
    assert_eq!(get("/nodes/gamma/play").await.status(), 404);
    assert_eq!(get("/nodes/alpha/border").await.status(), 401);
    assert_eq!(get("/nodes/alpha/play?VisitToken=hush").await.status(), 400);
    let offered: Value = get("/nodes/alpha/play/transports").await.json().await.unwrap();
    assert_eq!(offered["webtransport"]["url"], format!("https://{alpha}/play"));
    let withheld: Value = get("/nodes/beta/play/transports").await.json().await.unwrap();
    assert_eq!(withheld, json!({ "webtransport": null }));

    // Past nginx's own default limit, so it is Hexshard that refuses.
    let large =
        browser.post(format!("{url}/api/auth/guest")).body(vec![b' '; 1100 << 10]).send().await.unwrap();
    assert_eq!(large.json::<Value>().await.unwrap()["error"], "too_large");

    // Through nginx or round it, the caller cannot choose the address that is recorded.
    for base in [&url, &cluster.url] {
        let request = browser.post(format!("{base}/api/admin/worlds")).bearer_auth(ADMIN_KEY);
        request.header("x-forwarded-for", "192.0.2.1").json(&json!({ "name": base })).send().await.unwrap();
    }
    let log: Value = cluster.admin.get("/api/admin/log").await;
    assert_eq!([&log["entries"][0]["address"], &log["entries"][1]["address"]], ["127.0.0.7"; 2]);

    let access = fs::read_to_string(cluster.setup.path("hexshard.log")).unwrap();
    assert!(access.contains("GET /game/nodes/alpha/play\" 400") && !access.contains("hush"), "{access}");
}

//! What holds for every route: credentials, errors, limits and the description.

use std::collections::HashSet;

use hexshard_protocol::Code;
use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::*;

pub(crate) fn operations(description: &Value) -> Vec<(Method, String, &Value)> {
    let paths = description["paths"].as_object().unwrap().iter();
    let of_path = paths.flat_map(|(path, item)| item.as_object().unwrap().iter().map(move |it| (path, it)));
    of_path.map(|(path, (method, it))| (method.to_uppercase().parse().unwrap(), path.clone(), it)).collect()
}

#[tokio::test]
async fn the_committed_description_is_current_and_complete() {
    let cluster = Cluster::start().await;
    let text =
        cluster.anyone.request(Method::GET, "/openapi.json").send().await.unwrap().text().await.unwrap();
    let file = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/openapi.json");
    if std::env::var_os("UPDATE_FIXTURES").is_some() {
        std::fs::write(file, &text).unwrap();
    }
    assert!(
        std::fs::read_to_string(file).unwrap() == text,
        "docs/openapi.json is stale: set UPDATE_FIXTURES=1"
    );

    let description: Value = serde_json::from_str(&text).unwrap();
    let mut ids = HashSet::new();
    for (_, path, operation) in operations(&description) {
        assert!(ids.insert(operation["operationId"].as_str().unwrap()), "{path} repeats an operation id");
        assert!(operation["responses"]["200"]["content"].is_object(), "{path} has no reply");
    }
    for reference in text.split("\"#/components/schemas/").skip(1) {
        let name = reference.split('"').next().unwrap();
        assert!(description["components"]["schemas"][name].is_object(), "schema {name} is missing");
    }
}

#[tokio::test]
async fn each_route_opens_to_exactly_the_credentials_that_it_names() {
    let cluster = Cluster::start().await;
    let wrong = cluster.anyone.with("not-a-key");
    let description = cluster.anyone.read("/openapi.json").await;
    let guarded = operations(&description).into_iter().filter(|(_, _, it)| it["security"][0].is_object());
    let guarded: Vec<_> = guarded.collect();
    assert!(guarded.len() > 30);
    for (number, (method, path, operation)) in guarded.into_iter().enumerate() {
        // Some routes end the login that calls them, and some refuse a guest.
        let player = crate::land::registered(&cluster, &format!("Caller {number}")).await;
        let path = path.replace("{id}", "x").replace("{name}", "x");
        let status =
            async |api: &Api| api.request(method.clone(), &path).send().await.unwrap().status().as_u16();
        assert_eq!((status(&cluster.anyone).await, status(&wrong).await), (401, 401), "{path}");
        for (name, api) in [("player", &player.api), ("server", &cluster.servers), ("admin", &cluster.admin)]
        {
            let named = operation["security"].as_array().unwrap().iter().any(|it| it.get(name).is_some());
            let status = status(api).await;
            assert!(
                if named { ![401, 403].contains(&status) } else { status == 403 },
                "{name} at {path}: {status}"
            );
        }
    }
}

#[tokio::test]
async fn every_kind_of_bad_request_gets_a_named_refusal() {
    let cluster = Cluster::start().await;
    let get = async |path| code(cluster.anyone.get::<Value>(path).await);
    assert_eq!(get("/api/nothing/here").await, Code::NotFound);
    assert_eq!(get("/api/auth/guest").await, Code::MethodNotAllowed);
    assert_eq!(get("/api/worlds/w9/hexes").await, Code::NotFound);
    assert_eq!(get("/api/worlds/%27%3B--/hexes").await, Code::NotFound);
    assert_eq!(get("/api/worlds/%FF/hexes").await, Code::BadRequest);
    for query in ["x=NaN&z=0", "x=0&z=inf", "x=1e300&z=0", "x=east&z=0", "x=0"] {
        assert_eq!(
            code(cluster.anyone.get::<Value>(&format!("/api/worlds/w1/locate?{query}")).await),
            Code::BadRequest
        );
    }
    for path in ["/api/worlds?limit=51", "/api/worlds?limit=0", "/api/worlds?page=0", "/api/worlds?page=-1"] {
        assert_eq!(get(path).await, Code::BadRequest, "{path}");
    }
    let far_page = cluster.anyone.read(&format!("/api/worlds?page={}", u64::MAX)).await;
    assert_eq!(far_page["worlds"], json!([]));

    let post = async |api: &Api, path, body: Vec<u8>| {
        answer::<Value>(api.request(Method::POST, path).body(body)).await
    };
    for body in [&b"{\"name\":"[..], b"\xff\xfe", b"{\"name\": 7}", &[b'['; 100_000]] {
        assert_eq!(code(post(&cluster.anyone, "/api/auth/guest", body.into()).await), Code::BadRequest);
    }
    let padded = |bytes: usize| [&b"{}"[..], &vec![b' '; bytes - 2]].concat();
    assert!(post(&cluster.anyone, "/api/auth/guest", padded(1 << 20)).await.is_ok());
    let refusal = post(&cluster.anyone, "/api/auth/guest", padded((1 << 20) + 1)).await.unwrap_err();
    assert!(refusal.code == Code::TooLarge && refusal.message.contains("1048576"), "{refusal}");
    let commit = "/api/zones/servers/commit";
    assert_eq!(code(post(&cluster.servers, commit, padded(2 << 20)).await), Code::BadRequest);
    assert_eq!(code(post(&cluster.servers, commit, padded((16 << 20) + 1)).await), Code::TooLarge);
    assert_eq!(cluster.anyone.read("/readyz").await["status"], "ok");
}

#[tokio::test]
async fn one_address_is_limited_in_logins_and_in_unused_seats() {
    let cluster = Cluster::with(|settings| {
        settings.rate_limits = true;
        (settings.limits.logins_per_address_minute, settings.limits.seats_per_address) = (3, 2);
    })
    .await;
    let (server, guests) = (cluster.server(HOME).await, cluster.guests(3).await);
    assert_eq!(code(cluster.anyone.send("/api/auth/guest", json!({})).await), Code::RateLimited);

    let first = guests[0].join(HOME).await.unwrap();
    guests[1].join(HOME).await.unwrap();
    guests[1].join(HOME).await.unwrap();
    assert_eq!(code(guests[2].join(HOME).await), Code::RateLimited);
    server.redeem(&first.visit_token, "a").await.unwrap();
    guests[2].join(HOME).await.unwrap();
}

#[tokio::test]
async fn only_listed_origins_may_call_from_a_page() {
    let cluster =
        Cluster::with(|settings| settings.cors_origins = vec!["https://Game.example/".into()]).await;
    let allowed = async |method, origin| {
        let request = cluster.anyone.request(method, "/api/me").header("Origin", origin);
        let response = request.header("Access-Control-Request-Method", "GET").send().await.unwrap();
        (response.status().as_u16(), response.headers().contains_key("access-control-allow-origin"))
    };
    assert_eq!(allowed(Method::OPTIONS, "https://game.example").await, (200, true));
    assert_eq!(allowed(Method::GET, "https://game.example").await, (401, true));
    assert!(!allowed(Method::OPTIONS, "https://other.example").await.1);
}

#[tokio::test]
async fn metrics_follow_the_cluster() {
    let cluster = Cluster::start().await;
    let mut server = cluster.node("a\"b").await.host(HOME).await;
    let [ann] = cluster.fill(&server).await;
    server.act(place(ann, above_ground(1))).await.unwrap();
    let text = cluster.admin.request(Method::GET, "/metrics").send().await.unwrap().text().await.unwrap();
    for line in [
        "hexshard_players 1",
        r#"hexshard_node_tick_seconds{node="a\"b"} 0.0025"#,
        r#"hexshard_commit_actions_total{outcome="applied"} 1"#,
        r#"hexshard_http_requests_total{route="/api/zones/{id}/join",status="200"} 1"#,
    ] {
        assert!(text.lines().any(|it| it == line), "no {line} in\n{text}");
    }
}

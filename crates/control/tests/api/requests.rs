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

#[track_caller]
fn assert_names(answer: ApiResult<Value>, field: &str) {
    let refusal = answer.expect_err(field);
    assert!(refusal.code == Code::BadRequest && refusal.message.contains(field), "{field}: {refusal}");
}

#[tokio::test]
async fn a_write_with_a_field_that_it_would_ignore_is_refused_and_does_nothing() {
    let cluster = Cluster::start().await;
    let ann = cluster.guest().await;
    for order in ["ban", "mute"] {
        assert_names(
            cluster.order(ann.id, order, json!({"expires": "2030-01-01T00:00:00Z"})).await,
            "expires",
        );
        assert_names(cluster.order(ann.id, &format!("{order}?days=3"), json!({})).await, "days");
    }
    let blocks = json!({"blocks": [{"x": 0, "y": 40, "z": 0, "type": 1, "facing": "up"}]});
    assert_names(cluster.admin.send(&format!("/api/admin/zones/{HOME}/blocks"), blocks).await, "facing");
    let world = json!({"name": "Flat", "terrain": {"generator": "flat", "height": 32, "depth": 3}});
    assert_names(cluster.admin.send("/api/admin/worlds", world).await, "depth");
    let mut game = json!(crate::game::bundle());
    game["manifest"]["movement"]["swim"] = json!(2);
    assert_names(answer(cluster.admin.request(Method::PUT, "/api/admin/game").json(&game)).await, "swim");
    let sign_up = json!({"name": "Bob", "password": "correct horse"});
    assert_names(cluster.anyone.send("/api/auth/guest", sign_up).await, "password");
    let deletion = ann.api.request(Method::DELETE, "/api/me").json(&json!({"dry_run": true}));
    assert_names(answer(deletion).await, "dry_run");

    let players = &cluster.admin.read("/api/admin/players").await["players"];
    assert_eq!(players.as_array().unwrap().len(), 1);
    assert_eq!((&players[0]["banned"], &players[0]["muted"]), (&json!(false), &json!(false)));
}

#[tokio::test]
async fn every_write_of_players_and_operators_refuses_unknown_fields_and_the_server_api_ignores_them() {
    let cluster = Cluster::start().await;
    let (ann, description) = (cluster.guest().await, cluster.anyone.read("/openapi.json").await);
    let mut tried = 0;
    for (method, template, operation) in operations(&description) {
        let takes = |name| operation["security"].as_array().unwrap().iter().any(|it| it.get(name).is_some());
        if method == Method::GET || takes("server") {
            continue;
        }
        let api = if takes("admin") { &cluster.admin } else { &ann.api };
        let id = [("/worlds/", "w1"), ("/players/", "p1"), ("/sub-zones/", "u1"), ("/groups/", "c1")];
        let id = id.iter().find(|(subject, _)| template.contains(subject)).map_or("z1", |(_, id)| id);
        let path = template.replace("{id}", id).replace("{player}", "p1").replace("{role}", "r1");
        assert_names(answer(api.request(method.clone(), &format!("{path}?surplus=1"))).await, "surplus");
        let content = &operation["requestBody"]["content"];
        if content.is_null() || content["application/json"].is_object() {
            assert_names(answer(api.request(method, &path).json(&json!({"surplus": 1}))).await, "surplus");
        }
        tried += 1;
    }
    assert!(tried > 40);

    let node = json!({"name": "alpha", "url": "ws://127.0.0.1:9", "surplus": 1});
    cluster.admin.send("/api/nodes/register?surplus=1", node).await.unwrap();
    register(&cluster.servers, HOME, json!({"surplus": 1})).await.unwrap();
    cluster.servers.send("/api/zones/servers/batch", json!({"calls": [], "surplus": 1})).await.unwrap();
    cluster.anyone.read("/api/worlds?surplus=1").await;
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

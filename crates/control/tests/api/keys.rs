//! Issued server keys and signing keys, at two processes that share a store.

use std::time::Duration;

use hexshard_control::backup;
use hexshard_protocol::api::{
    Action, Channel, IssuedServerKey, Login, Mail, Me, Operation, Recipient, Registered,
};
use hexshard_protocol::{Code, GameState, ZoneId};
use hexshard_world::Block;
use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::*;
use crate::storage::restored;

const ISSUE: &str = "/api/admin/server-keys";
const ROTATE: &str = "/api/admin/signing-keys/rotate";

pub(crate) async fn issue(cluster: &Cluster, scope: Value) -> IssuedServerKey {
    cluster.admin.post(ISSUE, json!({"name": "Arena", "scope": scope})).await.unwrap()
}

/// Every row of the store, as a backup has it.
pub(crate) async fn stored_text(cluster: &Cluster) -> String {
    let file = cluster.folder.path().join("backup");
    backup(cluster.stores(), &file).await.unwrap();
    let bytes = std::fs::read(file).unwrap();
    let rows = zstd::decode_all(bytes.splitn(2, |&byte| byte == b'\n').last().unwrap()).unwrap();
    String::from_utf8_lossy(&rows).into()
}

/// Two processes on one durable store.
async fn pair(key_notice: Duration) -> (Cluster, Cluster) {
    let first = Cluster::with(|settings| settings.timings.key_notice = key_notice).await;
    let second = first.beside().await;
    (first, second)
}

fn kid(token: &str) -> Value {
    json!(jsonwebtoken::decode_header(token).unwrap().kid)
}

async fn published(cluster: &Cluster) -> Vec<Value> {
    let set = cluster.anyone.read("/.well-known/jwks.json").await;
    set["keys"].as_array().unwrap().iter().map(|key| key["kid"].clone()).collect()
}

#[tokio::test]
async fn a_key_for_one_hex_reaches_no_further_than_its_world() {
    let cluster = Cluster::start().await;
    cluster.admin.send("/api/admin/worlds", json!({"name": "Second"})).await.unwrap();
    let (abroad, node) = ("w2_0_0".parse::<ZoneId>().unwrap(), cluster.node("alpha").await);
    let api = cluster.anyone.with(&issue(&cluster, json!({"zone": HOME})).await.secret);
    let links = json!({"link_url": "ws://127.0.0.1:9/border"});
    for (zone, more) in [(EAST, json!({})), (HOME, links), (HOME, json!({"node_id": node.id}))] {
        assert_eq!(code(register(&api, zone, more).await), Code::Forbidden);
    }
    let mut home = register(&api, HOME, json!({})).await.unwrap();
    let (east, far) = (node.host(EAST).await, cluster.server(abroad).await);
    let ([ann], [bob]) = (cluster.fill(&home).await, cluster.fill(&east).await);

    let post = |to, mail| action(ann, [Operation::Post { to, mail }]);
    let (game, to_bob) = (Mail::Game(GameState(json!("crate"))), Recipient::Player(bob.player_id));
    let partner = Some(Registered { server_id: east.id, epoch: east.epoch });
    for beyond in [
        post(to_bob.clone(), Mail::grant(Block::GOLD.into(), 1)),
        post(to_bob.clone(), Mail::Mute { muted: true }),
        post(Recipient::Zone(abroad), game.clone()),
        Action { partner, ..place(bob, above_ground(1)) },
        cross(ann, &far),
        action(
            ann,
            [Operation::PaySeller { seller: bob.player_id, amount: 1.into(), subject: None, notice: None }],
        ),
        action(ann, [Operation::Publish { topic: "news".into(), data: GameState::default() }]),
        action(ann, [Operation::Speak { channel: Channel::World, from: None, text: "hello".into() }]),
    ] {
        assert_eq!(home.act(beyond).await, Err(Code::Forbidden));
    }
    assert_eq!(home.act(post(to_bob, game.clone())).await, Err(Code::NotHeld));
    for within in [
        place(ann, above_ground(1)),
        post(Recipient::Player(ann.player_id), game.clone()),
        post(Recipient::Zone(EAST), game),
        cross(ann, &east),
    ] {
        home.act(within).await.unwrap();
    }

    let world = cluster.anyone.with(&issue(&cluster, json!({"world": "w1"})).await.secret);
    for (server, is_let_in) in [(home.id, true), (east.id, false), (far.id, false)] {
        let answer = world.send("/api/zones/servers/load", json!({"server_id": server})).await;
        assert_eq!(answer.err().map(|refusal| refusal.code), (!is_let_in).then_some(Code::Forbidden));
    }
    assert_eq!(code(world.get::<Value>(&format!("/api/events?node_id={}", node.id)).await), Code::Forbidden);

    register(&cluster.servers, "w2_1_0".parse().unwrap(), json!({"instance": "theirs"})).await.unwrap();
    assert_eq!(code(register(&world, hex(0, 1), json!({"instance": "theirs"})).await), Code::Forbidden);
    let calls = json!([
        {"call": "heartbeat", "body": {"server_id": home.id, "player_count": 0}},
        {"call": "deregister", "body": {"server_id": far.id}},
        {"call": "attach", "body": {"instance": "theirs"}},
        {"call": "admit", "body": {"platform": "roblox", "user_id": "1", "world_id": "w1"}},
    ]);
    let batch = world.send("/api/zones/servers/batch", json!({"calls": calls})).await.unwrap();
    assert_eq!([0, 1, 2, 3].map(|at| batch["replies"][at]["status"].as_u64().unwrap()), [200, 403, 403, 403]);
    cluster.assert_sound().await;
}

#[tokio::test]
async fn a_revocation_holds_at_every_process_and_in_a_backup() {
    let (first, second) = pair(Duration::ZERO).await;
    let (doomed, spared) =
        (issue(&first, json!({"world": "w1"})).await, issue(&first, json!({"zone": EAST})).await);
    let server = register(&second.anyone.with(&doomed.secret), HOME, json!({})).await.unwrap();
    let mut events = server.events().await;
    let revoke =
        || answer::<Value>(first.admin.request(Method::DELETE, &format!("{ISSUE}/{}", doomed.key.id)));
    let revoked = revoke().await.unwrap();
    assert_eq!(code(server.report(0, "active").await), Code::Unauthorized);
    assert_eq!(events.next().await, None);
    assert_eq!(revoke().await.unwrap(), revoked);
    assert_eq!(second.admin.read(ISSUE).await["keys"], json!([spared.key, revoked]));

    let file = first.folder.path().join("backup");
    backup(first.stores(), &file).await.unwrap();
    let copy = restored(&file).await;
    assert_eq!(code(register(&copy.anyone.with(&doomed.secret), HOME, json!({})).await), Code::Unauthorized);
    register(&copy.anyone.with(&spared.secret), EAST, json!({})).await.unwrap();
    assert_eq!(published(&copy).await, published(&first).await);
}

#[tokio::test]
async fn a_retry_gets_the_same_secret_which_the_store_does_not_hold() {
    let cluster = Cluster::start().await;
    let ask = |scope| cluster.admin.send_keyed("once", ISSUE, json!({"name": "Arena", "scope": scope}));
    assert_eq!(code(ask(json!({"world": "w9"})).await), Code::NotFound);
    assert_eq!(code(ask(json!({"zone": "w1_99_0"})).await), Code::NotFound);
    assert_eq!(code(ask(json!("everything")).await), Code::BadRequest);
    let issued = ask(json!({"zone": HOME})).await.unwrap();
    assert_eq!(ask(json!({"zone": HOME})).await.unwrap(), issued);
    assert_eq!(cluster.admin.read(ISSUE).await["keys"], json!([issued["key"]]));

    let rows = stored_text(&cluster).await;
    assert!(rows.contains("Arena") && !rows.contains(issued["secret"].as_str().unwrap()));
}

#[tokio::test]
async fn a_new_signing_key_is_published_to_all_before_it_signs() {
    let (first, second) = pair(PATIENCE * 9).await;
    let old = published(&second).await.remove(0);
    for _ in 0..2 {
        let keys = first.admin.send_keyed("once", ROTATE, json!({})).await.unwrap()["keys"].take();
        assert_eq!(
            [&keys[0]["signing"], &keys[1]["signing"], &keys[1]["expires_at"]],
            [&json!(true), &json!(false), &Value::Null]
        );
        assert_eq!(published(&second).await, [old.clone(), keys[1]["kid"].clone()]);
    }
    assert_eq!(kid(&second.guest().await.login.token), old);
    for _ in 2..16 {
        first.admin.send(ROTATE, json!({})).await.unwrap();
    }
    assert_eq!(code(first.admin.send(ROTATE, json!({})).await), Code::LimitReached);
}

#[tokio::test]
async fn tokens_of_both_keys_work_at_both_processes_until_the_old_is_revoked() {
    let (first, second) = pair(Duration::ZERO).await;
    let (home, ann) = (first.server(HOME).await, first.guest().await);
    let early = ann.join(HOME).await.unwrap().visit_token;
    first.admin.send(ROTATE, json!({})).await.unwrap();
    let bob = first.guest().await;
    let late = bob.join(HOME).await.unwrap().visit_token;
    assert!(kid(&early) != kid(&late) && kid(&ann.login.token) != kid(&bob.login.token));
    let unused = first.guest().await.join(HOME).await.unwrap().visit_token;
    let (home, ann) = (home.at(&second), ann.at(&second));
    for (token, player) in [(late, &bob.at(&second)), (early, &ann)] {
        home.redeem(&token, "socket").await.unwrap();
        player.api.get::<Me>("/api/me").await.unwrap();
    }

    first.admin.send(ROTATE, json!({"revoke_old": true})).await.unwrap();
    until("the old token is refused", async || ann.api.get::<Me>("/api/me").await.is_err()).await;
    assert_eq!(code(home.redeem(&unused, "socket").await), Code::TokenInvalid);
    let refresh = json!({"refresh_token": ann.login.refresh_token});
    let renewed: Login = second.anyone.post("/api/auth/refresh", refresh).await.unwrap();
    first.anyone.with(&renewed.token).get::<Me>("/api/me").await.unwrap();
}

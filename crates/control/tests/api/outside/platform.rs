//! What a platform such as Roblox needs: its own users, plain cells, and few requests.

use std::collections::BTreeSet;

use futures_util::future::join_all;
use hexshard_protocol::Code;
use hexshard_protocol::api::{Admitted, Cells, Passage};
use hexshard_world::Block;

use super::*;

async fn admit(cluster: &Cluster, platform: &str, user: &str) -> ApiResult<Admitted> {
    call(
        cluster,
        "admit",
        json!({"platform": platform, "user_id": user, "name": "Builder", "world_id": "w1"}),
    )
    .await
}

#[tokio::test]
async fn a_platforms_user_gets_one_account_and_is_sent_where_they_belong() {
    let cluster = external(|_| {}).await;
    let first = join_all((0..8).map(|_| admit(&cluster, "roblox", "9007199254740993"))).await;
    let first: Vec<_> = first.into_iter().map(Result::unwrap).collect();
    let Admitted { player_id, token, passage } = first[0].clone();
    assert!(first.iter().all(|it| it.player_id == player_id));
    assert!(
        matches!(passage, Passage::Waiting { zone_id: HOME, reason, .. } if reason.code == Code::NoServer)
    );
    assert_eq!(cluster.anyone.with(&token).read("/api/me").await["name"], "Builder");
    assert_ne!(admit(&cluster, "steam", "9007199254740993").await.unwrap().player_id, player_id);
    let export = cluster.anyone.with(&token).read("/api/me/export").await;
    assert_eq!(export["identity"], json!({"issuer": "roblox", "subject": "9007199254740993"}));

    let home = cluster.server(HOME).await;
    let passage = admit(&cluster, "roblox", "9007199254740993").await.unwrap().passage;
    let Passage::Granted { to, tickets } = passage else { panic!("{passage:?}") };
    assert_eq!(to.server_id, home.id);
    assert_eq!(redeem(&home, &tickets[0].visit_token).await.unwrap().player.player_id, player_id);

    cluster.order(player_id, "ban", json!({})).await.unwrap();
    assert_eq!(code(admit(&cluster, "roblox", "9007199254740993").await), Code::Banned);
    assert_eq!(code(admit(&cluster, "Roblox!", "1").await), Code::BadRequest);
    assert_eq!(code(admit(&cluster, "roblox", "").await), Code::BadRequest);
    cluster.assert_sound().await;
}

#[tokio::test]
async fn a_zones_edits_come_as_pages_of_plain_numbers() {
    let cluster = external(|_| {}).await;
    let built = (0..24_000).map(|n| [n % 200 - 100, GROUND, n / 200 - 60, Block::BRICK.0.into()]);
    let expected: BTreeSet<[i32; 4]> = built.chain([[0, GROUND - 1, 0, 0]]).collect();
    let blocks: Vec<_> =
        expected.iter().map(|[x, y, z, block]| json!({"x": x, "y": y, "z": z, "type": block})).collect();
    cluster.admin.send(&format!("/api/admin/zones/{HOME}/blocks"), json!({"blocks": blocks})).await.unwrap();

    let home = cluster.server(HOME).await;
    let first: Cells = home.call("cells", json!({})).await.unwrap();
    let second: Cells = home.call("cells", json!({"from": first.next.unwrap()})).await.unwrap();
    assert_eq!((second.next, first.block_count, first.hex.unwrap().hex_radius), (None, 24_001, 256));
    let mut found = [first.cells, second.cells].concat();
    found.sort_unstable();
    assert!(found.into_iter().eq(expected));
}

#[tokio::test]
async fn a_batch_answers_each_call_as_if_it_had_come_alone() {
    let cluster = external(|_| {}).await;
    let home = cluster.server(HOME).await;
    let calls = json!([
        {"call": "claim", "body": {"zone_id": EAST}, "key": "once"},
        {"call": "heartbeat", "body": {"server_id": "s999", "player_count": 0}},
        {"call": "sync", "body": []},
        {"call": "claim", "body": {"zone_id": EAST}, "key": "once"},
        {"call": "heartbeat", "body": {"server_id": home.id, "player_count": 0}},
    ]);
    let replies = call::<Value>(&cluster, "batch", json!({"calls": calls})).await.unwrap()["replies"].take();
    let statuses: Vec<_> = replies.as_array().unwrap().iter().map(|reply| reply["status"].clone()).collect();
    assert_eq!(statuses, [200, 410, 400, 200, 200]);
    assert_eq!((&replies[3], replies[1]["body"]["error"].as_str()), (&replies[0], Some("server_gone")));

    let too_many = vec![calls[4].clone(); 257];
    assert_eq!(code(call::<Value>(&cluster, "batch", json!({"calls": too_many})).await), Code::TooLarge);
}

#[tokio::test]
async fn a_platforms_user_is_no_guest_and_cannot_shed_a_ban() {
    let cluster = external(|_| {}).await;
    let Admitted { player_id, token, .. } = admit(&cluster, "roblox", "1").await.unwrap();
    let api = cluster.anyone.with(&token);
    assert_eq!(api.read("/api/me").await["guest"], false);
    assert_eq!(
        code(api.send("/api/me/upgrade", json!({"password": "a lasting one"})).await),
        Code::BadRequest
    );

    cluster.order(player_id, "ban", json!({})).await.unwrap();
    assert_eq!(code(answer::<Value>(api.request(reqwest::Method::DELETE, "/api/me")).await), Code::Banned);
    assert_eq!(code(admit(&cluster, "roblox", "1").await), Code::Banned);
}

//! Buying, changing, giving away and archiving.

use futures_util::future::join_all;
use hexshard_protocol::api::Space;

use super::*;
use crate::harness::{HOME, code, register, release};

#[tokio::test]
async fn each_tier_has_its_price_size_and_block_limit() {
    let cluster = Cluster::start().await;
    let ann = cluster.guest().await;
    let tiers = [
        ("plot", 100, [64, 64, 64], 10_000),
        ("district", 500, [256, 128, 256], 100_000),
        ("region", 2500, [1024, 256, 1024], 500_000),
        ("realm", 10_000, [4096, 512, 4096], 2_000_000),
    ];
    for (x, (tier, price, size, limit)) in tiers.into_iter().enumerate() {
        let wanted = json!({"size_tier": tier, "coord_x": x});
        fund(&cluster, &ann, price - 1).await;
        assert_eq!(code(buy(&ann, wanted.clone()).await), Code::InsufficientCredits);
        fund(&cluster, &ann, 1).await;
        let loaded = cluster.server(buy(&ann, wanted).await.unwrap()).await.load().await;
        assert!(matches!(loaded.space, Space::Owned { size: found, .. } if found == size));
        assert_eq!((loaded.block_limit, loaded.block_count, credits(&ann).await), (limit, 0, 0));
        assert_eq!(cluster.anyone.read("/api/tiers").await["tiers"][x]["price"], price);
    }
    cluster.assert_sound().await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn of_buyers_who_race_for_a_coordinate_one_gets_it_and_the_rest_pay_nothing() {
    let cluster = Cluster::start().await;
    let buyers = cluster.guests(8).await;
    join_all(buyers.iter().map(|buyer| fund(&cluster, buyer, 100))).await;
    let results = join_all(buyers.iter().map(|buyer| buy(buyer, json!({})))).await;
    assert_eq!(results.iter().flatten().count(), 1);
    for (buyer, result) in buyers.iter().zip(results) {
        let expected = if result.is_ok() { (None, 0) } else { (Some(Code::Occupied), 100) };
        assert_eq!((result.err().map(|refusal| refusal.code), credits(buyer).await), expected);
    }
    cluster.assert_sound().await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn the_same_credits_spent_many_times_at_once_buy_one_zone() {
    let cluster = Cluster::start().await;
    let ann = cluster.guest().await;
    fund(&cluster, &ann, 150).await;
    let results = join_all((0..8).map(|x| buy(&ann, json!({"coord_x": x})))).await;
    let refusals: Vec<_> = results.into_iter().filter_map(Result::err).map(|refusal| refusal.code).collect();
    assert_eq!((refusals, credits(&ann).await), (vec![Code::InsufficientCredits; 7], 50));
    assert_eq!(ann.api.read("/api/zones").await["pagination"]["total"], 1);
    cluster.assert_sound().await;
}

#[tokio::test]
async fn a_retried_purchase_is_paid_once() {
    let cluster = Cluster::start().await;
    let ann = cluster.guest().await;
    fund(&cluster, &ann, 200).await;
    let first = ann.api.send_keyed("key", "/api/zones", order(json!({}))).await.unwrap();
    assert_eq!(ann.api.send_keyed("key", "/api/zones", order(json!({}))).await.unwrap(), first);
    let other = ann.api.send_keyed("key", "/api/zones", order(json!({"coord_x": 1}))).await;
    assert_eq!((code(other), credits(&ann).await), (Code::KeyReused, 100));
}

#[tokio::test]
async fn a_bad_order_or_edit_is_refused_by_name_and_changes_nothing() {
    let plot = Plot::new(json!({"coord_x": 5})).await;
    let Plot { cluster, owner, .. } = &plot;
    fund(cluster, owner, 100).await;
    let before = owner.api.read("/api/zones").await;
    for (bad, refusal) in [
        (json!({"name": "x"}), Code::BadRequest),
        (json!({"name": "x".repeat(65)}), Code::BadRequest),
        (json!({"description": "x".repeat(1001)}), Code::BadRequest),
        (json!({"description": "a\u{0}b"}), Code::BadRequest),
        (json!({"size_tier": "galaxy"}), Code::BadRequest),
        (json!({"coord_x": 1.5}), Code::BadRequest),
        (json!({"coord_y": i32::MIN}), Code::BadRequest),
        (json!({"visibility": "secret"}), Code::BadRequest),
        (json!({"max_players": 0}), Code::BadRequest),
        (json!({"max_players": -1}), Code::BadRequest),
        (json!({"owner_id": "p9"}), Code::BadRequest),
        (json!({"name": "Renamed", "settings": {"spawn": [0, 64, 0]}}), Code::OutOfBounds),
    ] {
        assert_eq!(code(buy(owner, bad.clone()).await), refusal, "{bad}");
        assert_eq!(code(plot.patch(owner, bad.clone()).await), refusal, "{bad}");
    }
    assert_eq!(code(plot.patch(owner, json!({"textures": {"0": "none"}})).await), Code::UnknownBlock);
    assert_eq!(code(plot.patch(owner, json!({"textures": {"1": "none"}})).await), Code::BadTexture);
    assert_eq!((owner.api.read("/api/zones").await, credits(owner).await), (before, 100));
}

#[tokio::test]
async fn another_players_zone_cannot_be_changed() {
    let plot = Plot::new(json!({})).await;
    let (eve, ann) = (plot.cluster.guest().await, plot.member(&["builder"]).await);
    let (member, about_ann) = (format!("/members/{}", ann.id), json!({"player_id": ann.id}));
    let attempts = [
        (Method::PATCH, "".into(), json!({"name": "Mine"})),
        (Method::DELETE, "".into(), json!({})),
        (Method::POST, "/transfer".into(), json!({"player_id": eve.id})),
        (Method::PUT, format!("/members/{}", eve.id), json!({"roles": ["admin"]})),
        (Method::DELETE, member, json!({})),
        (Method::POST, "/roles".into(), json!({"name": "Mine", "permissions": []})),
        (Method::PUT, format!("/invites/{}", eve.id), json!({})),
        (Method::PUT, format!("/bans/{}", ann.id), json!({})),
        (Method::PUT, format!("/mutes/{}", ann.id), json!({})),
        (Method::POST, "/kick".into(), about_ann.clone()),
        (Method::POST, "/rollback".into(), about_ann),
        (Method::GET, "/members".into(), json!({})),
        (Method::GET, "/placer?x=0&y=0&z=0".into(), json!({})),
    ];
    let server = plot.server().await;
    for (visibility, refusal) in [("public", Code::Forbidden), ("private", Code::NotFound)] {
        plot.patch(&plot.owner, json!({"visibility": visibility})).await.unwrap();
        let version = terms_after(&server, 0).await.unwrap().version;
        for (method, path, body) in attempts.clone() {
            assert_eq!(code(call(&eve.api, method, &plot.path(&path), body).await), refusal, "{path}");
        }
        assert_eq!(terms_after(&server, version).await, None);
    }
    assert_eq!(
        code(call(&eve.api, Method::DELETE, &format!("/api/zones/{HOME}"), json!({})).await),
        Code::NotFound
    );
}

#[tokio::test]
async fn an_edit_changes_what_it_names_and_an_operators_is_logged() {
    let plot = Plot::new(json!({"description": "Quiet"})).await;
    let server = plot.server().await;
    let edit = json!({"name": "Arena", "settings": {"pvp": true, "spawn": [1, 2, 3]}});
    let zone = call(&plot.cluster.admin, Method::PATCH, &plot.path(""), edit).await.unwrap();
    assert_eq!((&zone["name"], &zone["description"]), (&json!("Arena"), &json!("Quiet")));
    let settings = terms_after(&server, 1).await.unwrap().settings;
    assert_eq!((settings.pvp, settings.flight, settings.spawn), (true, true, BlockPos::new(1, 2, 3)));
    assert_eq!(plot.cluster.admin.read("/api/admin/log").await["entries"][0]["action"], "edit_zone");
}

#[tokio::test]
async fn a_transfer_moves_every_right_to_the_new_owner() {
    let plot = Plot::new(json!({"visibility": "private"})).await;
    let (server, heir, admin) =
        (plot.server().await, plot.cluster.guest().await, plot.member(&["admin"]).await);
    server.admit(&plot.owner).await;
    plot.put(&plot.owner, "bans", &heir).await.unwrap();
    let transfer =
        async |by: &Player, to: Value| by.api.send(&plot.path("/transfer"), json!({"player_id": to})).await;
    assert_eq!(code(transfer(&admin, json!(admin.id)).await), Code::Forbidden);
    assert_eq!(code(transfer(&plot.owner, json!("p999")).await), Code::NotFound);
    transfer(&plot.owner, json!(heir.id)).await.unwrap();
    assert!(token_rights(&heir.join(plot.zone).await.unwrap()).is_owner);
    assert!(terms_of(&server, &plot.owner).await.expelled.is_some());
    assert!(!plot.admits(&plot.owner).await && plot.admits(&admin).await);
}

#[tokio::test]
async fn archiving_expels_the_players_and_frees_the_coordinate() {
    let plot = Plot::new(json!({})).await;
    let Plot { cluster, owner, zone } = &plot;
    let mut server = plot.server().await;
    let (hold, late) = (server.admit(owner).await, cluster.guest().await.join(*zone).await.unwrap());
    call(&owner.api, Method::DELETE, &plot.path(""), json!({})).await.unwrap();

    assert_eq!(terms_of(&server, owner).await.expelled.unwrap().code, Code::Forbidden);
    assert_eq!(code(server.redeem(&late.visit_token, "socket").await), Code::Forbidden);
    assert_eq!(server.act(set(hold, cell(0), Block::GOLD)).await, Err(Code::NoBuildRight));
    server.act(release(hold)).await.unwrap();
    assert_eq!(code(owner.join(*zone).await), Code::NotFound);
    assert_eq!(code(register(&cluster.servers, *zone, json!({})).await), Code::NotFound);
    assert_eq!(owner.api.read("/api/zones").await["zones"], json!([]));
    fund(cluster, owner, 100).await;
    assert_ne!(buy(owner, json!({})).await.unwrap(), *zone);
    cluster.assert_sound().await;
}

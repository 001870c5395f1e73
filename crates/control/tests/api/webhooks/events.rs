//! Which events a webhook gets, and what they look like.

use std::time::Duration;

use hexshard_protocol::Code;

use super::*;
use crate::land::{column, next_run, registered, remove};

#[tokio::test]
async fn a_webhook_gets_the_topics_that_it_names_from_actions_that_applied() {
    let (cluster, receiver) = (Cluster::start().await, Receiver::start().await);
    let mut home = cluster.server(HOME).await;
    home.act(publish("war.began", json!("before there was a webhook"))).await.unwrap();
    let hook = Hook::add(&cluster, &receiver, &["war.*", "capture"]).await;
    assert_eq!(home.act(publish("player.banned", json!({}))).await, Err(Code::Forbidden));
    assert_eq!(home.act(publish("war news", json!({}))).await, Err(Code::BadRequest));
    assert_eq!(home.act(publish("war.log", json!("x".repeat(16 << 10)))).await, Err(Code::TooLarge));
    let mut undone = publish("war.ended", json!("undone"));
    undone.operations.push(Operation::Charge { amount: 1.into(), subject: None });
    let actions = [
        undone,
        publish("captured", json!(1)),
        publish("capture", json!({"by": "é\0"})),
        publish("war.ended", json!(null)),
    ];
    for _ in 0..2 {
        home.commit_as(100, &actions, 0).await.unwrap();
    }

    hook.when(&cluster, |it| it.pending == 0).await;
    let mut bodies = Vec::from_iter(receiver.calls().iter().map(Call::json));
    for body in &mut bodies {
        let timestamp = body.as_object_mut().unwrap().remove("timestamp").unwrap();
        chrono::DateTime::parse_from_rfc3339(timestamp.as_str().unwrap()).unwrap();
    }
    let capture = json!({"type": "capture", "data": {"by": "é\0"}, "zone_id": HOME});
    assert_eq!(bodies, [capture, json!({"type": "war.ended", "data": null, "zone_id": HOME})]);
}

#[tokio::test]
async fn the_platform_reports_sign_ups_purchases_evictions_bans_and_resets_once_each() {
    let (cluster, receiver) = (Cluster::start().await, Receiver::start().await);
    let hook = Hook::add(&cluster, &receiver, &["*"]).await;
    let (ann, bob) = (registered(&cluster, "Ann").await, cluster.named("Bob").await);
    let plot = json!({"name": "Market", "size_tier": "plot", "coord_x": 0, "coord_y": 0});
    assert_eq!(code(ann.api.send("/api/zones", &plot).await), Code::InsufficientCredits);
    for (player, reference) in [(ann.id, "order-1"), (ann.id, "order-1"), (bob.id, "order-2")] {
        let top_up = json!({"player_id": player, "amount": 100, "reference": reference});
        cluster.admin.send("/api/admin/credits/top-up", top_up).await.unwrap();
    }
    let zone = ann.api.send("/api/zones", plot).await.unwrap()["id"].take();
    let offer = json!({"name": "Stall", "min": [0, 0, 0], "max": [3, 3, 3], "rent": 100, "period": "daily"});
    let stall =
        ann.api.send(&format!("/api/zones/{}/sub-zones", zone.as_str().unwrap()), offer).await.unwrap()["id"]
            .take();
    let stall_path = format!("/api/sub-zones/{}", stall.as_str().unwrap());
    bob.api.send(&format!("{stall_path}/lease"), json!({})).await.unwrap();
    until("the tenant is evicted", async || {
        next_run(&cluster).await;
        cluster.admin.read(&stall_path).await["lease"].is_null()
    })
    .await;
    for _ in 0..2 {
        cluster.order(bob.id, "ban", json!({"reason": "spam"})).await.unwrap();
    }
    cluster.admin.send("/api/admin/worlds/w1/reset", json!({"parts": ["scores"]})).await.unwrap();

    hook.when(&cluster, |it| it.pending == 0).await;
    let events =
        Value::from_iter(receiver.calls().iter().map(|it| json!([it.json()["type"], it.json()["data"]])));
    let expected = json!([
        ["player.signed_up", {"player_id": ann.id, "name": "Ann", "guest": false}],
        ["player.signed_up", {"player_id": bob.id, "name": "Bob", "guest": true}],
        ["credits.purchased", {"player_id": ann.id, "amount": 100, "reference": "order-1"}],
        ["credits.purchased", {"player_id": bob.id, "amount": 100, "reference": "order-2"}],
        ["zone.purchased", {"zone_id": zone, "name": "Market", "player_id": ann.id, "size_tier": "plot", "price": 100}],
        ["lease.evicted", {"lease_id": "l1", "zone_id": zone, "sub_zone_id": stall, "name": "Stall", "player_id": bob.id}],
        ["player.banned", {"player_id": bob.id, "name": "Bob", "reason": "spam"}],
        ["world.reset", {"world_id": "w1", "name": "Hexshard", "parts": ["scores"], "resets": 1}],
    ]);
    assert_eq!(events, expected);

    cluster.order(bob.id, "unban", json!({})).await.unwrap();
    remove(&bob.api, "/api/me").await.unwrap();
    let kept = cluster.admin.read(&format!("{}/deliveries", hook.path)).await.to_string();
    assert!(kept.contains("Ann") && !kept.contains("Bob"), "{kept}");
}

#[tokio::test]
async fn a_discord_message_is_plain_text_that_fits_and_waits_when_it_is_told_to() {
    let (cluster, discord) = (Cluster::start().await, Receiver::start().await);
    let hook = Hook::with(&cluster, json!({"url": discord.url, "topics": ["*"], "format": "discord"})).await;
    discord.behave(Manner::Answer(429, r#"{"message": "You are being rate limited.", "retry_after": 2.5}"#));
    let mut home = cluster.server(HOME).await;
    let boast = json!({"by": "@everyone **[x](https://a.example)**\n# <@1>", "kills": 3});
    home.commit(&[publish("capture", boast), publish("saga", json!("*😀".repeat(2000)))]).await.unwrap();
    discord.called(1).await;
    discord.behave(Manner::Accept);

    let [refused, capture, saga] = &discord.called(3).await[..] else { panic!("it was called too often") };
    assert!(capture.at - refused.at >= Duration::from_millis(2490));
    let content = "**capture**\n**by**: \\@everyone \\*\\*\\[x\\](https\\:\\/\\/a.example)\\*\\* # \\<\\@1\\>\n**kills**: 3";
    assert_eq!(capture.json(), json!({"content": content, "allowed_mentions": {"parse": []}, "flags": 4}));
    let cut = saga.json()["content"].as_str().unwrap().to_owned();
    assert!(
        (1990..=2000).contains(&cut.encode_utf16().count()) && cut.ends_with('…') && !cut.ends_with("\\…")
    );

    // A message that Discord will never take does not hold up the rest for days.
    hook.when(&cluster, |it| it.pending == 0).await;
    discord.behave(Manner::Answer(400, ""));
    home.act(publish("capture", json!("a filtered word"))).await.unwrap();
    assert_eq!(hook.when(&cluster, |it| it.dropped == 1).await.pending, 0);
}

#[tokio::test]
async fn a_webhook_is_checked_when_it_is_added_and_a_retry_adds_no_second() {
    let (cluster, receiver) = (Cluster::start().await, Receiver::start().await);
    let url = &receiver.url;
    for bad in [
        json!({"url": "ftp://127.0.0.1/hook", "topics": ["*"]}),
        json!({"url": "a secret", "topics": ["*"]}),
        json!({"url": format!("{url}/{}", "x".repeat(2048)), "topics": ["*"]}),
        json!({"url": url, "topics": []}),
        json!({"url": url, "topics": ["*.ended"]}),
        json!({"url": url, "topics": ["*"], "format": "slack"}),
    ] {
        let refusal = cluster.admin.send(WEBHOOKS, &bad).await.unwrap_err();
        assert!(
            refusal.code == Code::BadRequest && !refusal.message.contains("a secret"),
            "{bad}: {refusal}"
        );
    }
    let body =
        json!({"url": format!("{}?token=1", url.replace("://", "://user:password@")), "topics": ["*"]});
    let added = cluster.admin.send_keyed("once", WEBHOOKS, &body).await.unwrap();
    assert_eq!(cluster.admin.send_keyed("once", WEBHOOKS, &body).await.unwrap(), added);
    let masked = url.replace(receiver::SECRET_PATH, "/…");
    assert_eq!(column(&cluster.admin, WEBHOOKS, "webhooks", "url").await, json!([masked]));

    let path = format!("{WEBHOOKS}/{}", added["id"].as_str().unwrap());
    remove(&cluster.admin, &path).await.unwrap();
    assert_eq!(code(remove(&cluster.admin, &path).await), Code::NotFound);
}

//! Passwords, logging out, and a player's own data.

use hexshard_protocol::Code;
use hexshard_protocol::api::Mail;

use super::*;

async fn log_in(cluster: &Cluster, name: &str, password: &str) -> ApiResult<Player> {
    let login = cluster.anyone.post("/api/auth/login", json!({"name": name, "password": password})).await?;
    Ok(logged_in(cluster, login))
}

async fn assert_shut_out(cluster: &Cluster, player: &Player) {
    assert_eq!(code(player.api.get::<Value>("/api/me").await), Code::Unauthorized);
    let refresh = json!({"refresh_token": player.login.refresh_token});
    assert_eq!(code(cluster.anyone.send("/api/auth/refresh", refresh).await), Code::Unauthorized);
}

#[tokio::test]
async fn a_guest_who_sets_a_password_keeps_the_account() {
    let cluster = Cluster::start().await;
    let sign_up = || cluster.anyone.send_keyed("8f2c61d09be34a75", "/api/auth/guest", json!({}));
    let guest = logged_in(&cluster, serde_json::from_value(sign_up().await.unwrap()).unwrap());
    give(&cluster, &guest, 7).await;
    cluster.named("Bob").await;
    let upgrade = |name, password| json!({"name": name, "password": password});
    assert_eq!(code(guest.api.send("/api/me/logout", json!({})).await), Code::GuestAccount);
    assert_eq!(code(guest.api.send("/api/me/upgrade", upgrade("BOB", PASSWORD)).await), Code::NameTaken);
    assert_eq!(code(guest.api.send("/api/me/upgrade", upgrade("Ann", "short")).await), Code::BadRequest);
    for _ in 0..2 {
        guest.api.send_keyed("once", "/api/me/upgrade", upgrade("Ann", PASSWORD)).await.unwrap();
    }
    assert_eq!(
        code(guest.api.send("/api/me/upgrade", upgrade("Ann", "another one")).await),
        Code::BadRequest
    );
    assert_eq!(code(sign_up().await), Code::Unauthorized);
    let me = log_in(&cluster, "ann", PASSWORD).await.unwrap().api.read("/api/me").await;
    assert_eq!(
        me,
        json!({"player_id": guest.id, "name": "Ann", "guest": false, "credits": 7, "zone_id": null})
    );
}

#[tokio::test]
async fn a_new_password_ends_the_old_one_and_its_tokens() {
    let cluster = Cluster::start().await;
    let ann = registered(&cluster, "Ann").await;
    let change = |current| json!({"current_password": current, "new_password": "a better one"});
    assert_eq!(code(ann.api.send("/api/me/password", change("a guess")).await), Code::WrongPassword);
    let renewed = logged_in(&cluster, ann.api.post("/api/me/password", change(PASSWORD)).await.unwrap());
    assert_shut_out(&cluster, &ann).await;
    assert_eq!(renewed.api.read("/api/me").await["name"], "Ann");
    assert_eq!(code(log_in(&cluster, "Ann", PASSWORD).await), Code::Unauthorized);
    log_in(&cluster, "Ann", "a better one").await.unwrap();
}

#[tokio::test]
async fn logging_out_everywhere_ends_every_token_and_puts_the_player_out_of_the_game() {
    let cluster = Cluster::start().await;
    let (server, here) = (cluster.server(HOME).await, registered(&cluster, "Ann").await);
    let elsewhere = log_in(&cluster, "Ann", PASSWORD).await.unwrap();
    let hold = server.admit(&elsewhere).await;
    let unused = elsewhere.join(HOME).await.unwrap().visit_token;
    here.api.send("/api/me/logout", json!({})).await.unwrap();

    assert_shut_out(&cluster, &here).await;
    assert_shut_out(&cluster, &elsewhere).await;
    assert_eq!(code(server.redeem(&unused, "late").await), Code::TokenSuperseded);
    assert!(matches!(server.sync(&[hold], 0).await.mail[0].mail, Mail::Kick { .. }));
    assert_eq!(server.receive(&log_in(&cluster, "Ann", PASSWORD).await.unwrap()).await.mail, []);
}

#[tokio::test]
async fn an_export_holds_the_players_data_and_no_secret() {
    let cluster = Cluster::start().await;
    let (plot, ann) = (Plot::buy(&cluster).await, registered(&cluster, "Ann").await);
    give(&cluster, &ann, 150).await;
    plot.stall(0).await.sign(&ann).await.unwrap();
    for count in [3, 4] {
        cluster.order(ann.id, "grant", json!({"item": 1, "count": count})).await.unwrap();
    }
    let export = ann.api.read("/api/me/export").await;
    assert_eq!(export["items_in_mail"], json!({"1": 7}));
    assert_eq!((&export["name"], &export["credits"]), (&json!("Ann"), &json!(50)));
    assert_eq!(
        (&export["statement"][0]["amount"], &export["leases"][0]["rent"]),
        (&json!(-100), &json!(100))
    );
    assert_eq!(export["inventory"]["items"]["1"], 200);
    assert!(!export.to_string().contains("argon2"));
    assert_eq!(column(&plot.owner.api, "/api/me/export", "zones", "name").await, json!(["Market"]));
}

#[tokio::test]
async fn deleting_an_account_takes_its_name_and_body_and_leaves_the_ledger_balanced() {
    let cluster = Cluster::start().await;
    let (mut server, ann) = (cluster.server(HOME).await, registered(&cluster, "Ann").await);
    give(&cluster, &ann, 40).await;
    let hold = server.admit(&ann).await;
    cluster.order(ann.id, "grant", json!({"item": 1, "count": 3})).await.unwrap();
    remove(&ann.api, "/api/me").await.unwrap();

    assert_shut_out(&cluster, &ann).await;
    assert_eq!(server.sync(&[hold], 0).await.lost, [hold.epoch]);
    assert_eq!(server.act(place(hold, above_ground(1))).await, Err(Code::NotHeld));
    assert_eq!(cluster.occupancy(HOME).await, (0, 0));
    assert!(!cluster.admin.read("/api/admin/log").await.to_string().contains("Ann"));
    assert_eq!(
        cluster.admin.read("/api/admin/ledger").await["house"],
        json!({"mint": -40, "shop": 0, "platform": 40, "game": 0})
    );
    assert_ne!(registered(&cluster, "Ann").await.id, ann.id);
    cluster.assert_sound().await;
}

#[tokio::test]
async fn an_owner_or_a_tenant_cannot_delete_the_account_until_that_is_over() {
    let cluster = Cluster::start().await;
    let (plot, tenant) = (Plot::buy(&cluster).await, guest_with(&cluster, 100).await);
    let (stall, zone) = (plot.stall(0).await, format!("/api/zones/{}", plot.zone));
    stall.sign(&tenant).await.unwrap();
    assert_eq!(code(remove(&plot.owner.api, "/api/me").await), Code::OwnsZones);
    assert_eq!(code(remove(&tenant.api, "/api/me").await), Code::HoldsLeases);
    assert_eq!(code(remove(&plot.owner.api, &zone).await), Code::Leased);
    stall.amend(&tenant, json!({"auto_renew": false})).await.unwrap();
    next_run(&cluster).await;
    remove(&plot.owner.api, &zone).await.unwrap();
    for player in [&tenant, &plot.owner] {
        remove(&player.api, "/api/me").await.unwrap();
    }
    cluster.assert_sound().await;
}

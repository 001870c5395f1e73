//! Guests, passwords and login tokens.

mod guessing;
mod logging_out;
mod names;

use std::time::Duration;

use hexshard_protocol::Code;
use hexshard_protocol::api::{Login, Me};
use hexshard_world::Block;
use serde_json::json;

use crate::harness::*;

#[tokio::test]
async fn guests_get_distinct_names_and_a_starter_bag() {
    let cluster = Cluster::start().await;
    let long = "é".repeat(32);
    let mut names = Vec::new();
    for name in [None, Some(" <b>Ann</b> "), Some("<B>ann</b>"), Some(&long), Some(&long)] {
        let guest = cluster.named(name).await;
        assert_eq!(cluster.carried(guest.id, Block::GOLD).await, 200);
        assert_eq!(cluster.carried(guest.id, Block::WATER).await, 0);
        names.push(guest.api.get::<Me>("/api/me").await.unwrap().name);
    }
    assert_eq!(names, ["Guest-1", "<b>Ann</b>", "<B>ann</b>-3", &long, &("é".repeat(30) + "-5")]);
    for name in ["", "  ", "two\nlines", "a\u{202e}b", "\u{200d}", &"x".repeat(33)] {
        assert_eq!(
            code(cluster.anyone.send("/api/auth/guest", json!({"name": name})).await),
            Code::BadRequest
        );
    }
}

#[tokio::test]
async fn a_name_is_one_account_in_any_case_or_unicode_form() {
    let cluster = Cluster::start().await;
    let auth = async |verb, name, password| {
        cluster
            .anyone
            .post::<Login>(&format!("/api/auth/{verb}"), json!({"name": name, "password": password}))
            .await
    };
    let zoe = auth("register", "Zoë", "correct horse").await.unwrap();
    for twin in ["ZOË", "Zoe\u{308}", "Ｚｏë", "Z\u{200d}oë"] {
        assert_eq!(code(auth("register", twin, "another horse").await), Code::NameTaken);
    }
    assert_eq!(code(auth("register", "Max", "short").await), Code::BadRequest);
    assert_eq!(auth("login", "zoe\u{308}", "correct horse").await.unwrap().player_id, zoe.player_id);
    assert_eq!(code(auth("login", "Zoë", "wrong horse").await), Code::Unauthorized);
    cluster.named("Guesty").await;
    for name in ["Nobody", "Guesty"] {
        assert_eq!(code(auth("login", name, "correct horse").await), Code::Unauthorized);
    }
}

#[tokio::test]
async fn a_login_outlives_a_restart() {
    let cluster = Cluster::start().await;
    let ann = cluster.guest().await;
    let cluster = cluster.restart().await;
    let ann = ann.at(&cluster);
    assert_eq!(ann.api.get::<Me>("/api/me").await.unwrap().player_id, ann.id);
}

#[tokio::test]
async fn an_expired_login_is_renewed_with_the_refresh_token() {
    let cluster = Cluster::with(|settings| settings.timings.login_token = Duration::ZERO).await;
    let ann = cluster.guest().await;
    until("the token expires", async || ann.api.get::<Me>("/api/me").await.is_err()).await;

    let (folder, mut settings) = cluster.stop().await;
    settings.timings.login_token = PATIENCE;
    let cluster = Cluster::open(folder, settings).await;
    let refresh = async |token| {
        cluster.anyone.post::<Login>("/api/auth/refresh", json!({"refresh_token": token})).await
    };
    assert_eq!(code(refresh(&ann.login.token).await), Code::Unauthorized);
    for _reply_lost_or_not in 0..2 {
        let login = refresh(&ann.login.refresh_token).await.unwrap();
        assert_eq!(cluster.anyone.with(&login.token).get::<Me>("/api/me").await.unwrap().player_id, ann.id);
    }
}

#[tokio::test]
async fn a_retried_sign_up_makes_one_account() {
    let cluster = Cluster::start().await;
    let player = async |key, verb, body| {
        let login = cluster.anyone.send_keyed(key, &format!("/api/auth/{verb}"), body).await;
        login.map(|login| login["player_id"].clone()).map_err(|refusal| refusal.code)
    };
    assert_eq!(player("8f2c61d09be34a75", "guest", json!({})).await, Ok(json!("p1")));
    assert_eq!(player("8f2c61d09be34a75", "guest", json!({})).await, Ok(json!("p1")));
    assert_eq!(player("8f2c61d09be34a75", "guest", json!({"name": "Other"})).await, Err(Code::KeyReused));
    assert_eq!(player("1", "guest", json!({})).await, Err(Code::BadRequest));
    let account = |password| json!({"name": "Ann", "password": password});
    assert_eq!(player("41e7b5a3c96d0f28", "register", account("correct horse")).await, Ok(json!("p2")));
    assert_eq!(player("41e7b5a3c96d0f28", "register", account("correct horse")).await, Ok(json!("p2")));
    assert_eq!(
        player("41e7b5a3c96d0f28", "register", account("a guessed one")).await,
        Err(Code::Unauthorized)
    );
}

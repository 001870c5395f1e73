//! Ending one login, and what a new password does to whoever is playing.

use hexshard_protocol::Code;
use hexshard_protocol::api::{ControlEvent, HeldPlayer, Hold, Login, Mail};
use serde_json::{Value, json};

use crate::harness::*;
use crate::land::{PASSWORD, registered};

async fn logged_in_by(api: &Api, path: &str, body: Value) -> Player {
    let login: Login = api.post(path, body).await.unwrap();
    Player { id: login.player_id, api: api.with(&login.token), login }
}

async fn another_login_of_ann(cluster: &Cluster) -> Player {
    logged_in_by(&cluster.anyone, "/api/auth/login", json!({"name": "Ann", "password": PASSWORD})).await
}

async fn change_password(player: &Player) -> Player {
    let change = json!({"current_password": PASSWORD, "new_password": PASSWORD});
    logged_in_by(&player.api, "/api/me/password", change).await
}

fn refresh_token(player: &Player) -> Value {
    json!({"refresh_token": player.login.refresh_token})
}

#[tokio::test]
async fn logging_out_ends_that_login_and_no_other() {
    let cluster = Cluster::start().await;
    let (here, elsewhere) = (registered(&cluster, "Ann").await, another_login_of_ann(&cluster).await);
    let refreshed = logged_in_by(&cluster.anyone, "/api/auth/refresh", refresh_token(&here)).await;
    here.api.read("/api/me").await;
    for _reply_lost_or_not in 0..2 {
        cluster.anyone.send("/api/auth/logout", refresh_token(&here)).await.unwrap();
    }
    assert_eq!(
        code(cluster.anyone.send("/api/auth/refresh", refresh_token(&here)).await),
        Code::Unauthorized
    );
    for ended in [here, refreshed] {
        assert_eq!(code(ended.api.get::<Value>("/api/me").await), Code::Unauthorized);
    }
    elsewhere.api.read("/api/me").await;
    cluster.anyone.send("/api/auth/refresh", refresh_token(&elsewhere)).await.unwrap();
}

#[tokio::test]
async fn a_guest_cannot_log_out_of_their_only_login() {
    let cluster = Cluster::start().await;
    let guest = cluster.guest().await;
    assert_eq!(
        code(cluster.anyone.send("/api/auth/logout", refresh_token(&guest)).await),
        Code::GuestAccount
    );
    guest.api.read("/api/me").await;
}

#[tokio::test]
async fn a_new_password_puts_another_login_out_of_the_game() {
    let cluster = Cluster::start().await;
    let (server, owner) = (cluster.server(HOME).await, registered(&cluster, "Ann").await);
    let thief = another_login_of_ann(&cluster).await;
    let hold = server.admit(&thief).await;
    let unused = thief.join(HOME).await.unwrap().visit_token;
    // To have asked for a seat is not to be the one who plays.
    owner.join(HOME).await.unwrap();
    let owner = change_password(&owner).await;

    let mail = server.sync(&[hold], 0).await.mail;
    assert!(matches!(&mail[..], [letter] if matches!(letter.mail, Mail::Kick { .. })), "{mail:?}");
    assert_eq!(code(server.redeem(&unused, "late").await), Code::TokenSuperseded);
    assert_eq!(server.receive(&owner).await.mail, []);
}

#[tokio::test]
async fn a_join_that_is_waiting_for_a_server_does_not_outlive_the_end_of_all_logins() {
    for is_by_password in [true, false] {
        let cluster = Cluster::start().await;
        let (node, owner) = (cluster.node("alpha").await, registered(&cluster, "Ann").await);
        let (thief, mut events) = (another_login_of_ann(&cluster).await, node.events().await);
        let end_logins_and_start = async {
            assert_eq!(events.next().await, Some(ControlEvent::Start { zone_id: HOME }));
            if is_by_password {
                change_password(&owner).await;
            } else {
                owner.api.send("/api/me/logout", json!({})).await.unwrap();
            }
            node.host(HOME).await
        };
        let (join, server) = tokio::join!(thief.join(HOME), end_logins_and_start);

        assert_eq!(code(server.redeem(&join.unwrap().visit_token, "late").await), Code::TokenSuperseded);
        server.admit(&another_login_of_ann(&cluster).await).await;
    }
}

#[tokio::test]
async fn a_new_password_puts_out_a_login_that_asked_to_join_first_and_got_in_last() {
    let cluster = Cluster::start().await;
    let (node, owner) = (cluster.node("alpha").await, registered(&cluster, "Ann").await);
    let (thief, mut events) = (another_login_of_ann(&cluster).await, node.events().await);
    let east = cluster.server(EAST).await;
    let join_and_start = async {
        assert_eq!(events.next().await, Some(ControlEvent::Start { zone_id: HOME }));
        east.admit(&owner).await;
        node.host(HOME).await
    };
    let (join, home) = tokio::join!(thief.join(HOME), join_and_start);
    let HeldPlayer { player_id, epoch, .. } = home.redeem(&join.unwrap().visit_token, "a").await.unwrap();
    change_password(&owner).await;

    let mail = home.sync(&[Hold { player_id, epoch }], 0).await.mail;
    assert!(matches!(&mail[..], [letter] if matches!(letter.mail, Mail::Kick { .. })), "{mail:?}");
}

#[tokio::test]
async fn whoever_sets_and_changes_their_password_while_playing_plays_on() {
    let cluster = Cluster::start().await;
    let (server, guest) = (cluster.server(HOME).await, cluster.named("Ann").await);
    let hold = server.admit(&guest).await;
    let ann = logged_in_by(&guest.api, "/api/me/upgrade", json!({"password": PASSWORD})).await;
    change_password(&change_password(&ann).await).await;
    assert_eq!(server.sync(&[hold], 0).await.mail, []);
}

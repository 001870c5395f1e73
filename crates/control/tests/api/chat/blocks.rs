//! What a block keeps from a player, and that its target cannot tell.

use hexshard_protocol::Code;
use hexshard_protocol::api::Recipient;
use reqwest::Method;
use serde_json::Value;

use super::*;
use crate::land::{column, remove};

async fn put(by: &Player, path: &str) -> ApiResult<Value> {
    answer(by.api.request(Method::PUT, path)).await
}

fn whisper(from: Hold, to: &str, text: &str) -> Action {
    let mail = Mail::Whisper { from: from.player_id, name: "Someone".into(), text: text.into() };
    action(from, [Operation::Post { to: Recipient::PlayerNamed(to.into()), mail }])
}

#[tokio::test]
async fn a_players_server_has_their_latest_block_list() {
    let cluster = Cluster::start().await;
    let (ann, bob, cy) = (cluster.named("Ann").await, cluster.named("Bob").await, cluster.named("Cy").await);
    let (mut home, east) = (cluster.server(HOME).await, cluster.server(EAST).await);
    assert_eq!(put(&ann, "/api/me/blocks/bob").await.unwrap(), json!({"player_id": bob.id, "name": "Bob"}));
    assert_eq!(code(put(&ann, "/api/me/blocks/Ann").await), Code::BadRequest);
    assert_eq!(code(put(&ann, "/api/me/blocks/Nobody").await), Code::NotFound);
    let held = home.receive(&ann).await;
    assert_eq!((held.blocked, held.mail), (vec![bob.id], Vec::new()));
    let hold = Hold { player_id: ann.id, epoch: held.epoch };

    put(&ann, &format!("/api/me/blocks/{}", cy.id)).await.unwrap();
    assert_eq!(column(&ann.api, "/api/me/blocks", "blocks", "name").await, json!(["Bob", "Cy"]));
    remove(&ann.api, "/api/me/blocks/Bob").await.unwrap();
    assert_eq!(mail_of(&home, hold).await, [Mail::Blocks { blocked: vec![cy.id] }]);
    let forged =
        Operation::Post { to: Recipient::Player(ann.id), mail: Mail::Blocks { blocked: Vec::new() } };
    assert_eq!(home.act(action(hold, [forged])).await, Err(Code::Forbidden));

    home.act(release(hold)).await.unwrap();
    put(&ann, "/api/me/blocks/Bob").await.unwrap();
    let held = east.receive(&ann).await;
    assert_eq!((held.blocked, held.mail), (vec![bob.id, cy.id], Vec::new()), "the old list has lapsed");
}

#[tokio::test]
async fn a_blocked_player_reaches_nobody_and_sees_nothing_amiss() {
    let cluster = Cluster::start().await;
    let (ann, bob) = (cluster.named("Ann").await, cluster.named("Bob").await);
    put(&ann, &format!("/api/friends/{}", bob.id)).await.unwrap();
    put(&bob, &format!("/api/friends/{}", ann.id)).await.unwrap();
    put(&ann, "/api/me/blocks/Bob").await.unwrap();
    assert_eq!(column(&bob.api, "/api/friends", "friends", "name").await, json!([]));
    let (mut home, mut east) = (cluster.server(HOME).await, cluster.server(EAST).await);
    let (reader, pest) = (home.admit(&ann).await, east.admit(&bob).await);
    let before = mail_of(&home, reader).await;

    east.act(whisper(pest, "Ann", "psst")).await.unwrap();
    assert_eq!(put(&bob, &format!("/api/friends/{}", ann.id)).await.unwrap()["status"], "sent");
    assert_eq!(column(&bob.api, "/api/friends", "friends", "status").await, json!(["sent"]));
    let group = invite(&bob, found(&bob, &[]).await, ann.id).await.unwrap();
    assert_eq!(group.invited[0].player_id, ann.id);

    assert_eq!(mail_of(&home, reader).await, before);
    assert_eq!(ann.api.read("/api/friends").await["pagination"]["total"], 0);
    assert_eq!(ann.api.read("/api/groups").await["invitations"], json!([]));
    assert_eq!(code(put(&ann, &format!("/api/friends/{}", bob.id)).await), Code::Forbidden);
    home.act(whisper(reader, "Bob", "a block works one way")).await.unwrap();
    assert!(matches!(mail_of(&east, pest).await.last(), Some(Mail::Whisper { .. })));

    remove(&ann.api, "/api/me/blocks/Bob").await.unwrap();
    east.act(whisper(pest, "Ann", "sorry")).await.unwrap();
    assert!(
        matches!(mail_of(&home, reader).await.last(), Some(Mail::Whisper { text, .. }) if text == "sorry")
    );
}

#[tokio::test]
async fn what_chat_keeps_of_a_player_is_exported_and_goes_with_their_account() {
    let cluster = Cluster::start().await;
    let (ann, bob) = (cluster.named("Ann").await, cluster.named("Bob").await);
    let group = found(&ann, &[&bob]).await;
    put(&ann, "/api/me/blocks/Bob").await.unwrap();
    put(&bob, "/api/me/blocks/Ann").await.unwrap();
    let mut home = cluster.server(HOME).await;
    let speaker = home.admit(&ann).await;
    home.act(speak(Channel::World, speaker, "hello")).await.unwrap();
    assert_eq!(texts(&heard(&home, 1).await), ["hello"]);

    let export = ann.api.read("/api/me/export").await;
    assert_eq!(
        (&export["blocks"], &export["chat_groups"]["groups"][0]["id"]),
        (&json!([bob.id]), &json!(group))
    );
    assert_eq!(export["chat_lines"], json!([{"channel": "world", "text": "hello"}]));
    remove(&ann.api, "/api/me").await.unwrap();
    assert_eq!(heard(&home, 1).await, []);
    assert_eq!(bob.api.read("/api/me/export").await["blocks"], json!([]));
    cluster.assert_sound().await;
}

#[tokio::test]
async fn a_block_is_not_dodged_by_a_zones_name_or_by_being_named_like_an_id() {
    let cluster = Cluster::start().await;
    let (ann, pest) = (cluster.named("Ann").await, cluster.named("p1").await);
    assert_eq!(put(&ann, "/api/me/blocks/p1-2").await.unwrap()["player_id"], json!(pest.id));
    let home = cluster.server(HOME).await;
    let reader = home.admit(&ann).await;
    crate::land::give(&cluster, &pest, 100).await;
    let plot = json!({"name": "An insult", "size_tier": "plot", "coord_x": 0, "coord_y": 0});
    let zone =
        format!("/api/zones/{}", pest.api.send("/api/zones", plot).await.unwrap()["id"].as_str().unwrap());
    put(&pest, &format!("{zone}/invites/{}", ann.id)).await.unwrap();
    pest.api.send(&format!("{zone}/transfer"), json!({"player_id": ann.id})).await.unwrap();
    assert_eq!(mail_of(&home, reader).await, [Mail::Notice { text: "A zone is now yours.".into() }]);
}

//! Who may enter, and how a change reaches those already inside.

use hexshard_protocol::api::{ControlEvent, Mail};

use super::*;
use crate::harness::{HOME, code};

#[tokio::test]
async fn each_visibility_opens_joins_chunks_and_the_directory_to_the_same_players() {
    let plot = Plot::new(json!({})).await;
    let (_server, owner) = (plot.server().await, &plot.owner);
    let Ok([stranger, admirer, friend, invited]) = <[Player; 4]>::try_from(plot.cluster.guests(4).await)
    else {
        unreachable!()
    };
    let (member, outcast) = (plot.member(&[]).await, plot.member(&["admin"]).await);
    call(&admirer.api, Method::PUT, &format!("/api/friends/{}", owner.id), json!({})).await.unwrap();
    befriend(owner, &friend).await;
    befriend(owner, &outcast).await;
    plot.put(owner, "invites", &invited).await.unwrap();
    plot.put(owner, "bans", &outcast).await.unwrap();
    for (visibility, expected) in [
        ("public", [true, true, true, true, true, true, false]),
        ("friends_only", [true, true, true, true, false, false, false]),
        ("invite_only", [true, true, true, false, false, false, false]),
        ("private", [true, true, false, false, false, false, false]),
    ] {
        plot.patch(owner, json!({"visibility": visibility})).await.unwrap();
        let mut admitted = Vec::new();
        for player in [owner, &member, &invited, &friend, &admirer, &stranger, &outcast] {
            admitted.push(plot.admits(player).await);
        }
        assert_eq!(admitted, expected, "{visibility}");
        let logged_out = plot.cluster.anyone.get::<Value>(&plot.path("")).await;
        assert_eq!(logged_out.is_ok(), visibility == "public");
    }
}

#[tokio::test]
async fn every_change_is_told_to_all_instances_and_shows_in_their_terms() {
    let plot = Plot::new(json!({"visibility": "friends_only"})).await;
    let (owner, ann) = (&plot.owner, plot.cluster.guest().await);
    befriend(owner, &ann).await;
    let server = plot.server().await;
    server.admit(&ann).await;
    let other = plot.server().await;
    let mut streams = [(server.id, server.events().await), (other.id, other.events().await)];
    let mut version = terms_after(&server, 0).await.unwrap().version;
    let mut next = async || {
        for (server_id, events) in &mut streams {
            assert_eq!(events.next().await, Some(ControlEvent::Changed { server_id: *server_id }));
        }
        let mut terms = terms_after(&server, version).await.expect("the version should have grown");
        version = terms.version;
        assert_eq!(terms_after(&server, version).await, None);
        terms.players.remove(0)
    };

    plot.assign(owner, &ann, &["builder"]).await.unwrap();
    assert_eq!(next().await.rights, BUILDER);
    plot.remove(owner, "members", &ann).await.unwrap();
    assert_eq!(next().await.rights, VISITOR);
    plot.patch(owner, json!({"everyone_builds": true})).await.unwrap();
    assert_eq!(next().await.rights, BUILDER);
    plot.put(owner, "mutes", &ann).await.unwrap();
    assert!(next().await.muted);
    plot.remove(owner, "mutes", &ann).await.unwrap();
    assert!(!next().await.muted);
    let ban = plot.path(&format!("/bans/{}", ann.id));
    call(&owner.api, Method::PUT, &ban, json!({"reason": "griefing"})).await.unwrap();
    let expelled = next().await.expelled.unwrap();
    assert!(expelled.code == Code::Banned && expelled.message.contains("griefing"));
    assert_eq!(owner.api.read(&plot.path("/bans")).await["players"][0]["ban_reason"], "griefing");
    plot.remove(owner, "bans", &ann).await.unwrap();
    assert_eq!(next().await.expelled, None);
    call(&ann.api, Method::DELETE, &format!("/api/friends/{}", owner.id), json!({})).await.unwrap();
    assert_eq!(next().await.expelled.unwrap().code, Code::Forbidden);
}

#[tokio::test]
async fn a_token_is_worth_only_what_its_player_may_do_when_it_is_redeemed() {
    let plot = Plot::new(json!({})).await;
    let (server, ann, bob) = (plot.server().await, plot.member(&["builder"]).await, plot.member(&[]).await);
    let (anns, bobs) = (ann.join(plot.zone).await.unwrap(), bob.join(plot.zone).await.unwrap());
    assert_eq!((token_rights(&anns), token_rights(&bobs)), (BUILDER, VISITOR));
    plot.assign(&plot.owner, &ann, &[]).await.unwrap();
    plot.put(&plot.owner, "bans", &bob).await.unwrap();
    assert_eq!(server.redeem(&anns.visit_token, "socket").await.unwrap().rights, VISITOR);
    assert_eq!(code(server.redeem(&bobs.visit_token, "socket").await), Code::Banned);
}

#[tokio::test]
async fn a_friendship_takes_two_and_shows_where_a_friend_plays() {
    let cluster = Cluster::start().await;
    let (ann, bob) = (cluster.named("Ann").await, cluster.named("Bob").await);
    cluster.server(HOME).await.admit(&bob).await;
    assert_eq!(ann.api.read("/api/players?name=bOB").await, json!({"player_id": bob.id, "name": "Bob"}));
    assert_eq!(code(ann.api.get::<Value>("/api/players?name=Bo").await), Code::NotFound);
    let ask = async |by: &Player, id: &str| {
        call(&by.api, Method::PUT, &format!("/api/friends/{id}"), json!({})).await
    };
    assert_eq!(code(ask(&ann, &ann.id.to_string()).await), Code::BadRequest);
    assert_eq!(code(ask(&ann, "p999").await), Code::NotFound);
    let first = async |player: &Player| player.api.read("/api/friends").await["friends"][0].clone();

    ask(&ann, &bob.id.to_string()).await.unwrap();
    assert_eq!(
        first(&ann).await,
        json!({"player_id": bob.id, "name": "Bob", "status": "sent", "zone_id": null})
    );
    assert_eq!(first(&bob).await["status"], "received");
    assert_eq!(ask(&bob, &ann.id.to_string()).await.unwrap()["status"], "friends");
    assert_eq!(first(&ann).await["zone_id"], json!(HOME));
    call(&bob.api, Method::DELETE, &format!("/api/friends/{}", ann.id), json!({})).await.unwrap();
    assert_eq!((first(&ann).await, first(&bob).await), (Value::Null, Value::Null));
}

#[tokio::test]
async fn a_kick_reaches_only_a_player_who_is_inside() {
    let plot = Plot::new(json!({})).await;
    let (server, moderator) = (plot.server().await, plot.member(&["moderator"]).await);
    let ([inside], [outside]) =
        (plot.cluster.fill(&server).await, plot.cluster.fill(&plot.cluster.server(HOME).await).await);
    let listed = moderator.api.read(&plot.path("/players")).await;
    assert_eq!(
        (&listed["players"][0]["player_id"], &listed["pagination"]["total"]),
        (&json!(inside.player_id), &json!(1))
    );
    let kick = async |hold: Hold| {
        moderator
            .api
            .send(&plot.path("/kick"), json!({"player_id": hold.player_id, "reason": "cool off"}))
            .await
    };
    assert_eq!(code(kick(outside).await), Code::PlayerOffline);
    kick(inside).await.unwrap();
    kick(inside).await.unwrap();
    let mail: Vec<_> = server.sync(&[inside], 0).await.mail.into_iter().map(|letter| letter.mail).collect();
    assert_eq!(mail, [Mail::Kick { reason: "cool off".into() }]);
}

//! Joining and leaving chat groups, and who hears them.

use hexshard_protocol::api::{ChatGroups, ControlEvent};
use hexshard_protocol::{Code, WorldId, ZoneId};
use hexshard_world::Hex;
use serde_json::Value;

use super::*;
use crate::land::remove;

async fn groups(player: &Player) -> ChatGroups {
    player.api.get("/api/groups").await.unwrap()
}

async fn expel(by: &Player, group: ChatGroupId, player: &str) -> ApiResult<Value> {
    remove(&by.api, &format!("/api/groups/{group}/members/{player}")).await
}

#[tokio::test]
async fn a_group_is_joined_by_invitation_and_passes_from_owner_to_owner() {
    let cluster = Cluster::start().await;
    let (ann, bob, cy) = (cluster.named("Ann").await, cluster.named("Bob").await, cluster.named("Cy").await);
    let home = cluster.server(HOME).await;
    let online = home.admit(&bob).await;
    let group = found(&ann, &[]).await;
    assert_eq!(code(join(&bob, group).await), Code::NotFound);
    assert_eq!(code(invite(&cy, group, cy.id).await), Code::NotFound);

    ann.api.send(&format!("/api/groups/{group}/invites"), json!({"player": "bOB"})).await.unwrap();
    let text = "Ann has invited you to the chat group Scouts.".into();
    assert_eq!(mail_of(&home, online).await, [Mail::Notice { text }]);
    let ChatGroups { groups: joined, invitations } = groups(&bob).await;
    assert_eq!((joined.len(), invitations[0].id, invitations[0].invited_by.player_id), (0, group, ann.id));
    assert_eq!(code(invite(&bob, group, cy.id).await), Code::Forbidden);
    join(&bob, group).await.unwrap();
    assert_eq!(code(invite(&ann, group, bob.id).await), Code::BadRequest);

    invite(&bob, group, cy.id).await.unwrap();
    expel(&cy, group, "Cy").await.unwrap();
    assert_eq!(code(join(&cy, group).await), Code::NotFound, "the invitation was declined");
    invite(&bob, group, cy.id).await.unwrap();
    let names = join(&cy, group).await.unwrap().members.into_iter().map(|it| it.name);
    assert!(names.eq(["Ann", "Bob", "Cy"]));
    assert_eq!(code(expel(&bob, group, "Cy").await), Code::Forbidden);

    expel(&ann, group, "Ann").await.unwrap();
    assert_eq!(groups(&cy).await.groups[0].owner_id, bob.id);
    remove(&bob.api, "/api/me").await.unwrap();
    assert_eq!(groups(&cy).await.groups[0].owner_id, cy.id);
    invite(&cy, group, ann.id).await.unwrap();
    expel(&cy, group, "Cy").await.unwrap();
    assert_eq!(groups(&ann).await, ChatGroups::default(), "an empty group goes with its invitations");
}

#[tokio::test]
async fn a_groups_line_goes_only_to_servers_that_hold_a_member_in_any_world() {
    let cluster = Cluster::start().await;
    cluster.admin.send("/api/admin/worlds", json!({"name": "Lobby"})).await.unwrap();
    let (mut home, mut east) = (cluster.server(HOME).await, cluster.server(EAST).await);
    let lobby = cluster.server(ZoneId::Hex(WorldId(2), Hex::default())).await;
    let (ann, bob, cy) = (cluster.guest().await, cluster.guest().await, cluster.guest().await);
    let group = found(&ann, &[&bob]).await;
    invite(&ann, group, cy.id).await.unwrap();
    let (speaker, _, invited) = (home.admit(&ann).await, lobby.admit(&bob).await, east.admit(&cy).await);
    let (channel, mut events) = (Channel::Group(group), lobby.events().await);

    assert_eq!(east.act(speak(channel, invited, "let me in")).await, Err(Code::Forbidden));
    home.act(speak(channel, speaker, "before")).await.unwrap();
    assert_eq!(events.next().await, Some(ControlEvent::Chat { server_id: lobby.id }));
    join(&cy, group).await.unwrap();
    expel(&ann, group, &bob.id.to_string()).await.unwrap();
    home.act(speak(channel, speaker, "after")).await.unwrap();

    let abroad = heard(&lobby, 2).await;
    assert_eq!((texts(&abroad), &abroad[0].members), (vec!["before"], &vec![bob.id]));
    assert_eq!(texts(&heard(&east, 2).await), ["after"]);
    assert_eq!(texts(&heard(&home, 2).await), ["before", "after"]);
}

#[tokio::test]
async fn groups_and_invitations_are_bounded() {
    let cluster = Cluster::start().await;
    let (ann, bob, cy) = (cluster.guest().await, cluster.guest().await, cluster.guest().await);
    for name in ["", &"x".repeat(33), "a\u{202e}b"] {
        assert_eq!(code(ann.api.send("/api/groups", json!({"name": name})).await), Code::BadRequest);
    }
    for _ in 0..ChatGroup::MAX_PER_PLAYER {
        invite(&ann, found(&ann, &[]).await, bob.id).await.unwrap();
    }
    assert_eq!(code(ann.api.send("/api/groups", json!({"name": "More"})).await), Code::LimitReached);
    let group = found(&cy, &[]).await;
    assert_eq!(code(invite(&cy, group, bob.id).await), Code::LimitReached);
    invite(&cy, group, ann.id).await.unwrap();
    assert_eq!(code(join(&ann, group).await), Code::LimitReached);

    let crowd = cluster.plant_players(ChatGroup::MAX_MEMBERS - 1).await;
    for &player in &crowd[1..] {
        invite(&cy, group, player).await.unwrap();
    }
    assert_eq!(code(invite(&cy, group, crowd[0]).await), Code::LimitReached);
    cluster.order(cy.id, "mute", json!({})).await.unwrap();
    assert_eq!(code(invite(&cy, group, crowd[1]).await), Code::Muted);
}

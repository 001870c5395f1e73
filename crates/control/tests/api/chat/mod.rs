//! Chat channels, chat groups and block lists.

mod blocks;
mod channels;
mod groups;

use hexshard_protocol::api::{Action, Channel, ChatGroup, ChatLine, ChatPage, Hold, Mail, Operation, Synced};
use hexshard_protocol::{ChatGroupId, PlayerId};
use serde_json::json;

use crate::harness::*;

fn speak(channel: Channel, from: Hold, text: &str) -> Action {
    action(from, [Operation::Speak { channel, from: Some(from.player_id), text: text.into() }])
}

async fn page(server: &Server, after: u64) -> ChatPage {
    let synced: Synced = server.call("sync", json!({"log_after": 0, "chat_after": after})).await.unwrap();
    synced.chat.unwrap()
}

/// All that the server is given of the cluster's first `count` lines.
async fn heard(server: &Server, count: u64) -> Vec<ChatLine> {
    let (mut lines, mut through) = (Vec::new(), 0);
    until("the lines are numbered", async || {
        let page = page(server, through).await;
        through = page.through;
        lines.extend(page.lines);
        through >= count
    })
    .await;
    lines
}

fn texts(lines: &[ChatLine]) -> Vec<&str> {
    lines.iter().map(|line| line.text.as_str()).collect()
}

async fn mail_of(server: &Server, player: Hold) -> Vec<Mail> {
    server.sync(&[player], 0).await.mail.into_iter().map(|letter| letter.mail).collect()
}

async fn invite(by: &Player, group: ChatGroupId, player: PlayerId) -> ApiResult<ChatGroup> {
    by.api.post(&format!("/api/groups/{group}/invites"), json!({"player": player})).await
}

async fn join(player: &Player, group: ChatGroupId) -> ApiResult<ChatGroup> {
    player.api.post(&format!("/api/groups/{group}/join"), json!({})).await
}

async fn found(owner: &Player, members: &[&Player]) -> ChatGroupId {
    let group: ChatGroup = owner.api.post("/api/groups", json!({"name": "Scouts"})).await.unwrap();
    for member in members {
        invite(owner, group.id, member.id).await.unwrap();
        join(member, group.id).await.unwrap();
    }
    group.id
}

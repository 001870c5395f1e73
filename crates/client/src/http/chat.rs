//! A player's block list and chat groups.

use hexshard_protocol::api::{BlockedPlayers, ChatGroup, ChatGroups, Person};
use hexshard_protocol::{ChatGroupId, PlayerId};
use reqwest::Method;
use serde_json::json;

use super::account::Account;
use crate::io::Failure;

impl Account {
    pub async fn blocked_players(&self) -> Result<Vec<Person>, Failure> {
        Ok(self.get::<BlockedPlayers>("/api/me/blocks").await?.blocks)
    }

    /// Their lines, whispers, invitations and friend requests no longer reach this player. They are not told.
    pub async fn block_player(&self, player: PlayerId) -> Result<Person, Failure> {
        self.ask(Method::PUT, &format!("/api/me/blocks/{player}")).await
    }

    pub async fn unblock_player(&self, player: PlayerId) -> Result<(), Failure> {
        self.order(Method::DELETE, &format!("/api/me/blocks/{player}")).await
    }

    /// Those that the player is in, and those to which they are invited.
    pub async fn chat_groups(&self) -> Result<ChatGroups, Failure> {
        self.get("/api/groups").await
    }

    /// The player is its owner and its first member.
    pub async fn create_chat_group(&self, name: &str) -> Result<ChatGroup, Failure> {
        self.write(Method::POST, "/api/groups", &json!({ "name": name })).await
    }

    pub async fn invite_to_chat_group(
        &self,
        group: ChatGroupId,
        player: PlayerId,
    ) -> Result<ChatGroup, Failure> {
        self.write(Method::POST, &format!("/api/groups/{group}/invites"), &json!({ "player": player })).await
    }

    /// Accepts an invitation.
    pub async fn join_chat_group(&self, group: ChatGroupId) -> Result<ChatGroup, Failure> {
        self.ask(Method::POST, &format!("/api/groups/{group}/join")).await
    }

    /// Leaves a group, or declines its invitation.
    pub async fn leave_chat_group(&self, group: ChatGroupId) -> Result<(), Failure> {
        self.remove_from_chat_group(group, self.player_id()).await
    }

    /// For the group's owner.
    pub async fn remove_from_chat_group(&self, group: ChatGroupId, player: PlayerId) -> Result<(), Failure> {
        self.order(Method::DELETE, &format!("/api/groups/{group}/members/{player}")).await
    }
}

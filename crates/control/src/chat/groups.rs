//! Chat groups, which players join by invitation.
//!
//! An invitation to a player who has blocked its maker is stored, so that the maker sees nothing amiss, and is never
//! shown to that player.

use hexshard_protocol::api::{ChatGroup, ChatGroupInvitation, ChatGroups};
use hexshard_protocol::{ChatGroupId, Code, PlayerId};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::blocks;
use crate::accounts;
use crate::context::Context;
use crate::mail::notices;
use crate::names::{self, lookup};
use crate::refusals::{ServiceResult, not_found, refuse, require};
use crate::requests::retry::Retry;
use crate::store::Stored;
use crate::store::durable::chat::{GroupMemberRow, GroupRow};
use crate::store::durable::{Counter, PlayerRow, ReadTx, Tx};

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub(crate) struct NewChatGroup {
    /// 1 to 32 characters. It need not be unique.
    name: String,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub(crate) struct NewInvitation {
    /// An id or a name.
    player: String,
}

fn describe(GroupRow { id, name, owner }: GroupRow, rows: &[GroupMemberRow]) -> ChatGroup {
    let people = |are_invited: bool| {
        let rows = rows.iter().filter(|row| row.group == id && row.invited_by.is_some() == are_invited);
        rows.map(|row| row.person.clone()).collect()
    };
    ChatGroup { id, name, owner_id: owner, members: people(false), invited: people(true) }
}

async fn read(tx: &mut dyn ReadTx, id: ChatGroupId) -> Stored<Option<ChatGroup>> {
    let rows = tx.group_members(&[id]).await?;
    Ok(tx.chat_groups(&[id]).await?.pop().map(|group| describe(group, &rows)))
}

/// To a player who is neither a member nor invited, there is no such group.
async fn known_to(tx: &mut dyn ReadTx, id: ChatGroupId, player: PlayerId) -> ServiceResult<ChatGroup> {
    let group = read(tx, id).await?.filter(|group| is_member(group, player) || is_invited(group, player));
    group.ok_or_else(|| not_found("chat group", format_args!("{id} that you are in or invited to")))
}

fn is_member(group: &ChatGroup, player: PlayerId) -> bool {
    group.members.iter().any(|it| it.player_id == player)
}

fn is_invited(group: &ChatGroup, player: PlayerId) -> bool {
    group.invited.iter().any(|it| it.player_id == player)
}

pub(crate) async fn groups_and_invitations(tx: &mut dyn ReadTx, player: PlayerId) -> Stored<ChatGroups> {
    let blocked = blocks::blocked_by(tx, player).await?;
    let mut own = tx.memberships(player).await?;
    own.retain(|row| row.invited_by.as_ref().is_none_or(|by| !blocked.contains(&by.player_id)));
    let joined = Vec::from_iter(own.iter().filter(|row| row.invited_by.is_none()).map(|row| row.group));
    let (members, mut list) = (tx.group_members(&joined).await?, ChatGroups::default());
    for group in tx.chat_groups(&Vec::from_iter(own.iter().map(|row| row.group))).await? {
        match own.iter().find(|row| row.group == group.id).and_then(|row| row.invited_by.clone()) {
            Some(invited_by) => {
                list.invitations.push(ChatGroupInvitation { id: group.id, name: group.name, invited_by });
            }
            None => list.groups.push(describe(group, &members)),
        }
    }
    Ok(list)
}

pub(crate) async fn list(cx: &Context, player: PlayerId) -> ServiceResult<ChatGroups> {
    Ok(groups_and_invitations(&mut *cx.durable.snapshot().await?, player).await?)
}

pub(crate) async fn create(
    cx: &Context,
    player: PlayerId,
    mut retry: Retry,
    new: NewChatGroup,
) -> ServiceResult<ChatGroup> {
    let name = names::check(&new.name, 1..=ChatGroup::NAME_CHARS)?;
    let mut tx = cx.durable.write().await?;
    if let Some(reply) = retry.stored_reply(&mut *tx, &new).await? {
        return Ok(reply);
    }
    let id = ChatGroupId(tx.take_numbers(Counter::ChatGroup, 1).await?);
    tx.put_chat_group(&GroupRow { id, name, owner: player }).await?;
    enrol(&mut *tx, id, player).await?;
    finish(tx, retry, id, player).await
}

/// Any member may.
pub(crate) async fn invite(
    cx: &Context,
    id: ChatGroupId,
    player: PlayerId,
    mut retry: Retry,
    request: NewInvitation,
) -> ServiceResult<ChatGroup> {
    let other = lookup::player(&mut *cx.durable.peek().await?, &request.player).await?.id;
    let may_tell = notices::is_due(cx, format!("group.{player}"), other).await;
    let mut tx = cx.durable.write().await?;
    if let Some(reply) = retry.stored_reply(&mut *tx, &request).await? {
        return Ok(reply);
    }
    let inviter = accounts::in_good_standing(&mut *tx, player).await?;
    let group = known_to(&mut *tx, id, player).await?;
    let other = tx.player(other).await?.ok_or_else(|| not_found("player", other))?;
    check_invitation(&group, &inviter, &other)?;

    let is_blocked = blocks::blocked_by(&mut *tx, other.id).await?.contains(&player);
    let waiting = groups_and_invitations(&mut *tx, other.id).await?.invitations;
    let (has_seen, mut holders) = (waiting.iter().any(|it| it.id == id), Default::default());
    if !has_seen {
        if waiting.len() >= ChatGroup::MAX_PER_PLAYER {
            return refuse(Code::LimitReached, format!("{} has too many invitations waiting", other.name));
        }
        tx.put_group_member(id, other.id, Some(player)).await?;
    }
    if may_tell && !has_seen && !is_blocked {
        // Mail that waits names nobody, as an account can be deleted.
        let text = match other.holder {
            Some(_) => format!("{} has invited you to the chat group {}.", inviter.name, group.name),
            None => "A player has invited you to a chat group.".into(),
        };
        holders = notices::post(&mut *tx, notices::Subject::Social, vec![(other.id, text)]).await?;
    }
    let reply = finish(tx, retry, id, player).await?;
    notices::nudge(cx, holders).await;
    Ok(reply)
}

fn check_invitation(group: &ChatGroup, inviter: &PlayerRow, other: &PlayerRow) -> ServiceResult<()> {
    if !is_member(group, inviter.id) {
        return refuse(Code::Forbidden, "only a member invites others: join the group first");
    }
    // The group's name would carry their words.
    if inviter.muted {
        return refuse(Code::Muted, "a moderator has muted you");
    }
    require(!is_member(group, other.id), format_args!("{} is in the group already", other.name))?;
    let most = ChatGroup::MAX_MEMBERS;
    if group.members.len() + group.invited.len() >= most && !is_invited(group, other.id) {
        return refuse(
            Code::LimitReached,
            format!("a chat group has at most {most} members and invitations"),
        );
    }
    Ok(())
}

pub(crate) async fn join(
    cx: &Context,
    id: ChatGroupId,
    player: PlayerId,
    mut retry: Retry,
) -> ServiceResult<ChatGroup> {
    let mut tx = cx.durable.write().await?;
    if let Some(reply) = retry.stored_reply(&mut *tx, &"join").await? {
        return Ok(reply);
    }
    if is_invited(&known_to(&mut *tx, id, player).await?, player) {
        enrol(&mut *tx, id, player).await?;
    }
    finish(tx, retry, id, player).await
}

async fn enrol(tx: &mut dyn Tx, id: ChatGroupId, player: PlayerId) -> ServiceResult<()> {
    accounts::in_good_standing(tx, player).await?;
    let joined = tx.memberships(player).await?.iter().filter(|row| row.invited_by.is_none()).count();
    let most = ChatGroup::MAX_PER_PLAYER;
    if joined >= most {
        return refuse(
            Code::LimitReached,
            format!("a player is in at most {most} chat groups: leave one first"),
        );
    }
    Ok(tx.put_group_member(id, player, None).await?)
}

async fn finish(
    mut tx: Box<dyn Tx>,
    retry: Retry,
    id: ChatGroupId,
    player: PlayerId,
) -> ServiceResult<ChatGroup> {
    let reply = known_to(&mut *tx, id, player).await?;
    retry.remember(&mut *tx, &reply).await?;
    tx.commit().await?;
    Ok(reply)
}

/// A player leaves or declines, or the owner removes a member or an invitation.
pub(crate) async fn remove_member(
    cx: &Context,
    id: ChatGroupId,
    player: PlayerId,
    mut retry: Retry,
    other: &str,
) -> ServiceResult<()> {
    let mut tx = cx.durable.write().await?;
    if let Some(reply) = retry.stored_reply(&mut *tx, &"remove").await? {
        return Ok(reply);
    }
    let group = known_to(&mut *tx, id, player).await?;
    let other = lookup::player(&mut *tx, other).await?.id;
    if other != player && group.owner_id != player {
        return refuse(Code::Forbidden, "only the group's owner removes others");
    }
    leave(&mut *tx, group, other).await?;
    retry.remember(&mut *tx, &()).await?;
    Ok(tx.commit().await?)
}

/// An owner's place goes to whoever joined next, and a group with no members goes.
async fn leave(tx: &mut dyn Tx, group: ChatGroup, player: PlayerId) -> Stored<()> {
    let ChatGroup { id, name, owner_id, members, .. } = group;
    let Some(heir) = members.iter().find(|it| it.player_id != player) else {
        return tx.remove_chat_group(id).await;
    };
    if owner_id == player {
        tx.put_chat_group(&GroupRow { id, name, owner: heir.player_id }).await?;
    }
    tx.remove_group_member(id, player).await
}

/// For an account that is being deleted.
pub(crate) async fn leave_all(tx: &mut dyn Tx, player: PlayerId) -> Stored<()> {
    for row in tx.memberships(player).await? {
        if row.invited_by.is_some() {
            tx.remove_group_member(row.group, player).await?;
        } else if let Some(group) = read(tx, row.group).await? {
            leave(tx, group, player).await?;
        }
    }
    Ok(())
}

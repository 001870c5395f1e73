//! Two players are friends once each has asked the other, and until either says no more.

use hexshard_protocol::api::{Friend, FriendStatus, Pagination};
use hexshard_protocol::{Code, PlayerId, ZoneId};
use serde::Serialize;
use utoipa::ToSchema;

use crate::access::Actor;
use crate::context::Context;
use crate::mail::notices;
use crate::refusals::{ServiceResult, not_found, refuse, require};
use crate::requests::paging::Page;
use crate::requests::retry::Retry;
use crate::store::durable::{FriendRow, PlayerRow, Span, Tx, Visibility, ZoneFilter};

/// Requests that are still unanswered count too.
const MAX_FRIENDS: u64 = 1000;

#[derive(Debug, Serialize, ToSchema)]
pub(crate) struct FriendList {
    /// Friends, then requests received, then requests sent.
    friends: Vec<Friend>,
    pagination: Pagination,
}

fn describe(player: PlayerRow, FriendRow { was_asked, has_asked, .. }: FriendRow) -> Friend {
    let status = match (was_asked, has_asked) {
        (true, true) => FriendStatus::Friends,
        (true, false) => FriendStatus::Sent,
        (false, _) => FriendStatus::Received,
    };
    let zone_id = player.zone.filter(|_| player.holder.is_some() && status == FriendStatus::Friends);
    Friend { person: player.into(), status, zone_id }
}

pub(crate) async fn list(cx: &Context, player: PlayerId, page: Page) -> ServiceResult<FriendList> {
    let mut tx = cx.durable.snapshot().await?;
    let (rows, total) = tx.friends(player, page.span()).await?;
    let players = tx.players(&rows.iter().map(|row| row.player).collect::<Vec<_>>()).await?;
    let friend = |row: FriendRow| Some(describe(players.iter().find(|it| it.id == row.player)?.clone(), row));
    Ok(FriendList { friends: rows.into_iter().filter_map(friend).collect(), pagination: page.of(total) })
}

pub(crate) async fn ask(
    cx: &Context,
    player: PlayerId,
    mut retry: Retry,
    other: PlayerId,
) -> ServiceResult<Friend> {
    require(player != other, "you cannot be your own friend")?;
    let may_tell = notices::is_due(cx, player.to_string(), other).await;
    let mut tx = cx.durable.write().await?;
    if let Some(reply) = retry.stored_reply(&mut *tx, &"ask").await? {
        return Ok(reply);
    }
    Actor::Player(player).check_account(&mut *tx).await?;
    let row = tx.player(other).await?.ok_or_else(|| not_found("player", other))?;
    let blocks = tx.blocks_among(&[player, other], &[player, other]).await?;
    if blocks.contains(&(player, other)) {
        return refuse(Code::Forbidden, format!("you have blocked {}: unblock them first", row.name));
    }
    let asked_before = tx.friends_asked(player).await?;
    tx.ask_friend(player, other).await?;
    let asked = tx.friends_asked(player).await?;
    if asked > MAX_FRIENDS {
        return refuse(
            Code::LimitReached,
            format!("a player has at most {MAX_FRIENDS} friends and requests"),
        );
    }
    let has_asked = !tx.friends_among(player, &[other]).await?.is_empty();
    let mut holders = Default::default();
    // A blocked player's request is kept, so that they see nothing amiss, and is never shown.
    if asked > asked_before && may_tell && blocks.is_empty() {
        // Mail that waits names nobody, as an account can be deleted.
        let asker = tx.player(player).await?.filter(|_| row.holder.is_some());
        let name = asker.map_or_else(|| "A player".into(), |asker| asker.name);
        let news =
            if has_asked { "has accepted your friend request" } else { "has sent you a friend request" };
        holders = notices::post(&mut *tx, notices::Subject::Social, vec![(other, format!("{name} {news}."))])
            .await?;
    }
    let reply = describe(row, FriendRow { player: other, was_asked: true, has_asked });
    retry.remember(&mut *tx, &reply).await?;
    tx.commit().await?;
    notices::nudge(cx, holders).await;
    Ok(reply)
}

/// Also declines a request, or takes one back.
pub(crate) async fn end(
    cx: &Context,
    player: PlayerId,
    mut retry: Retry,
    other: PlayerId,
) -> ServiceResult<()> {
    let mut tx = cx.durable.write().await?;
    if let Some(reply) = retry.stored_reply(&mut *tx, &"end").await? {
        return Ok(reply);
    }
    let affected = unfriend(&mut *tx, player, other).await?;
    retry.remember(&mut *tx, &()).await?;
    tx.commit().await?;
    for zone in affected {
        cx.nudge_zone(zone).await?;
    }
    Ok(())
}

/// Gives the zones to nudge once the transaction has committed.
pub(crate) async fn unfriend(
    tx: &mut dyn Tx,
    player: PlayerId,
    other: PlayerId,
) -> ServiceResult<Vec<ZoneId>> {
    let mut affected = Vec::new();
    if !tx.friends_among(player, &[other]).await?.is_empty() {
        for owner in [player, other] {
            affected.extend(amend_friends_zones(tx, owner).await?);
        }
    }
    tx.unfriend(player, other).await?;
    Ok(affected)
}

async fn amend_friends_zones(tx: &mut dyn Tx, owner: PlayerId) -> ServiceResult<Vec<ZoneId>> {
    let own = ZoneFilter { sees_all: true, owner: Some(owner), ..ZoneFilter::default() };
    let (mut zones, _) = tx.find_zones(&own, Span::ALL).await?;
    zones.retain(|zone| zone.visibility == Visibility::FriendsOnly);
    for zone in &zones {
        tx.amend_terms(zone.id).await?;
    }
    Ok(zones.iter().map(|zone| zone.zone_id()).collect())
}

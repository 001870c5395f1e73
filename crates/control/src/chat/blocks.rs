//! A player's own list of those whom they do not want to hear from. Nothing tells a player that they are on one.

use std::time::Duration;

use hexshard_protocol::api::{BlockedPlayers, Mail, Person};
use hexshard_protocol::{Code, MailId, PlayerId, ServerId};
use tokio::time::{sleep, timeout};

use crate::accounts;
use crate::context::Context;
use crate::mail;
use crate::names::lookup;
use crate::refusals::{ServiceResult, refuse, require};
use crate::requests::retry::Retry;
use crate::store::Stored;
use crate::store::durable::{Party, ReadTx, Tx};
use crate::zones::people::friends;

/// How long a change waits for the player's node to take it up.
const DELIVERY_WAIT: Duration = Duration::from_secs(1);
const LOOK_AGAIN: Duration = Duration::from_millis(20);

pub(crate) async fn blocked_by(tx: &mut dyn ReadTx, player: PlayerId) -> Stored<Vec<PlayerId>> {
    Ok(tx.blocked_by(&[player]).await?.into_iter().map(|(_, blocked)| blocked).collect())
}

pub(crate) async fn list(cx: &Context, player: PlayerId) -> ServiceResult<BlockedPlayers> {
    let mut tx = cx.durable.snapshot().await?;
    let blocked = blocked_by(&mut *tx, player).await?;
    let mut blocks = Vec::from_iter(tx.players(&blocked).await?.into_iter().map(Person::from));
    blocks.sort_by_key(|person| person.player_id);
    Ok(BlockedPlayers { blocks })
}

/// Also ends their friendship.
pub(crate) async fn add(
    cx: &Context,
    player: PlayerId,
    mut retry: Retry,
    other: &str,
) -> ServiceResult<Person> {
    let mut tx = cx.durable.write().await?;
    if let Some(reply) = retry.stored_reply(&mut *tx, &"block").await? {
        return Ok(reply);
    }
    let other = lookup::player(&mut *tx, other).await?;
    require(other.id != player, "you cannot block yourself")?;
    tx.add_block(player, other.id).await?;
    if blocked_by(&mut *tx, player).await?.len() > BlockedPlayers::MAX_PLAYERS {
        return refuse(
            Code::LimitReached,
            format!("a player blocks at most {} others", BlockedPlayers::MAX_PLAYERS),
        );
    }
    let zones = friends::unfriend(&mut *tx, player, other.id).await?;
    let holder = post_list(&mut *tx, player).await?;
    let reply = Person::from(other);
    retry.remember(&mut *tx, &reply).await?;
    tx.commit().await?;
    deliver(cx, player, holder).await;
    for zone in zones {
        cx.nudge_zone(zone).await?;
    }
    Ok(reply)
}

pub(crate) async fn remove(
    cx: &Context,
    player: PlayerId,
    mut retry: Retry,
    other: &str,
) -> ServiceResult<()> {
    let mut tx = cx.durable.write().await?;
    if let Some(reply) = retry.stored_reply(&mut *tx, &"unblock").await? {
        return Ok(reply);
    }
    let other = lookup::player(&mut *tx, other).await?;
    tx.remove_block(player, other.id).await?;
    let holder = post_list(&mut *tx, player).await?;
    retry.remember(&mut *tx, &()).await?;
    tx.commit().await?;
    deliver(cx, player, holder).await;
    Ok(())
}

/// Sends the list to the player's server, in place of any that it has yet to take. Gives that server.
async fn post_list(tx: &mut dyn Tx, player: PlayerId) -> ServiceResult<Option<ServerId>> {
    let Some(holder) = accounts::logged_in(tx, player).await?.holder else { return Ok(None) };
    let earlier = untaken_lists(tx, player).await?;
    tx.remove_mail(&earlier).await?;
    let blocked = blocked_by(tx, player).await?;
    mail::post(tx, Party::Player(player), Mail::Blocks { blocked }).await?;
    Ok(Some(holder))
}

async fn untaken_lists(tx: &mut dyn ReadTx, player: PlayerId) -> Stored<Vec<MailId>> {
    let letters = tx.mail_for(&[Party::Player(player)]).await?.into_iter();
    Ok(letters.filter(|letter| matches!(letter.mail, Mail::Blocks { .. })).map(|letter| letter.id).collect())
}

/// Lines said aloud never pass through control. So that none gets through once a block has been answered, this waits a
/// little for a node to take the list. An outside server may never take it.
async fn deliver(cx: &Context, player: PlayerId, holder: Option<ServerId>) {
    let Some(holder) = holder else { return };
    let taken = async {
        cx.nudge(holder).await?;
        let is_node = cx.durable.peek().await?.server(holder).await?.is_some_and(|it| it.node.is_some());
        while is_node && !untaken_lists(&mut *cx.durable.peek().await?, player).await?.is_empty() {
            sleep(LOOK_AGAIN).await;
        }
        Stored::Ok(())
    };
    // The list is stored, and the server's next sync brings it whatever happens here.
    timeout(DELIVERY_WAIT, taken).await.ok();
}

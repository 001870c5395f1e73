//! Members, invites, mutes and bans: each is a change to what a zone records about one player.

use std::collections::BTreeSet;

use hexshard_protocol::api::{Membership, Pagination, Person, ZoneBan, ZonePlayer};
use hexshard_protocol::{Code, OwnedZoneId, PlayerId};
use serde::Serialize;
use utoipa::ToSchema;

use super::person::{self, subordinate};
use super::roles;
use crate::access::{self, Actor, Clearance};
use crate::context::Context;
use crate::names;
use crate::paging::Page;
use crate::permissions::Permission;
use crate::refusals::{Answer, not_found, refuse};
use crate::store::durable::{OwnedZoneRow, Tie, TieRow, Tx};
use crate::zones::request::Request;

#[derive(Debug, Serialize, ToSchema)]
pub(crate) struct ZonePlayerList {
    players: Vec<ZonePlayer>,
    pagination: Pagination,
}

#[derive(Debug, Serialize)]
pub(crate) enum Change {
    Join(Membership),
    Leave,
    Invite(bool),
    Mute(bool),
    Ban(ZoneBan),
    Unban,
}

fn describe(person: Person, tie: TieRow, viewer: &Clearance) -> ZonePlayer {
    ZonePlayer {
        person,
        is_member: tie.roles.is_some(),
        roles: tie.roles.unwrap_or_default(),
        invited: tie.invited,
        muted: tie.muted,
        banned: tie.ban.is_some(),
        ban_reason: tie.ban.filter(|_| viewer.has(Permission::Moderate)),
    }
}

pub(crate) async fn list(
    cx: &Context,
    actor: Actor,
    id: OwnedZoneId,
    kind: Tie,
    page: Page,
) -> Answer<ZonePlayerList> {
    let mut tx = cx.durable.snapshot().await?;
    let (_, clearance) = access::see(&mut *tx, actor, id).await?;
    clearance.require(match kind {
        Tie::Member if !clearance.has(Permission::Moderate) => Permission::ManageMembers,
        Tie::Invited => Permission::Invite,
        Tie::Member | Tie::Muted | Tie::Banned => Permission::Moderate,
    })?;
    let (ties, total) = tx.find_ties(id, kind, page.span()).await?;
    let people = person::people(&mut *tx, &ties.iter().map(|tie| tie.player).collect::<Vec<_>>()).await?;
    let players = people.into_iter().zip(ties).map(|(person, tie)| describe(person, tie, &clearance));
    Ok(ZonePlayerList { players: players.collect(), pagination: page.of(total) })
}

pub(crate) async fn change(
    cx: &Context,
    mut request: Request,
    (id, player): (OwnedZoneId, PlayerId),
    change: Change,
) -> Answer<ZonePlayer> {
    let mut tx = cx.durable.write().await?;
    if let Some(reply) = request.retry.recall(&mut *tx, &change).await? {
        return Ok(reply);
    }
    let (zone, clearance) = access::see(&mut *tx, request.actor, id).await?;
    let is_self = request.actor == Actor::Player(player);
    // Anyone may give up what they have.
    let withdraws = is_self && matches!(change, Change::Leave | Change::Invite(false));
    if !withdraws {
        clearance.require(change.permission())?;
    }
    let row =
        if withdraws || matches!(change, Change::Invite(_)) || (is_self && matches!(change, Change::Join(_)))
        {
            tx.player(player).await?.ok_or_else(|| not_found("player", player))?
        } else {
            subordinate(&mut *tx, &zone, &clearance, player).await?
        };
    if player == zone.owner {
        return refuse(Code::Forbidden, "that is the zone's owner, whose rights change only by a transfer");
    }
    let mut tie = tx.ties(id, &[player]).await?.pop().unwrap_or_else(|| TieRow::none(player));
    let (action, roles_before) = (change.action(), tie.roles.clone());
    change.apply(&mut tie)?;
    if !withdraws {
        check_roles(&mut *tx, &zone, &clearance, [&roles_before, &tie.roles]).await?;
    }
    tx.put_tie(id, &tie).await?;
    let name = row.name.clone();
    request.finish(cx, tx, id, (action, name), describe(row.into(), tie, &clearance)).await
}

/// Each role that is given or taken must exist, and allow nothing that the giver lacks.
async fn check_roles(
    tx: &mut dyn Tx,
    zone: &OwnedZoneRow,
    giver: &Clearance,
    before_and_after: [&Option<Vec<String>>; 2],
) -> Answer<()> {
    let [before, after] = before_and_after.map(|ids| ids.iter().flatten().collect::<BTreeSet<_>>());
    let known = access::roles(tx, zone.id).await?;
    before
        .symmetric_difference(&after)
        .try_for_each(|id| giver.require_all(&roles::find(&known, id)?.permissions))
}

impl Change {
    fn permission(&self) -> Permission {
        match self {
            Self::Join(_) | Self::Leave => Permission::ManageMembers,
            Self::Invite(_) => Permission::Invite,
            Self::Mute(_) | Self::Ban(_) | Self::Unban => Permission::Moderate,
        }
    }

    fn action(&self) -> &'static str {
        match self {
            Self::Join(_) => "set_member",
            Self::Leave => "remove_member",
            Self::Invite(true) => "invite",
            Self::Invite(false) => "uninvite",
            Self::Mute(true) => "mute_in_zone",
            Self::Mute(false) => "unmute_in_zone",
            Self::Ban(_) => "ban_from_zone",
            Self::Unban => "unban_from_zone",
        }
    }

    fn apply(self, tie: &mut TieRow) -> Answer<()> {
        match self {
            Self::Join(Membership { roles }) => tie.roles = Some(roles.into_iter().collect()),
            Self::Leave => tie.roles = None,
            Self::Invite(invited) => tie.invited = invited,
            Self::Mute(muted) => tie.muted = muted,
            Self::Ban(ZoneBan { reason }) => {
                tie.ban = Some(names::reason(&reason.unwrap_or_default())?);
            }
            Self::Unban => tie.ban = None,
        }
        Ok(())
    }
}

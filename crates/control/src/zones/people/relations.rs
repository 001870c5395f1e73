//! Members, invites, mutes and bans: each is a change to what a zone records about one player.

use std::collections::BTreeSet;

use hexshard_protocol::api::{Membership, Pagination, Person, ZoneBan, ZonePlayer};
use hexshard_protocol::{Code, OwnedZoneId, PlayerId};
use serde::Serialize;
use utoipa::ToSchema;

use super::person::{self, subordinate};
use super::roles;
use crate::access::permissions::Permission;
use crate::access::{self, Actor, EffectiveAccess};
use crate::context::Context;
use crate::mail::notices;
use crate::names;
use crate::refusals::{ServiceResult, not_found, refuse};
use crate::requests::paging::Page;
use crate::store::durable::{OwnedZoneRow, Relation, RelationRow, Tx};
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

fn describe(person: Person, relation: RelationRow, viewer: &EffectiveAccess) -> ZonePlayer {
    ZonePlayer {
        person,
        is_member: relation.roles.is_some(),
        roles: relation.roles.unwrap_or_default(),
        invited: relation.invited,
        muted: relation.muted,
        banned: relation.ban.is_some(),
        ban_reason: relation.ban.filter(|_| viewer.has(Permission::Moderate)),
    }
}

pub(crate) async fn list(
    cx: &Context,
    actor: Actor,
    id: OwnedZoneId,
    kind: Relation,
    page: Page,
) -> ServiceResult<ZonePlayerList> {
    let mut tx = cx.durable.snapshot().await?;
    let (_, access) = access::see(&mut *tx, actor, id).await?;
    access.require(match kind {
        Relation::Member if !access.has(Permission::Moderate) => Permission::ManageMembers,
        Relation::Invited => Permission::Invite,
        Relation::Member | Relation::Muted | Relation::Banned => Permission::Moderate,
    })?;
    let (relations, total) = tx.find_relations(id, kind, page.span()).await?;
    let people =
        person::people(&mut *tx, &relations.iter().map(|relation| relation.player).collect::<Vec<_>>())
            .await?;
    let players =
        people.into_iter().zip(relations).map(|(person, relation)| describe(person, relation, &access));
    Ok(ZonePlayerList { players: players.collect(), pagination: page.of(total) })
}

pub(crate) async fn change(
    cx: &Context,
    mut request: Request,
    (id, player): (OwnedZoneId, PlayerId),
    change: Change,
) -> ServiceResult<ZonePlayer> {
    let may_tell = matches!(change, Change::Invite(true) | Change::Join(_))
        && notices::is_due(cx, format!("{:?}.{}.{id}", request.actor.player(), change.action()), player)
            .await;
    let mut tx = cx.durable.write().await?;
    if let Some(reply) = request.retry.stored_reply(&mut *tx, &change).await? {
        return Ok(reply);
    }
    let (zone, access) = access::see(&mut *tx, request.actor, id).await?;
    let is_self = request.actor == Actor::Player(player);
    // Anyone may give up what they have.
    let withdraws = is_self && matches!(change, Change::Leave | Change::Invite(false));
    if !withdraws {
        access.require(change.permission())?;
    }
    let row =
        if withdraws || matches!(change, Change::Invite(_)) || (is_self && matches!(change, Change::Join(_)))
        {
            tx.player(player).await?.ok_or_else(|| not_found("player", player))?
        } else {
            subordinate(&mut *tx, &zone, &access, player).await?
        };
    if player == zone.owner {
        return refuse(Code::Forbidden, "that is the zone's owner, whose rights change only by a transfer");
    }
    let mut relation = tx.relations(id, &[player]).await?.pop().unwrap_or_else(|| RelationRow::none(player));
    let (action, roles_before) = (change.action(), relation.roles.clone());
    let news = match change {
        Change::Invite(true) if !relation.invited => Some("You are invited to the zone"),
        Change::Join(_) if roles_before.is_none() => Some("You are now a member of the zone"),
        _ => None,
    };
    change.apply(&mut relation)?;
    if !withdraws {
        check_roles(&mut *tx, &zone, &access, [&roles_before, &relation.roles]).await?;
    }
    tx.put_relation(id, &relation).await?;
    let mut holders = BTreeSet::new();
    if let Some(news) = news.filter(|_| may_tell && !is_self)
        && notices::is_welcome(&mut *tx, request.actor.player(), player).await?
    {
        let notice = (player, format!("{news} {}.", zone.name));
        holders = notices::post(&mut *tx, notices::Subject::Social, vec![notice]).await?;
    }
    let name = row.name.clone();
    let reply = request.finish(cx, tx, id, (action, name), describe(row.into(), relation, &access)).await?;
    notices::nudge(cx, holders).await;
    Ok(reply)
}

/// Each role that is given or taken must exist, and allow nothing that the giver lacks.
async fn check_roles(
    tx: &mut dyn Tx,
    zone: &OwnedZoneRow,
    giver: &EffectiveAccess,
    before_and_after: [&Option<Vec<String>>; 2],
) -> ServiceResult<()> {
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

    fn apply(self, relation: &mut RelationRow) -> ServiceResult<()> {
        match self {
            Self::Join(Membership { roles }) => relation.roles = Some(roles.into_iter().collect()),
            Self::Leave => relation.roles = None,
            Self::Invite(invited) => relation.invited = invited,
            Self::Mute(muted) => relation.muted = muted,
            Self::Ban(ZoneBan { reason }) => {
                relation.ban = Some(names::reason(&reason.unwrap_or_default())?);
            }
            Self::Unban => relation.ban = None,
        }
        Ok(())
    }
}

//! What one caller may do in one owned zone.

use std::collections::{HashMap, HashSet};

use hexshard_protocol::{Code, OwnedZoneId, PlayerId, Refusal, Rights};

use crate::access::permissions::{Permission, Permissions, Role, built_in_roles};
use crate::refusals::{ServiceResult, banned, internal, refuse};
use crate::store::durable::{OwnedZoneRow, ReadTx, RelationRow, Visibility};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Actor {
    /// Sees public zones.
    Stranger,
    Player(PlayerId),
    /// Sees and enters every zone, and has no permission.
    Server,
    /// May do whatever an owner may.
    Admin,
}

impl Actor {
    pub(crate) fn player(self) -> Option<PlayerId> {
        if let Self::Player(player) = self { Some(player) } else { None }
    }

    /// A login token outlives its account, and a ban of the account.
    pub(crate) async fn check_account(self, tx: &mut dyn ReadTx) -> ServiceResult<()> {
        let Self::Player(player) = self else { return Ok(()) };
        match tx.player(player).await? {
            Some(player) if player.banned => Err(banned(&player.name)),
            Some(_) => Ok(()),
            None => refuse(Code::Unauthorized, "the account no longer exists: log in again"),
        }
    }
}

#[derive(Debug, Clone)]
pub(crate) struct EffectiveAccess {
    actor: Actor,
    is_owner: bool,
    is_public: bool,
    /// Why they may not enter.
    barred: Option<Refusal>,
    /// These apply only while they may enter the zone. Their rank follows from these even when they may not.
    granted: Permissions,
    pub(crate) muted: bool,
}

/// The built-in roles, then the zone's own.
pub(crate) async fn roles(tx: &mut dyn ReadTx, zone: OwnedZoneId) -> ServiceResult<Vec<Role>> {
    let custom = tx.roles(zone).await?;
    Ok(built_in_roles().chain(custom).collect())
}

impl EffectiveAccess {
    pub(crate) async fn of(tx: &mut dyn ReadTx, zone: &OwnedZoneRow, actor: Actor) -> ServiceResult<Self> {
        actor.check_account(tx).await?;
        let is_public = zone.visibility == Visibility::Public;
        let (barred, granted) = match actor {
            Actor::Player(player) => return Self::of_player(tx, zone, player).await,
            Actor::Stranger if !is_public => (Some(closed(zone)), Permissions::new()),
            Actor::Stranger | Actor::Server => (None, Permissions::new()),
            Actor::Admin => (None, Permission::ALL.into()),
        };
        Ok(Self { actor, is_owner: false, is_public, barred, granted, muted: false })
    }

    pub(crate) async fn of_player(
        tx: &mut dyn ReadTx,
        zone: &OwnedZoneRow,
        player: PlayerId,
    ) -> ServiceResult<Self> {
        Self::of_players(tx, zone, &[player]).await?.pop().ok_or_else(|| internal("a player went unchecked"))
    }

    /// One for each player, in order, from a few statements.
    pub(crate) async fn of_players(
        tx: &mut dyn ReadTx,
        zone: &OwnedZoneRow,
        players: &[PlayerId],
    ) -> ServiceResult<Vec<Self>> {
        let relations: HashMap<_, _> = tx
            .relations(zone.id, players)
            .await?
            .into_iter()
            .map(|relation| (relation.player, relation))
            .collect();
        let has_members = relations.values().any(|relation| relation.roles.is_some());
        let roles = if has_members { roles(tx, zone.id).await? } else { Vec::new() };
        let mut welcome = HashSet::from([zone.owner]);
        if zone.visibility == Visibility::FriendsOnly {
            welcome.extend(tx.friends_among(zone.owner, players).await?);
        }
        let access = |&player: &PlayerId| {
            let none = RelationRow::none(player);
            Self::from_relation(
                zone,
                relations.get(&player).unwrap_or(&none),
                &roles,
                welcome.contains(&player),
            )
        };
        Ok(players.iter().map(access).collect())
    }

    fn from_relation(zone: &OwnedZoneRow, relation: &RelationRow, roles: &[Role], is_welcome: bool) -> Self {
        let (is_owner, is_public) = (relation.player == zone.owner, zone.visibility == Visibility::Public);
        let is_invited = relation.invited && zone.visibility != Visibility::Private;
        let barred = match &relation.ban {
            _ if zone.archived_at.is_some() => {
                Some(Refusal::new(Code::Forbidden, format!("zone {} has been archived", zone.id)))
            }
            Some(reason) => {
                let colon = if reason.is_empty() { "" } else { ": " };
                Some(Refusal::new(Code::Banned, format!("you are banned from this zone{colon}{reason}")))
            }
            None if is_public || is_welcome || is_invited || relation.roles.is_some() => None,
            None => Some(closed(zone)),
        };
        let held =
            roles.iter().filter(|role| relation.roles.as_ref().is_some_and(|ids| ids.contains(&role.id)));
        let mut granted: Permissions = held.flat_map(|role| role.permissions.iter().copied()).collect();
        if is_owner {
            granted.extend(Permission::ALL);
        }
        if zone.everyone_builds || granted.contains(&Permission::BuildAnywhere) {
            granted.insert(Permission::Build);
        }
        Self {
            actor: Actor::Player(relation.player),
            is_owner,
            is_public,
            barred,
            granted,
            muted: relation.muted,
        }
    }

    pub(crate) fn may_see(&self) -> bool {
        self.is_public || self.may_enter()
    }

    pub(crate) fn may_enter(&self) -> bool {
        self.barred.is_none()
    }

    pub(crate) fn check_entry(&self) -> ServiceResult<()> {
        self.barred.clone().map_or(Ok(()), Err)
    }

    pub(crate) fn has(&self, permission: Permission) -> bool {
        self.may_enter() && self.granted.contains(&permission)
    }

    pub(crate) fn permissions(&self) -> Permissions {
        if self.may_enter() { self.granted.clone() } else { Permissions::new() }
    }

    pub(crate) fn require(&self, permission: Permission) -> ServiceResult<()> {
        match self.actor {
            _ if self.has(permission) => Ok(()),
            Actor::Stranger => refuse(Code::Unauthorized, "log in first"),
            _ => refuse(Code::Forbidden, format!("you need the {permission} permission in this zone")),
        }
    }

    /// Nobody gives or takes away a permission that they lack.
    pub(crate) fn require_all(&self, permissions: &Permissions) -> ServiceResult<()> {
        permissions.iter().try_for_each(|&permission| self.require(permission))
    }

    pub(crate) fn require_owner(&self) -> ServiceResult<()> {
        if self.is_owner || self.actor == Actor::Admin {
            Ok(())
        } else {
            refuse(Code::Forbidden, "only the zone's owner may do that")
        }
    }

    /// To outrank someone is to have every permission of rank that they have, and one more.
    pub(crate) fn require_above(&self, other: &Self) -> ServiceResult<()> {
        let rank =
            |of: &Self| of.granted.iter().copied().filter(|it| it.gives_rank()).collect::<Permissions>();
        let (own, theirs) = (rank(self), rank(other));
        if self.require_owner().is_ok() || (own.is_superset(&theirs) && own != theirs) {
            Ok(())
        } else {
            refuse(Code::Forbidden, "you may do that only to a player who stands below you in this zone")
        }
    }

    pub(crate) fn rights(&self) -> Rights {
        Rights {
            is_owner: self.is_owner,
            can_build: self.has(Permission::Build),
            can_moderate: self.has(Permission::Moderate),
        }
    }
}

fn closed(zone: &OwnedZoneRow) -> Refusal {
    Refusal::new(Code::Forbidden, format!("zone {} is not open to you", zone.id))
}

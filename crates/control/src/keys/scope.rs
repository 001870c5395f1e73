//! What each request of the server API needs of a key that was issued for one zone or world.

use async_trait::async_trait;
use hexshard_protocol::api::{
    Abandonment, Admission, Attachment, Broadcast, CellsRequest, Channel, ClaimRequest, Commit,
    Deregistration, Handoff, Heartbeat, KeyScope, LoadRequest, Mail, Operation, Recipient, Redemption,
    Registration, SeatsRequest, SyncRequest, WakeRequest,
};
use hexshard_protocol::{Code, ServerId, ZoneId};

use crate::context::Context;
use crate::refusals::{ServiceResult, refuse};
use crate::registry::servers;

/// A request that such a key may make. A route whose body is not one is closed to those keys.
#[async_trait]
pub(crate) trait Scoped: Sync {
    async fn check(&self, bounds: Bounds<'_>) -> ServiceResult<()>;
}

#[derive(Clone, Copy)]
pub(crate) struct Bounds<'a> {
    pub(crate) cx: &'a Context,
    pub(crate) scope: KeyScope,
}

impl Bounds<'_> {
    fn allow(self, is_within: bool, otherwise: impl std::fmt::Display) -> ServiceResult<()> {
        if is_within {
            return Ok(());
        }
        refuse(Code::Forbidden, format!("this key is for {} alone, and cannot {otherwise}", self.scope))
    }

    fn zone(self, zone: ZoneId) -> ServiceResult<()> {
        self.allow(self.scope.covers(zone), format_args!("act for zone {zone}"))
    }

    /// An outside server of a zone in scope. Gives the zone, which never changes.
    pub(crate) async fn server(self, id: ServerId) -> ServiceResult<ZoneId> {
        let server = servers::alive(&mut *self.cx.durable.peek().await?, id).await?;
        let is_own = server.node.is_none() && self.scope.covers(server.zone);
        self.allow(is_own, format_args!("speak for server {id}")).map(|()| server.zone)
    }

    /// Players and mail leave a hex for the rest of its world, even under a key for that hex alone.
    fn send(self, from: ZoneId, to: ZoneId) -> ServiceResult<()> {
        let is_near = from == to || from.world().is_some_and(|world| to.world() == Some(world));
        self.allow(is_near, format_args!("send anything to zone {to}"))
    }

    /// An owned zone's server has no cargo to take one from, so it could only be copying another's.
    fn name_uniques(self, zone: ZoneId) -> ServiceResult<()> {
        self.allow(zone.world().is_some(), "choose a unique item's id: use make_unique or move_unique")
    }

    async fn operation(self, zone: ZoneId, operation: &Operation) -> ServiceResult<()> {
        // No catch-all, so that a new operation must be weighed here.
        match operation {
            Operation::HandOff { to, .. } => {
                let target = self.cx.durable.peek().await?.server(*to).await?;
                target.map_or(Ok(()), |target| self.send(zone, target.zone))
            }
            Operation::PutUnique { .. } => self.name_uniques(zone),
            Operation::Post { to: Recipient::Zone(to), mail } => {
                if mail.contents().is_some_and(|(_, uniques)| !uniques.is_empty()) {
                    self.name_uniques(zone)?;
                }
                self.send(zone, *to)
            }
            Operation::Post { mail, .. } => self.allow(
                matches!(mail, Mail::Whisper { .. } | Mail::Game(_)),
                "post a grant, kick, mute or teleport, which reach players anywhere",
            ),
            Operation::Mark { hex, .. } => {
                zone.world().map_or(Ok(()), |world| self.zone(ZoneId::Hex(world, *hex)))
            }
            Operation::Petition { .. } => {
                self.allow(false, "petition, which moves the credits of players anywhere")
            }
            Operation::OpenPortal { .. } | Operation::FailPortal { .. } => self.allow(false, "open a portal"),
            Operation::ResetWorld { .. } => self.allow(false, "reset a world"),
            Operation::PaySeller { .. } => self.allow(false, "pay a seller, who may be any player"),
            Operation::Publish { .. } => self.allow(false, "publish, which reaches the operator's webhooks"),
            Operation::Speak { channel, .. } => self.allow(
                matches!(channel, Channel::Group(_)) || matches!(self.scope, KeyScope::World(_)),
                "speak to a whole world or faction",
            ),
            Operation::PutThing { thing } => self.allow(
                zone.world().is_some() || thing.cargo.is_empty(),
                "store cargo in an owned zone, from where control grants it to players anywhere",
            ),
            // A commit confines these to the server's own zone and players.
            Operation::SetCell { .. }
            | Operation::SetCellForZone { .. }
            | Operation::SetAside { .. }
            | Operation::ChangeItems { .. }
            | Operation::MakeUnique { .. }
            | Operation::TakeUnique { .. }
            | Operation::MoveUnique { .. }
            | Operation::SetUniqueData { .. }
            | Operation::Charge { .. }
            | Operation::SavePlayer { .. }
            | Operation::SaveAvatar { .. }
            | Operation::ReleasePlayer { .. }
            | Operation::Issue { .. }
            | Operation::PutValue { .. }
            | Operation::PutTimer { .. }
            | Operation::RemoveThing { .. }
            | Operation::Announce { .. }
            | Operation::Take { .. } => Ok(()),
        }
    }
}

/// For requests that reach no further than the server that they name, and what it may send within its world.
macro_rules! scoped_by_server {
    ($($request:ty),*) => {$(
        #[async_trait]
        impl Scoped for $request {
            async fn check(&self, bounds: Bounds<'_>) -> ServiceResult<()> {
                bounds.server(self.server_id).await.map(drop)
            }
        }
    )*};
}

scoped_by_server!(
    Heartbeat,
    Deregistration,
    LoadRequest,
    Redemption,
    SyncRequest,
    WakeRequest,
    SeatsRequest,
    CellsRequest,
    Handoff,
    Broadcast
);

#[async_trait]
impl Scoped for Registration {
    async fn check(&self, bounds: Bounds<'_>) -> ServiceResult<()> {
        bounds.zone(self.zone_id)?;
        bounds.allow(self.node_id.is_none(), "register a node's server")?;
        if let Some(name) = &self.instance
            && let Some(zone) = servers::instance_zone(bounds.cx, name).await?
        {
            bounds.allow(bounds.scope.covers(zone), "take the name of another zone's instance")?;
        }
        // Nodes show the cluster's own key to whoever takes their links.
        bounds.allow(self.link_url.is_none(), "take border links")
    }
}

#[async_trait]
impl Scoped for Commit {
    async fn check(&self, bounds: Bounds<'_>) -> ServiceResult<()> {
        let zone = bounds.server(self.server_id).await?;
        for action in &self.actions {
            bounds.allow(action.partner.is_none(), "act on a partner's players")?;
            for operation in &action.operations {
                bounds.operation(zone, operation).await?;
            }
        }
        Ok(())
    }
}

#[async_trait]
impl Scoped for ClaimRequest {
    async fn check(&self, bounds: Bounds<'_>) -> ServiceResult<()> {
        bounds.zone(self.zone_id)
    }
}

#[async_trait]
impl Scoped for Abandonment {
    async fn check(&self, bounds: Bounds<'_>) -> ServiceResult<()> {
        bounds.zone(self.zone_id)
    }
}

#[async_trait]
impl Scoped for Attachment {
    async fn check(&self, bounds: Bounds<'_>) -> ServiceResult<()> {
        let Some(zone) = servers::instance_zone(bounds.cx, &self.instance).await? else {
            return refuse(Code::NotFound, "no server was registered with that instance");
        };
        bounds.zone(zone)
    }
}

#[async_trait]
impl Scoped for Admission {
    async fn check(&self, bounds: Bounds<'_>) -> ServiceResult<()> {
        bounds.allow(false, "admit a platform's user, whose login token works everywhere")
    }
}

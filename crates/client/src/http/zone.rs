//! Owned zones: finding and buying them, and the routes under one of them.

use bytes::Bytes;
use hexshard_protocol::api::{
    Asset, Imported, Membership, NewRole, NewSubZone, NewZone, Occupant, PastRollback, Placement, Role,
    RoleEdit, Rollback, RollbackUndone, RolledBack, SubZone, Zone, ZoneBan, ZoneEdit, ZoneKick, ZoneList,
    ZonePlayer, ZoneSearch, ZoneTransfer, ZoneTransferred,
};
use hexshard_protocol::{OwnedZoneId, PlayerId};
use hexshard_world::BlockPos;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use reqwest::Method;

use super::account::Account;
use super::reply::json;
use crate::io::Failure;

impl Account {
    /// One page of the zones that the player may see. Pages count from 1.
    pub async fn zones(&self, search: &ZoneSearch, page: u64) -> Result<ZoneList, Failure> {
        let query = |request: reqwest::RequestBuilder| request.query(search).query(&[("page", page)]);
        json(&self.call(Method::GET, "/api/zones", query).await?)
    }

    pub async fn buy_zone(&self, zone: &NewZone) -> Result<Zone, Failure> {
        self.write(Method::POST, "/api/zones", zone).await
    }

    pub fn zone(&self, id: OwnedZoneId) -> ZoneRoutes<'_> {
        ZoneRoutes { account: self, id }
    }
}

/// One zone's routes, as one player calls them. Most need a permission there.
#[derive(Clone, Copy)]
pub struct ZoneRoutes<'a> {
    account: &'a Account,
    id: OwnedZoneId,
}

impl ZoneRoutes<'_> {
    /// With what the player may do there.
    pub async fn get(self) -> Result<Zone, Failure> {
        self.account.get(&self.path("")).await
    }

    pub async fn edit(self, edit: &ZoneEdit) -> Result<Zone, Failure> {
        self.account.write(Method::PATCH, &self.path(""), edit).await
    }

    pub async fn transfer(self, to: PlayerId) -> Result<ZoneTransferred, Failure> {
        self.account.write(Method::POST, &self.path("/transfer"), &ZoneTransfer { player_id: to }).await
    }

    /// Frees its coordinate and expels everyone.
    pub async fn archive(self) -> Result<(), Failure> {
        self.account.order(Method::DELETE, &self.path("")).await
    }

    pub async fn members(self) -> Result<Vec<ZonePlayer>, Failure> {
        self.account.list(&self.path("/members"), "players").await
    }

    /// Makes the player a member with exactly these roles, by id.
    pub async fn set_member(self, player: PlayerId, roles: &[&str]) -> Result<ZonePlayer, Failure> {
        let body = Membership { roles: roles.iter().map(|&role| role.into()).collect() };
        self.account.write(Method::PUT, &self.item("members", player), &body).await
    }

    pub async fn remove_member(self, player: PlayerId) -> Result<ZonePlayer, Failure> {
        self.account.ask(Method::DELETE, &self.item("members", player)).await
    }

    /// The built-in ones, then the zone's own.
    pub async fn roles(self) -> Result<Vec<Role>, Failure> {
        self.account.list(&self.path("/roles"), "roles").await
    }

    pub async fn create_role(self, role: &NewRole) -> Result<Role, Failure> {
        self.account.write(Method::POST, &self.path("/roles"), role).await
    }

    pub async fn edit_role(self, role: &str, edit: &RoleEdit) -> Result<Role, Failure> {
        self.account.write(Method::PATCH, &self.item("roles", role), edit).await
    }

    pub async fn delete_role(self, role: &str) -> Result<(), Failure> {
        self.account.order(Method::DELETE, &self.item("roles", role)).await
    }

    pub async fn invites(self) -> Result<Vec<ZonePlayer>, Failure> {
        self.account.list(&self.path("/invites"), "players").await
    }

    pub async fn invite(self, player: PlayerId) -> Result<ZonePlayer, Failure> {
        self.account.ask(Method::PUT, &self.item("invites", player)).await
    }

    /// Takes an invite back, or declines the player's own.
    pub async fn uninvite(self, player: PlayerId) -> Result<ZonePlayer, Failure> {
        self.account.ask(Method::DELETE, &self.item("invites", player)).await
    }

    pub async fn bans(self) -> Result<Vec<ZonePlayer>, Failure> {
        self.account.list(&self.path("/bans"), "players").await
    }

    pub async fn ban(self, player: PlayerId, reason: Option<&str>) -> Result<ZonePlayer, Failure> {
        let body = ZoneBan { reason: reason.map(Into::into) };
        self.account.write(Method::PUT, &self.item("bans", player), &body).await
    }

    pub async fn unban(self, player: PlayerId) -> Result<ZonePlayer, Failure> {
        self.account.ask(Method::DELETE, &self.item("bans", player)).await
    }

    pub async fn mutes(self) -> Result<Vec<ZonePlayer>, Failure> {
        self.account.list(&self.path("/mutes"), "players").await
    }

    pub async fn mute(self, player: PlayerId) -> Result<ZonePlayer, Failure> {
        self.account.ask(Method::PUT, &self.item("mutes", player)).await
    }

    pub async fn unmute(self, player: PlayerId) -> Result<ZonePlayer, Failure> {
        self.account.ask(Method::DELETE, &self.item("mutes", player)).await
    }

    /// Who is inside now, on any instance.
    pub async fn players(self) -> Result<Vec<Occupant>, Failure> {
        self.account.list(&self.path("/players"), "players").await
    }

    pub async fn kick(self, player: PlayerId, reason: Option<&str>) -> Result<(), Failure> {
        let body = ZoneKick { player_id: player, reason: reason.map(Into::into) };
        self.account.call(Method::POST, &self.path("/kick"), |request| request.json(&body)).await.map(drop)
    }

    /// The block in a cell, and who put it there.
    pub async fn placer(self, BlockPos { x, y, z }: BlockPos) -> Result<Placement, Failure> {
        self.account.find(&self.path("/placer"), &[("x", x), ("y", y), ("z", z)]).await
    }

    /// What [`Self::roll_back`] would give now. It changes nothing.
    pub async fn preview_rollback(
        self,
        player: PlayerId,
        minutes: Option<u32>,
    ) -> Result<RolledBack, Failure> {
        self.account.find(&self.path("/rollback"), &Rollback { player_id: player, minutes }).await
    }

    /// Undoes the player's edits of the last so many minutes, by default 60.
    pub async fn roll_back(self, player: PlayerId, minutes: Option<u32>) -> Result<RolledBack, Failure> {
        self.account
            .write(Method::POST, &self.path("/rollback"), &Rollback { player_id: player, minutes })
            .await
    }

    /// Those of the last 30 days, newest first.
    pub async fn rollbacks(self) -> Result<Vec<PastRollback>, Failure> {
        self.account.list(&self.path("/rollbacks"), "rollbacks").await
    }

    /// A cell that has changed since the rollback stays as it is.
    pub async fn undo_rollback(self, id: u64) -> Result<RollbackUndone, Failure> {
        self.account.ask(Method::POST, &self.path(&format!("/rollbacks/{id}/undo"))).await
    }

    /// Oldest first.
    pub async fn sub_zones(self) -> Result<Vec<SubZone>, Failure> {
        self.account.list(&self.path("/sub-zones"), "sub_zones").await
    }

    pub async fn create_sub_zone(self, sub_zone: &NewSubZone) -> Result<SubZone, Failure> {
        self.account.write(Method::POST, &self.path("/sub-zones"), sub_zone).await
    }

    /// Newest first.
    pub async fn assets(self) -> Result<Vec<Asset>, Failure> {
        self.account.list(&self.path("/assets"), "assets").await
    }

    pub async fn upload_asset(self, name: Option<&str>, file: impl Into<Bytes>) -> Result<Asset, Failure> {
        self.account.upload(&self.path("/assets"), &[("name", name)], file.into()).await
    }

    pub async fn download_asset(self, asset: &str) -> Result<Bytes, Failure> {
        self.account.download(&self.item("assets", asset)).await
    }

    pub async fn delete_asset(self, asset: &str) -> Result<(), Failure> {
        self.account.order(Method::DELETE, &self.item("assets", asset)).await
    }

    /// Places a `.vox` or `.schem` file with its lowest corner `at`, whole or not at all.
    pub async fn import(self, file: impl Into<Bytes>, at: BlockPos) -> Result<Imported, Failure> {
        let query = [("at", format!("{},{},{}", at.x, at.y, at.z))];
        self.account.upload(&self.path("/import"), &query, file.into()).await
    }

    /// The zone's blocks as a `.vox` file.
    pub async fn export(self) -> Result<Bytes, Failure> {
        self.account.download(&self.path("/export")).await
    }

    fn path(self, rest: &str) -> String {
        format!("/api/zones/{}{rest}", self.id)
    }

    /// A URL's parser would take `..`, even escaped, as a step up to the zone itself. No id has a dot.
    fn item(self, list: &str, id: impl ToString) -> String {
        let id = id.to_string().replace('.', "_");
        self.path(&format!("/{list}/{}", utf8_percent_encode(&id, NON_ALPHANUMERIC)))
    }
}

//! Players: who holds them, what their holder has missed, and what operators do to them.

use hexshard_protocol::api::{
    HeldPlayer, Hold, Mail, Recipient, Redemption, SyncRequest, Synced, ZoneStatus,
};
use hexshard_protocol::{
    Code, Epoch, Inventory, ItemId, PlayerId, PlayerState, Refusal, VisitClaims, ZoneId,
};
use hexshard_world::BlockKind;

use super::refusals::refuse;
use super::state::Control;
use super::store::{PlayerRow, ServerRow};
use crate::api::Order;

impl Control {
    /// The newcomer carries `starter_blocks` of each solid block.
    pub fn add_player(&mut self, name: &str, starter_blocks: u32) -> PlayerId {
        let solids = BlockKind::ALL.iter().filter(|kind| kind.block.is_solid() && starter_blocks > 0);
        let items = solids.map(|kind| (ItemId::from(kind.block), starter_blocks)).collect();
        let inventory = Inventory { version: 1, items };
        inventory.items.iter().for_each(|(&item, &count)| self.issue(item, count));
        let players = &mut self.store.tables.players;
        let player = PlayerId(players.len() as u64 + 1);
        players.insert(player, PlayerRow { name: name.into(), inventory, ..PlayerRow::default() });
        player
    }

    fn issue(&mut self, item: ItemId, count: u32) {
        *self.store.tables.issued.entry(item).or_default() += i64::from(count);
    }

    pub(super) fn redeem(&mut self, redemption: &Redemption) -> Result<HeldPlayer, Refusal> {
        let server = redemption.server_id;
        let ServerRow { zone, epoch, status, .. } = *self.store.server(server)?;
        let claims = serde_json::from_str::<VisitClaims>(&redemption.visit_token).ok();
        let Some((Ok(ticket), claims)) =
            claims.filter(|it| !it.crossing).map(|it| (it.jti.parse::<u64>(), it))
        else {
            return refuse(Code::TokenInvalid);
        };
        let has_no_room = !self.has_place(server, claims.sub) && self.occupancy(server) >= self.max_players();
        let is_full = has_no_room || self.store.tables.held_by(server).count() >= self.max_players();
        let (player_id, tables) = (claims.sub, &mut self.store.tables);
        let fresh = Epoch(tables.next_number());
        let row = tables.player(player_id)?;
        let is_held = row.holder == Some(server);
        match ticket {
            _ if claims.zone_id == zone && claims.epoch < epoch => return refuse(Code::TokenOldEpoch),
            _ if claims.aud != server => return refuse(Code::TokenWrongServer),
            used if used == row.ticket && is_held && row.attempt == redemption.attempt => {
                return Ok(tables.held_player(player_id));
            }
            used if used == row.ticket => return refuse(Code::TokenUsed),
            _ if claims.exp <= self.now.as_secs() => return refuse(Code::TokenExpired),
            old if old < row.ticket => return refuse(Code::TokenSuperseded),
            _ if row.is_banned => return refuse(Code::Banned),
            _ if !is_held && status == ZoneStatus::Draining => return refuse(Code::ZoneDraining),
            _ if !is_held && is_full => return refuse(Code::ZoneFull),
            _ => {}
        }
        (row.ticket, row.attempt, row.zone) = (ticket, redemption.attempt.clone(), Some(zone));
        let earlier = row.holder.replace(server).filter(|_| !is_held);
        if !is_held {
            (row.epoch, row.resume_until) = (fresh, Default::default());
        }
        let (hold, reader) = (Hold { player_id, epoch: row.epoch }, Recipient::Player(player_id));
        tables.mail.retain(|_, letter| letter.to != reader || !matches!(letter.mail, Mail::Kick { .. }));
        self.admitted(server, hold, Some(ticket));
        earlier.into_iter().for_each(|earlier| self.free_seats_from(earlier, player_id));
        self.tell_changed(earlier);
        Ok(self.store.tables.held_player(player_id))
    }

    pub(super) fn sync(&self, request: &SyncRequest) -> Result<Synced, Refusal> {
        let (zone, tables) = (self.store.server(request.server_id)?.zone, &self.store.tables);
        let (listed, arrived): (Vec<_>, Vec<_>) =
            tables.held_by(request.server_id).partition(|(_, row)| request.held.contains(&row.epoch));
        let is_lost = |epoch: &Epoch| listed.iter().all(|(_, row)| row.epoch != *epoch);
        Ok(Synced {
            arrived: arrived.into_iter().map(|(player, _)| tables.held_player(player)).collect(),
            lost: request.held.iter().copied().filter(is_lost).collect(),
            mail: tables.mail_for(|to| {
                *to == Recipient::Zone(zone)
                    || listed.iter().any(|&(player, _)| *to == Recipient::Player(player))
            }),
            log: self.store.log_after(zone, Some(request.log_after)),
            terms: None,
            records: None,
            instances: Vec::new(),
            world: request.world_after.map(|after| tables.game.world_after(after)).unwrap_or_default(),
        })
    }

    pub(super) fn order(&mut self, player: PlayerId, order: &Order) -> Result<(), Refusal> {
        let row = self.store.tables.player(player)?;
        let holder = row.holder;
        let mail = match *order {
            Order::Grant(item, count) => {
                self.issue(item, count);
                Mail::Grant { item, count }
            }
            Order::Kick(_) if holder.is_none() => return refuse(Code::PlayerOffline),
            Order::Kick(ref reason) => Mail::Kick { reason: reason.clone() },
            Order::Ban => {
                row.is_banned = true;
                if holder.is_none() {
                    return Ok(());
                }
                Mail::Kick { reason: "banned".into() }
            }
            Order::Teleport(position) => {
                let world = &self.store.world;
                let zone_id = ZoneId::Hex(world.id, world.grid().hex_at(position));
                self.store.check_zone(zone_id)?;
                Mail::Teleport { zone_id, position }
            }
        };
        self.store.tables.post(Recipient::Player(player), mail);
        self.tell_changed(holder);
        Ok(())
    }

    /// As if the player had last logged out there.
    pub(crate) fn place(&mut self, player: PlayerId, state: PlayerState) {
        if let Ok(row) = self.store.tables.player(player) {
            (row.zone, row.state) = (Some(state.zone_id), Some(state));
        }
    }
}

//! Players: who holds them, what their holder has missed, and what operators do to them.

use hexshard_commit::Party;
use hexshard_protocol::api::{Account, HeldPlayer, Hold, Mail, Redemption, SyncRequest, Synced, ZoneStatus};
use hexshard_protocol::{
    Code, Epoch, Inventory, ItemId, Items, PlayerId, PlayerState, Refusal, VisitClaims, ZoneId,
};
use hexshard_world::BlockKind;

use super::owned::OWNED_ZONE;
use super::refusals::refuse;
use super::state::Control;
use super::store::{PlayerRow, ServerRow, Venue};
use crate::api::Order;

impl Control {
    /// The newcomer carries `starter_blocks` of each solid block.
    pub fn add_player(&mut self, name: &str, starter_blocks: u32) -> PlayerId {
        let solids = BlockKind::ALL.iter().filter(|kind| kind.block.is_solid() && starter_blocks > 0);
        self.add_player_with(name, solids.map(|kind| (ItemId::from(kind.block), starter_blocks)).collect())
    }

    pub fn add_player_with(&mut self, name: &str, items: Items) -> PlayerId {
        let inventory = Inventory { version: 1, items, ..Inventory::default() };
        inventory.items.iter().for_each(|(&item, &count)| self.issue(item, count));
        let players = &mut self.store.players;
        let player = PlayerId(players.len() as u64 + 1);
        players.insert(player, PlayerRow { name: name.into(), inventory, ..PlayerRow::default() });
        player
    }

    /// As a purchase from the platform.
    pub fn top_up(&mut self, player: PlayerId, credits: u32) {
        for (account, sign) in [(Account::Player(player), 1), (Account::Platform, -1)] {
            *self.store.balances.entry(account).or_default() += sign * i64::from(credits);
        }
    }

    fn issue(&mut self, item: ItemId, count: u32) {
        *self.store.issued.entry(item).or_default() += i64::from(count);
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
        let has_no_room =
            !self.has_place(server, claims.sub) && self.occupancy(server) >= self.store.max_players();
        let is_full = has_no_room || self.store.held_by(server).count() >= self.store.max_players();
        let (player_id, store) = (claims.sub, &mut self.store);
        let fresh = Epoch(store.take_numbers(1));
        let row = store.player(player_id)?;
        let is_held = row.holder == Some(server);
        match ticket {
            _ if claims.zone_id == zone && claims.epoch < epoch => return refuse(Code::TokenOldEpoch),
            _ if claims.aud != server => return refuse(Code::TokenWrongServer),
            used if used == row.ticket && is_held && row.attempt == redemption.attempt => {
                return Ok(store.held_player(player_id, zone));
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
        let (hold, reader) = (Hold { player_id, epoch: row.epoch }, Party::Player(player_id));
        store.mail.retain(|_, letter| letter.to != reader || !matches!(letter.mail, Mail::Kick { .. }));
        self.admitted(server, hold, Some(ticket));
        if let Some(earlier) = earlier {
            self.free_seats_from(earlier, player_id);
        }
        self.tell_changed(earlier);
        Ok(self.store.held_player(player_id, zone))
    }

    pub(super) fn sync(&self, request: &SyncRequest) -> Result<Synced, Refusal> {
        let (server, store) = (request.server_id, &self.store);
        let zone = store.server(server)?.zone;
        let (listed, arrived): (Vec<_>, Vec<_>) =
            store.held_by(server).partition(|(_, row)| request.held.contains(&row.epoch));
        let is_lost = |epoch: &Epoch| listed.iter().all(|(_, row)| row.epoch != *epoch);
        let readers = listed.iter().map(|&(player, _)| Party::Player(player)).chain([Party::Zone(zone)]);
        let terms = store.terms(zone, store.held_by(server).map(|(player, _)| player));
        let news = store.records.news(zone, server, request.records_after);
        Ok(Synced {
            arrived: arrived.into_iter().map(|(player, _)| store.held_player(player, zone)).collect(),
            lost: request.held.iter().copied().filter(is_lost).collect(),
            mail: store.mail_for(&readers.collect::<Vec<_>>()),
            log: store.blocks.log_after(zone, Some(request.log_after)),
            terms: terms.filter(|terms| terms.version > request.terms_after),
            world: request.world_after.map(|after| store.records.world_after(after)).unwrap_or_default(),
            instances: store.servers_of(zone).filter(|_| news.is_some()).collect(),
            records: news.map(|news| store.records.describe(zone, news)),
            chat: request.chat_after.map(|after| {
                store.chat.page(after, &store.held_by(server).map(|(player, _)| player).collect())
            }),
        })
    }

    pub(super) fn order(&mut self, player: PlayerId, order: &Order) -> Result<(), Refusal> {
        let row = self.store.player(player)?;
        let holder = row.holder;
        let mail = match *order {
            Order::Grant(item, count) => {
                self.issue(item, count);
                Mail::grant(item, count)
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
                let zone_id = match self.store.venue {
                    Venue::World => ZoneId::Hex(world.id, world.grid().hex_at(position)),
                    Venue::OwnedZone => OWNED_ZONE,
                };
                self.store.check_zone(zone_id)?;
                Mail::Teleport { zone_id, position }
            }
        };
        self.store.post(Party::Player(player), mail);
        self.tell_changed(holder);
        Ok(())
    }

    /// As if the player had last logged out there.
    pub fn place(&mut self, player: PlayerId, state: PlayerState) {
        if let Ok(row) = self.store.player(player) {
            (row.zone, row.state) = (Some(state.zone_id), Some(state));
        }
    }
}

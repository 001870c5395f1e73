//! What players hold and do with it. An input only asks: the bag, the cooldown and the magazine decide.

use std::time::Duration;

use hexshard_protocol::PlayerId;
use hexshard_protocol::api::{ItemType, Manifest};
use hexshard_protocol::wire::{Held, Input, ItemAction, Message, ServerMessage};
use hexshard_world::Position;

use super::{Session, Sessions};
use crate::attack::ItemUse;
use crate::transient::Magazine;
use crate::world::{Player, World};

/// For one player. While so many wait, further actions are ignored.
const MAX_WAITING_USES: usize = 8;

impl Session {
    fn held(&self, world: &World, player: &Player) -> Option<Held> {
        world.in_hand(player.hold().player_id, self.transient.held.filter(|_| player.health() > 0)?)
    }

    /// `None` for a block too.
    fn held_item<'a>(&self, world: &'a World, player: &Player) -> Option<&'a ItemType> {
        world.manifest().item(self.held(world, player)?.item)
    }

    pub(super) fn is_armed(&self, world: &World, player_id: PlayerId) -> bool {
        let item = world.entities().player(player_id).and_then(|it| self.held_item(world, it));
        item.is_some_and(|item| item.weapon.is_some())
    }

    pub(super) fn begin_hand_tick(&mut self, world: &World, player: &Player) {
        if player.health() == 0 {
            self.transient.gear = Default::default();
        }
        let item = self.held_item(world, player);
        self.transient.gear.begin_tick(item);
    }

    /// Whether the input would use an item.
    pub(super) fn would_use(&self, manifest: &Manifest, input: &Input) -> bool {
        let is_ready =
            |(held, action): (Held, _)| self.transient.gear.is_ready(manifest.item(held.item), action);
        input.held.zip(input.action).is_some_and(is_ready)
    }

    pub(super) fn apply_hand(&mut self, world: &World, player_id: PlayerId, feet: Position, input: &Input) {
        (self.transient.held, self.transient.pitch) = (input.held, input.controls.pitch);
        self.transient.lag.follow(world.tick(), input.seen);
        let Some(action) = input.action.filter(|_| self.transient.uses.len() < MAX_WAITING_USES) else {
            return;
        };
        let Some((player, held)) =
            world.entities().player(player_id).and_then(|it| Some((it, self.held(world, it)?)))
        else {
            return;
        };
        let (item, transient) = (world.manifest().item(held.item), &mut self.transient);
        let needs_footing = item.and_then(|item| item.weapon).is_some_and(|weapon| !weapon.mounted);
        let is_barred = needs_footing && player.ride().is_some() && action == ItemAction::Primary;
        if !is_barred && transient.gear.act(item, action) {
            transient.uses.push(ItemUse {
                player_id,
                held,
                action,
                feet,
                eye: feet.raised(transient.stance.eye_height_mm()),
                yaw: input.controls.yaw,
                pitch: input.controls.pitch,
                tick: world.tick(),
                lag: transient.lag.get(),
            });
        }
    }

    /// Gives what the player is now holding.
    pub(super) fn end_hand_tick(
        &mut self,
        world: &mut World,
        player_id: PlayerId,
        period: Duration,
    ) -> Option<Held> {
        if let ticks @ 1.. = self.transient.gear.recovery_ticks() {
            world.keep_body(player_id, period * ticks.into());
        }
        let held = self.transient.held.and_then(|_| self.held(world, world.entities().player(player_id)?));
        let magazine = self.transient.gear.magazine(held.and_then(|held| world.manifest().item(held.item)));
        // A client counts a reload down by itself, and is told when that ends.
        let counted_down =
            |it: Magazine| Magazine { reload_ticks: it.reload_ticks - u16::from(it.reload_ticks > 1), ..it };
        if let Some(client) = self.client()
            && std::mem::replace(&mut client.magazine, magazine).map(counted_down) != magazine
            && let Some(Magazine { item, rounds, reload_ticks }) = magazine
        {
            let reload_ms = (period * reload_ticks.into()).as_millis() as u32;
            ServerMessage::Magazine { item, rounds, reload_ms }.write(&mut client.outbox);
        }
        held
    }
}

impl Sessions {
    /// The oldest first.
    pub(crate) fn take_uses(&mut self) -> Vec<ItemUse> {
        let mut uses = Vec::new();
        for session in self.sessions.values_mut() {
            uses.append(&mut session.transient.uses);
        }
        uses.sort_by_key(|item_use| item_use.tick);
        uses
    }

    pub(crate) fn take_uses_of(&mut self, player_id: PlayerId) -> Vec<ItemUse> {
        self.sessions.get_mut(&player_id).map(|it| std::mem::take(&mut it.transient.uses)).unwrap_or_default()
    }

    /// Keeps a use for a later tick, or for the player's next server.
    pub(crate) fn postpone_use(&mut self, item_use: ItemUse) {
        if let Some(session) = self.sessions.get_mut(&item_use.player_id) {
            session.transient.uses.push(item_use);
        }
    }

    pub(crate) fn refund_use(&mut self, item_use: ItemUse) {
        if let Some(session) = self.sessions.get_mut(&item_use.player_id) {
            session.transient.gear.refund(item_use.held.item, item_use.action);
        }
    }
}

//! A player's cooldown and magazines. They run by the server's ticks, so no client can hurry them.
//!
//! A magazine only counts the shots between two reloads. The ammunition stays in the bag until it is fired.

use std::collections::BTreeMap;

use hexshard_protocol::ItemId;
use hexshard_protocol::api::{ItemType, Weapon};
use hexshard_protocol::wire::ItemAction;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Gear {
    /// One for all items, so that changing hands gains nothing.
    cooldown_ticks: u16,
    /// The same for blows, by a weapon or a bare hand.
    strike_ticks: u16,
    /// The shots that each weapon has fired since it was full.
    fired: BTreeMap<ItemId, u16>,
    /// The weapon that is being reloaded, and the ticks that this still takes.
    reload: Option<(ItemId, u16)>,
    /// Until starting afresh, by logging in again, would be no quicker than staying.
    recovery_ticks: u16,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Magazine {
    pub(crate) item: ItemId,
    pub(crate) rounds: u16,
    pub(crate) reload_ticks: u16,
}

fn with_magazine(item: Option<&ItemType>) -> Option<(ItemId, Weapon)> {
    Some((item?.id, item?.weapon.filter(|weapon| weapon.magazine > 0)?))
}

impl Gear {
    pub(crate) fn recovery_ticks(&self) -> u16 {
        self.recovery_ticks
    }

    /// Putting a weapon away gives up its reload.
    pub(crate) fn begin_tick(&mut self, held: Option<&ItemType>) {
        self.cooldown_ticks = self.cooldown_ticks.saturating_sub(1);
        self.strike_ticks = self.strike_ticks.saturating_sub(1);
        self.recovery_ticks = self.recovery_ticks.saturating_sub(1);
        self.reload = match self.reload.filter(|&(item, _)| held.is_some_and(|held| held.id == item)) {
            Some((item, 0 | 1)) => {
                self.fired.remove(&item);
                None
            }
            reload => reload.map(|(item, ticks)| (item, ticks - 1)),
        };
        self.reload_if_empty(held);
    }

    fn reload_if_empty(&mut self, held: Option<&ItemType>) {
        if self.magazine(held).is_some_and(|magazine| magazine.rounds == 0) {
            self.begin_reload(held);
        }
    }

    fn begin_reload(&mut self, held: Option<&ItemType>) {
        if let Some((item, weapon)) = with_magazine(held)
            && self.fired.contains_key(&item)
            && self.reload.is_none_or(|(reloading, _)| reloading != item)
        {
            self.reload = Some((item, weapon.reload_ticks.max(1)));
        }
    }

    pub(crate) fn magazine(&self, held: Option<&ItemType>) -> Option<Magazine> {
        let (item, weapon) = with_magazine(held)?;
        let rounds = weapon.magazine.saturating_sub(self.fired.get(&item).copied().unwrap_or(0));
        let reload = self.reload.filter(|&(reloading, _)| reloading == item);
        Some(Magazine { item, rounds, reload_ticks: reload.map_or(0, |(_, ticks)| ticks) })
    }

    /// Whether the action would go on to the rules. `held` is `None` for a block.
    pub(crate) fn is_ready(&self, held: Option<&ItemType>, action: ItemAction) -> bool {
        let magazine = self.magazine(held);
        let is_unloaded = magazine.is_some_and(|it| it.rounds == 0 || it.reload_ticks > 0);
        let is_weapon = held.is_some_and(|item| item.weapon.is_some());
        self.cooldown_ticks == 0
            && match action {
                ItemAction::Primary => !is_unloaded && (!is_weapon || self.strike_ticks == 0),
                ItemAction::Reload => magazine.is_none(),
                _ => true,
            }
    }

    /// Says whether a bare hand may strike.
    pub(crate) fn swing(&mut self, cooldown_ticks: u16) -> bool {
        let may_strike = self.strike_ticks == 0;
        if may_strike {
            (self.strike_ticks, self.reload) = (cooldown_ticks, None);
        }
        may_strike
    }

    /// Says whether the action goes on to the rules.
    pub(crate) fn act(&mut self, held: Option<&ItemType>, action: ItemAction) -> bool {
        let is_primary = action == ItemAction::Primary;
        if action == ItemAction::Reload {
            self.begin_reload(held);
        }
        if !self.is_ready(held, action) {
            return false;
        }
        // The weapon may be back in hand before the tick ends.
        self.reload.take_if(|&mut (item, _)| held.is_none_or(|held| held.id != item));
        let own = held.and_then(|item| item.cooldown_ticks).unwrap_or(ItemType::USUAL_COOLDOWN_TICKS).max(1);
        // A slow weapon's other actions are not as slow as its shots.
        let is_weapon = held.is_some_and(|item| item.weapon.is_some());
        self.cooldown_ticks =
            if is_weapon && !is_primary { own.min(ItemType::USUAL_COOLDOWN_TICKS) } else { own };
        if is_weapon && is_primary {
            self.strike_ticks = own;
        }
        if self.cooldown_ticks > ItemType::USUAL_COOLDOWN_TICKS {
            self.recovery_ticks = self.recovery_ticks.max(self.cooldown_ticks);
        }
        if let Some((item, weapon)) = with_magazine(held).filter(|_| is_primary) {
            *self.fired.entry(item).or_default() += 1;
            self.recovery_ticks = self.recovery_ticks.max(weapon.reload_ticks);
            self.reload_if_empty(held);
        }
        true
    }

    /// For an action that was refused. It costs no round, but a wait, so that a held trigger does not ask in every tick.
    pub(crate) fn refund(&mut self, item: ItemId, action: ItemAction) {
        self.cooldown_ticks = self.cooldown_ticks.max(ItemType::USUAL_COOLDOWN_TICKS);
        if let Some(fired) = self.fired.get_mut(&item).filter(|_| action == ItemAction::Primary) {
            *fired = fired.saturating_sub(1);
            self.fired.retain(|_, fired| *fired > 0);
            self.reload.take_if(|(reloading, _)| *reloading == item);
        }
    }
}

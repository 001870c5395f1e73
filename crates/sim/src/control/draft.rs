//! One action's preconditions and operations.

use hexshard_protocol::api::{Action, CellEdit, Hold, Mail, Operation, Recipient, ZoneEvent, ZoneStatus};
use hexshard_protocol::{Code, Epoch, ItemId, MailId, PlayerId, Refusal, ServerId, ZoneId};
use hexshard_world::{Block, BlockPos};

use super::game::put;
use super::refusals::refuse;
use super::store::{PlayerRow, Store, Tables};

#[derive(Default)]
pub(super) struct Effects {
    pub(super) edits: Vec<CellEdit>,
    pub(super) events: Vec<ZoneEvent>,
    pub(super) bags: Vec<PlayerId>,
    pub(super) handed_off: Vec<(Hold, ServerId)>,
    pub(super) left: Vec<PlayerId>,
    pub(super) written_to: Vec<Recipient>,
    /// The letters that hold things.
    pub(super) posted: Vec<MailId>,
}

/// One action under way.
pub(super) struct Draft<'a> {
    pub(super) store: &'a Store,
    pub(super) tables: Tables,
    pub(super) server: ServerId,
    pub(super) zone: ZoneId,
    pub(super) partner: Option<ServerId>,
    pub(super) checks_epochs: bool,
    pub(super) effects: Effects,
}

impl Draft<'_> {
    pub(super) fn apply(&mut self, action: &Action) -> Result<(), Refusal> {
        if let Some(partner) = action.partner
            && self.store.server(partner.server_id)?.epoch != partner.epoch
        {
            return refuse(Code::ServerGone);
        }
        if let Some(actor) = action.actor {
            self.held(actor, self.partner)?;
        }
        for operation in &action.operations {
            match operation {
                &(Operation::SetCell { cell, block, expect }
                | Operation::SetCellForZone { cell, block, expect }) => self.set_cell(cell, block, expect)?,
                &Operation::ChangeItems { player, item, change } => {
                    self.held(player, self.partner)?;
                    self.change_items(player.player_id, item, change)?;
                }
                Operation::SavePlayer { player, state } => {
                    let row = self.held(*player, None)?;
                    (row.zone, row.state) = (Some(state.zone_id), Some(state.clone()));
                }
                // A simulation has no outside servers, and its game takes every letter.
                Operation::SaveAvatar { .. } | Operation::SetAside { .. } => return refuse(Code::BadRequest),
                &Operation::ReleasePlayer { player } => {
                    self.held(player, None)?.holder = None;
                    self.effects.left.push(player.player_id);
                }
                &Operation::HandOff { player, to } => self.hand_off(player, to)?,
                Operation::Charge { amount, .. } => {
                    let payer = self.payer(action.actor)?;
                    self.tables.game.charge(payer, amount.checked()?)?;
                }
                Operation::Post { to, mail } => self.post(to, mail)?,
                Operation::Announce { event } => self.effects.events.push(event.clone()),
                &Operation::Take { mail_id } => self.take(mail_id, action.actor)?,
                &Operation::Issue { item, change } => *self.tables.issued.entry(item).or_default() += change,
                Operation::PutValue { name, saved } => {
                    put(self.tables.game.values.entry(self.zone).or_default(), name, saved);
                }
                Operation::PutTimer { name, timer } => {
                    put(self.tables.game.timers.entry(self.zone).or_default(), name, timer);
                }
                Operation::PutThing { thing } => {
                    self.tables.has_thing(self.zone, thing.id)?;
                    self.tables.game.things.insert(thing.id, (self.zone, *thing.clone()));
                }
                &Operation::RemoveThing { id } => {
                    if !self.tables.has_thing(self.zone, id)? {
                        return refuse(Code::NotHeld);
                    }
                    self.tables.game.things.remove(&id);
                }
                // Nothing in a simulation looks at the map.
                &Operation::Mark { hex, .. } => {
                    self.store.check_zone(ZoneId::Hex(self.store.world.id, hex))?
                }
                Operation::Petition { key, petition, note } => {
                    let asker = (action.actor.map(|hold| hold.player_id), self.payer(action.actor));
                    let (to, ruling) = self.tables.rule(self.zone, asker, (key, petition, note));
                    self.deliver(to, ruling);
                }
            }
        }
        Ok(())
    }

    fn held(&mut self, hold: Hold, or_by: Option<ServerId>) -> Result<&mut PlayerRow, Refusal> {
        let is_held = |row: &PlayerRow| {
            row.epoch == hold.epoch && row.holder.is_some_and(|by| by == self.server || Some(by) == or_by)
        };
        let row =
            self.tables.players.get_mut(&hold.player_id).filter(|row| !self.checks_epochs || is_held(row));
        row.map_or_else(|| refuse(Code::NotHeld), Ok)
    }

    fn payer(&mut self, actor: Option<Hold>) -> Result<PlayerId, Refusal> {
        let Some(actor) = actor else { return refuse(Code::Forbidden) };
        self.held(actor, None).map(|_| actor.player_id)
    }

    fn set_cell(&mut self, cell: BlockPos, block: Block, expect: Option<Block>) -> Result<(), Refusal> {
        let world = &self.store.world;
        if ZoneId::Hex(world.id, world.grid().owner_of(cell)) != self.zone {
            return refuse(Code::OutOfBounds);
        }
        let was = self.tables.cells.insert(cell, block).unwrap_or_else(|| world.terrain.block_at(cell));
        if expect.is_some_and(|expected| expected != was) {
            return refuse(if was.is_solid() { Code::CellOccupied } else { Code::CellEmpty });
        }
        self.effects.edits.push(CellEdit { cell, block, was });
        Ok(())
    }

    fn change_items(&mut self, player: PlayerId, item: ItemId, change: i64) -> Result<(), Refusal> {
        let bag = &mut self.tables.player(player)?.inventory;
        let count = i64::from(bag.items.remove(&item).unwrap_or(0)) + change;
        match u32::try_from(count) {
            Ok(0) => {}
            Ok(count) => drop(bag.items.insert(item, count)),
            Err(_) => return refuse(if count < 0 { Code::NotEnoughItems } else { Code::BagFull }),
        }
        bag.version += 1;
        self.effects.bags.push(player);
        Ok(())
    }

    fn hand_off(&mut self, player: Hold, to: ServerId) -> Result<(), Refusal> {
        let is_banned = self.held(player, None)?.is_banned;
        let target = self.store.server(to)?;
        match target.status {
            _ if is_banned => return refuse(Code::Banned),
            ZoneStatus::Starting => return refuse(Code::ZoneStarting),
            ZoneStatus::Draining => return refuse(Code::ZoneDraining),
            _ if self.tables.held_by(to).count() >= self.store.world.max_players as usize => {
                return refuse(Code::ZoneFull);
            }
            _ => {}
        }
        let epoch = Epoch(self.tables.next_number());
        let row = self.tables.player(player.player_id)?;
        (row.holder, row.epoch, row.zone) = (Some(to), epoch, Some(target.zone));
        self.effects.handed_off.push((Hold { epoch, ..player }, to));
        self.effects.left.push(player.player_id);
        Ok(())
    }

    fn post(&mut self, to: &Recipient, mail: &Mail) -> Result<(), Refusal> {
        let to = match (to, mail) {
            (_, Mail::Ruling(_) | Mail::Eviction { .. }) => return refuse(Code::Forbidden),
            (&Recipient::Zone(hex), _) => self.address_hex(hex, mail)?,
            (_, Mail::Shipment { .. } | Mail::Thing(_)) => return refuse(Code::BadRequest),
            _ => self.address_player(to, mail)?,
        };
        let id = self.deliver(to, mail.clone());
        self.effects.posted.extend(matches!(mail, Mail::Thing(_)).then_some(id));
        Ok(())
    }

    fn address_hex(&self, hex: ZoneId, mail: &Mail) -> Result<Recipient, Refusal> {
        self.store.check_zone(hex)?;
        let may_go = match mail {
            Mail::Game(_) => true,
            Mail::Shipment { from, .. } => *from == self.zone,
            Mail::Thing(thing) => !self.tables.has_thing(self.zone, thing.id)?,
            _ => false,
        };
        if may_go { Ok(Recipient::Zone(hex)) } else { refuse(Code::BadRequest) }
    }

    fn address_player(&self, to: &Recipient, mail: &Mail) -> Result<Recipient, Refusal> {
        let is_meant = |(id, row): &(&PlayerId, &PlayerRow)| match to {
            Recipient::Player(player) => player == *id,
            Recipient::PlayerNamed(name) => *name == row.name,
            Recipient::Zone(_) => false,
        };
        let Some((&player, row)) = self.tables.players.iter().find(is_meant) else {
            return refuse(Code::NotFound);
        };
        if row.holder.is_none() && matches!(mail, Mail::Whisper { .. }) {
            return refuse(Code::PlayerOffline);
        }
        Ok(Recipient::Player(player))
    }

    fn deliver(&mut self, to: Recipient, mail: Mail) -> MailId {
        self.effects.written_to.push(to.clone());
        self.tables.post(to, mail)
    }

    fn take(&mut self, mail_id: MailId, actor: Option<Hold>) -> Result<(), Refusal> {
        let Some(letter) = self.tables.mail.remove(&mail_id) else { return refuse(Code::MailTaken) };
        if letter.to == Recipient::Zone(self.zone) {
            return Ok(());
        }
        let Some(reader) = actor.map(|hold| hold.player_id).filter(|&id| letter.to == Recipient::Player(id))
        else {
            return refuse(Code::Forbidden);
        };
        if let Mail::Grant { item, count } = letter.mail {
            self.change_items(reader, item, count.into())?;
        }
        Ok(())
    }
}

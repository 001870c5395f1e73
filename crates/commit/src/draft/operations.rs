//! What each operation requires, and what it does.

use hexshard_protocol::api::{Hold, Mail, Operation, Petition, Portal, Recipient, Saved};
use hexshard_protocol::{Code, Epoch, MailId, PlayerId, PlayerState, ServerId, Unique, UniqueId, ZoneId};
use hexshard_world::{BlockPos, Hex};

use super::{Attempt, Draft};
use crate::avatars;
use crate::checks::check_thing;
use crate::events::GameEvent;
use crate::geometry::ZoneGeometry;
use crate::mail::{MAILBOX_RULINGS, MailRow, Party};
use crate::orders::Order;
use crate::payments::{Payer, takes_notice};
use crate::petitions::Petitioner;
use crate::posting::Sender;
use crate::refusals::{Checked, not_found, refuse, require};

impl Draft {
    pub(super) fn apply(&mut self, attempt: &mut Attempt, operation: Operation) -> Checked {
        let actor = attempt.actor;
        if let Operation::PutValue { .. } | Operation::PutTimer { .. } | Operation::PutThing { .. } =
            operation
        {
            self.validator.check_not_archived(self.zone)?;
        }
        for player in operation.bags() {
            self.roster.held(player, attempt.partner)?;
        }
        match operation {
            Operation::SetCell { cell, block, expect } => {
                self.check_build_right(actor, cell)?;
                self.blocks.set(cell, block, expect)
            }
            Operation::SetCellForZone { cell, block, expect } => self.blocks.set(cell, block, expect),
            Operation::Announce { event } => {
                self.validator.check_size("an event", &event)?;
                self.blocks.announce(event);
                Ok(())
            }
            Operation::ChangeItems { player, item, change } => {
                self.inventories.change(player.player_id, item, change)
            }
            Operation::MakeUnique { player, item, data } => {
                let id = UniqueId(self.next_unique_id);
                self.next_unique_id += 1;
                self.inventories.put_unique(player.player_id, Unique::new(id, item, 0, data))
            }
            Operation::PutUnique { player, unique } => self.inventories.put_unique(player.player_id, unique),
            Operation::TakeUnique { player, id, revision } => {
                self.inventories.take_unique(player.player_id, id, revision).map(drop)
            }
            Operation::MoveUnique { from, to, id } => {
                let unique = self.inventories.take_unique(from.player_id, id, None)?;
                self.inventories.put_unique(to.player_id, unique)
            }
            Operation::SetUniqueData { player, id, revision, version, data } => {
                self.inventories.set_unique_data(player.player_id, id, revision, version, data)
            }
            Operation::Issue { item, change } => self.inventories.issue(item, change),
            Operation::Charge { amount, subject } => self.payer(actor).charge(amount.checked()?, subject),
            Operation::PaySeller { seller, amount, subject, notice } => {
                self.payer(actor).pay_seller(seller, amount.checked()?, subject)?;
                notice.map_or(Ok(()), |text| self.tell_seller(seller, text))
            }
            Operation::SavePlayer { player, state } => self.save(player, state),
            Operation::SaveAvatar { player, avatar } => {
                let state =
                    avatars::state(self.blocks.geometry(), avatar, self.roster.state(player.player_id))?;
                // It comes from the store, so that zone exists.
                if let Some(home) = state.home {
                    self.validator.trust_zone(home.zone_id);
                }
                self.save(player, state)
            }
            Operation::ReleasePlayer { player } => self.roster.release(player),
            Operation::HandOff { player, to } => {
                self.check_same_inventories(to)?;
                let epoch = Epoch(self.take_number());
                attempt.handed_off.push(Hold { epoch, ..player });
                self.roster.hand_off(player, self.zone, to, epoch)
            }
            Operation::Post { to, mail } => self.post(attempt, to, mail),
            Operation::Take { mail_id } => self.take(attempt, mail_id),
            Operation::SetAside { mail_id, reason, until_next_load } => {
                self.mailboxes.set_aside(self.zone, mail_id, reason, until_next_load)
            }
            Operation::OpenPortal { player, portal } => {
                self.roster.held(player, None)?;
                self.validator.check_size("a portal", &portal)?;
                self.mailboxes.check_room(Party::Player(player.player_id), MAILBOX_RULINGS)?;
                attempt.orders.push(Order::OpenPortal { player_id: player.player_id, portal });
                Ok(())
            }
            Operation::FailPortal { player, refusal, note } => {
                self.roster.held(player, None)?;
                self.validator.check_size("a portal's note", &note)?;
                self.validator.check_size("a refusal", &refusal)?;
                let (id, to) = (MailId(self.take_number()), Party::Player(player.player_id));
                self.mailboxes.post(MailRow {
                    id,
                    to,
                    mail: Mail::Ruling(Portal::failure(refusal, note).into()),
                })
            }
            Operation::ResetWorld { parts } => {
                let Some(world) = self.zone.world() else {
                    return refuse(Code::BadRequest, "an owned zone is in no world");
                };
                require(!parts.is_empty(), "a reset must name a part to clear")?;
                attempt.orders.push(Order::ResetWorld { world, parts });
                Ok(())
            }
            Operation::PutValue { name, saved } => {
                self.validator.check_size("a value", &saved)?;
                self.records.put_value(name, saved)
            }
            Operation::PutTimer { name, timer } => {
                self.validator.check_size("a timer", &timer)?;
                self.records.put_timer(name, timer)
            }
            Operation::PutThing { thing } => {
                self.validator.check_size_besides("a thing", &thing, &thing.uniques)?;
                check_thing(&thing)?;
                self.blocks.geometry().check_thing_at(thing.body.position)?;
                self.records.put_thing(thing)
            }
            Operation::RemoveThing { id } => self.records.remove_thing(id),
            Operation::Mark { hex, mark } => {
                self.check_hex(hex)?;
                self.records.mark(hex, mark)
            }
            Operation::Petition { key, petition, note } => self.petition(actor, key, &petition, note),
            Operation::Speak { channel, from, text } => self.chat.speak(&self.roster, channel, from, text),
            Operation::Publish { topic, data } => {
                self.events.push(GameEvent::new(topic, data)?);
                Ok(())
            }
        }
    }

    pub(super) fn check_same_inventories(&self, server: ServerId) -> Checked {
        self.roster.zone_of(server).map_or(Ok(()), |zone| self.validator.check_not_foreign(zone))
    }

    fn take_number(&mut self) -> u64 {
        self.next_number += 1;
        self.next_number - 1
    }

    /// The server checked this too, against terms that may since have changed. Its own edits have no actor.
    fn check_build_right(&self, actor: Option<Hold>, cell: BlockPos) -> Checked {
        let (Some(actor), Some(terms)) = (actor, &self.terms) else { return Ok(()) };
        let sub_zone = terms.sub_zones.iter().find(|sub_zone| sub_zone.cells().contains(cell));
        let place = terms.players.binary_search_by_key(&actor.player_id, |player| player.player_id);
        let builder = place.ok().map(|place| &terms.players[place]);
        if builder
            .is_some_and(|it| sub_zone.map_or(it.rights.can_build, |sub| it.sub_zones.contains(&sub.id)))
        {
            return Ok(());
        }
        let BlockPos { x, y, z } = cell;
        refuse(Code::NoBuildRight, format!("you may not build at {x},{y},{z}"))
    }

    fn check_hex(&self, hex: Hex) -> Checked {
        match self.blocks.geometry() {
            ZoneGeometry::Hex(world, _) if hex.ring() > world.rings.into() => {
                Err(not_found("zone", ZoneId::Hex(world.id, hex)))
            }
            _ => Ok(()),
        }
    }

    fn payer(&mut self, actor: Option<Hold>) -> Payer<'_> {
        Payer { actor, roster: &self.roster, ledger: &mut self.ledger }
    }

    fn tell_seller(&mut self, seller: PlayerId, text: String) -> Checked {
        if takes_notice(&self.roster, &self.mailboxes, seller, &text)? {
            let id = MailId(self.take_number());
            // It is refused only by a mailbox that is full, and the sale stands without it.
            self.mailboxes.post(MailRow { id, to: Party::Player(seller), mail: Mail::Notice { text } }).ok();
        }
        Ok(())
    }

    fn post(&mut self, attempt: &mut Attempt, to: Recipient, mail: Mail) -> Checked {
        let Self { zone, context, validator, roster, records, .. } = self;
        let to =
            Sender { zone: *zone, trust: context.trust, validator, roster, records }.address(to, &mail)?;
        if let (Party::Player(reader), &Mail::Whisper { from, .. }) = (to, &mail)
            && self.chat.has_blocked(reader, from)
        {
            return Ok(());
        }
        let id = MailId(self.take_number());
        attempt.posted.extend(matches!(mail, Mail::Thing(_)).then_some(id));
        self.mailboxes.post(MailRow { id, to, mail })
    }

    fn save(&mut self, hold: Hold, state: PlayerState) -> Checked {
        self.roster.held(hold, None)?;
        self.validator.check_place(state.zone_id, state.body.position)?;
        if let Some(home) = state.home {
            self.validator.check_place(home.zone_id, home.body.position)?;
        }
        self.validator.check_size("a player's game state", &state.game)?;
        self.roster.save(hold.player_id, state);
        Ok(())
    }

    fn take(&mut self, attempt: &mut Attempt, id: MailId) -> Checked {
        let letter = self.mailboxes.take(id)?;
        match (letter.to, attempt.actor) {
            (Party::Zone(zone), _) if zone == self.zone => {
                if let Mail::Thing(thing) = &letter.mail {
                    self.records.take_thing(thing.id);
                }
            }
            (Party::Player(player), Some(actor)) if player == actor.player_id => {
                self.roster.held(actor, None)?;
                if let Mail::Grant { item, count, uniques } = letter.mail
                    && let Some(rest) = self.inventories.take_grant(player, item, count, uniques)?
                {
                    let id = MailId(self.take_number());
                    attempt.posted.push(id);
                    self.mailboxes.put_back(MailRow { id, to: letter.to, mail: rest });
                }
            }
            _ => return refuse(Code::Forbidden, format!("mail {id} is for neither this zone nor the actor")),
        }
        Ok(())
    }

    fn petition(&mut self, actor: Option<Hold>, key: String, petition: &Petition, note: Saved) -> Checked {
        let id = MailId(self.take_number());
        let petitioner = Petitioner {
            zone: self.zone,
            actor,
            game_overdraft: self.context.game_overdraft,
            validator: &self.validator,
            roster: &self.roster,
            mailboxes: &self.mailboxes,
            granted_keys: &mut self.granted_keys,
            ledger: &mut self.ledger,
            records: &mut self.records,
            scores: &mut self.scores,
            letter: id,
        };
        let (to, ruling) = petitioner.rule(key, petition, note)?;
        self.mailboxes.post(MailRow { id, to, mail: Mail::Ruling(Box::new(ruling)) })
    }
}

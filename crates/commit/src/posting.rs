//! What a server may send, and to whom.

use hexshard_protocol::api::{Mail, Recipient};
use hexshard_protocol::{Code, PlayerId, ZoneId};

use crate::checks::{Validator, check_counts, check_thing};
use crate::mail::Party;
use crate::records::GameRecords;
use crate::refusals::{Checked, refuse, require};
use crate::roster::Roster;
use crate::transaction::Trust;

pub(crate) struct Sender<'a> {
    pub(crate) zone: ZoneId,
    pub(crate) trust: Trust,
    pub(crate) validator: &'a Validator,
    pub(crate) roster: &'a mut Roster,
    pub(crate) records: &'a mut GameRecords,
}

impl Sender<'_> {
    /// Gives the mailbox. A mute takes effect here, and a thing goes into the mail.
    pub(crate) fn address(&mut self, to: Recipient, mail: &Mail) -> Checked<Party> {
        match mail {
            Mail::Ruling(_)
            | Mail::Eviction { .. }
            | Mail::Departure { .. }
            | Mail::Portal(_)
            | Mail::Blocks { .. } => {
                return refuse(
                    Code::Forbidden,
                    "only control posts rulings, evictions, departures, portals and block lists",
                );
            }
            // As when it is put, so that any thing that can be kept can cross.
            Mail::Thing(thing) => self.validator.check_size_besides("a thing", thing, &thing.uniques)?,
            Mail::Grant { uniques, .. } | Mail::Shipment { uniques, .. } => {
                self.validator.check_size_besides("a piece of mail", mail, uniques)?
            }
            _ => self.validator.check_size("a piece of mail", mail)?,
        }
        match to {
            Recipient::Player(player) => self.address_player(player, mail),
            Recipient::PlayerNamed(name) => self.address_player(self.roster.named(&name)?, mail),
            Recipient::Zone(zone) => self.address_zone(zone, mail),
        }
    }

    fn address_zone(&mut self, zone: ZoneId, mail: &Mail) -> Checked<Party> {
        self.validator.check_zone(zone)?;
        self.validator.check_not_archived(zone)?;
        self.validator.check_not_foreign(zone)?;
        match mail {
            Mail::Game(_) => {}
            Mail::Shipment { from, items, uniques, .. } => {
                require(*from == self.zone, "a shipment must be from the zone that posts it")?;
                check_counts(items)?;
                uniques.check(items)?;
            }
            Mail::Thing(thing) => {
                require(zone.world() == self.zone.world(), "a thing stays in its world")?;
                check_thing(thing)?;
                self.records.post_thing(thing.id)?;
            }
            _ => return refuse(Code::BadRequest, "only game mail, shipments and things can go to a zone"),
        }
        Ok(Party::Zone(zone))
    }

    fn address_player(&mut self, id: PlayerId, mail: &Mail) -> Checked<Party> {
        let player = self.roster.player(id)?;
        match *mail {
            Mail::Whisper { .. } if player.holder.is_none() => {
                return refuse(Code::PlayerOffline, format!("{} is not online", player.name));
            }
            Mail::Grant { item, count, ref uniques } => uniques.check(&[(item, count)].into())?,
            Mail::Mute { muted } => self.roster.mute(id, muted),
            Mail::Teleport { zone_id, position } | Mail::Travel { zone_id, position } => {
                self.validator.check_place(zone_id, position)?;
            }
            Mail::DepartureAnswer { .. } | Mail::PortalPass(_) if !self.roster.holds(id) => {
                return refuse(Code::NotHeld, format!("only the holder of player {id} answers for them"));
            }
            // No node takes game mail for a player, so a stranger's would fill the mailbox for good.
            Mail::Game(_) if self.trust == Trust::Issued && !self.roster.holds(id) => {
                return refuse(
                    Code::NotHeld,
                    "an issued key posts game mail only to players whom its server holds",
                );
            }
            Mail::Shipment { .. } | Mail::Thing(_) => {
                return refuse(Code::BadRequest, "shipments and things go to zones, not to players");
            }
            _ => {}
        }
        Ok(Party::Player(id))
    }
}

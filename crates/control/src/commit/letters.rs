//! Posting: what a server may send, and to whom.

use hexshard_protocol::api::{Mail, Recipient};
use hexshard_protocol::{Code, MailId, PlayerId, ZoneId};
use hexshard_world::Position;

use super::checks::{check_counts, check_place, check_thing};
use super::draft::Draft;
use super::needs::is_message;
use crate::auth::trust::Trust;
use crate::refusals::{ServiceResult, internal, not_found, refuse, require};
use crate::store::durable::Party;

pub(crate) const MAILBOX_LETTERS: u64 = 1000;
/// Above the limits for shipments and rulings, so that a mailbox which is full of those still lets vehicles in.
const MAILBOX_LETTERS_FOR_THINGS: u64 = 20_000;
/// Every sync carries all the mail that waits.
const MAILBOX_BYTES: u64 = 1 << 20;

pub(super) fn post(draft: &mut Draft, to: Recipient, mail: Mail, trust: Trust) -> ServiceResult<MailId> {
    match &mail {
        Mail::Ruling(_) | Mail::Eviction { .. } | Mail::Departure { .. } => {
            return refuse(Code::Forbidden, "only control posts rulings, evictions and departures");
        }
        // As when it is put, so that any thing that can be kept can cross.
        Mail::Thing(thing) => draft.check_size("a thing", thing)?,
        _ => draft.check_size("a piece of mail", &mail)?,
    }
    let to = match to {
        Recipient::Player(player) => address_player(draft, player, &mail)?,
        Recipient::PlayerNamed(name) => {
            let unknown = || not_found("player named", name.chars().take(64).collect::<String>());
            let player = draft.named.get(&name).copied().ok_or_else(unknown)?;
            address_player(draft, player, &mail)?
        }
        Recipient::Zone(zone) => address_zone(draft, zone, &mail)?,
    };
    // No node takes game mail for a player, so a stranger's would fill the mailbox for good.
    if let (Party::Player(id), Mail::Game(_), Trust::Issued) = (to, &mail, trust)
        && draft.players.get(id).is_none_or(|player| player.holder != Some(draft.server))
    {
        return refuse(Code::NotHeld, "an issued key posts game mail only to players whom its server holds");
    }
    match mail {
        // It takes the place of its question.
        Mail::DepartureAnswer { .. } => {}
        Mail::Thing(_) => draft.check_room(to, MAILBOX_LETTERS_FOR_THINGS)?,
        _ => draft.check_room(to, MAILBOX_LETTERS)?,
    }
    if is_message(&mail) {
        weigh(draft, to, &mail)?;
    }
    Ok(draft.deliver(to, mail))
}

fn weigh(draft: &mut Draft, to: Party, mail: &Mail) -> ServiceResult<()> {
    let waiting = draft.mail_bytes.get(to).copied().unwrap_or(0);
    if waiting >= MAILBOX_BYTES {
        return refuse(Code::TooManyPending, format!("{to} has {MAILBOX_BYTES} bytes of mail waiting"));
    }
    draft.mail_bytes.set(to, waiting + serde_json::to_vec(mail).map_err(internal)?.len() as u64);
    Ok(())
}

fn address_zone(draft: &mut Draft, zone: ZoneId, mail: &Mail) -> ServiceResult<Party> {
    check_place(draft, zone, Position::default())?;
    match mail {
        Mail::Game(_) => {}
        Mail::Shipment { from, items, .. } => {
            require(*from == draft.zone, "a shipment must be from the zone that posts it")?;
            check_counts(items)?;
        }
        Mail::Thing(thing) => {
            require(zone.world() == draft.zone.world(), "a thing stays in its world")?;
            check_thing(thing)?;
            draft.game_records.post_thing(thing.id)?;
        }
        _ => return refuse(Code::BadRequest, "only game mail, shipments and things can go to a zone"),
    }
    Ok(Party::Zone(zone))
}

fn address_player(draft: &mut Draft, id: PlayerId, mail: &Mail) -> ServiceResult<Party> {
    let player = draft.players.get(id).ok_or_else(|| not_found("player", id))?;
    match *mail {
        Mail::Whisper { .. } if player.holder.is_none() => {
            return refuse(Code::PlayerOffline, format!("{} is not online", player.name));
        }
        Mail::Mute { muted } => draft.players.change(id, |player| player.muted = muted),
        Mail::Teleport { zone_id, position } | Mail::Travel { zone_id, position } => {
            check_place(draft, zone_id, position)?;
        }
        Mail::DepartureAnswer { .. } if player.holder != Some(draft.server) => {
            return refuse(Code::NotHeld, format!("only the holder of player {id} answers for them"));
        }
        Mail::Shipment { .. } | Mail::Thing(_) => {
            return refuse(Code::BadRequest, "shipments and things go to zones, not to players");
        }
        _ => {}
    }
    Ok(Party::Player(id))
}

//! Mail for players: whispers, grants, orders, and every way of leaving but a border or a logout.

use std::cell::LazyCell;
use std::time::Duration;

use hexshard_protocol::api::{Action, Hold, Letter, Mail, Operation, Outcome, Portal, Recipient};
use hexshard_protocol::wire::{Message, ServerMessage};
use hexshard_protocol::{Code, Refusal, ZoneId};

use super::GameMail;
use crate::context::Context;
use crate::origin::Origin;
use crate::players::{Mailboxes, Roster, may_leave, release};
use crate::requests::Requests;
use crate::retry::{has_lost_a_race, is_aborted};
use crate::scripts::{Cause, Scripts};
use crate::sessions::{Sessions, replaced};
use crate::world::{BodyChange, Effect, Transaction, item_name};

/// As long as a client that has crossed waits for its standby's `Welcome`.
const STANDBY_WAIT: Duration = Duration::from_secs(2);

fn notify(tx: &mut Transaction<'_>, hold: Hold, text: &str) {
    tx.cause(Effect::Show(Some(hold.player_id), ServerMessage::notice(text).to_frame()));
}

fn as_actor(hold: Hold) -> Action {
    Action { actor: Some(hold), ..Action::default() }
}

/// Begins to take each player's oldest letter that can be taken now.
pub(crate) fn take_player_mail(
    cx: &mut Context,
    sessions: &Sessions,
    requests: &Requests,
    mailboxes: &mut Mailboxes,
    game_mail: &mut GameMail,
) {
    for hold in mailboxes.readers() {
        let Some(is_offline) =
            cx.world.entities().held(hold).filter(|it| it.is_staying()).map(|it| it.is_offline())
        else {
            continue;
        };
        for letter in mailboxes.take_rulings(hold) {
            if matches!(&letter.mail, Mail::Ruling(ruling) if ruling.key == Portal::KEY) {
                cx.world.end_journey(hold.player_id);
            }
            game_mail.receive(cx, letter);
        }
        // Taken before the standby connection is here, a kick would reach nobody and stop nobody.
        let has_just_arrived =
            sessions.away_since(hold.player_id).is_some_and(|since| cx.now - since < STANDBY_WAIT);
        if has_just_arrived && sessions.is_expected(hold.player_id) && !is_offline {
            continue;
        }
        let is_bag_known = !requests.has_forwarded(hold) && !cx.world.is_bag_stale(hold.player_id);
        let room = LazyCell::new(|| cx.world.entities().held(hold).map(|player| cx.world.bag_room(player)));
        let can_deliver = |letter: &&Letter| match letter.mail {
            Mail::Whisper { .. } | Mail::Notice { .. } => sessions.is_connected(hold.player_id),
            // These stay in the store: for a game that reads it, and for control.
            Mail::Game(_) | Mail::DepartureAnswer { .. } | Mail::PortalPass(_) => false,
            Mail::Departure { .. } => is_bag_known,
            Mail::Travel { .. } | Mail::Portal(_) => is_bag_known && !is_offline,
            Mail::Grant { item, count, ref uniques } => {
                !is_offline && room.as_ref().is_some_and(|room| room.takes_some(item, count, uniques))
            }
            // The rest waits until they are really somewhere.
            _ => !is_offline,
        };
        let letter = mailboxes.letters(hold).find(can_deliver).cloned();
        drop(room);
        if let Some(letter) = letter {
            let id = letter.id;
            if take(cx, hold, letter) {
                mailboxes.begin_taking(hold, id);
            }
        }
    }
}

/// False if the letter must wait.
fn take(cx: &mut Context, hold: Hold, letter: Letter) -> bool {
    let (player_id, own_zone) = (hold.player_id, cx.identity.zone_id);
    let player = cx.world.entities().held(hold);
    let (stay_left, is_falling) =
        player.map(|it| (it.stay_left(cx.now), it.posture().is_falling)).unwrap_or_default();
    if is_falling && matches!(letter.mail, Mail::Departure { .. }) {
        return false;
    }
    let is_leaving = match letter.mail {
        Mail::Teleport { zone_id, .. } | Mail::Travel { zone_id, .. } => zone_id != own_zone,
        Mail::Portal(_) => true,
        Mail::Departure { epoch, .. } => epoch == hold.epoch,
        // A player can bring on a kick, by logging out everywhere, so it is no way out of a fight.
        Mail::Kick { .. } => stay_left.is_zero() && !is_falling,
        _ => false,
    };
    if is_leaving && !may_leave(cx, hold) {
        return false;
    }
    let destination = match letter.mail {
        Mail::Teleport { position, .. } | Mail::Travel { position, .. } if !is_leaving => {
            Some(cx.world.destination(player_id, position))
        }
        _ => None,
    };
    let (mut tx, scripts) = (cx.world.begin(), &mut cx.scripts);
    tx.operate(Operation::Take { mail_id: letter.id });
    if let Some(position) = destination {
        tx.change_body(player_id.into(), BodyChange::Teleport(position));
        notify(&mut tx, hold, "You have been teleported.");
    }
    if is_leaving {
        match check_departure(scripts, &mut tx, hold, &letter.mail, stay_left) {
            Ok(()) => leave(scripts, &mut tx, hold, &letter.mail),
            Err(refusal) if has_lost_a_race(&refusal) => return false,
            Err(refusal) => turn_down(&mut tx, hold, &letter.mail, refusal),
        }
    }
    tx.commit_as(as_actor(hold), Origin::PlayerLetter(hold, letter));
    true
}

/// The rules may still refuse their own teleport: the player can have picked something up since it was asked for.
fn check_departure(
    scripts: &mut Scripts,
    tx: &mut Transaction<'_>,
    hold: Hold,
    mail: &Mail,
    stay_left: Duration,
) -> Result<(), Refusal> {
    let to: ZoneId = match *mail {
        Mail::Departure { .. } if !stay_left.is_zero() => {
            let seconds = stay_left.as_millis().div_ceil(1000);
            return Err(Refusal::new(
                Code::Refused,
                format!("you are in a fight, and cannot leave for {seconds} s"),
            ));
        }
        // Going to another instance of this zone is no journey.
        Mail::Departure { to, .. } | Mail::Travel { zone_id: to, .. } if to != tx.zone_id() => to,
        Mail::Portal(ref portal) if portal.zone_id != tx.zone_id() => portal.zone_id,
        _ => return Ok(()),
    };
    let cause = Cause::about("travel", hold.player_id);
    scripts.run(tx, cause, |rules, scene| rules.travel(scene, hold.player_id.into(), to))
}

fn leave(scripts: &mut Scripts, tx: &mut Transaction<'_>, hold: Hold, mail: &Mail) {
    let (reason, to) = match *mail {
        Mail::Kick { ref reason } => (Refusal::new(Code::Kicked, reason), None),
        Mail::Teleport { zone_id, position } | Mail::Travel { zone_id, position } => {
            (Refusal::new(Code::Moved, "you have been teleported"), Some((zone_id, position)))
        }
        Mail::Portal(ref portal) => {
            let mail = Mail::PortalPass(portal.clone());
            tx.operate(Operation::Post { to: Recipient::Player(hold.player_id), mail });
            (Refusal::new(Code::Moved, "you have gone through a portal"), None)
        }
        _ => (replaced(), None),
    };
    answer_departure(tx, hold, mail, None);
    release(scripts, tx, hold.player_id, reason, to);
}

fn turn_down(tx: &mut Transaction<'_>, hold: Hold, mail: &Mail, refusal: Refusal) {
    if matches!(mail, Mail::Travel { .. }) {
        notify(tx, hold, &refusal.message);
    }
    if let Mail::Portal(portal) = mail {
        tx.operate(Operation::FailPortal { player: hold, refusal, note: portal.note.clone() });
    } else {
        answer_departure(tx, hold, mail, Some(refusal));
    }
}

/// Tells control whether the player may go to the server at which they have shown a token.
fn answer_departure(tx: &mut Transaction<'_>, hold: Hold, question: &Mail, refusal: Option<Refusal>) {
    if let Mail::Departure { to, ticket, .. } = *question {
        let mail = Mail::DepartureAnswer { to, ticket, refusal };
        tx.operate(Operation::Post { to: Recipient::Player(hold.player_id), mail });
    }
}

pub(crate) fn player_letter_committed(
    cx: &mut Context,
    sessions: &mut Sessions,
    roster: &mut Roster,
    mailboxes: &mut Mailboxes,
    hold: Hold,
    letter: Letter,
    outcome: Outcome,
) {
    let Some(is_staying) = cx.world.entities().held(hold).map(|player| player.is_staying()) else { return };
    mailboxes.end_taking(hold, letter.id);
    if matches!(letter.mail, Mail::Travel { .. } | Mail::Teleport { .. } | Mail::Portal(_)) {
        cx.world.end_journey(hold.player_id);
    }
    match outcome {
        Outcome::Refused(refusal) if refusal.code == Code::NotHeld => roster.lose(cx, sessions, hold),
        Outcome::Refused(refusal) if is_aborted(&refusal) => mailboxes.add(hold, letter),
        // Left waiting, a journey that the rules allowed and the store refused could carry the player off much later.
        Outcome::Refused(refusal)
            if refusal.code != Code::MailTaken
                && matches!(letter.mail, Mail::Travel { .. } | Mail::Departure { .. } | Mail::Portal(_)) =>
        {
            let mut tx = cx.world.begin();
            tx.operate(Operation::Take { mail_id: letter.id });
            turn_down(&mut tx, hold, &letter.mail, refusal);
            tx.commit_as(as_actor(hold), Origin::Unawaited);
        }
        // Any other letter comes back with the next sync.
        Outcome::Refused(_) => {}
        Outcome::Applied { posted, .. }
            if is_staying && let Mail::Grant { item, count, .. } = letter.mail =>
        {
            let (name, has_rest) = (item_name(cx.world.manifest(), item), !posted.is_empty());
            let text = match (has_rest, mailboxes.note_rest(hold, item, has_rest)) {
                (false, false) => format!("You were given {count} {name}."),
                (false, true) => format!("You now have the rest of your {name}."),
                (true, true) => {
                    format!("Your bag has no room for all of {count} {name}. The rest waits until it has.")
                }
                (true, false) => return,
            };
            sessions.send(hold.player_id, &ServerMessage::notice(&text));
        }
        _ if is_staying => deliver(cx, sessions, hold, letter.mail),
        _ => roster.remove(cx, sessions, hold),
    }
}

fn deliver(cx: &mut Context, sessions: &mut Sessions, Hold { player_id, .. }: Hold, mail: Mail) {
    match mail {
        Mail::Whisper { from, ref name, ref text } => {
            sessions.send(
                player_id,
                &ServerMessage::Chat { from: from.into(), name, text, whisper: true, channel: "" },
            );
        }
        Mail::Kick { reason } => {
            sessions.set_logging_out(player_id, true);
            sessions.disconnect(cx, player_id, Refusal::new(Code::Kicked, reason));
        }
        Mail::Notice { ref text } => sessions.send(player_id, &ServerMessage::notice(text)),
        Mail::Mute { muted } => {
            cx.world.set_muted(player_id, muted);
            let text = if muted { "A moderator has muted you." } else { "You may chat again." };
            sessions.send(player_id, &ServerMessage::notice(text));
        }
        _ => {}
    }
}

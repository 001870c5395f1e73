//! Players joining and leaving. The durable store decides who is held here; epochs put its late replies in order.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use hexshard_protocol::api::{HeldPlayer, Hold, Mail, Outcome};
use hexshard_protocol::{Code, Epoch, PlayerId, Refusal, ZoneId};
use hexshard_world::Position;

use super::Mailboxes;
use crate::context::Context;
use crate::events;
use crate::origin::{GameEvent, Origin};
use crate::retry::is_disallowed;
use crate::rules::{Entrance, Exit};
use crate::scripts::{Cause, Payer, Scripts};
use crate::sessions::{Sessions, logged_out, replaced};
use crate::world::{DataKey, Departure, Player, Transaction};

/// Far longer than any call or border message can be under way.
const DEPARTURE_MEMORY: Duration = Duration::from_secs(120);

#[derive(Default)]
pub(crate) struct Roster {
    /// The last epoch at which each recent player was held here, and until when to remember it. It stops a
    /// late reply from bringing back someone who has left.
    departed: BTreeMap<PlayerId, (Epoch, Duration)>,
    /// Those whose `leave` hook asked for what the store does not allow, as in an archived zone. They leave without it.
    leaving_without_hook: BTreeSet<Hold>,
}

/// Whether the hooks of a player's leaving may run now.
pub(crate) fn may_leave(cx: &mut Context, hold: Hold) -> bool {
    cx.world.entities().held(hold).is_some_and(|player| !player.local().is_dying())
        && cx.scripts.scheduler().has_turn(Payer::Player(hold.player_id))
}

/// Runs the `leave` hook. One that fails keeps nobody here.
pub(crate) fn run_leave_hook(
    scripts: &mut Scripts,
    tx: &mut Transaction<'_>,
    player_id: PlayerId,
    how: Exit,
) {
    if !tx.is_offline(player_id) {
        let cause = Cause::about("leave", player_id);
        scripts.run(tx, cause, |rules, scene| rules.leave(scene, player_id.into(), how)).ok();
    }
}

/// Lets the player go when the transaction commits. Their client is then told `reason`.
pub(crate) fn release(
    scripts: &mut Scripts,
    tx: &mut Transaction<'_>,
    player_id: PlayerId,
    reason: Refusal,
    to: Option<(ZoneId, Position)>,
) {
    tx.dismount_now(player_id);
    run_leave_hook(scripts, tx, player_id, Exit::Logout);
    tx.depart(player_id.into(), Departure::Release { reason, to });
}

impl Roster {
    /// Takes in a player that control says is held here. Returns false if that is old news.
    pub(crate) fn adopt(
        &mut self,
        cx: &mut Context,
        sessions: &mut Sessions,
        mailboxes: &mut Mailboxes,
        mut held: HeldPlayer,
        how: Entrance,
    ) -> bool {
        let (player_id, hold) = (held.player_id, Hold { player_id: held.player_id, epoch: held.epoch });
        let earlier =
            cx.world.entities().player(player_id).map(|player| (player.hold(), player.is_offline()));
        let has_left = self.departed.get(&player_id).is_some_and(|&(epoch, _)| epoch >= hold.epoch);
        if has_left || earlier.is_some_and(|(earlier, _)| earlier.epoch > hold.epoch) {
            return false;
        }
        let is_offline = how != Entrance::Login
            && held.mail.iter().any(|letter| matches!(letter.mail, Mail::Departure { is_offline: true, .. }));
        let mut blocks = None;
        for letter in held.mail.drain(..) {
            if let Mail::Blocks { blocked } = &letter.mail {
                blocks = Some(blocked.clone());
            }
            mailboxes.add(hold, letter);
        }
        let chat_cursor = held.state.as_ref().and_then(|state| state.character.chat_cursor);
        if how == Entrance::Login && chat_cursor.is_some_and(|cursor| cursor < held.chat_head) {
            // For the lines that were said while they were between servers.
            cx.sync_soon();
        }
        let (joins, is_new) = match earlier {
            Some((earlier, was_offline)) if earlier == hold => {
                sessions.set_logging_out(player_id, false);
                cx.world.update_player(held, how == Entrance::Login);
                (was_offline && how == Entrance::Login, false)
            }
            _ => {
                if let Some((earlier, _)) = earlier {
                    self.remove(cx, sessions, earlier);
                }
                sessions.add(player_id, cx.now);
                let is_new = cx.world.add_player(held, how, is_offline);
                cx.scripts.migrate(&mut cx.world, &DataKey::Entity(player_id.into()));
                (!is_offline, is_new)
            }
        };
        // The border link may have brought them first, with an older list.
        if let Some(blocked) = blocks {
            cx.world.set_blocked(player_id, &blocked);
        }
        if cx.world.has_outdated_terms() {
            cx.sync_soon();
        }
        if joins {
            events::raise(cx, GameEvent::Join(hold, how));
        }
        if is_new {
            events::raise(cx, GameEvent::Spawn(hold));
        }
        true
    }

    /// Control no longer has the player here: because their leaving has committed, or else because of another login.
    pub(crate) fn remove(&mut self, cx: &mut Context, sessions: &mut Sessions, hold: Hold) {
        match cx.world.entities().held(hold).map(Player::is_staying) {
            Some(true) => self.lose(cx, sessions, hold),
            Some(false) => {
                self.end_session(cx, sessions, hold);
                cx.world.remove_player(hold);
            }
            None => {}
        }
    }

    /// Another login has the player. If their leaving is being committed, that will be refused.
    pub(crate) fn lose(&mut self, cx: &mut Context, sessions: &mut Sessions, hold: Hold) {
        if cx.world.entities().held(hold).is_some() {
            cx.world.mark_lost(hold.player_id);
            let mut tx = cx.world.begin();
            run_leave_hook(&mut cx.scripts, &mut tx, hold.player_id, Exit::Lost);
            tx.commit_if_needed(Origin::Unawaited);
            self.end_session(cx, sessions, hold);
            cx.world.remove_player(hold);
        }
    }

    /// Tells the client why its player is no longer held here.
    pub(crate) fn end_session(&mut self, cx: &mut Context, sessions: &mut Sessions, hold: Hold) {
        let farewell = match cx.world.entities().held(hold).and_then(|player| player.local().departure()) {
            Some(Departure::Release { .. }) if sessions.is_logging_out(hold.player_id) => logged_out(),
            Some(Departure::Release { reason, .. }) => reason.clone(),
            Some(Departure::Crossing { .. }) => {
                Refusal::new(Code::Crossed, "you have crossed into the next hex")
            }
            Some(Departure::Lost) | None => replaced(),
        };
        sessions.disconnect(cx, hold.player_id, farewell);
        sessions.remove(hold.player_id);
        self.leaving_without_hook.remove(&hold);
        self.departed.insert(hold.player_id, (hold.epoch, cx.now + DEPARTURE_MEMORY));
    }

    /// Releases those who have logged out, been away for too long, or been expelled.
    pub(crate) fn release_the_absent(
        &mut self,
        cx: &mut Context,
        sessions: &mut Sessions,
        mailboxes: &Mailboxes,
    ) {
        // With control away nobody can come back, so their time does not run.
        if !cx.can_commit() {
            sessions.restart_waits(cx.now);
        }
        let has_gone = |player: &Player| {
            let hold = player.hold();
            if player.is_offline() {
                return !mailboxes.letters(hold).any(|letter| matches!(letter.mail, Mail::Departure { .. }));
            }
            let has_lingered =
                sessions.away_since(hold.player_id).is_some_and(|since| cx.now - since > cx.settings.linger);
            (has_lingered || sessions.is_logging_out(hold.player_id))
                && !player.must_stay(cx.now)
                && !mailboxes.is_about_to_travel(hold)
        };
        let expulsion = |player: &Player| player.terms()?.expelled.clone();
        let entities = cx.world.entities();
        let gone =
            sessions.absent().filter_map(|player_id| entities.player(player_id)).filter(|it| has_gone(it));
        let expelled = entities
            .players()
            .take_while(|_| cx.world.area().is_owned())
            .filter(|it| expulsion(it).is_some());
        let due = gone.chain(expelled).filter(|it| it.is_staying() && !mailboxes.is_taking(it.hold()));
        for hold in due.map(Player::hold).collect::<BTreeSet<_>>() {
            if may_leave(cx, hold) {
                // Heard only by a client that comes back while the release is being committed.
                let returned = || Refusal::new(Code::Moved, "you had just logged out: join again");
                let reason = cx.world.entities().held(hold).and_then(expulsion).unwrap_or_else(returned);
                let mut tx = cx.world.begin();
                if self.leaving_without_hook.contains(&hold) {
                    tx.depart(hold.player_id.into(), Departure::Release { reason, to: None });
                } else {
                    release(&mut cx.scripts, &mut tx, hold.player_id, reason, None);
                }
                tx.commit(Origin::Logout(hold));
            }
        }
        self.departed.retain(|_, (_, until)| *until > cx.now);
    }

    pub(crate) fn released(
        &mut self,
        cx: &mut Context,
        sessions: &mut Sessions,
        hold: Hold,
        outcome: &Outcome,
    ) {
        match outcome {
            // The player is still here, and the next tick tries again.
            Outcome::Refused(refusal) if refusal.code != Code::NotHeld => {
                if is_disallowed(refusal) && cx.world.entities().held(hold).is_some() {
                    self.leaving_without_hook.insert(hold);
                }
            }
            _ => self.remove(cx, sessions, hold),
        }
    }
}

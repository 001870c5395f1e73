//! Handing each transaction's outcome to the subject that made it.

use std::collections::BTreeSet;

use hexshard_protocol::api::{Committed, Hold, Outcome, PlayerInventory};
use hexshard_protocol::{Code, EntityId, Epoch, Refusal};

use super::Zone;
use crate::io::{CallError, Reply};
use crate::origin::Origin;
use crate::retry::{is_aborted, is_disallowed};
use crate::world::Finished;
use crate::{events, mail};

/// Longer than a timer or a letter waits after it has lost a race.
const HOLD_BACK_TICKS: u32 = 10;

impl Zone {
    pub(super) fn take_commit_reply(&mut self, reply: Result<Reply, CallError>) {
        match reply {
            Ok(Reply::Committed(Committed { outcomes, log, inventories, records })) => {
                self.log.follow(&mut self.cx, log);
                let finished = self.cx.world.settle(outcomes, &inventories, records);
                self.take_outcomes(finished, &inventories);
            }
            Err(CallError::Refused(refusal)) => {
                let finished = self.cx.world.settle(std::iter::repeat(Outcome::Refused(refusal)), &[], None);
                self.take_outcomes(finished, &[]);
            }
            Ok(_) | Err(CallError::Unknown) => self.cx.world.retry_commit(),
        }
    }

    pub(super) fn take_outcomes(&mut self, finished: Vec<Finished>, inventories: &[PlayerInventory]) {
        // A client hears of its new blocks and bag before it hears that its request was accepted.
        self.dispatch();
        let mut requesters = BTreeSet::new();
        for Finished { origin, outcome, was_sent, hook, culprits } in finished {
            // Otherwise a stream of requests that are bound to fail could keep a hook from ever committing.
            for player_id in culprits {
                self.cx.scripts.scheduler().hold_back(player_id, HOLD_BACK_TICKS);
            }
            if let (Some(hook), Outcome::Refused(refusal)) = (hook, &outcome) {
                self.take_refusal_of_hook(hook, refusal);
            }
            let cx = &mut self.cx;
            match origin {
                Origin::Request(requester, kind) => {
                    requesters.extend(requester.via.is_none().then_some(requester.id.player_id));
                    self.requests().committed(requester, kind, outcome, was_sent, inventories);
                }
                Origin::Event(event) => events::committed(cx, event, &outcome),
                Origin::Hit(hit) => self.combat().hit_committed(hit, &outcome),
                Origin::Use(item_use) => self.combat().use_committed(item_use, &outcome),
                Origin::Impact(impact) => self.combat().impact_committed(impact, &outcome),
                Origin::Shatter(blocks) => self.combat().shatter_committed(blocks, &outcome),
                Origin::Checkpoint(id, epoch) => self.checkpointed(id, epoch, &outcome),
                Origin::Logout(hold) => self.roster.released(cx, &mut self.sessions, hold, &outcome),
                Origin::Crossing(crossing) => {
                    self.crossings.committed(cx, &mut self.approaches, crossing, outcome)
                }
                Origin::PlayerLetter(hold, letter) => {
                    let (sessions, roster, mailboxes) =
                        (&mut self.sessions, &mut self.roster, &mut self.mailboxes);
                    mail::player_letter_committed(cx, sessions, roster, mailboxes, hold, letter, outcome);
                }
                Origin::GameLetter(id) => self.game_mail.committed(cx, id, outcome),
                Origin::Timer(name) => self.timers.committed(cx, name, &outcome),
                Origin::Unawaited => {}
            }
        }
        for player_id in requesters {
            self.sessions.flush(&mut self.cx, &self.replication, player_id);
        }
    }

    fn take_refusal_of_hook(&mut self, hook: &str, refusal: &Refusal) {
        if refusal.code == Code::NotHeld {
            self.cx.sync_soon();
        } else if is_disallowed(refusal) {
            let message = format!("the store refused this hook's changes: {}", refusal.message);
            self.cx.scripts.report(self.cx.now, hook, message);
        }
    }

    fn checkpointed(&mut self, id: EntityId, epoch: Epoch, outcome: &Outcome) {
        let Outcome::Refused(refusal) = outcome else { return };
        if let Some(player_id) = id.player().filter(|_| refusal.code == Code::NotHeld) {
            self.roster.lose(&mut self.cx, &mut self.sessions, Hold { player_id, epoch });
        } else if !self.cx.is_running() && !is_aborted(refusal) {
            // Otherwise the drain would never end.
            self.cx.world.give_up_saving(id);
        }
    }
}

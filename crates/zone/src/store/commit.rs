//! Sending each tick's commit, and handing its outcomes to whoever waits for them.

use hexshard_protocol::api::{Committed, LogPage, Outcome, PlayerInventory};

use crate::io::{Call, CallError, Reply};
use crate::state::calls::Errand;
use crate::state::commits::Purpose;
use crate::zone::Zone;

impl Zone {
    pub(crate) fn send_commit(&mut self) {
        if let Some(commit) = self.commits.poll(&self.identity, self.log_head, self.now) {
            self.call(Errand::Commit, Call::Commit(commit));
        }
    }

    pub(crate) fn committed(&mut self, answer: Result<Reply, CallError>) {
        match answer {
            Ok(Reply::Committed(committed)) => {
                let purposes = self.commits.finish(self.now);
                self.settle(purposes, committed);
            }
            Err(CallError::Refused(refusal)) => {
                let purposes = self.commits.finish(self.now);
                let outcomes = vec![Outcome::Refused(refusal); purposes.len()];
                self.settle(
                    purposes,
                    Committed { outcomes, log: LogPage::default(), inventories: Vec::new() },
                );
            }
            Ok(_) | Err(CallError::Unknown) => self.commits.retry_later(self.now),
        }
    }

    fn settle(&mut self, purposes: Vec<Purpose>, Committed { outcomes, log, inventories }: Committed) {
        self.follow_log(log);
        for PlayerInventory { player_id, inventory } in &inventories {
            if let Some(player) = self.players.get_mut(player_id) {
                player.update_inventory(inventory.clone());
            }
        }
        for (purpose, outcome) in purposes.into_iter().zip(outcomes) {
            let (ask, via, otherwise) = match purpose {
                Purpose::Request { ask, via, cell } => {
                    cell.into_iter().for_each(|cell| self.unclaim(cell));
                    (ask, via, None)
                }
                Purpose::Probe { ask, via, refusal } => (ask, via, Some(refusal)),
                Purpose::Announcement => continue,
                Purpose::Checkpoint(hold) => {
                    self.checkpointed(hold, &outcome);
                    continue;
                }
                Purpose::Release(hold) => {
                    self.released(hold, &outcome);
                    continue;
                }
                Purpose::HandOff(party) => {
                    self.handed_off(party, outcome);
                    continue;
                }
                Purpose::Take(hold, letter) => {
                    self.took(hold, letter, &outcome);
                    continue;
                }
            };
            // A neighbour's player gets their bag with the verdict.
            let bag = via.and_then(|_| inventories.iter().find(|bag| bag.player_id == ask.player_id));
            self.request_committed((ask, via), outcome, otherwise, bag.map(|bag| bag.inventory.clone()));
        }
    }
}

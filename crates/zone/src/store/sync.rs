//! Asking control what has changed behind the zone's back. Events only bring the next sync forward, so a
//! lost one costs time and nothing else.

use std::time::Duration;

use hexshard_protocol::api::{Recipient, SyncRequest, Synced};

use crate::io::{Call, CallError, Reply};
use crate::rules::Entrance;
use crate::state::calls::{Errand, RETRY_AFTER};
use crate::zone::Zone;

const INTERVAL: Duration = Duration::from_secs(10);
/// A change of rights must hold within two seconds, even if its event is lost.
const OWNED_INTERVAL: Duration = Duration::from_secs(1);
/// The time that a crossing's source gets to bring the player itself, fresher than the store has them.
const ARRIVAL_GRACE: Duration = Duration::from_millis(300);

impl Zone {
    pub(crate) fn sync_soon(&mut self) {
        self.sync_by(self.now);
    }

    pub(crate) fn sync_after_arrival(&mut self) {
        self.sync_by(self.now + ARRIVAL_GRACE);
    }

    pub(super) fn sync_after_failure(&mut self) {
        self.sync_at = self.now + RETRY_AFTER;
    }

    fn sync_by(&mut self, deadline: Duration) {
        self.sync_at = self.sync_at.min(deadline);
    }

    pub(crate) fn send_sync(&mut self) {
        if !self.is_syncing && self.sync_at <= self.now {
            let terms_after = self.place.as_estate().map(|estate| estate.terms_version);
            let interval = if terms_after.is_some() { OWNED_INTERVAL } else { INTERVAL };
            (self.is_syncing, self.sync_at) = (true, self.now + interval);
            let held = self.players.values().map(|player| player.hold.epoch).collect();
            let request = SyncRequest {
                server_id: self.identity.server_id,
                held,
                log_after: self.log_head,
                terms_after: terms_after.unwrap_or(0),
                world_after: self.place.as_hex().map(|_| self.play.world_revision),
                records_after: None,
            };
            self.call(Errand::Sync, Call::Sync(request));
        }
    }

    pub(crate) fn synced(&mut self, answer: Result<Reply, CallError>) {
        self.is_syncing = false;
        let Ok(Reply::Synced(Synced { arrived, lost, mail, log, terms, world, .. })) = answer else {
            return self.sync_after_failure();
        };
        self.follow_log(log);
        self.play.world_revision =
            world.iter().map(|value| value.revision).fold(self.play.world_revision, u64::max);
        self.hear_world(world);
        // For a player whose leaving is being committed, that commit's outcome says what became of them.
        for hold in self.players_where(|player| player.is_held() && lost.contains(&player.hold.epoch)) {
            self.lose(hold);
        }
        for record in arrived {
            let player_id = record.player_id;
            if self.adopt(record, Entrance::Crossing) {
                self.promote_standby(player_id);
            }
        }
        terms.into_iter().for_each(|terms| self.apply_terms(terms));
        for letter in mail {
            match letter.to {
                Recipient::Player(player_id) if let Some(player) = self.players.get_mut(&player_id) => {
                    player.letters.insert(letter.id, letter);
                }
                Recipient::Zone(_) => self.receive_letter(letter),
                _ => {}
            }
        }
    }
}

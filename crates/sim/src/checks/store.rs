//! Checks on what control has done.

use std::time::Duration;

use hexshard_model::{Control, Fact, Store};
use hexshard_protocol::api::{Action, Hold, Operation, Outcome};
use hexshard_protocol::{Code, ServerId};

use super::breach::{Breach, require};
use super::history::History;
use super::market::Trades;
use crate::coverage::Probe;

impl History {
    pub(crate) fn check_control(&mut self, now: Duration, control: &mut Control) -> Result<(), Breach> {
        let facts = control.take_facts();
        if facts.is_empty() {
            return Ok(());
        }
        for fact in facts {
            self.check_fact(now, fact, &control.store)?;
        }
        let max_players = control.store.max_players();
        for &server in control.store.servers.keys() {
            // A seat that the live store has lost or freed may be given again while its token is still good.
            let taken = if self.is_disturbed {
                control.store.held_by(server).count()
            } else {
                control.occupancy(server)
            };
            require!(
                SeatsNotOversold,
                taken <= max_players,
                "{server} has {taken} of {max_players} places taken"
            );
        }
        self.shipments.check(&control.store)?;
        self.trades.check(&control.store)?;
        self.bags.check_uniques(&control.store)?;
        if control.store.manifest.is_some() {
            self.bags.check_limits(&control.store)?;
        }
        check_items(&control.store)
    }

    pub(crate) fn check_game_finished(&self, control: &Control) -> Result<(), Breach> {
        Trades::check_finished(&control.store)?;
        self.shipments.check_finished(&control.store)
    }

    /// For when every zone has gone idle.
    pub(crate) fn check_shells_landed(&self) -> Result<(), Breach> {
        if self.is_disturbed { Ok(()) } else { self.shots.check_shells_landed() }
    }

    fn check_fact(&mut self, now: Duration, fact: Fact, store: &Store) -> Result<(), Breach> {
        match fact {
            Fact::Started(server, zone) => {
                let may_run =
                    zone.world().is_none() || self.live_servers.values().all(|&other| other != zone);
                require!(OneWriter, may_run, "{server} is a second server of {zone}");
                self.live_servers.insert(server, zone);
            }
            Fact::Ended(server) => {
                self.live_servers.remove(&server);
            }
            Fact::Admitted { server, hold: Hold { player_id, epoch }, ticket, had_seat } => {
                let first = *self.epochs.entry((player_id, epoch)).or_insert(server);
                require!(OneBody, first == server, "{first} and {server} both got {player_id} at {epoch:?}");
                let is_seated = had_seat || self.is_disturbed || ticket.is_some();
                require!(SeatsNotOversold, is_seated, "{player_id} crossed to {server} without a seat");
                self.held.insert(player_id, epoch);
                self.logins.extend(ticket.map(|ticket| (player_id, ticket, now)));
            }
            Fact::Committed { server, zone, actions } => {
                let mut applied = Vec::new();
                for (action, outcome) in actions {
                    match outcome {
                        Outcome::Applied { posted, .. } => {
                            if !posted.is_empty() && matches!(action.operations[..], [Operation::Take { .. }])
                            {
                                self.coverage.add(Probe::GrantTakenInPart);
                            }
                            applied.push(action);
                        }
                        Outcome::Repeated => self.coverage.add(Probe::RequestRetried),
                        Outcome::Refused(refusal) if refusal.code == Code::Changed => {
                            self.coverage.add(Probe::Conflict)
                        }
                        Outcome::Refused(_) => {}
                    }
                }
                for (place, action) in applied.iter().enumerate() {
                    self.rewards.check(zone, action, &applied[place + 1..], store, &mut self.coverage)?;
                    self.check_action(server, action.clone())?;
                }
            }
            Fact::Replayed => self.coverage.add(Probe::CommitRetried),
            Fact::Fenced => self.coverage.add(Probe::CommitFenced),
        }
        Ok(())
    }

    fn check_action(&mut self, server: ServerId, action: Action) -> Result<(), Breach> {
        if action.operations.is_empty() {
            return Ok(());
        }
        let partner = action.partner.map(|partner| partner.server_id);
        for writer in partner.into_iter().chain([server]) {
            require!(OneWriter, self.live_servers.contains_key(&writer), "{writer} wrote after it had ended");
        }
        self.shipments.note(&action.operations, &mut self.coverage)?;
        self.trades.note(&action.operations, &mut self.coverage)?;
        self.walks.note(&action.operations, &mut self.coverage)?;
        self.shots.note(&action.operations, &mut self.coverage)?;
        self.bags.note(&action, &mut self.coverage)?;
        let mut crossers = 0;
        for operation in &action.operations {
            operation.bags().try_for_each(|player| self.check_holder(player, server, partner))?;
            match *operation {
                Operation::SavePlayer { player, .. } | Operation::SaveAvatar { player, .. } => {
                    self.check_holder(player, server, None)?
                }
                Operation::ReleasePlayer { player } | Operation::HandOff { player, .. } => {
                    self.check_holder(player, server, None)?;
                    self.held.remove(&player.player_id);
                    crossers += usize::from(matches!(operation, Operation::HandOff { .. }));
                }
                Operation::Take { .. } => self.coverage.add(Probe::LetterTaken),
                _ => {}
            }
        }
        (0..crossers).for_each(|_| self.coverage.add(Probe::Crossing));
        if crossers > 1 {
            self.coverage.add(Probe::GroupCrossing);
        }
        if partner.is_some() {
            self.coverage.add(Probe::ActionAcrossBorder);
        }
        if let (Some(actor), Some(key)) = (action.actor, action.key) {
            let key = (actor.player_id, key);
            require!(RefusedNeverApplies, !self.refused.contains(&key), "{key:?} applied after its refusal");
            require!(AppliesOnce, !self.applied.contains_key(&key), "{key:?} applied twice");
            self.applied.insert(key, action.operations);
        }
        Ok(())
    }

    fn check_holder(&self, hold: Hold, server: ServerId, partner: Option<ServerId>) -> Result<(), Breach> {
        let Hold { player_id, epoch } = hold;
        let holder =
            self.epochs.get(&(player_id, epoch)).filter(|_| self.held.get(&player_id) == Some(&epoch));
        let may_write = holder.is_some_and(|&holder| holder == server || Some(holder) == partner);
        require!(OneBody, may_write, "{server} changed {player_id} at {epoch:?} without holding them");
        Ok(())
    }
}

/// Bags, plus placed blocks, less dug terrain, plus cargo and the mail, come to what was issued.
fn check_items(store: &Store) -> Result<(), Breach> {
    let surplus = store.surplus();
    require!(ItemsConserved, surplus.is_empty(), "the world holds {surplus:?} more than was issued");
    Ok(())
}

//! Checks on what clients are told, at the moment that they are told it.

use hexshard_client::{Border, Ending, Event, Interruption, RequestId};
use hexshard_model::Client;
use hexshard_protocol::api::{Mail, Operation};
use hexshard_protocol::wire::Request;
use hexshard_protocol::{Code, EntityId, ItemId, PlayerId};
use hexshard_world::Block;

use super::breach::{Breach, require};
use super::history::{History, Key};
use crate::coverage::Probe;
use crate::kennel::Dog;
use crate::market::{COUNT, DUMMY, TRADE, Trade, WARES};
use crate::smithy::CRAFT;

const TELEPORTED: &str = "You have been teleported.";

impl History {
    pub(crate) fn check_client(&mut self, client: &Client) -> Result<(), Breach> {
        let player = client.player;
        require!(
            FramesDecode,
            client.session().stats().decode_errors == 0,
            "{player} could not read a frame"
        );
        if let Some(welcome) = client.welcome() {
            let (server, epoch) = (welcome.server_id, welcome.epoch);
            let is_theirs = self.epochs.get(&(player, epoch)) == Some(&server);
            require!(OneBody, is_theirs, "{server} welcomed {player} at {epoch:?}, which it was never given");
        }
        let read = self.events_read.insert(client.number, client.events.len()).unwrap_or(0);
        client.events[read..].iter().try_for_each(|(_, event)| self.check_event(client, event))
    }

    fn check_event(&mut self, client: &Client, event: &Event) -> Result<(), Breach> {
        let player = client.player;
        match event {
            &Event::Accepted { id } => self.check_accepted(client, id)?,
            &Event::Refused { id, ref refusal } => {
                let key = key_of(client, id);
                require!(
                    RefusedNeverApplies,
                    !self.applied.contains_key(&key),
                    "{key:?} applied, yet: {refusal}"
                );
                self.refused.insert(key);
                if refusal.code == Code::BagFull {
                    self.coverage.add(Probe::BagFull);
                }
                let request = &client.requests[id.0 as usize - 1];
                if refusal.code == Code::Undone
                    && matches!(request, Request::Game { json, .. } if json.contains("Survey"))
                {
                    self.coverage.add(Probe::RewardUndone);
                }
            }
            Event::Notice { text } if text == TELEPORTED => {
                let left = self.teleports.entry(player).or_default();
                require!(LettersCountOnce, *left > 0, "{player} was teleported more often than was ordered");
                *left -= 1;
            }
            Event::Notice { text } if text.contains(" gave you ") => self.tell_of_gift(player)?,
            // Coal comes in parts, whose notices may be alike. Its total shows whether any came twice.
            Event::Notice { text } if text.contains(" coal.") => {}
            // So may those that say why a shot was refused. A random run's other grants are of gold.
            Event::Notice { text } if self.shooters.contains(&player) && !text.contains(" gold.") => {}
            Event::Notice { text } | Event::Chat { text, whisper: true, .. } => self.deliver(client, text)?,
            Event::Swing { attacker, damage: 1.., .. } if *attacker == player.into() => {
                self.coverage.add(Probe::Hit)
            }
            Event::Border { state: Border::Shut { reason, place: 1.. }, .. }
                if reason.code == Code::ZoneFull =>
            {
                self.coverage.add(Probe::Queued);
            }
            Event::Reconnecting(why) => {
                // A login may take over a body whose handoff is under way, and has no standby for that.
                let is_open =
                    |(_, event): &(_, Event)| matches!(event, Event::Border { state: Border::Open, .. });
                let is_inherited = *why == Interruption::Crossing && !client.events.iter().any(is_open);
                let is_excused = self.is_disturbed
                    || *why == Interruption::Moved
                    || is_inherited
                    || self.has_rival(client);
                require!(CalmIsSeamless, is_excused, "{player} had to reconnect: {why}");
                self.coverage.add(Probe::Reconnect);
            }
            Event::Closed(ending) => self.check_ending(client, ending)?,
            _ => {}
        }
        Ok(())
    }

    fn check_accepted(&mut self, client: &Client, id: RequestId) -> Result<(), Breach> {
        let (key, request) = (key_of(client, id), &client.requests[id.0 as usize - 1]);
        if matches!(request, Request::Say { .. } | Request::Group { .. } | Request::Dismount) {
            return Ok(());
        }
        let applied = self.applied.get(&key);
        // A dog that is at heel already, or has nowhere to go, has nothing to store.
        if applied.is_none() && [Dog::Heel, Dog::Stay].map(Request::from).contains(request) {
            return Ok(());
        }
        let is_durable = applied.is_some_and(|operations| match *request {
            Request::Give { to, item, count } => gain_of(operations, to, item) == i64::from(count),
            _ => operations.iter().any(|done| fulfils(done, request)),
        });
        require!(
            AcceptedIsDurable,
            is_durable,
            "{key:?}, {request:?}, is accepted, and the store has {applied:?}"
        );
        self.coverage.add(Probe::ActionAccepted);
        Ok(())
    }

    fn deliver(&mut self, client: &Client, text: &str) -> Result<(), Breach> {
        let is_first = self.delivered.insert((client.player, text.into()));
        require!(LettersCountOnce, is_first, "{} got {text:?} twice", client.player);
        Ok(())
    }

    fn tell_of_gift(&mut self, taker: PlayerId) -> Result<(), Breach> {
        let fills_bag = |operation: &Operation| operation.bags().any(|bag| bag.player_id == taker);
        let gifts =
            self.applied.iter().filter(|((giver, _), done)| *giver != taker && done.iter().any(fills_bag));
        let (stored, told) = (gifts.count(), self.gifts_told.entry(taker).or_default());
        *told += 1;
        require!(
            LettersCountOnce,
            *told <= stored,
            "{taker} was told of {told} gifts, and was given {stored}"
        );
        Ok(())
    }

    /// Whether another session has logged in as the same player since this one began.
    fn has_rival(&self, client: &Client) -> bool {
        let mut logins =
            self.logins.iter().filter(|(player, _, at)| *player == client.player && *at >= client.born_at);
        logins.any(|(_, ticket, _)| !client.tickets.contains(ticket))
    }

    fn check_ending(&mut self, client: &Client, ending: &Ending) -> Result<(), Breach> {
        let player = client.player;
        let is_true = match ending {
            Ending::Refused(refusal) => match refusal.code {
                Code::Replaced => {
                    self.coverage.add(Probe::LoginReplaced);
                    self.has_rival(client)
                }
                Code::Kicked => {
                    self.deliver(client, &refusal.message)?;
                    self.kicks.contains(&(player, refusal.message.clone()))
                }
                Code::Banned => self.kicks.contains(&(player, "banned".into())),
                Code::ZoneFull => client.welcome().is_none(),
                _ => false,
            },
            Ending::GaveUp(_) => client.welcome().is_none() && self.is_disturbed,
            _ => true,
        };
        require!(EndingsAreTrue, is_true, "the session of {player} ended without cause: {ending}");
        Ok(())
    }
}

/// As zones make it.
fn key_of(client: &Client, id: RequestId) -> Key {
    (client.player, format!("{:x}.{}", client.number, id.0))
}

/// How many of the item the operations add to the player's bag.
fn gain_of(operations: &[Operation], taker: EntityId, wanted: ItemId) -> i64 {
    let gains = operations.iter().filter_map(|operation| match *operation {
        Operation::ChangeItems { player, item, change } => Some((player, item, change)),
        Operation::PutUnique { player, ref unique } => Some((player, unique.item, 1)),
        _ => None,
    });
    gains
        .filter(|&(player, item, _)| (player.player_id.into(), item) == (taker, wanted))
        .map(|gain| gain.2)
        .sum()
}

fn fulfils(operation: &Operation, request: &Request) -> bool {
    match (operation, request) {
        (Operation::SetCell { cell, block, .. }, Request::Place { cell: at, block: it }) => {
            (cell, block) == (at, it)
        }
        (Operation::SetCell { cell, block, .. }, Request::Remove { cell: at }) => {
            (cell, *block) == (at, Block::AIR)
        }
        (&Operation::MoveUnique { to: player, id, .. }, &Request::GiveUnique { to, id: given }) => {
            (player.player_id.into(), id) == (to, given)
        }
        (Operation::PutUnique { player, unique }, &Request::GiveUnique { to, id }) => {
            (player.player_id.into(), unique.id) == (to, id)
        }
        (_, Request::Game { name, .. }) if name == CRAFT => {
            operation.bags().next().is_some() || matches!(operation, Operation::PutThing { .. })
        }
        (Operation::Post { mail: Mail::Whisper { text, .. }, .. }, Request::Whisper { text: said, .. }) => {
            text == said
        }
        (_, Request::Game { name, json }) if name == TRADE => match (operation, serde_json::from_str(json)) {
            (Operation::PutValue { name, .. }, Ok(Trade::Add)) => name == COUNT,
            (&Operation::ChangeItems { item, change, .. }, Ok(Trade::Buy)) => (item, change) == (WARES, 1),
            (Operation::PutTimer { timer, .. }, Ok(Trade::Alarm { .. })) => timer.is_some(),
            (Operation::PutThing { thing }, Ok(Trade::Strike)) => thing.kind == DUMMY,
            _ => false,
        },
        (Operation::PutThing { .. } | Operation::ChangeItems { .. }, Request::Game { .. }) => true,
        _ => false,
    }
}

//! What players ask for, and waiting for it to be done.

use std::time::Duration;

use hexshard_client::RequestId;
use hexshard_protocol::PlayerId;
use hexshard_protocol::api::ItemType;
use hexshard_protocol::wire::{Held, ItemAction, Request};
use hexshard_world::{Controls, Position, Yaw};
use serde::{Deserialize, Serialize};

use super::Stage;
use super::time::{PATIENCE, TICK};
use crate::failure::{Done, Stop};

const MAX_WORDS_CHARS: usize = 200;

/// Something that a player has begun.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Ticket {
    player: PlayerId,
    task: Task,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
enum Task {
    Request(u32),
    Walk,
    Cooldown,
    Nothing,
}

impl Ticket {
    pub(crate) fn done(player: PlayerId) -> Self {
        Self { player, task: Task::Nothing }
    }

    pub(super) fn walk(player: PlayerId) -> Self {
        Self { player, task: Task::Walk }
    }
}

impl Stage {
    /// `what` names it in the log and in a failure, as in "Ann's /enlist".
    pub(crate) fn request(&mut self, player: PlayerId, what: &str, request: Request) -> Done<Ticket> {
        let (client, what) =
            (self.client_index(player)?, format!("{}'s {what:.MAX_WORDS_CHARS$}", self.actor(player).name()));
        let command = if let Request::Game { name, .. } = &request { Some(name.clone()) } else { None };
        let Some(id) = self.cluster.request(client, request) else {
            let why = "it is too large, too many wait for an answer, or they are logging out";
            return Err(Stop::Hindered(format!("{what} cannot be sent: {why}")));
        };
        self.log.note(format_args!("{what} is sent"));
        self.actor_mut(player).asked.insert(id, what);
        self.actor_mut(player).commands.extend(command.map(|name| (id, name)));
        Ok(Ticket { player, task: Task::Request(id.0) })
    }

    /// It ends any walk.
    pub(crate) fn face(&mut self, player: PlayerId, target: Position) -> Done {
        let (client, at) = (self.client_index(player)?, self.session(player)?.body().position);
        let yaw = Yaw::towards((target.x - at.x) as f64, (target.z - at.z) as f64);
        self.actor_mut(player).walk = None;
        self.cluster.client_mut(client).hold(Controls { yaw, ..Controls::default() });
        Ok(())
    }

    /// With a bare hand.
    pub(crate) fn strike(&mut self, player: PlayerId, target: Position) -> Done<Ticket> {
        self.face(player, target)?;
        let client = self.client_index(player)?;
        self.cluster.client_mut(client).swing();
        Ok(self.cool_down(player, "strikes", self.game.manifest().combat.cooldown_ticks.into()))
    }

    pub(crate) fn use_item(
        &mut self,
        player: PlayerId,
        held: Held,
        action: ItemAction,
        target: Option<Position>,
    ) -> Done<Ticket> {
        let (client, now, item) =
            (self.client_index(player)?, self.cluster.now(), self.game.names().item_name(held.item));
        if !self.session(player)?.inventory().contains_key(&held.item) {
            return Err(Stop::Hindered(format!("{} has no {item} to use", self.actor(player).name())));
        }
        self.cluster.client_mut(client).use_item(now, held, action, target);
        let ticks = self.game.manifest().item(held.item).and_then(|item| item.cooldown_ticks);
        Ok(self.cool_down(player, &format!("uses {item}"), ticks.unwrap_or(ItemType::USUAL_COOLDOWN_TICKS)))
    }

    fn cool_down(&mut self, player: PlayerId, deed: &str, ticks: u16) -> Ticket {
        // The input leaves with the client's next tick, and is taken in the server's next.
        self.actor_mut(player).busy_until = self.cluster.now() + TICK * (u32::from(ticks) + 2);
        self.log.note(format_args!("{} {deed}", self.actors[&player].name()));
        Ticket { player, task: Task::Cooldown }
    }

    /// Waits until it is done, and says how it went. A request has [`PATIENCE`] from `since`.
    pub(crate) fn finish(&mut self, Ticket { player, task }: Ticket, since: Duration) -> Done {
        loop {
            let now = self.cluster.now();
            let actor = self.actor_mut(player);
            match task {
                Task::Request(id) => match actor.asked.get(&RequestId(id)) {
                    None => return actor.refusals.remove(&RequestId(id)).map_or(Ok(()), Err),
                    Some(_) if !actor.is_online() => return Err(actor.absence()),
                    Some(what) if now > since + PATIENCE => {
                        return Err(Stop::Hindered(format!("{what} has had no answer in {PATIENCE:?}")));
                    }
                    Some(_) => {}
                },
                Task::Walk if actor.walk.is_none() => return actor.last_walk.clone(),
                Task::Cooldown if now >= actor.busy_until => return Ok(()),
                Task::Nothing => return Ok(()),
                Task::Walk | Task::Cooldown => {}
            }
            self.tick()?;
        }
    }
}

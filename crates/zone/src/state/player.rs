//! A player that this server holds.

use std::borrow::Cow;
use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use hexshard_physics::Steering;
use hexshard_protocol::api::{HeldPlayer, Hold, Letter, Mail, Operation, PlayerTerms};
use hexshard_protocol::checks::Allowance;
use hexshard_protocol::wire::{
    BorderState, Description, Message, Property, Request, ServerMessage, Terms, Value,
};
use hexshard_protocol::{
    Code, EntityId, FactionId, Inventory, Items, MailId, PlayerState, Refusal, Rights, ServerId,
};
use hexshard_world::{Controls, Direction, Edges};

use super::body_changes::BodyChanges;
use super::inputs::InputQueue;
use crate::io::ConnectionId;
use crate::io::border::{Deed, Progress};
use crate::replication::Cell;

pub(crate) struct Player {
    pub(crate) hold: Hold,
    pub(crate) name: String,
    pub(crate) rights: Rights,
    pub(crate) muted: bool,
    /// In an owned zone, once they have come.
    pub(crate) terms: Option<PlayerTerms>,
    pub(crate) state: PlayerState,
    /// The state that was last sent to the store.
    pub(crate) saved: Option<PlayerState>,
    /// As committed. What is pending shows only once it is durable.
    pub(crate) inventory: Inventory,
    /// The bag as it was before the commit under way, if a later copy has come by another road. That copy may hold
    /// the commit's changes already, and hooks must not count them twice.
    pub(crate) items_before_commit: Option<Items>,
    pub(crate) body_changes: BodyChanges,
    pub(crate) standing: Standing,
    pub(crate) presence: Presence,
    /// When the latest login that has been redeemed here said `Hello`.
    pub(crate) greeted_at: Option<Duration>,
    pub(crate) progress: Progress,
    pub(crate) inputs: InputQueue,
    pub(crate) ticks_without_input: u32,
    /// Of the latest input.
    pub(crate) controls: Controls,
    pub(crate) respawn_at: Option<Duration>,
    /// Until when the body stays though the player leaves.
    pub(crate) in_combat_until: Duration,
    /// Until when the letter of a teleport to another hex is awaited.
    pub(crate) journey_until: Duration,
    /// Until when they keep their seat though its vehicle is not here.
    pub(crate) seatless_until: Duration,
    pub(crate) requests: Requests,
    pub(crate) letters: BTreeMap<MailId, Letter>,
    /// A commit that takes a letter is under way.
    pub(crate) is_taking_mail: bool,
    pub(crate) approaches: BTreeMap<Direction, Approach>,
    pub(crate) is_logging_out: bool,
    /// They had logged out, and are held only so that the rules can judge their journey. Nobody sees them.
    pub(crate) is_passing_through: bool,
}

pub(crate) enum Standing {
    Held,
    /// A handoff is being committed. Until its outcome is known the body moves on, and nothing durable changes.
    Crossing(Direction, ServerId),
    /// The handoff has committed with this new hold. The player leaves after the tick's frames.
    Crossed(Direction, ServerId, Hold),
    /// A release is being committed, after which the client is told this.
    Releasing(Refusal),
    /// Another login has them, and the rules are being told.
    Lost,
}

pub(crate) fn logged_out() -> Refusal {
    Refusal::new(Code::Left, "you have logged out")
}

impl Standing {
    /// What the client is told once the player is no longer held here.
    pub(crate) fn farewell(&self) -> Refusal {
        match self {
            Self::Held | Self::Lost => {
                Refusal::new(Code::Replaced, "this account has logged in somewhere else")
            }
            Self::Crossing(..) | Self::Crossed(..) => {
                Refusal::new(Code::Crossed, "you have crossed into the next hex")
            }
            Self::Releasing(reason) => reason.clone(),
        }
    }
}

pub(crate) enum Presence {
    Connected(Client),
    /// The body waits. If its client is still expected, a standby connection may claim it.
    Away {
        since: Duration,
        is_expected: bool,
    },
}

pub(crate) struct Client {
    pub(crate) connection: ConnectionId,
    pub(crate) heard_at: Duration,
    /// `None` until the client has had its `Welcome`.
    pub(crate) view: Option<Cell>,
    /// Datagrams build on the key before the latest, so they begin once the client has had two.
    pub(crate) takes_datagrams: bool,
    /// The one whose secrets it has been told.
    pub(crate) faction: Option<FactionId>,
    pub(crate) ping: Option<u32>,
    pub(crate) requests_this_tick: u32,
    /// As last sent.
    pub(crate) terms: Option<Terms>,
    /// Messages for this client alone, for its next frame.
    pub(crate) outbox: Vec<u8>,
}

#[derive(Default)]
pub(crate) struct Requests {
    /// Unanswered, by session and id. A session that another has replaced may come back and ask again.
    pub(crate) pending: BTreeMap<(u32, u32), Pending>,
    /// The latest refusals. A copy of a refused request must not succeed after the client has heard no.
    pub(crate) refused: VecDeque<((u32, u32), Refusal)>,
    pub(crate) edits: Allowance,
    pub(crate) chat: Allowance,
    pub(crate) game: Allowance,
}

pub(crate) enum Pending {
    /// Kept while it waits for script time, or while the player may be leaving. If they do, the client sends it
    /// to their next server.
    Deferred {
        again: bool,
        request: Request,
    },
    Committing,
    Forwarded {
        edge: Direction,
        deed: Deed,
        attempt: u32,
        retry_at: Duration,
    },
}

/// A player's interest in one edge.
pub(crate) struct Approach {
    pub(crate) wanted_at: Duration,
    /// When to ask control next. `None` while a call is under way.
    pub(crate) ask_at: Option<Duration>,
    /// Control's last answer; `Far` until there is one.
    pub(crate) state: BorderState,
    /// What the client was last told.
    pub(crate) told: BorderState,
}

impl Player {
    pub(crate) fn new(record: HeldPlayer, state: PlayerState, now: Duration) -> Self {
        Self {
            hold: Hold { player_id: record.player_id, epoch: record.epoch },
            name: record.name,
            rights: record.rights,
            muted: record.muted,
            terms: None,
            state,
            saved: None,
            inventory: record.inventory,
            items_before_commit: None,
            body_changes: BodyChanges::default(),
            standing: Standing::Held,
            presence: Presence::Away { since: now, is_expected: true },
            greeted_at: None,
            progress: Progress::default(),
            inputs: InputQueue::default(),
            ticks_without_input: 0,
            controls: Controls::default(),
            respawn_at: None,
            in_combat_until: now,
            seatless_until: now,
            requests: Requests::default(),
            letters: record.mail.into_iter().map(|letter| (letter.id, letter)).collect(),
            is_taking_mail: false,
            approaches: BTreeMap::new(),
            is_logging_out: false,
            is_passing_through: false,
            journey_until: Duration::ZERO,
        }
    }

    pub(crate) fn entity(&self) -> EntityId {
        self.hold.player_id.into()
    }

    pub(crate) fn rides(&self, vehicle: EntityId) -> bool {
        self.state.character.ride.is_some_and(|ride| ride.vehicle == vehicle)
    }

    /// A driver whose inputs have stopped for half a second has let go.
    pub(crate) fn steering(&self) -> Steering {
        let controls = if self.ticks_without_input < 10 { self.controls } else { Controls::default() };
        Steering { throttle: controls.forward, wheel: controls.right, brake: controls.jump }
    }

    pub(crate) fn is_held(&self) -> bool {
        matches!(self.standing, Standing::Held)
    }

    /// Whether a commit may save the state now. Taking a letter may be about to change it.
    pub(crate) fn is_settled(&self) -> bool {
        self.is_held() && !self.is_taking_mail
    }

    /// The time until the body may leave.
    pub(crate) fn combat_left(&self, now: Duration) -> Duration {
        if self.state.health == 0 { Duration::ZERO } else { self.in_combat_until.saturating_sub(now) }
    }

    /// Whether a letter waits that the rules must weigh against the player's bag as it then is.
    pub(crate) fn is_about_to_travel(&self) -> bool {
        self.letters
            .values()
            .any(|letter| matches!(letter.mail, Mail::Travel { .. } | Mail::Departure { .. }))
    }

    /// Whether a hook has sent them elsewhere or killed them, and that has yet to happen.
    pub(crate) fn is_about_to_move_or_die(&self, now: Duration) -> bool {
        let (waiting, health) = (&self.body_changes, self.state.health);
        now < self.journey_until
            || waiting.has_journey(0)
            || waiting.has_teleport()
            || health > 0 && waiting.health_after(health, 0) == 0
    }

    /// Drops the inputs and waiting requests of the session before. Allowances stay, so a new login earns none.
    pub(crate) fn begin_session(&mut self, session: u32) {
        let Progress { credit_us, swing_cooldown_ticks, .. } = self.progress;
        self.progress =
            Progress { session: Some(session), credit_us, swing_cooldown_ticks, ..Progress::default() };
        self.inputs = InputQueue::default();
        self.requests.pending.retain(|_, pending| !matches!(pending, Pending::Deferred { .. }));
    }

    pub(crate) fn client(&mut self) -> Option<&mut Client> {
        match &mut self.presence {
            Presence::Connected(client) => Some(client),
            Presence::Away { .. } => None,
        }
    }

    pub(crate) fn is_connected(&self) -> bool {
        matches!(self.presence, Presence::Connected(_))
    }

    pub(crate) fn send(&mut self, message: &ServerMessage<'_>) {
        if let Some(client) = self.client() {
            message.write(&mut client.outbox);
        }
    }

    pub(crate) fn send_inventory(&mut self) {
        let items = self.inventory.items.iter().map(|(&item, &count)| (item, count)).collect();
        self.send(&ServerMessage::Inventory { items });
    }

    /// The group's number lets others join it, so only its owner hears it.
    pub(crate) fn send_group(&mut self) {
        let properties = vec![(Property::GROUP, Value::Number(self.state.group.into()))];
        let parent = self.state.character.ride.map(|ride| ride.vehicle);
        let description =
            Description { entity: self.entity(), kind: Description::PLAYER, parent, properties };
        self.send(&ServerMessage::Describe(Cow::Owned(description)));
    }

    pub(crate) fn to_save(&self) -> PlayerState {
        self.body_changes.applied_to_player(self.state.clone())
    }

    pub(crate) fn save(&mut self) -> Operation {
        let state = self.to_save();
        self.saved = Some(state.clone());
        Operation::SavePlayer { player: self.hold, state }
    }

    /// Copies of a bag come by several roads, in any order.
    pub(crate) fn update_inventory(&mut self, inventory: Inventory) {
        if inventory.version > self.inventory.version {
            self.inventory = inventory;
            self.send_inventory();
        }
    }

    pub(crate) fn open_edges(&self) -> Edges {
        match self.standing {
            Standing::Crossing(edge, _) | Standing::Crossed(edge, ..) => Edges::from_iter([edge]),
            _ => self
                .approaches
                .iter()
                .filter(|(_, approach)| approach.is_open())
                .map(|(&edge, _)| edge)
                .collect(),
        }
    }
}

impl Requests {
    /// Whether a neighbour may be changing the player's bag.
    pub(crate) fn has_forwarded(&self) -> bool {
        self.pending.values().any(|pending| matches!(pending, Pending::Forwarded { .. }))
    }
}

impl Approach {
    pub(crate) fn new(now: Duration) -> Self {
        Self { wanted_at: now, ask_at: Some(now), state: BorderState::Far, told: BorderState::Far }
    }

    /// For a new client, which has heard nothing and needs a token of its own.
    pub(crate) fn start_afresh(&mut self, now: Duration) {
        *self = Self { ask_at: self.ask_at.map(|_| now), ..Self::new(now) };
    }

    pub(crate) fn is_open(&self) -> bool {
        matches!(self.told, BorderState::Open { .. })
    }
}

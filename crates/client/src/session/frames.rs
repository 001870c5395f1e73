//! Reading what servers send, according to the part that each connection plays.

use std::time::Duration;

use hexshard_protocol::ZoneId;
use hexshard_protocol::api::Manifest;
use hexshard_protocol::wire::{
    BorderState, ClientMessage, Mechanics, ServerMessage, Terms, Tick, Welcome, WireError, You,
};
use hexshard_world::{Direction, Hex, Movement, Position};

use super::{Magazine, Session};
use crate::entities::{Dated, TickClock, Timeline};
use crate::event::{Border, Event, Interruption};
use crate::interface::{Contents, UniqueItem};
use crate::io::SocketId;
use crate::links::{Link, Role};
use crate::prediction::{Reconciled, Rules, Surroundings};
use crate::projectiles::Projectiles;
use crate::requests::RequestId;

/// What a frame leaves to be done at its end, when its edits are in and its pages are consistent.
#[derive(Default)]
struct Update {
    /// Nothing if a datagram has overtaken it.
    you: Option<You>,
    is_overtaken: bool,
    /// A frame between ticks has none.
    tick: Option<Tick>,
    is_welcome: bool,
    crossed_from: Option<Hex>,
}

/// The hexes of one world have one system of coordinates, and so do the instances of one zone.
fn share_space(a: ZoneId, b: ZoneId) -> bool {
    a == b || a.world().is_some_and(|world| b.world() == Some(world))
}

pub(super) fn in_range(you: You) -> Result<You, WireError> {
    let beyond = WireError::Malformed("the body lies beyond the edge of space");
    let is_in_range =
        you.body.position.is_in_range() && you.driven.is_none_or(|(_, it)| it.position.is_in_range());
    is_in_range.then_some(you).ok_or(beyond)
}

impl Session {
    pub fn handle_frame(&mut self, now: Duration, socket: SocketId, frame: &[u8]) {
        self.stats.bytes_received += frame.len() as u64;
        if let Err(error) = self.read(now, socket, frame) {
            self.stats.decode_errors += 1;
            self.lose(now, socket, Interruption::Malformed(error));
        }
    }

    fn read(&mut self, now: Duration, socket: SocketId, frame: &[u8]) -> Result<(), WireError> {
        let Some(mut link) = self.links.get(socket) else { return Ok(()) };
        let mut update = Update::default();
        let mut close = None;
        let only_for = self.welcome().filter(|_| !self.config.follow_entities).map(|welcome| welcome.entity);
        for message in ServerMessage::read_all(frame, only_for) {
            match (link.role, message?) {
                (_, ServerMessage::Close(refusal)) => {
                    close = Some(refusal);
                    break;
                }
                (Role::Retired, message) => self.take_from_any(now, message, false),
                (_, ServerMessage::Welcome(welcome)) => {
                    if self.welcome.as_ref().is_some_and(|last| welcome.epoch < last.epoch) {
                        self.lose(now, socket, Interruption::Reassigned);
                        return Ok(());
                    }
                    self.take_welcome(now, link, welcome, &mut update);
                    link.role = Role::Active;
                }
                (Role::Active, message) => self.take_from_active(now, message, &mut update)?,
                (Role::Candidate | Role::Standby(_), _) => {}
            }
        }
        if link.role == Role::Active {
            self.interface.end_frame(&mut self.out);
            self.finish(now, update);
        }
        if let Some(refusal) = close {
            self.take_close(now, link, refusal);
        }
        Ok(())
    }

    fn take_welcome(&mut self, now: Duration, link: Link, welcome: Box<Welcome>, update: &mut Update) {
        let by_standby = matches!(link.role, Role::Standby(_));
        let is_crossing = self.joining.welcomed(now, link.role);
        self.links.promote(now, link.socket, &mut self.out);
        (self.clock, self.timeline, self.has_datagrams) = (None, None, false);
        self.terms = None;
        if self.welcome.as_ref().is_some_and(|last| !share_space(last.zone_id, welcome.zone_id)) {
            self.relocate(welcome.zone_id);
        }
        self.rules = Rules::of(&welcome);
        self.prediction.welcome(by_standby);
        self.interface.welcome();
        self.entities.welcome(now, welcome.entity);
        for direction in Direction::ALL {
            self.set_border(direction, Border::Far);
        }
        if !by_standby {
            self.blocks.rejoined();
            self.resume_inputs(now);
        }
        update.is_welcome = true;
        update.crossed_from = self.hex().filter(|&from| is_crossing && from != welcome.zone_id.part());
        self.welcome = Some(welcome);
    }

    fn relocate(&mut self, zone: ZoneId) {
        self.requests.abandon_local().for_each(|id| self.out.tell(Event::Abandoned { id }));
        self.blocks.clear(&mut self.out);
        self.entities.clear(&mut self.out);
        self.projectiles = Projectiles::default();
        self.out.tell(Event::Relocated(zone));
    }

    fn take_terms(&mut self, terms: Box<Terms>) {
        if let Some(welcome) = &mut self.welcome {
            (welcome.rights, welcome.movement) = (terms.rights, terms.movement);
        }
        self.rules.set_movement(terms.movement);
        self.terms = Some(terms);
        self.out.tell(Event::TermsChanged);
    }

    fn take_game(&mut self, movement: Movement, max_health: u16) {
        if let Some(welcome) = &mut self.welcome {
            (welcome.movement, welcome.max_health) = (movement, max_health);
        }
        if let Some(terms) = &mut self.terms {
            terms.movement = movement;
        }
        self.rules.set_movement(movement);
        self.rules.forget_passable();
        self.out.tell(Event::GameChanged);
    }

    fn take_mechanics(&mut self, mechanics: Mechanics) {
        if let Some(welcome) = &mut self.welcome {
            welcome.build_reach_mm = mechanics.build_reach_mm.unwrap_or(Manifest::MAX_REACH_MM);
        }
        self.rules.set_mechanics(mechanics);
    }

    fn date(&self, now: Duration, tick: Option<Tick>) -> Dated {
        let at = self.clock.zip(tick).map_or(now, |(clock, tick)| clock.time_of(tick.number));
        Dated { now, at, period: self.clock.map_or(Duration::ZERO, TickClock::period) }
    }

    fn take_from_active(
        &mut self,
        now: Duration,
        message: ServerMessage<'_>,
        update: &mut Update,
    ) -> Result<(), WireError> {
        if self.config.follow_entities {
            self.entities.apply(&message)?;
        }
        match message {
            ServerMessage::Tick(tick) => {
                (update.tick, update.is_overtaken) = (Some(tick), !self.take_tick(now, tick))
            }
            ServerMessage::You(you) => update.you = Some(in_range(you)?).filter(|_| !update.is_overtaken),
            ServerMessage::Describe(news) => {
                if self.config.follow_entities || self.entities.is_own(news.entity) {
                    self.entities.describe(self.date(now, update.tick), &news, &mut self.out);
                }
            }
            ServerMessage::Edits { hex, chunk, version, cells } => {
                self.blocks.edit(hex, chunk, version, &cells, &mut self.out)
            }
            ServerMessage::Version { hex, chunk, version } => self.blocks.announce(hex, chunk, version),
            ServerMessage::Refused { id, refusal } => {
                let id = RequestId(id);
                if self.requests.answer(id) {
                    self.blocks.refuse(id, &mut self.out);
                    self.out.tell(Event::Refused { id, refusal });
                }
            }
            ServerMessage::Inventory { items } => {
                self.inventory = items.into_iter().collect();
                self.unique_items.clear();
                self.out.tell(Event::InventoryChanged);
            }
            ServerMessage::UniqueItems { items } => {
                self.unique_items = UniqueItem::list(items);
                self.out.tell(Event::UniqueItems);
            }
            ServerMessage::Magazine { item, rounds, reload_ms } => {
                self.hands.set_magazine(now, Magazine { item, rounds, reload_ms });
                self.out.tell(Event::Magazine { item, rounds, reload_ms });
            }
            ServerMessage::Swing { .. }
            | ServerMessage::Used { .. }
            | ServerMessage::Hurt { .. }
            | ServerMessage::Projectile { .. }
            | ServerMessage::Impact { .. }
            | ServerMessage::Digging { .. }
            | ServerMessage::Cracked { .. } => self.take_sighting(self.date(now, update.tick).at, message),
            ServerMessage::Border { direction, state } => {
                let direction = Direction::ALL.get(usize::from(direction));
                self.take_border(now, *direction.ok_or(WireError::Malformed("a hex has six edges"))?, state);
            }
            ServerMessage::Terms(terms) => self.take_terms(terms),
            ServerMessage::GameEvent { json } => self.out.tell(Event::Game { json: json.into() }),
            ServerMessage::GameChanged { movement, max_health } => self.take_game(movement, max_health),
            ServerMessage::Mechanics(mechanics) => self.take_mechanics(*mechanics),
            ServerMessage::Show { id, json, shared } => self.interface.show(id, shared, json, &mut self.out),
            ServerMessage::Hide { id, shared } => self.interface.hide(id, shared, &mut self.out),
            ServerMessage::Contents { entity, items, uniques } => {
                let contents =
                    Contents { items: items.into_iter().collect(), unique_items: UniqueItem::list(uniques) };
                self.interface.set_contents(entity, contents, &mut self.out);
            }
            ServerMessage::Sound { name, position } => {
                self.out.tell(Event::Sound { name: name.into(), position })
            }
            ServerMessage::Particles { name, position } => {
                self.out.tell(Event::Particles { name: name.into(), position });
            }
            ServerMessage::Animate { entity, name } => {
                self.out.tell(Event::Animate { entity, name: name.into() })
            }
            ServerMessage::Clock { unix_ms } => self.unix_clock = Some((unix_ms, now)),
            ServerMessage::Doubt => self.joining.doubt(now),
            ServerMessage::Pong { nonce } => self.take_pong(now, nonce),
            other => self.take_from_any(now, other, true),
        }
        Ok(())
    }

    /// Tells whether it is later than all before it.
    pub(super) fn take_tick(&mut self, now: Duration, tick: Tick) -> bool {
        let is_news = !self.has_datagrams || self.clock.is_none_or(|clock| clock.is_before(tick));
        if is_news {
            let clock = self.clock.map_or(TickClock::new(now, tick), |clock| clock.after(now, tick));
            self.clock = Some(clock);
            self.timeline.get_or_insert_with(|| Timeline::new(clock)).push(now, clock);
            self.stats.last_tick = Some(tick);
        }
        is_news
    }

    /// The messages that stay true when their server no longer owns the player.
    fn take_from_any(&mut self, now: Duration, message: ServerMessage<'_>, is_active: bool) {
        match message {
            ServerMessage::Adjust(adjust) => self.prediction.adjust(adjust, is_active),
            ServerMessage::Accepted { id } => {
                let id = RequestId(id);
                if self.requests.answer(id) {
                    self.blocks.accept(now, id);
                    self.out.tell(Event::Accepted { id });
                }
            }
            ServerMessage::Chat { from, name, text, whisper, channel } => {
                let channel = (!channel.is_empty()).then(|| channel.into());
                let must_keep_order = is_active && channel.is_some();
                let line = Event::Chat { from, name: name.into(), text: text.into(), whisper, channel };
                self.tell_line(line, must_keep_order);
            }
            ServerMessage::Notice { text, channel } => {
                self.tell_line(Event::Notice { text: text.into() }, is_active && !channel.is_empty());
            }
            _ => {}
        }
    }

    fn take_border(&mut self, now: Duration, direction: Direction, state: BorderState) {
        let role = Role::Standby(direction);
        let wanted = if let BorderState::Open { server_id, .. } = state { Some(server_id) } else { None };
        self.links.close_where(&mut self.out, |link| link.role == role && Some(link.server) != wanted);
        let border = match state {
            BorderState::Shut { reason, place } => Border::Shut { reason, place },
            BorderState::Open { server_id, url, token } => {
                if self.links.find(role).is_none() {
                    self.open(now, role, server_id, url, token);
                }
                Border::Open
            }
            _ => Border::Far,
        };
        self.set_border(direction, border);
    }

    fn set_border(&mut self, direction: Direction, state: Border) {
        if self.borders[direction.index()] != state {
            self.borders[direction.index()] = state.clone();
            self.out.tell(Event::Border { direction, state });
        }
    }

    fn finish(&mut self, now: Duration, update: Update) {
        if let (Some(from), Some(to), Some(last)) =
            (update.crossed_from, self.hex(), self.stats.last_update_at)
        {
            self.out.tell(Event::Crossed { from, to, gap: now.saturating_sub(last) });
        }
        if let Some(you) = update.you {
            self.announce(you);
        }
        // The replay needs this tick's poses of solid things.
        if let Some(clock) = self.clock.filter(|_| self.config.follow_entities) {
            self.entities.end_frame(now, clock, self.viewpoint(update.you), &mut self.out);
        }
        if let Some(you) = update.you {
            self.reconcile(now, you);
            self.heard(now);
        }
        if update.is_welcome {
            self.resend();
        }
        self.maintain_blocks(now);
    }

    /// Where the player is, by the server's latest word.
    pub(super) fn viewpoint(&self, news: Option<You>) -> Position {
        news.as_ref().or(self.confirmed()).map(|you| you.body.position).unwrap_or_default()
    }

    pub(super) fn announce(&mut self, you: You) {
        if self.prediction.you().is_none() {
            self.face_at_first(you.body.yaw);
            self.out.tell(Event::Joined);
        }
        if self.ride() != you.ride {
            self.out.tell(Event::Ride(you.ride));
        }
    }

    pub(super) fn reconcile(&mut self, now: Duration, you: You) {
        let around = Surroundings { rules: &self.rules, blocks: &self.blocks, entities: &self.entities };
        match self.prediction.reconcile(now, you, self.clock, around) {
            Reconciled::Quietly => {}
            Reconciled::Corrected { by_mm } => {
                self.stats.corrections += 1;
                self.stats.largest_correction_mm = self.stats.largest_correction_mm.max(by_mm);
            }
            Reconciled::Warped => self.out.tell(Event::Warped),
        }
        self.measure_backlog();
        self.stats.updates += 1;
        self.stats.last_update_at = Some(now);
    }

    fn resend(&mut self) {
        self.prediction.redate(self.timeline.as_ref());
        let inputs = self.prediction.unacknowledged().map(|&input| ClientMessage::Input(input));
        let bye = (!self.is_open()).then_some(ClientMessage::Bye);
        let messages: Vec<_> = self.requests.again().chain(inputs).chain(bye).collect();
        messages.iter().for_each(|message| self.send(message));
    }
}

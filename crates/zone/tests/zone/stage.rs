//! A zone on flat ground, a control that says yes, and clients that note what they hear.

use std::collections::BTreeMap;
use std::time::Duration;

use hexshard_protocol::api::*;
use hexshard_protocol::wire::{
    self, ClientMessage, Input, Message, Mirror, Property, Request, Sample, ServerMessage, Value, You,
    read_frame,
};
use hexshard_protocol::*;
use hexshard_world::*;
use hexshard_zone::{Zone, *};

pub(crate) const GROUND: i32 = 32;

#[derive(Default)]
pub(crate) struct Actor {
    pub(crate) you: You,
    pub(crate) mirror: Mirror,
    pub(crate) seen: BTreeMap<EntityId, Sample>,
    pub(crate) properties: BTreeMap<(EntityId, Property), Value>,
    pub(crate) answers: BTreeMap<u32, Result<(), Code>>,
    pub(crate) edits: Vec<(u64, Block)>,
    pub(crate) versions: Vec<(ChunkPos, u64)>,
    pub(crate) chat: Vec<String>,
    pub(crate) notices: Vec<String>,
    pub(crate) terms: Option<Box<wire::Terms>>,
    pub(crate) closed: Option<Code>,
    pub(crate) frame_bytes: usize,
    /// One frame of all the messages of weapons, movement, digging and widgets.
    news: Vec<u8>,
    edit_at: BTreeMap<(ChunkPos, u64), Block>,
    inputs: u32,
    requests: u32,
}

impl Actor {
    pub(crate) fn news(&self) -> impl Iterator<Item = ServerMessage<'_>> {
        read_frame(&self.news).map(Result::unwrap)
    }

    fn hear(&mut self, frame: &[u8]) {
        self.frame_bytes = frame.len();
        for message in read_frame::<ServerMessage>(frame).map(Result::unwrap) {
            self.mirror.apply(&message, |sample| self.seen.extend([(sample.entity, sample)])).unwrap();
            match message {
                ServerMessage::You(you) => self.you = you,
                ServerMessage::Describe(about) => {
                    self.properties.extend(
                        about.properties.iter().map(|(key, value)| ((about.entity, *key), value.clone())),
                    );
                }
                ServerMessage::Accepted { id } => assert_eq!(self.answers.insert(id, Ok(())), None),
                ServerMessage::Refused { id, refusal } => {
                    assert_eq!(self.answers.insert(id, Err(refusal.code)), None)
                }
                ServerMessage::Edits { chunk, version, cells, .. } => {
                    for (version, &(_, block)) in (version..).zip(cells.iter()) {
                        // Those that came with an answer come again with the tick.
                        match self.edit_at.insert((chunk, version), block) {
                            Some(known) => assert_eq!(known, block),
                            None => self.edits.push((version, block)),
                        }
                    }
                }
                ServerMessage::Version { chunk, version, .. } => self.versions.push((chunk, version)),
                ServerMessage::Chat { name, text, channel: "", .. } => {
                    self.chat.push(format!("{name}: {text}"))
                }
                ServerMessage::Chat { name, text, channel, .. } => {
                    self.chat.push(format!("[{channel}] {name}: {text}"))
                }
                ServerMessage::Notice { text, .. } => self.notices.push(text.into()),
                ServerMessage::Terms(terms) => self.terms = Some(terms),
                ServerMessage::Close(reason) => self.closed = Some(reason.code),
                ServerMessage::Adjust(_)
                | ServerMessage::Mechanics(_)
                | ServerMessage::Magazine { .. }
                | ServerMessage::Used { .. }
                | ServerMessage::Hurt { .. }
                | ServerMessage::Projectile { .. }
                | ServerMessage::Impact { .. }
                | ServerMessage::Digging { .. }
                | ServerMessage::Show { .. }
                | ServerMessage::Hide { .. }
                | ServerMessage::Cracked { .. } => message.write(&mut self.news),
                _ => {}
            }
        }
    }
}

pub(crate) struct Stage {
    pub(crate) zone: Zone,
    pub(crate) now: Duration,
    pub(crate) actors: Vec<Actor>,
    pub(crate) tick_cost: Duration,
    /// While set, the store gives this for every commit.
    pub(crate) store_error: Option<CallError>,
    /// The store refuses the next action that it is sent with this.
    pub(crate) next_refusal: Option<Code>,
    /// The store forbids every action that has such an operation.
    pub(crate) is_forbidden: fn(&Operation) -> bool,
    pub(crate) faults: Vec<ScriptFault>,
    /// What each newcomer has. The store keeps the bags of those who came with something.
    pub(crate) kit: Items,
    pub(crate) bags: BTreeMap<PlayerId, Inventory>,
    /// What each sync brings.
    pub(crate) mail: Vec<Letter>,
    pub(crate) lost: Vec<Epoch>,
    pub(crate) instances: Vec<ServerId>,
    /// All that has been said in the channels, of which a sync brings a page.
    pub(crate) lines: Vec<ChatLine>,
    pub(crate) syncs: Vec<SyncRequest>,
    /// What each sync and each commit brings.
    pub(crate) records: Option<RecordChanges>,
    /// Of the game.
    pub(crate) version: u32,
    pub(crate) stopped: Option<StopReason>,
    pub(crate) commits: Vec<Commit>,
    pub(crate) terms: Option<Terms>,
    pub(crate) log: Vec<LogEntry>,
    /// What a load gives.
    pub(crate) stored: Vec<StoredChunk>,
    pub(crate) load_time: Duration,
    /// The load under way, and when it is answered.
    loading: Option<(Duration, CallId, Call)>,
    loaded: Loaded,
    joining: Option<HeldPlayer>,
}

pub(crate) fn entity(actor: usize) -> EntityId {
    PlayerId(actor as u64).into()
}

pub(crate) fn ground(x: i32, z: i32) -> BlockPos {
    BlockPos::new(x, GROUND, z)
}

impl Stage {
    pub(crate) fn new() -> Self {
        Self::with_block_limit(2_000_000)
    }

    pub(crate) fn with_block_limit(block_limit: u64) -> Self {
        let world = World {
            id: WorldId(1),
            name: "stage".into(),
            seed: 0,
            hex_radius: 256,
            rings: 0,
            max_players: 500,
            hosting: Hosting::Nodes,
            free_travel: true,
            terrain: Terrain::Flat { height: GROUND as u8 },
            ..World::default()
        };
        Self::start(ZoneId::Hex(world.id, Hex::default()), Space::Hex { world }, block_limit)
    }

    /// An owned zone of 64 m a side, with no fighting and no flight.
    pub(crate) fn plot() -> Self {
        Self::plot_of([64; 3])
    }

    pub(crate) fn plot_of(size: [u32; 3]) -> Self {
        let settings = PlaySettings { pvp: false, flight: false, spawn: BlockPos::new(32, 0, 32) };
        let stage = Self::start(ZoneId::Owned(OwnedZoneId(1)), Space::Owned { size, settings }, 10_000);
        Self {
            terms: Some(Terms {
                version: 1,
                settings,
                sub_zones: Vec::new(),
                players: Vec::new(),
                owner_id: None,
            }),
            ..stage
        }
    }

    /// The zone's next server, which loads these things and no blocks.
    pub(crate) fn restarted_with(&self, things: Vec<Thing>) -> Self {
        Self::load(Loaded { records: Records { things, ..Records::default() }, ..self.loaded.clone() })
    }

    fn start(zone_id: ZoneId, space: Space, block_limit: u64) -> Self {
        Self::load(Loaded {
            zone_id,
            space,
            max_players: 500,
            block_limit,
            block_count: 0,
            log_head: 0,
            chunks: Vec::new(),
            records: Records::default(),
            terms: None,
        })
    }

    fn load(loaded: Loaded) -> Self {
        let zone_id = loaded.zone_id;
        let identity = Peer { server_id: ServerId(1), epoch: Epoch(1), zone_id, link_url: String::new() };
        let (now, tick_cost, actors, commits, log, stored) = Default::default();
        let zone = Zone::new(ZoneSettings::default(), identity, "stage".into(), loaded.clone(), now).unwrap();
        Self {
            zone,
            now,
            actors,
            tick_cost,
            store_error: None,
            next_refusal: None,
            is_forbidden: |_| false,
            faults: Vec::new(),
            kit: Items::new(),
            bags: BTreeMap::new(),
            mail: Vec::new(),
            lost: Vec::new(),
            instances: Vec::new(),
            lines: Vec::new(),
            syncs: Vec::new(),
            records: None,
            version: 1,
            stopped: None,
            commits,
            terms: None,
            log,
            stored,
            load_time: Duration::ZERO,
            loading: None,
            loaded,
            joining: None,
        }
    }

    /// Brings in a builder who faces east, and returns their number.
    pub(crate) fn join(&mut self, at: BlockPos) -> usize {
        self.join_with(at, Rights { can_build: true, ..Rights::default() })
    }

    pub(crate) fn join_with(&mut self, at: BlockPos, rights: Rights) -> usize {
        let (actor, zone_id) = (self.actors.len(), self.loaded.zone_id);
        let (sub, epoch) = (PlayerId(actor as u64), Epoch(100 + actor as u64));
        let body = Body { grounded: true, ..Body::standing_in(at) };
        let state = Some(PlayerState {
            zone_id,
            body,
            health: 100,
            group: 0,
            game: GameState::default(),
            home: None,
            character: Default::default(),
        });
        let (name, mut inventory, mail) = (format!("actor {actor}"), Inventory::default(), Vec::new());
        if !self.kit.is_empty() {
            inventory.items = self.kit.clone();
            self.bags.insert(sub, inventory.clone());
        }
        self.joining = Some(HeldPlayer {
            player_id: sub,
            epoch,
            name,
            rights,
            muted: false,
            state,
            inventory,
            mail,
            terms: None,
            chat_head: self.lines.len() as u64,
            blocked: Vec::new(),
        });
        self.actors.push(Actor::default());
        let (aud, jti) = (ServerId(1), actor.to_string());
        let claims =
            VisitClaims { sub, zone_id, aud, epoch: Epoch(1), rights, jti, iat: 0, exp: 60, crossing: false };
        let connection = ConnectionId(actor as u64);
        self.zone.handle(
            self.now,
            Event::Connected { connection, claims, token: String::new(), session: 1, has_datagrams: false },
        );
        self.serve();
        actor
    }

    pub(crate) fn send(&mut self, actor: usize, frame: &[u8]) {
        self.zone.receive(self.now, ConnectionId(actor as u64), frame);
    }

    pub(crate) fn input(&mut self, actor: usize, controls: Controls, swing: Option<u8>) {
        self.send_input(actor, Input { controls, swing, ..Input::default() });
    }

    /// Gives it the actor's next number.
    pub(crate) fn send_input(&mut self, actor: usize, input: Input) {
        self.actors[actor].inputs += 1;
        let input = Input { number: self.actors[actor].inputs, ..input };
        self.send(actor, &ClientMessage::Input(input).to_frame());
    }

    pub(crate) fn request(&mut self, actor: usize, request: Request) -> u32 {
        self.actors[actor].requests += 1;
        let id = self.actors[actor].requests;
        self.send(actor, &ClientMessage::Request { id, again: false, request }.to_frame());
        id
    }

    /// Makes a request and waits for its answer.
    pub(crate) fn ask(&mut self, actor: usize, request: Request) -> Result<(), Code> {
        let id = self.request(actor, request);
        self.ticks(2);
        self.actors[actor].answers[&id]
    }

    pub(crate) fn place(&mut self, actor: usize, cell: BlockPos) -> Result<(), Code> {
        self.ask(actor, Request::Place { cell, block: Block::BRICK })
    }

    pub(crate) fn ticks(&mut self, count: usize) {
        for _ in 0..count {
            self.now += self.zone.period();
            (0..self.actors.len())
                .for_each(|actor| self.send(actor, &ClientMessage::Ping { nonce: 0 }.to_frame()));
            self.zone.tick(self.now, self.tick_cost);
            for frame in self.zone.frames() {
                self.actors[frame.connection.0 as usize].hear(&[frame.own, frame.shared].concat());
            }
            self.serve();
        }
    }

    fn serve(&mut self) {
        if let Some((_, id, call)) = self.loading.take_if(|(due, ..)| *due <= self.now) {
            let answer = self.answer(call);
            self.zone.handle(self.now, Event::Answered { call: id, answer });
        }
        while let Some(output) = self.zone.poll_output() {
            match output {
                Output::Call { id, call: call @ Call::Load(_) } if !self.load_time.is_zero() => {
                    self.loading = Some((self.now + self.load_time, id, call));
                }
                Output::Call { id, call } => {
                    let answer = self.answer(call);
                    self.zone.handle(self.now, Event::Answered { call: id, answer });
                }
                Output::Send { connection, frame } | Output::Close { connection, frame } => {
                    self.actors[connection.0 as usize].hear(&frame)
                }
                Output::Fault(fault) => self.faults.push(fault),
                Output::Stopped(reason) => self.stopped = Some(reason),
                other => panic!("a lone hex gave {other:?}"),
            }
        }
    }

    fn answer(&mut self, call: Call) -> Result<Reply, CallError> {
        let commit = match call {
            Call::Redeem(_) => return Ok(Reply::Redeemed(Box::new(self.joining.take().unwrap()))),
            Call::Sync(request) => {
                let terms = self.terms.clone().filter(|terms| terms.version > request.terms_after);
                self.syncs.push(request.clone());
                return Ok(Reply::Synced(Synced {
                    chat: request.chat_after.map(|after| self.lines_after(after)),
                    log: self.log_after(request.log_after),
                    terms,
                    mail: self.mail.clone(),
                    lost: self.lost.clone(),
                    instances: self.instances.clone(),
                    records: self.records.clone(),
                    ..Synced::default()
                }));
            }
            Call::Load(_) => {
                let (log_head, chunks) = (self.log.len() as u64, self.stored.clone());
                return Ok(Reply::Loaded(Box::new(Loaded { log_head, chunks, ..self.loaded.clone() })));
            }
            Call::Commit(commit) => commit,
            Call::Deregister(_) => return Ok(Reply::Done),
            other => panic!("a lone hex called {other:?}"),
        };
        self.commits.push(commit.clone());
        self.store_error.clone().map_or(Ok(()), Err)?;
        let mut outcomes = Vec::new();
        for action in &commit.actions {
            let has_fallen =
                action.after.iter().any(|&place| matches!(outcomes[place as usize], Outcome::Refused(_)));
            let refusal = self.next_refusal.take().or(has_fallen.then_some(Code::Undone));
            let refusal =
                refusal.or(action.operations.iter().any(self.is_forbidden).then_some(Code::Forbidden));
            let applied = Outcome::Applied { handed_off: Vec::new(), posted: Vec::new() };
            outcomes.push(refusal.map_or(applied, |code| Outcome::Refused(Refusal::new(code, "no"))));
        }
        let applied = commit
            .actions
            .iter()
            .zip(&outcomes)
            .filter(|(_, outcome)| !matches!(outcome, Outcome::Refused(_)));
        for operation in applied.flat_map(|(action, _)| &action.operations) {
            let (edits, events) = match *operation {
                Operation::ChangeItems { player, item, change }
                    if let Some(bag) = self.bags.get_mut(&player.player_id) =>
                {
                    let count = bag.items.entry(item).or_default();
                    *count = count.checked_add_signed(change as i32).expect("the zone foresees an empty bag");
                    bag.items.retain(|_, count| *count > 0);
                    bag.version += 1;
                    continue;
                }
                Operation::PutUnique { player, ref unique }
                    if let Some(bag) = self.bags.get_mut(&player.player_id) =>
                {
                    *bag.items.entry(unique.item).or_default() += 1;
                    bag.uniques.insert(unique.clone());
                    bag.version += 1;
                    continue;
                }
                Operation::TakeUnique { player, id, .. }
                    if let Some(bag) = self.bags.get_mut(&player.player_id) =>
                {
                    *bag.items.entry(bag.uniques.remove(id).unwrap().item).or_default() -= 1;
                    bag.items.retain(|_, count| *count > 0);
                    bag.version += 1;
                    continue;
                }
                Operation::SetCell { cell, block, expect: Some(was) }
                | Operation::SetCellForZone { cell, block, expect: Some(was) } => {
                    (vec![CellEdit { cell, block, was }], Vec::new())
                }
                Operation::Announce { ref event } => (Vec::new(), vec![event.clone()]),
                _ => continue,
            };
            let (number, server_id) = (self.log.len() as u64 + 1, Some(commit.server_id));
            self.log.push(LogEntry { number, player_id: None, edits, server_id, bulk: false, events });
        }
        let log = self.log_after(commit.log_after.unwrap());
        Ok(Reply::Committed(Committed {
            outcomes,
            log,
            inventories: self
                .bags
                .iter()
                .map(|(&player_id, bag)| PlayerInventory { player_id, inventory: bag.clone() })
                .collect(),
            records: self.records.clone(),
        }))
    }

    fn lines_after(&self, number: u64) -> ChatPage {
        let lines = Vec::from_iter(self.lines.iter().skip(number as usize).take(100).cloned());
        ChatPage { through: number + lines.len() as u64, lines, head: self.lines.len() as u64 }
    }

    /// Those of every commit that has been sent.
    pub(crate) fn operations(&self) -> impl Iterator<Item = &Operation> {
        self.commits.iter().flat_map(|commit| &commit.actions).flat_map(|action| &action.operations)
    }

    fn log_after(&self, number: u64) -> LogPage {
        LogPage {
            entries: self.log[number as usize..].to_vec(),
            head: self.log.len() as u64,
            truncated: false,
        }
    }
}

//! Plays the part of control and of every server, and records what the session does.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use hexshard_client::protocol::api::{Join, ServedChunk};
use hexshard_client::protocol::wire::{
    BorderState, ClientMessage, DATAGRAM_BYTES, HexPlace, Input, Message, ServerMessage, Tick, VERSION,
    Welcome, You, read_frame,
};
use hexshard_client::protocol::{Code, EntityId, Epoch, Refusal, Rights, ServerId, WorldId, ZoneId};
use hexshard_client::world::{Block, BlockPos, Body, ChunkPos, Controls, Hex, Movement, Terrain, Yaw};
use hexshard_client::{Action, CallId, Config, Destination, Event, Session, SocketId};

use crate::model::Model;

pub(crate) const WORLD: WorldId = WorldId(1);
pub(crate) const HOME: Hex = Hex::new(0, 0);
pub(crate) const EAST: Hex = Hex::new(1, 0);
pub(crate) const ME: EntityId = EntityId(2);
pub(crate) const TERRAIN: Terrain = Terrain::Flat { height: 40 };
/// 5 m short of the border with `EAST`.
pub(crate) const START: BlockPos = BlockPos::new(216, 40, 16);
pub(crate) const TICK: Duration = Duration::from_millis(50);
pub(crate) const RUN_EAST: Controls = Controls {
    forward: 127,
    right: 0,
    yaw: Yaw(0),
    jump: false,
    run: true,
    lift: None,
    pitch: hexshard_world::Pitch(0),
    crouch: false,
};

pub(crate) fn refusal(code: Code) -> Refusal {
    Refusal::new(code, "scripted")
}

pub(crate) fn welcome(server: u64, hex: Hex, epoch: u64) -> ServerMessage<'static> {
    ServerMessage::Welcome(Box::new(Welcome {
        version: VERSION,
        server_id: ServerId(server),
        zone_id: ZoneId::Hex(WORLD, hex),
        node: "alpha".into(),
        entity: ME,
        epoch: Epoch(epoch),
        rights: Rights::default(),
        place: Some(HexPlace { hex, radius_m: 256, rings: 3 }),
        movement: Movement::default(),
        passable: vec![Block::AIR, Block::WATER],
        build_reach_mm: 20_000,
        max_health: 100,
    }))
}

pub(crate) fn served(at: ChunkPos, version: u64, edits: &[(BlockPos, Block)]) -> ServedChunk {
    let mut chunk = TERRAIN.chunk(at);
    edits.iter().filter(|(cell, _)| cell.chunk() == at).for_each(|&(cell, block)| chunk.set(cell, block));
    ServedChunk { position: at, versions: vec![(HOME, version)], data: chunk.encode() }
}

pub(crate) struct Script {
    pub(crate) session: Session,
    pub(crate) now: Duration,
    /// What the next frame says.
    pub(crate) tick: Tick,
    pub(crate) you: You,
    pub(crate) model: Model,
    /// Where [`Self::update`] sends.
    pub(crate) active: SocketId,
    pub(crate) joins: Vec<(CallId, Destination)>,
    pub(crate) fetches: Vec<(CallId, Vec<ChunkPos>)>,
    pub(crate) open: BTreeSet<SocketId>,
    pub(crate) sent: BTreeMap<SocketId, Vec<ClientMessage>>,
    pub(crate) events: Vec<Event>,
}

impl Script {
    pub(crate) fn joining() -> Self {
        let mut config = Config::new(ZoneId::Hex(WORLD, HOME));
        config.view_distance_m = Some(40);
        let body = Body { grounded: true, ..Body::standing_in(START) };
        let mut script = Self {
            session: Session::new(Duration::from_secs(100), config, 77),
            now: Duration::from_secs(100),
            tick: Tick { number: 999, period_ms: 50, key_age: 3, is_key: false },
            you: You { body, health: 100, ..You::default() },
            model: Model::default(),
            active: SocketId(0),
            joins: Vec::new(),
            fetches: Vec::new(),
            open: BTreeSet::new(),
            sent: BTreeMap::new(),
            events: Vec::new(),
        };
        script.collect();
        script
    }

    /// On server 1, at epoch 5, with no chunk served yet. The next tick is the first after a key tick.
    pub(crate) fn loading() -> Self {
        let mut script = Self::joining();
        let socket = script.seat(1).unwrap();
        script.admit(socket, welcome(1, HOME, 5));
        script
    }

    pub(crate) fn playing() -> Self {
        let mut script = Self::loading();
        script.serve_chunks(0, &[]);
        script.events.clear();
        script
    }

    /// In a game with the model's mechanics, and its blocks laid over the terrain.
    pub(crate) fn playing_in(model: Model) -> Self {
        let mut script = Self::loading();
        script.serve_chunks(0, &model.edits);
        script.update(&[ServerMessage::Mechanics(Box::new(model.mechanics.clone()))]);
        script.events.clear();
        Self { model, ..script }
    }

    pub(crate) fn collect(&mut self) {
        while let Some(action) = self.session.poll_action() {
            let is_datagram = matches!(action, Action::SendDatagram { .. });
            match action {
                Action::Join { call, destination } => self.joins.push((call, destination)),
                Action::FetchChunks { call, chunks, .. } => self.fetches.push((call, chunks)),
                Action::Open { socket, hello: frame, .. }
                | Action::Send { socket, frame }
                | Action::SendDatagram { socket, datagram: frame } => {
                    assert!(frame.len() <= if is_datagram { DATAGRAM_BYTES } else { 16 * 1024 });
                    assert!(!self.sent.contains_key(&socket) || self.open.contains(&socket));
                    self.open.insert(socket);
                    self.sent
                        .entry(socket)
                        .or_default()
                        .extend(read_frame(&frame).map(Result::<ClientMessage, _>::unwrap));
                }
                Action::Close { socket } => assert!(self.open.remove(&socket)),
                other => panic!("the harness cannot do {other:?}"),
            }
        }
        self.events.extend(std::iter::from_fn(|| self.session.poll_event()));
    }

    /// Lets time pass with no frames.
    pub(crate) fn wait(&mut self, span: Duration) {
        let end = self.now + span;
        while let Some(deadline) = self.session.poll_deadline().filter(|&deadline| deadline <= end) {
            self.now = self.now.max(deadline);
            self.session.handle_time(self.now);
            self.collect();
        }
        self.now = end;
    }

    pub(crate) fn wait_for_join(&mut self) -> Duration {
        let start = self.now;
        while self.joins.is_empty() {
            assert!(self.now - start < Duration::from_secs(20), "no join was asked for");
            self.wait(Duration::from_millis(10));
        }
        self.now - start
    }

    pub(crate) fn newest_socket(&self) -> SocketId {
        *self.sent.keys().last().unwrap()
    }

    /// Answers the join with a seat on a server, and gives the socket that this opened.
    pub(crate) fn seat(&mut self, server: u64) -> Option<SocketId> {
        self.wait_for_join();
        let join = Join {
            server_host: "127.0.0.1".into(),
            server_port: 1,
            visit_token: "token".into(),
            server_id: ServerId(server),
            zone_id: ZoneId::Hex(WORLD, HOME),
            url: format!("ws://127.0.0.1:1/{server}"),
        };
        let before = self.sent.len();
        self.session.handle_join(self.now, self.joins.pop().unwrap().0, Ok(join));
        self.collect();
        (self.sent.len() > before).then(|| self.newest_socket())
    }

    pub(crate) fn refuse_join(&mut self, code: Code) {
        self.wait_for_join();
        self.session.handle_join(self.now, self.joins.pop().unwrap().0, Err(refusal(code).into()));
        self.collect();
    }

    pub(crate) fn frame(&mut self, socket: SocketId, messages: &[ServerMessage<'_>]) {
        let frame: Vec<u8> = messages.iter().flat_map(Message::to_frame).collect();
        self.session.handle_frame(self.now, socket, &frame);
        self.collect();
    }

    pub(crate) fn next_tick(&mut self) -> [ServerMessage<'static>; 2] {
        let key_age = self.tick.key_age % 4 + 1;
        self.tick = Tick { number: self.tick.number + 1, key_age, is_key: key_age == 4, ..self.tick };
        [ServerMessage::Tick(self.tick), ServerMessage::You(self.you)]
    }

    pub(crate) fn admit(&mut self, socket: SocketId, welcome: ServerMessage<'_>) {
        self.active = socket;
        let [tick, you] = self.next_tick();
        self.frame(socket, &[welcome, tick, you]);
    }

    /// One period passes, and then the active server's frame arrives.
    pub(crate) fn update(&mut self, messages: &[ServerMessage<'_>]) {
        self.wait(Duration::from_millis(self.tick.period_ms.into()));
        let frame = [&self.next_tick()[..], messages].concat();
        self.frame(self.active, &frame);
    }

    pub(crate) fn idle(&mut self, ticks: u32) {
        (0..ticks).for_each(|_| self.update(&[]));
    }

    pub(crate) fn close(&mut self, socket: SocketId, code: Code) {
        self.frame(socket, &[ServerMessage::Close(refusal(code))]);
    }

    pub(crate) fn cut(&mut self, socket: SocketId) {
        self.session.handle_closed(self.now, socket, "cut");
        self.collect();
    }

    /// Opens the border with `EAST`, where server 2 runs, and gives the standby.
    pub(crate) fn open_border(&mut self) -> SocketId {
        self.you.open_edges = 1;
        let state = BorderState::Open {
            server_id: ServerId(2),
            url: "ws://127.0.0.1:1/2".into(),
            token: "seat".into(),
        };
        self.update(&[ServerMessage::Border { direction: 0, state }]);
        self.newest_socket()
    }

    /// Answers fetches until there are none, and gives the chunks in the order they were asked for. The
    /// chunk that holds `START` is at `version`.
    pub(crate) fn serve_chunks(&mut self, version: u64, edits: &[(BlockPos, Block)]) -> Vec<ChunkPos> {
        let mut asked = Vec::new();
        while !self.fetches.is_empty() {
            let (call, chunks) = self.fetches.remove(0);
            let reply =
                chunks.iter().map(|&at| served(at, if at == START.chunk() { version } else { 0 }, edits));
            self.session.handle_chunks(self.now, call, Ok(reply.collect()));
            self.collect();
            asked.extend(chunks);
        }
        asked
    }

    pub(crate) fn inputs(&self, socket: SocketId) -> Vec<Input> {
        let inputs = self.sent[&socket].iter().filter_map(|message| match message {
            ClientMessage::Input(input) => Some(*input),
            _ => None,
        });
        inputs.collect()
    }

    /// Applies the inputs that the active server has been sent, but for the latest `lag`.
    pub(crate) fn apply_inputs(&mut self, lag: u32) {
        for input in self.inputs(self.active) {
            if input.number > self.you.last_input && input.number + lag <= self.session.last_input() {
                self.model.apply(&mut self.you, input);
            }
        }
    }

    pub(crate) fn play(&mut self, ticks: u32, lag: u32) {
        for _ in 0..ticks {
            self.apply_inputs(lag);
            self.update(&[]);
        }
    }

    pub(crate) fn last_input(&self) -> Input {
        *self.inputs(self.active).last().unwrap()
    }

    pub(crate) fn corrections(&self) -> u64 {
        self.session.stats().corrections
    }

    pub(crate) fn count(&self, is_match: impl Fn(&Event) -> bool) -> usize {
        self.events.iter().filter(|event| is_match(event)).count()
    }
}

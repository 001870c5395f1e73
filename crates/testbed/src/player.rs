//! A real client, with the verbs that stories need.

use std::cell::RefCell;
use std::ops::Deref;
use std::time::Duration;

use hexshard_client::{Account, Client, Config, Destination, Event, Session, Status};
use hexshard_protocol::wire::{Welcome, You};
use hexshard_protocol::{EntityId, PlayerId};
use hexshard_world::{Block, BlockPos, Controls, Hex, Position, Yaw};
use serde_json::json;

use crate::admin::Admin;
use crate::wait::{in_time, until};

pub struct Player {
    pub account: Account,
    client: Client,
    events: RefCell<Vec<Event>>,
}

impl Deref for Player {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.client
    }
}

impl Player {
    /// Returns once the chunks around the player have loaded.
    pub async fn join(account: &Account, destination: impl Into<Config>) -> Self {
        let player = Self::enter(account, destination).await;
        player.has_chunks().await;
        player
    }

    /// Returns once the chunks of the new place have loaded.
    pub async fn travel_to(self, destination: impl Into<Destination>) -> Self {
        let client = in_time("a journey", self.travel(destination)).await.unwrap();
        let player = Self { client, ..self };
        player.has_chunks().await;
        player
    }

    /// Returns at the first update.
    pub async fn enter(account: &Account, destination: impl Into<Config>) -> Self {
        let mut config = destination.into();
        config.view_distance_m = Some(24);
        let client = in_time("a join", Client::join(account, config)).await.unwrap();
        Self { account: account.clone(), client, events: RefCell::default() }
    }

    pub fn id(&self) -> PlayerId {
        self.account.player_id()
    }

    pub fn entity(&self) -> EntityId {
        self.id().into()
    }

    pub fn welcome(&self) -> Welcome {
        self.view(|session, _| session.welcome().unwrap().clone())
    }

    /// The server's last word on the player.
    pub fn you(&self) -> You {
        self.view(|session, _| *session.confirmed().unwrap())
    }

    pub fn position(&self) -> Position {
        self.you().body.position
    }

    /// The cell at this offset from the feet.
    pub fn cell(&self, dx: i32, dy: i32, dz: i32) -> BlockPos {
        let BlockPos { x, y, z } = self.position().block();
        BlockPos::new(x + dx, y + dy, z + dz)
    }

    pub fn carries(&self, block: Block) -> u32 {
        self.view(|session, _| session.inventory().get(&block.into()).copied().unwrap_or(0))
    }

    /// Every event so far.
    pub fn events(&self) -> Vec<Event> {
        let mut events = self.events.borrow_mut();
        events.extend(std::iter::from_fn(|| self.poll_event()));
        events.clone()
    }

    pub fn count(&self, is_wanted: impl Fn(&Event) -> bool) -> usize {
        self.events().iter().filter(|event| is_wanted(event)).count()
    }

    pub fn reconnections(&self) -> usize {
        self.count(|event| matches!(event, Event::Reconnecting(_)))
    }

    pub fn times_heard(&self, line: &str) -> usize {
        self.count(|event| matches!(event, Event::Chat { text, .. } if text == line))
    }

    pub async fn until(&self, what: &str, mut is_met: impl FnMut(&Session) -> bool) {
        self.until_at(what, |session, _| is_met(session)).await;
    }

    /// As [`Self::until`], with the session's time.
    pub async fn until_at(&self, what: &str, is_met: impl FnMut(&Session, Duration) -> bool) {
        let waited = in_time(what, self.wait_until(is_met)).await;
        waited.unwrap_or_else(|ending| panic!("the session ended while waiting for {what}: {ending}"));
    }

    pub async fn hears(&self, line: &str) {
        until(&format!("the line {line:?}"), async || self.times_heard(line) > 0).await;
    }

    /// Waits for a block that is committed, and not merely predicted.
    pub async fn sees_block(&self, cell: BlockPos, block: Block) {
        let is_there = |session: &Session| {
            session.chunk(cell.chunk()).is_some_and(|chunk| chunk.get(cell) == block)
                && session.block(cell) == Some(block)
        };
        self.until(&format!("{block:?} at {cell:?}"), is_there).await;
    }

    /// Waits until the other is drawn where they stand.
    pub async fn sees(&self, other: &Self) {
        self.until_at("another player to be in sight", |session, now| {
            let entity = session.entity(now, other.entity());
            entity.is_some_and(|entity| entity.position.distance_mm(other.position()) < 30)
        })
        .await;
    }

    /// Waits until the server has applied an input that is made after this call.
    pub async fn is_playing(&self) {
        let sent = self.view(|session, _| session.last_input());
        self.until("the server to take inputs", |session| {
            session.status() == Status::Playing
                && session.confirmed().is_some_and(|you| you.last_input > sent)
        })
        .await;
    }

    pub async fn is_on_node(&self, name: &str) {
        self.until(&format!("a welcome from {name}"), |session| {
            session.welcome().is_some_and(|welcome| welcome.node == name)
        })
        .await;
        self.is_playing().await;
    }

    pub fn walk(&self, yaw: Yaw) {
        self.set_controls(Controls { forward: i8::MAX, yaw, ..Controls::default() });
    }

    /// Stands still, facing this way.
    pub async fn face(&self, yaw: Yaw) {
        self.set_controls(Controls { yaw, ..Controls::default() });
        self.is_playing().await;
        self.until("the body to stop", |session| {
            session.confirmed().is_some_and(|you| you.body.velocity == [0; 3])
        })
        .await;
    }

    pub async fn walk_for(&self, yaw: Yaw, metres: i64) {
        let start = self.position();
        self.walk(yaw);
        self.until("a walk", |session| {
            session.confirmed().is_some_and(|you| you.body.position.distance_mm(start) >= metres * 1000)
        })
        .await;
        self.face(yaw).await;
    }

    pub async fn walk_into(&self, hex: Hex, yaw: Yaw) {
        self.walk(yaw);
        self.until("a crossing", |session| session.hex() == Some(hex)).await;
        self.face(yaw).await;
    }

    /// Has an operator put the player on the ground at these metres, which must lie in their hex.
    pub async fn teleport(&self, admin: &Admin, x: f64, z: f64) {
        let world = self.welcome().zone_id.world();
        let warps = self.you().warps;
        admin.order(self.id(), "teleport", json!({ "world_id": world, "x": x, "z": z })).await;
        self.until("a teleport", |session| session.confirmed().is_some_and(|you| you.warps != warps)).await;
        self.is_playing().await;
        self.has_chunks().await;
    }

    async fn has_chunks(&self) {
        self.until("chunks to load", |session| session.is_predicting() && session.chunks_outstanding() == 0)
            .await;
    }

    /// Swings once, and waits until both have seen it land.
    pub async fn hit(&self, target: &Self) {
        let health = target.you().health;
        let is_mine =
            |event: &Event| matches!(event, Event::Swing { attacker, .. } if *attacker == self.entity());
        let is_hit = |event: &Event| is_mine(event) && matches!(event, Event::Swing { damage: 1.., .. });
        let hits = self.count(is_hit);
        self.sees(target).await;
        self.swing();
        until("a blow to land", async || self.count(is_hit) > hits).await;
        target
            .until("a blow to be felt", |session| session.confirmed().is_some_and(|you| you.health < health))
            .await;
    }
}

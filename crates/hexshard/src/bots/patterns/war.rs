//! Playing Frontier. A bot looks at what it has and does the next thing, so a fault costs it no plan.

use std::time::Duration;

use fastrand::Rng;
use hexshard_client::Session;
use hexshard_protocol::api::World;
use hexshard_protocol::wire::Request;
use hexshard_protocol::{EntityId, FactionId, ItemId};
use hexshard_world::{Block, BlockPos, Controls, Fence, Hex, Position, Yaw, level_distance_mm};

use super::legs::{Legs, point_near};
use super::wheel::Wheel;
use super::{Behaviour, BotTick};
use crate::bots::front::Front;
use crate::bots::ground::Ground;

/// A little more than takes a hex that nobody defends.
const LOAD: u32 = 12;
/// Enough for a factory, a truck and an outpost.
const TIMBER: u32 = 50;
const ASK_EVERY: Duration = Duration::from_millis(250);
const DIG_RANGE_M: i32 = 12;
const DIGS_AT_ONCE: usize = 6;
/// Well within the reach of Frontier's commands.
const NEAR_MM: i64 = 14_000;
const TOUCH_MM: i64 = 4000;
/// Things are put down 5 m ahead, and must stand in the same hex.
const INSIDE_MM: i64 = 7000;

enum Step {
    Wait,
    Walk(Position),
    Drive(Seen, Position),
    Ask(Request),
    Dig(Block),
}

fn command(name: &str) -> Step {
    Step::Ask(Request::Game { name: name.into(), json: String::new() })
}

#[derive(Clone, Copy)]
struct Seen {
    id: EntityId,
    position: Position,
    yaw: Yaw,
    supplies: u32,
    /// Of all its cargo.
    load: u32,
}

/// What one bot knows at one moment.
struct View<'a> {
    session: &'a Session,
    now: Duration,
    front: &'a Front,
    world: &'a World,
    hex: Hex,
    at: Position,
    me: EntityId,
    faction: FactionId,
}

impl View<'_> {
    /// The nearest of its faction's in this hex: only the bot's own, unless it is an outpost.
    fn nearest(&self, kind: u16) -> Option<Seen> {
        let is_usable = |owner| kind == self.front.outpost || owner == Some(self.me);
        let ours = self
            .session
            .entities(self.now)
            .filter(|it| it.kind() == kind && it.faction() == Some(self.faction));
        let ours = ours.filter(|it| is_usable(it.owner()));
        let here =
            ours.filter(|it| kind == self.front.truck || self.world.grid().hex_at(it.position) == self.hex);
        let count = |cargo: &[(ItemId, u32)], only: Option<ItemId>| {
            cargo
                .iter()
                .filter(|(item, _)| only.is_none_or(|only| only == *item))
                .map(|(_, count)| count)
                .sum()
        };
        let seen = here.map(|it| Seen {
            id: it.id,
            position: it.latest_position,
            yaw: it.yaw,
            supplies: count(it.cargo(), Some(self.front.supplies)),
            load: count(it.cargo(), None),
        });
        // A truck with a load is worth the longer walk.
        seen.min_by_key(|it| {
            (kind == self.front.truck && it.supplies == 0, level_distance_mm(it.position, self.at))
        })
    }

    fn carries(&self, block: Block) -> u32 {
        self.session.inventory().get(&block.into()).copied().unwrap_or(0)
    }

    fn is_inside(&self, hex: Hex) -> bool {
        self.hex == hex && Fence::new(self.world.grid(), hex).outside_mm(self.at) < -INSIDE_MM
    }

    fn go_and(&self, thing: Seen, step: Step) -> Step {
        if level_distance_mm(self.at, thing.position) > TOUCH_MM { Step::Walk(thing.position) } else { step }
    }

    fn put_up(&self, name: &str) -> Step {
        if self.is_inside(self.hex) { command(name) } else { Step::Walk(self.world.grid().centre(self.hex)) }
    }

    fn make_supplies(&self, truck: Option<Seen>) -> Step {
        let ore = self.carries(self.front.ore);
        let use_it =
            |factory: Seen| self.go_and(factory, Step::Ask(Request::Interact { entity: factory.id }));
        match self.nearest(self.front.factory) {
            _ if self.session.ride().is_some() => Step::Ask(Request::Dismount),
            Some(factory) if factory.load > 0 => match truck {
                Some(truck) if level_distance_mm(truck.position, factory.position) < NEAR_MM => self.go_and(
                    factory,
                    if factory.supplies == factory.load { command("load") } else { Step::Wait },
                ),
                _ => self.go_and(factory, self.put_up("truck")),
            },
            _ if self.carries(Block::PLANKS).max(self.carries(Block::WOOD)) < TIMBER => {
                Step::Dig(Block::WOOD)
            }
            _ if ore < LOAD => Step::Dig(self.front.ore),
            Some(factory) => use_it(factory),
            None => self.put_up("factory"),
        }
    }

    fn deliver(&self, truck: Seen, target: Hex) -> Step {
        if self.session.ride().is_none() {
            return self.go_and(truck, Step::Ask(Request::Interact { entity: truck.id }));
        }
        match self.nearest(self.front.outpost).filter(|_| self.hex == target) {
            Some(outpost) if level_distance_mm(self.at, outpost.position) < NEAR_MM => command("unload"),
            Some(outpost) => Step::Drive(truck, outpost.position),
            None if self.is_inside(target) => command("outpost"),
            None => Step::Drive(truck, self.world.grid().centre(target)),
        }
    }
}

pub(super) struct War {
    index: u64,
    legs: Legs,
    wheel: Wheel,
    target: Option<Hex>,
    /// Where it is looking for something to dig.
    prospect: Option<Position>,
    ask_at: Duration,
}

impl War {
    pub(super) fn new(index: u64) -> Self {
        let (legs, wheel, target, prospect, ask_at) = Default::default();
        Self { index, legs, wheel, target, prospect, ask_at }
    }

    /// Three bots in four fight for the first faction, so that the war ends.
    fn enlist(&self, front: &Front) -> Request {
        let rivals = front.factions.len() as u64 - 1;
        let place = if self.index % 4 < 3 { 0 } else { 1 + self.index / 4 % rivals };
        Request::Game {
            name: "enlist".into(),
            json: serde_json::json!(front.factions[place as usize].name).to_string(),
        }
    }

    fn choose(&mut self, view: &View<'_>) -> Step {
        let truck = view.nearest(view.front.truck);
        let Some(truck) = truck.filter(|truck| truck.supplies > 0) else {
            // Just after a crossing or a restart the truck may not be in view yet.
            if truck.is_none() && view.session.ride().is_some() {
                return Step::Wait;
            }
            self.target = None;
            return view.make_supplies(truck);
        };
        if self.target.is_none_or(|hex| view.front.is_held_by(hex, view.faction)) {
            self.target = view.front.choose_target(view.world, view.hex, view.faction);
        }
        self.target.map_or(Step::Wait, |target| view.deliver(truck, target))
    }

    /// Takes only the top layer, so as to leave no pit. With none in reach it goes on looking.
    fn dig(&mut self, block: Block, session: &mut Session, ground: Ground<'_>, rng: &mut Rng) {
        let at = session.body().position;
        let BlockPos { x, z, .. } = at.block();
        let range = || -DIG_RANGE_M..=DIG_RANGE_M;
        let columns = range().flat_map(|dx| range().map(move |dz| ground.surface(x + dx, z + dz)));
        let cells = columns.flat_map(|top| (-1..3).map(move |up| BlockPos { y: top.y + up, ..top }));
        let mut found: Vec<_> = cells.filter(|&cell| session.block(cell) == Some(block)).collect();
        rng.shuffle(&mut found);
        for &cell in found.iter().take(DIGS_AT_ONCE) {
            session.request(Request::Remove { cell }).ok();
        }
        let Ground::Hex(world, hex) = ground else { return };
        if !found.is_empty() {
            self.prospect = None;
        } else if self.legs.gives_up()
            || self.prospect.is_none_or(|goal| level_distance_mm(at, goal) < TOUCH_MM)
        {
            self.prospect =
                Some(point_near(world.grid().centre(hex), world.grid().inradius_mm() * 9 / 10, rng));
        }
    }
}

impl Behaviour for War {
    fn act(&mut self, BotTick { now, session, ground, stage, rng, .. }: BotTick<'_>) {
        let (Ground::Hex(world, hex), Some(front), Some(me)) = (ground, &stage.front, session.me(now)) else {
            return;
        };
        let at = session.body().position;
        let step = match me.faction() {
            Some(faction) => self.choose(&View { session, now, front, world, hex, at, me: me.id, faction }),
            None => Step::Ask(self.enlist(front)),
        };
        let may_ask = now >= self.ask_at && session.unanswered_requests() == 0;
        // Having asked, it turns: what it would put down may have had no room.
        let mut still =
            Controls { yaw: session.controls().yaw, jump: session.ride().is_some(), ..Controls::default() };
        let controls = match step {
            Step::Walk(goal) => self.legs.towards(at, goal, true, rng),
            Step::Drive(truck, goal) => self.wheel.towards((truck.position, truck.yaw), goal, rng),
            Step::Dig(block) => {
                if may_ask {
                    self.dig(block, session, ground, rng);
                    self.ask_at = now + ASK_EVERY;
                }
                self.prospect.map_or(still, |goal| self.legs.towards(at, goal, true, rng))
            }
            Step::Ask(request) if may_ask => {
                session.request(request).ok();
                (self.ask_at, still.yaw) = (now + ASK_EVERY * 2, Yaw(rng.u16(..)));
                still
            }
            Step::Wait | Step::Ask(_) => still,
        };
        session.set_controls(controls);
    }
}

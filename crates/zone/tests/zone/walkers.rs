//! Things that find their way. Borders are the simulator's subject.

use std::ops::RangeInclusive;
use std::sync::Arc;

use hexshard_protocol::api::*;
use hexshard_protocol::wire::Request;
use hexshard_protocol::{Code, EntityId, ServerId};
use hexshard_world::{Block, BlockPos, Body, Controls, Nature, Position, Shape, Yaw};
use hexshard_zone::{Event, Game, HookResult, Rules, Scene};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::rules::message;
use crate::stage::*;

const GUARD: u16 = 1;
/// Exactly two blocks wide.
const OX: u16 = 2;
const GIANT: u16 = 3;
const BOULDER: u16 = 4;
const HORSE: u16 = 5;
/// A guard that is solid.
const KNIGHT: u16 = 6;

const SLAB: Block = Block(100);
/// They rise towards +x.
const STAIRS: Block = Block(110);
/// On its cell's side towards +x.
const SHUT_DOOR: Block = Block(120);
const OPEN_DOOR: Block = Block(SHUT_DOOR.0 + Shape::OPEN);
const CURTAIN: Block = Block(130);

const WATCHER: usize = 0;
/// 200 mm a tick.
const WALK: u32 = 4000;
const GALLOP: u32 = 18_000;

#[derive(Serialize, Deserialize)]
enum Order {
    Spawn(u16, Vec<Position>),
    Walk(Vec<EntityId>, Position, u32),
    Follow(EntityId, EntityId),
    Stop(EntityId),
    Push(EntityId, [i32; 3]),
    Kill(EntityId),
    Despawn(EntityId),
    Teleport(EntityId, Position),
    Board(EntityId),
}

/// Does as it is told, and tells everyone of each hook once that has committed.
struct Obedient;

impl Rules for Obedient {
    fn message(&mut self, scene: &mut dyn Scene, player: EntityId, _: &str, data: Value) -> HookResult {
        match serde_json::from_value(data).unwrap() {
            Order::Spawn(kind, places) => {
                places.into_iter().try_for_each(|at| scene.spawn(kind, at, Yaw(0)).map(drop))
            }
            Order::Walk(things, to, speed) => {
                things.into_iter().try_for_each(|id| scene.walk_to(id, to, speed))
            }
            Order::Follow(id, leader) => scene.follow(id, leader, 6000),
            Order::Stop(id) => scene.stop(id),
            Order::Push(id, velocity) => scene.push(id, velocity),
            Order::Kill(id) => scene.hurt(id, 1000, None),
            Order::Despawn(id) => scene.despawn(id),
            Order::Teleport(id, to) => scene.teleport(id, to),
            Order::Board(id) => scene.board(player, id, None),
        }
    }

    fn arrived(&mut self, scene: &mut dyn Scene, thing: EntityId) -> HookResult {
        scene.notice(None, &format!("{} arrived", thing.0))
    }

    fn blocked(&mut self, scene: &mut dyn Scene, thing: EntityId) -> HookResult {
        scene.notice(None, &format!("{} blocked", thing.0))
    }
}

fn manifest() -> Manifest {
    let kind = |id, size_mm| Kind { id, name: format!("kind{id}"), size_mm, health: 10, ..Kind::default() };
    let block = |id: Block, shape| BlockType {
        id,
        name: id.0.to_string(),
        solid: true,
        shape,
        ..BlockType::default()
    };
    let mut manifest = Manifest {
        kinds: vec![
            kind(GUARD, [600, 1800, 600]),
            kind(OX, [3000, 1500, 2000]),
            kind(GIANT, [600, 2600, 600]),
            Kind { solid: true, ..kind(BOULDER, [1000, 2500, 5000]) },
            Kind { seats_mm: vec![[0, 1000, 0]], speed_mm_s: 10_000, ..kind(HORSE, [2000, 1600, 800]) },
            Kind { solid: true, ..kind(KNIGHT, [600, 1800, 600]) },
        ],
        ..Manifest::default()
    };
    manifest.blocks.extend([
        block(SLAB, Shape::Slab),
        block(STAIRS, Shape::Stairs),
        block(SHUT_DOOR, Shape::Door),
        BlockType { nature: Some(Nature::Passable), ..block(CURTAIN, Shape::Cube) },
    ]);
    manifest
}

/// On the ground, in the middle of a cell.
fn spot(x: i32, z: i32) -> Position {
    Body::standing_in(ground(x, z)).position
}

/// Heights count from the ground.
fn cells(xs: RangeInclusive<i32>, heights: RangeInclusive<i32>, zs: RangeInclusive<i32>) -> Vec<BlockPos> {
    let columns = xs.flat_map(|x| zs.clone().map(move |z| (x, z)));
    columns.flat_map(|(x, z)| heights.clone().map(move |y| BlockPos::new(x, GROUND + y, z))).collect()
}

/// Four walls, four blocks high.
fn pen(xs: RangeInclusive<i32>, zs: RangeInclusive<i32>) -> Vec<BlockPos> {
    let is_wall = |cell: &BlockPos| {
        [xs.start(), xs.end()].contains(&&cell.x) || [zs.start(), zs.end()].contains(&&cell.z)
    };
    cells(xs.clone(), 0..=3, zs.clone()).into_iter().filter(is_wall).collect()
}

fn length_mm(track: &[Position]) -> i64 {
    track.windows(2).map(|pair| pair[0].distance_mm(Position { y: pair[0].y, ..pair[1] })).sum()
}

fn open_on(mut stage: Stage, watcher_at: BlockPos) -> Stage {
    stage
        .zone
        .handle(stage.now, Event::Game(Game { manifest: Arc::new(manifest()), rules: Box::new(Obedient) }));
    stage.join(watcher_at);
    stage.ticks(2);
    stage
}

fn field() -> Stage {
    open_on(Stage::new(), ground(-2, -2))
}

impl Stage {
    fn order(&mut self, order: Order) {
        self.ask(WATCHER, message("order", json!(order))).unwrap();
    }

    /// As an operator would.
    fn fill(&mut self, cells: Vec<BlockPos>, block: Block) {
        let edits = cells.into_iter().map(|cell| CellEdit { cell, block, was: Block::AIR }).collect();
        let number = self.log.len() as u64 + 1;
        self.log.push(LogEntry {
            number,
            player_id: None,
            edits,
            server_id: None,
            bulk: false,
            events: Vec::new(),
        });
        self.zone.handle(self.now, Event::Control(ControlEvent::Changed { server_id: ServerId(1) }));
        self.ticks(2);
    }

    fn spawn_all(&mut self, kind: u16, places: Vec<Position>) -> Vec<EntityId> {
        let count = places.len();
        self.order(Order::Spawn(kind, places));
        self.ticks(6);
        let things =
            Vec::from_iter(self.actors[WATCHER].seen.keys().copied().filter(|id| id.player().is_none()));
        things[things.len() - count..].to_vec()
    }

    fn spawn_one(&mut self, kind: u16, at: Position) -> EntityId {
        self.spawn_all(kind, vec![at])[0]
    }

    fn send_to(&mut self, id: EntityId, to: Position, speed_mm_s: u32) {
        self.order(Order::Walk(vec![id], to, speed_mm_s));
    }

    fn place_of(&self, id: EntityId) -> Position {
        self.actors[WATCHER].seen[&id].pose.position()
    }

    fn hooks_of(&self, id: EntityId) -> Vec<&str> {
        let prefix = format!("{} ", id.0);
        self.actors[WATCHER].notices.iter().filter_map(|notice| notice.strip_prefix(&prefix)).collect()
    }

    /// Runs until the thing's next hook, which must be the one named, and gives where it was seen in each tick.
    #[track_caller]
    fn watch_until(&mut self, id: EntityId, hook: &str, most_ticks: usize) -> Vec<Position> {
        let (before, mut track) = (self.hooks_of(id).len(), vec![self.place_of(id)]);
        while self.hooks_of(id).len() == before {
            assert!(
                track.len() <= most_ticks,
                "it is not {hook} after {most_ticks} ticks, at {:?}",
                track.last()
            );
            self.ticks(1);
            track.push(self.place_of(id));
        }
        assert_eq!(self.hooks_of(id)[before..], [hook], "at {:?}", track.last());
        track
    }

    #[track_caller]
    fn walks(&mut self, id: EntityId, to: Position, speed_mm_s: u32, most_ticks: usize) -> Vec<Position> {
        self.send_to(id, to, speed_mm_s);
        let track = self.watch_until(id, "arrived", most_ticks);
        assert_eq!(self.saved(id).body.position, to);
        track
    }

    #[track_caller]
    fn is_blocked(&mut self, id: EntityId, to: Position, most_ticks: usize) -> Position {
        self.send_to(id, to, 8000);
        self.watch_until(id, "blocked", most_ticks);
        self.saved(id).body.position
    }

    /// As the store last had it.
    fn saved(&self, id: EntityId) -> Thing {
        let operations = self.commits.iter().flat_map(|it| &it.actions).flat_map(|action| &action.operations);
        let mut things = operations.filter_map(|operation| match operation {
            Operation::PutThing { thing } if thing.id == id => Some(Thing::clone(thing)),
            _ => None,
        });
        things.next_back().unwrap()
    }
}

#[test]
fn on_open_ground_it_goes_straight_at_its_speed_facing_ahead_arrives_once_and_then_costs_nothing() {
    let mut stage = field();
    let guard = stage.spawn_one(GUARD, spot(0, 0));
    let goal = spot(12, 5);
    let track = stage.walks(guard, goal, WALK, 70);
    assert!(track.len() >= 64 && (length_mm(&track) - 13_000).abs() < 400, "{track:?}");
    let off_line = |at: &Position| ((at.x - 500) * 5 - (at.z - 500) * 12).abs() / 13;
    assert!(track.iter().all(|at| off_line(at) < 30), "{track:?}");
    assert!(stage.saved(guard).body.yaw.0.abs_diff(Yaw::towards(12.0, 5.0).0) < 100);

    stage.ticks(120);
    stage.commits.clear();
    stage.ticks(200);
    assert_eq!((stage.hooks_of(guard), stage.commits.len()), (vec!["arrived"], 0));
}

/// The walls of a maze of 41 by 41 rooms, in which one way leads from any room to any other. Its gate is in the west.
fn maze() -> Vec<BlockPos> {
    let (mut rng, mut open, mut trail) =
        (fastrand::Rng::with_seed(5), vec![(0, 41), (41, 41)], vec![(41, 41)]);
    while let Some(&(x, z)) = trail.last() {
        let is_new = |room: &(i32, i32)| {
            (0..83).contains(&room.0) && (0..83).contains(&room.1) && !open.contains(room)
        };
        let rooms: Vec<_> =
            [(x + 2, z), (x - 2, z), (x, z + 2), (x, z - 2)].into_iter().filter(is_new).collect();
        if let Some(room) = rng.choice(rooms) {
            open.extend([room, (x.midpoint(room.0), z.midpoint(room.1))]);
            trail.push(room);
        } else {
            trail.pop();
        }
    }
    open.sort_unstable();
    let is_wall = |cell: &BlockPos| open.binary_search(&(cell.x, cell.z)).is_err();
    cells(0..=82, 0..=1, 0..=82).into_iter().filter(is_wall).collect()
}

#[test]
fn it_finds_the_way_out_of_a_maze_and_back_to_its_middle() {
    let mut stage = field();
    stage.fill(maze(), Block::BRICK);
    let guard = stage.spawn_one(GUARD, spot(41, 41));
    for goal in [spot(41, -10), spot(41, 41)] {
        let track = stage.walks(guard, goal, GALLOP, 3000);
        assert!(length_mm(&track) > 200_000 && track.iter().all(|at| at.y == 32_000));
    }
}

#[test]
fn it_climbs_blocks_slabs_and_stairs_and_takes_only_safe_drops() {
    for (height, step) in [(3, Block::BRICK), (4, STAIRS), (5, SLAB)] {
        let mut stage = field();
        stage.fill(cells(10..=14, 0..=height - 1, 0..=4), Block::STONE);
        let (guard, top) =
            (stage.spawn_one(GUARD, spot(18, 2)), spot(14, 2).raised(i64::from(height) * 1000));
        assert_eq!(stage.is_blocked(guard, top, 100).block(), ground(15, 2));

        // One block wide, on the far side.
        for n in 0..height {
            stage.fill(cells(10 - height + n..=10 - height + n, -1..=n - 1, 2..=2), Block::STONE);
            stage.fill(cells(10 - height + n..=10 - height + n, n..=n, 2..=2), step);
        }
        stage.walks(guard, top, WALK, 220);
        let way_down = length_mm(&stage.walks(guard, spot(18, 2), WALK, 220));
        assert_eq!(way_down < 5000, height == 3, "from {height} m it went {way_down} mm");
    }
}

#[test]
fn wide_and_tall_kinds_need_wide_and_tall_gaps() {
    let mut stage = field();
    stage.fill(pen(5..=15, -10..=10), Block::BRICK);
    stage.fill(cells(5..=5, 0..=1, 0..=0), Block::AIR);
    let [guard, ox, giant] = [GUARD, OX, GIANT].map(|kind| stage.spawn_one(kind, spot(0, 0)));
    assert!(length_mm(&stage.walks(guard, spot(10, 0), WALK, 60)) <= 10_000);
    assert!(
        stage.is_blocked(ox, spot(10, 0), 200).x < 5000 && stage.is_blocked(giant, spot(10, 0), 200).x < 5000
    );

    stage.fill(cells(5..=5, 0..=1, 6..=7), Block::AIR);
    assert!(stage.walks(ox, spot(10, 0), WALK, 150).iter().any(|at| at.z == 7000));
    assert!(stage.is_blocked(giant, spot(10, 0), 200).x < 5000);
    stage.fill(cells(5..=5, 0..=2, -8..=-8), Block::AIR);
    stage.walks(giant, spot(10, 0), WALK, 150);
}

#[test]
fn it_goes_round_a_wall_that_is_built_in_its_way_and_through_a_gap_that_is_dug() {
    let mut stage = field();
    let guard = stage.spawn_one(GUARD, spot(0, 0));
    stage.send_to(guard, spot(20, 0), WALK);
    stage.ticks(10);
    stage.fill(cells(12..=12, 0..=1, -8..=8), Block::BRICK);
    let track = stage.watch_until(guard, "arrived", 150);
    let has_bumped = |at: &Position| at.x > 11_000 && at.x < 12_000 && at.z.abs() < 6000;
    assert!(!track.iter().any(has_bumped), "{track:?}");

    stage.send_to(guard, spot(0, 0), WALK);
    stage.fill(cells(12..=12, 0..=1, 0..=0), Block::AIR);
    assert!(stage.watch_until(guard, "arrived", 150).iter().all(|at| at.z.abs() < 4000));
}

#[test]
fn it_passes_open_doors_and_curtains_and_not_shut_doors() {
    let mut stage = field();
    stage.fill(pen(10..=14, -2..=2), Block::BRICK);
    let (doorway, guard) = (cells(10..=10, 0..=1, 0..=0), stage.spawn_one(GUARD, spot(0, 3)));
    stage.fill(doorway.clone(), SHUT_DOOR);
    assert_eq!(stage.is_blocked(guard, spot(12, 0), 60), spot(10, 0));
    stage.walks(guard, spot(0, 3), WALK, 70);

    // It is opened while the guard is on its way to the nearest place.
    stage.send_to(guard, spot(12, 0), WALK);
    stage.ticks(20);
    stage.fill(doorway.clone(), OPEN_DOOR);
    stage.watch_until(guard, "arrived", 60);
    stage.fill(doorway.clone(), SHUT_DOOR);
    assert_eq!(stage.is_blocked(guard, spot(0, 0), 60), spot(11, 0));
    stage.fill(doorway, CURTAIN);
    stage.walks(guard, spot(0, 0), WALK, 70);
}

#[test]
fn it_goes_round_solid_things_and_is_blocked_by_one_that_fills_the_only_way() {
    let mut stage = field();
    let (guard, boulder) = (stage.spawn_one(GUARD, spot(0, 0)), stage.spawn_one(BOULDER, spot(6, 0)));
    assert!(stage.walks(guard, spot(12, 0), WALK, 85).iter().any(|at| (at.z - 500).abs() > 2700));

    stage.fill(pen(10..=14, -2..=2), Block::BRICK);
    stage.fill(cells(10..=10, 0..=1, 0..=0), Block::AIR);
    stage.order(Order::Teleport(boulder, spot(9, 0)));
    assert!(stage.is_blocked(guard, spot(0, 0), 200).x > 10_000);
}

#[test]
fn solid_walkers_pass_each_other_and_file_through_a_gap() {
    let mut stage = field();
    let pair = stage.spawn_all(KNIGHT, vec![spot(0, 10), spot(24, 10)]);
    stage.send_to(pair[0], spot(30, 10), WALK);
    stage.send_to(pair[1], spot(-6, 10), WALK);
    stage.fill(pen(-20..=-5, -20..=-5), Block::BRICK);
    stage.fill(cells(-5..=-5, 0..=1, -10..=-10), Block::AIR);
    let file = stage.spawn_all(KNIGHT, (-13..-7).map(|z| spot(0, z)).collect());
    for (&knight, n) in file.iter().zip(0..) {
        stage.send_to(knight, spot(-16, -18 + 2 * n), WALK);
    }
    stage.ticks(300);
    for id in pair.into_iter().chain(file) {
        assert_eq!(stage.hooks_of(id), ["arrived"], "at {:?}", stage.place_of(id));
    }
}

#[test]
fn it_wades_takes_a_bridge_over_deep_water_and_else_walks_on_the_bed() {
    let mut stage = field();
    let guard = stage.spawn_one(GUARD, spot(0, 0));
    stage.fill(cells(5..=11, -1..=-1, -60..=60), Block::WATER);
    assert!(length_mm(&stage.walks(guard, spot(16, 0), WALK, 100)) <= 16_100);

    stage.fill(cells(6..=10, -2..=-2, -60..=60), Block::WATER);
    assert!(stage.walks(guard, spot(0, 0), WALK, 110).iter().any(|at| at.y == 30_000));
    stage.fill(cells(5..=11, -1..=-1, 6..=6), Block::PLANKS);
    assert!(stage.walks(guard, spot(16, 0), WALK, 130).iter().all(|at| at.y > 30_000));
}

#[test]
fn a_goal_in_the_air_or_in_the_ground_means_the_ground_there() {
    let mut stage = field();
    let guard = stage.spawn_one(GUARD, spot(0, 0).raised(9000));
    // A tree's crown is not where a rough height leads.
    stage.fill(cells(8..=12, 5..=6, -2..=2), Block::LEAVES);
    for (x, y) in [(5, 33_000), (2, 0), (7, -900_000), (3, 9_000_000), (10, 100_000)] {
        stage.send_to(guard, Position { y, ..spot(x, 0) }, WALK);
        stage.watch_until(guard, "arrived", 80);
        assert_eq!(stage.saved(guard).body.position, spot(x, 0));
    }
}

#[test]
fn a_far_goal_is_reached_leg_by_leg_without_a_pause_and_out_of_a_dead_end() {
    let mut stage = field();
    let guard = stage.spawn_one(GUARD, spot(0, 0));
    stage.send_to(guard, spot(-210, 0), GALLOP);
    assert!(stage.watch_until(guard, "arrived", 245).len() >= 230);

    stage.fill(pen(-40..=20, -15..=15), Block::BRICK);
    stage.fill(cells(-40..=-40, 0..=3, -14..=14), Block::AIR);
    stage.walks(guard, spot(210, 0), GALLOP, 700);
}

#[test]
fn a_follower_keeps_near_says_when_it_has_caught_up_and_is_blocked_when_its_leader_is_gone() {
    let mut stage = field();
    let guard = stage.spawn_one(GUARD, spot(10, -2));
    stage.order(Order::Follow(guard, entity(WATCHER)));
    stage.watch_until(guard, "arrived", 50);
    let gap = |stage: &Stage| stage.place_of(guard).distance_mm(stage.actors[WATCHER].you.body.position);
    for tick in 0..200u16 {
        stage.input(
            WATCHER,
            Controls { forward: 127, yaw: Yaw(32_768 + tick * 100), ..Controls::default() },
            None,
        );
        stage.ticks(1);
        assert!(gap(&stage) < 3600, "it is {} mm behind in tick {tick}", gap(&stage));
    }
    stage.input(WATCHER, Controls::default(), None);
    stage.ticks(60);
    assert!((600..=1400).contains(&gap(&stage)) && stage.hooks_of(guard) == ["arrived"]);

    let leader = stage.spawn_one(GUARD, spot(-20, -10));
    stage.order(Order::Follow(guard, leader));
    stage.watch_until(guard, "arrived", 200);
    stage.order(Order::Teleport(leader, spot(0, 0)));
    stage.watch_until(guard, "arrived", 100);
    stage.order(Order::Despawn(leader));
    stage.watch_until(guard, "blocked", 70);
    assert_eq!(stage.saved(guard).walk, None);
}

#[test]
fn a_follower_that_is_shut_out_says_so_once_and_comes_when_the_door_opens() {
    let mut stage = field();
    stage.fill(pen(-3..=-1, -3..=-1), Block::BRICK);
    let (doorway, guard) = (cells(-1..=-1, 0..=1, -2..=-2), stage.spawn_one(GUARD, spot(10, 3)));
    stage.fill(doorway.clone(), SHUT_DOOR);
    stage.order(Order::Follow(guard, entity(WATCHER)));
    stage.watch_until(guard, "blocked", 80);
    stage.ticks(200);
    assert_eq!(stage.hooks_of(guard), ["blocked"]);
    stage.fill(doorway, OPEN_DOOR);
    stage.watch_until(guard, "arrived", 60);
}

#[test]
fn many_that_ask_at_once_set_off_over_several_ticks_and_all_hear_that_a_goal_is_walled_in() {
    let mut stage = field();
    stage.fill(pen(20..=24, -2..=2), Block::BRICK);
    let places = Vec::from_iter((0..100).map(|n| spot(n % 10 - 5, n / 10 - 5)));
    let guards = stage.spawn_all(GUARD, places.clone());
    stage.order(Order::Walk(guards.clone(), spot(22, 0), GALLOP));
    stage.ticks(4);
    let moved = guards.iter().zip(&places).filter(|&(&id, &at)| stage.place_of(id) != at).count();
    assert!((1..50).contains(&moved), "{moved} have set off");
    stage.ticks(80);
    assert!(guards.iter().all(|&id| stage.hooks_of(id) == ["blocked"]));
}

#[test]
fn hopeless_searches_end_in_their_turn_and_hold_up_no_easy_one() {
    let mut stage = field();
    // Neither side of this wall can be searched to its end.
    stage.fill(cells(10..=10, 0..=1, -260..=260), Block::BRICK);
    let hopeless = stage.spawn_all(GUARD, (0..20).map(|z| spot(9, z)).collect());
    let guard = stage.spawn_one(GUARD, spot(0, 0));
    stage.order(Order::Walk(hopeless.clone(), spot(11, 0), GALLOP));
    stage.ticks(30);
    stage.walks(guard, spot(-10, 0), WALK, 53);
    stage.watch_until(hopeless[0], "blocked", 100);
    assert!(hopeless[2..].iter().all(|&id| stage.hooks_of(id).is_empty()));
}

#[test]
fn a_walk_that_is_given_again_and_again_is_no_slower() {
    let mut stage = field();
    let guard = stage.spawn_one(GUARD, spot(0, 0));
    for n in 0..24 {
        stage.send_to(guard, spot(20, n % 2), WALK);
    }
    assert!(stage.place_of(guard).x > 9500);
    stage.watch_until(guard, "arrived", 60);
    assert_eq!(stage.saved(guard).body.position, spot(20, 1));
}

#[test]
fn a_hook_runs_once_though_the_store_is_away_or_undoes_it() {
    let mut stage = field();
    let guard = stage.spawn_one(GUARD, spot(0, 0));
    stage.send_to(guard, spot(2, 0), WALK);
    stage.store_error = Some(hexshard_zone::CallError::Unknown);
    stage.ticks(150);
    (stage.store_error, stage.next_refusal) = (None, Some(Code::Undone));
    stage.ticks(150);
    assert_eq!((stage.hooks_of(guard), stage.saved(guard).walk), (vec!["arrived"], None));
}

#[test]
fn after_a_restart_it_goes_on_from_where_it_was_saved() {
    let mut stage = field();
    let guard = stage.spawn_one(GUARD, spot(0, 0));
    stage.send_to(guard, spot(30, 0), WALK);
    stage.ticks(100);
    let saved = stage.saved(guard);
    assert!((5000..25_000).contains(&saved.body.position.x));

    let mut stage = open_on(stage.restarted_with(vec![saved]), ground(-2, -2));
    stage.ticks(4);
    stage.watch_until(guard, "arrived", 130);
    assert_eq!(stage.saved(guard).body.position, spot(30, 0));
}

#[test]
fn one_that_is_stopped_or_killed_halts_and_raises_nothing() {
    for order in [Order::Stop, Order::Kill] {
        let mut stage = field();
        let guard = stage.spawn_one(GUARD, spot(0, 0));
        stage.send_to(guard, spot(10, 0), WALK);
        stage.ticks(10);
        stage.order(order(guard));
        stage.ticks(120);
        let saved = stage.saved(guard);
        assert!(saved.body.position.x < 3500 && saved.walk.is_none() && stage.hooks_of(guard).is_empty());
    }
}

#[test]
fn one_that_is_pushed_is_thrown_off_its_way_and_still_arrives() {
    let mut stage = field();
    let guard = stage.spawn_one(GUARD, spot(0, 0));
    stage.send_to(guard, spot(10, 0), WALK);
    stage.order(Order::Push(guard, [0, 0, 12_000]));
    let track = stage.watch_until(guard, "arrived", 90);
    assert!(track.iter().any(|at| at.z > 3000) && track.iter().any(|at| at.y > 32_000));
}

#[test]
fn a_mount_falls_follows_the_ground_down_and_walks_only_while_nobody_drives_it() {
    let mut stage = field();
    let horse = stage.spawn_one(HORSE, spot(0, 0).raised(4000));
    stage.ticks(20);
    assert_eq!(stage.place_of(horse), spot(0, 0));
    stage.fill(cells(0..=0, -1..=-1, 0..=0), Block::AIR);
    stage.ticks(20);
    assert_eq!(stage.place_of(horse), spot(0, 0).raised(-1000));

    stage.order(Order::Board(horse));
    stage.send_to(horse, spot(10, 0), WALK);
    stage.ticks(40);
    assert_eq!(stage.place_of(horse), spot(0, 0).raised(-1000));
    stage.ask(WATCHER, Request::Dismount).unwrap();
    stage.watch_until(horse, "arrived", 70);
}

#[test]
fn in_an_owned_zone_it_keeps_within_bounds() {
    let mut stage = open_on(Stage::plot(), BlockPos::new(5, 0, 5));
    let at = |x, z| spot(x, z).raised(-32_000);
    stage.fill(cells(10..=10, -32..=-31, 0..=20), Block::BRICK);
    let guard = stage.spawn_one(GUARD, at(8, 0));
    assert!(stage.walks(guard, at(12, 0), 8000, 130).iter().all(|at| at.z > 0));
}

#[test]
fn an_instance_leaves_a_walker_to_the_one_that_moves_it_until_that_falls_silent() {
    let mut stage = open_on(Stage::plot(), BlockPos::new(5, 0, 5));
    stage.instances = vec![ServerId(1), ServerId(2)];
    let at = |x, z| spot(x, z).raised(-32_000);
    let guard = stage.spawn_one(GUARD, at(8, 8));
    let walk = Some(Walk { to: at(12, 8), after: None, speed_mm_s: WALK });
    let things = vec![Thing { walk, ..stage.saved(guard) }];
    stage.records = Some(RecordChanges { revision: 1, things, ..RecordChanges::default() });
    stage.fill(Vec::new(), Block::AIR);
    stage.records = None;
    stage.ticks(30);
    assert_eq!(stage.place_of(guard), at(8, 8));
    stage.watch_until(guard, "arrived", 50);

    // Only its own instance can see the player whom it stands by.
    let walk = Some(Walk { to: at(14, 8), after: Some(entity(7)), speed_mm_s: WALK });
    let things = vec![Thing { walk, ..stage.saved(guard) }];
    stage.records = Some(RecordChanges { revision: 2, things, ..RecordChanges::default() });
    stage.fill(Vec::new(), Block::AIR);
    stage.records = None;
    stage.ticks(700);
    assert_eq!((stage.place_of(guard), stage.hooks_of(guard)), (at(12, 8), vec!["arrived"]));
}

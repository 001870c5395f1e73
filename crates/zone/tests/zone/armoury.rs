//! A game with weapons and shaped blocks, whose hooks each test writes.

use std::sync::Arc;

use hexshard_protocol::api::*;
use hexshard_protocol::wire::{Input, ItemAction, Request, ServerMessage};
use hexshard_protocol::*;
use hexshard_world::*;
use hexshard_zone::*;
use serde_json::Value;

use crate::stage::*;

pub(crate) const RIFLE: ItemId = ItemId(300);
pub(crate) const BULLET: ItemId = ItemId(301);
pub(crate) const SABRE: ItemId = ItemId(302);
pub(crate) const MORTAR: ItemId = ItemId(303);
pub(crate) const PICK: ItemId = ItemId(304);
pub(crate) const WAND: ItemId = ItemId(305);
pub(crate) const SHELL: u16 = 1;
pub(crate) const ARROW: u16 = 2;
pub(crate) const SLAB: Block = Block(100);
pub(crate) const DOOR: Block = Block(110);
pub(crate) const FERN: Block = Block(120);
pub(crate) const ORE: Block = Block(121);
pub(crate) const BEDROCK: Block = Block(122);
pub(crate) const LADDER: Block = Block(123);
pub(crate) const DUMMY: u16 = 1;
/// A hook's faults are reported no more often.
pub(crate) const FAULT_REPEAT_TICKS: usize = 120;

/// What a hook has been told.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Heard {
    Use(ItemId, ItemAction),
    Blow(Blow),
    Impact(RayHit, Option<EntityId>),
    Shatter(BlockPos),
    Open(bool),
    Death(EntityId, Option<EntityId>),
}

type Order = Box<dyn FnOnce(&mut dyn Scene) -> HookResult + Send>;
type Hook = fn(&mut dyn Scene, &Heard) -> HookResult;

#[derive(Default)]
struct Shared {
    heard: Vec<Heard>,
    order: Option<Order>,
    hook: Option<Hook>,
}

#[derive(Clone, Default)]
struct Listening(Arc<std::sync::Mutex<Shared>>);

impl Listening {
    fn hear(&self, scene: &mut dyn Scene, heard: Heard) -> HookResult {
        let mut shared = self.0.lock().unwrap();
        shared.heard.push(heard.clone());
        shared.hook.map_or(Ok(()), |hook| hook(scene, &heard))
    }
}

impl Rules for Listening {
    fn message(&mut self, scene: &mut dyn Scene, _: EntityId, _: &str, _: Value) -> HookResult {
        self.0.lock().unwrap().order.take().unwrap()(scene)
    }

    fn use_item(
        &mut self,
        scene: &mut dyn Scene,
        _: EntityId,
        item: ItemId,
        action: ItemAction,
    ) -> HookResult {
        self.hear(scene, Heard::Use(item, action))
    }

    fn blow(&mut self, scene: &mut dyn Scene, blow: Blow) -> HookResult<u16> {
        self.hear(scene, Heard::Blow(blow)).map(|()| blow.amount)
    }

    fn impact(&mut self, scene: &mut dyn Scene, hit: RayHit, _: u16, by: Option<EntityId>) -> HookResult {
        self.hear(scene, Heard::Impact(hit, by))
    }

    fn shatter(
        &mut self,
        scene: &mut dyn Scene,
        cell: BlockPos,
        _: Block,
        _: Option<EntityId>,
    ) -> HookResult {
        self.hear(scene, Heard::Shatter(cell))
    }

    fn open(&mut self, scene: &mut dyn Scene, _: EntityId, _: BlockPos, open: bool) -> HookResult {
        self.hear(scene, Heard::Open(open))
    }

    fn death(&mut self, scene: &mut dyn Scene, victim: EntityId, by: Option<EntityId>) -> HookResult {
        self.hear(scene, Heard::Death(victim, by))
    }
}

fn manifest() -> Manifest {
    let item = |id: ItemId, name: &str| ItemType::plain(id, name.into(), String::new());
    let weapon =
        |id, name, weapon| ItemType { cooldown_ticks: Some(4), weapon: Some(weapon), ..item(id, name) };
    let harm = |damage| Harm { damage, ..Harm::default() };
    let rifle = Weapon {
        attack: Attack::Hitscan,
        harm: Harm { block_damage: 40, ..harm(10) },
        range_mm: 100_000,
        magazine: 3,
        reload_ticks: 20,
        ammo: Some(BULLET),
        ..Weapon::default()
    };
    let block = |id, name: &str| BlockType { id, name: name.into(), solid: true, ..BlockType::default() };
    let digging = Digging {
        time_ms: 2000,
        tool: Some("pick".into()),
        needs_tool: false,
        drops: Some([(BULLET, 3)].into()),
    };
    let shell = ProjectileType {
        id: SHELL,
        speed_mm_s: 20_000,
        gravity_mm_s2: 10_000,
        lifetime_ms: 10_000,
        harm: harm(5),
        blast: Some(Blast {
            radius_mm: 4000,
            harm: Harm { damage: 40, block_damage: 200, knockback_mm_s: 0 },
        }),
        ..ProjectileType::default()
    };
    let mut manifest = Manifest {
        items: vec![
            weapon(RIFLE, "rifle", rifle),
            item(BULLET, "bullet"),
            weapon(SABRE, "sabre", Weapon { harm: harm(30), range_mm: 2500, ..Weapon::default() }),
            weapon(MORTAR, "mortar", Weapon { attack: Attack::Projectile(SHELL), ..Weapon::default() }),
            ItemType { tool: Some(Tool { sort: "pick".into(), speed_percent: 400 }), ..item(PICK, "pick") },
            item(WAND, "wand"),
        ],
        projectiles: vec![ProjectileType { id: ARROW, blast: None, ..shell.clone() }, shell],
        kinds: vec![Kind { id: DUMMY, size_mm: [4000, 1800, 600], health: 1000, ..Kind::default() }],
        factions: vec![Faction {
            id: FactionId(1),
            name: "blue".into(),
            label: String::new(),
            colour: String::new(),
        }],
        ..Manifest::default()
    };
    manifest.blocks.extend([
        BlockType { shape: Shape::Slab, ..block(SLAB, "slab") },
        BlockType { shape: Shape::Door, ..block(DOOR, "door") },
        BlockType { nature: Some(Nature::Passable), ..block(FERN, "fern") },
        BlockType { digging, ..block(ORE, "ore") },
        BlockType { health: Some(0), ..block(BEDROCK, "bedrock") },
        BlockType { nature: Some(Nature::Climbable), ..block(LADDER, "ladder") },
    ]);
    manifest
}

pub(crate) fn weapon_of(manifest: &mut Manifest, id: ItemId) -> &mut Weapon {
    manifest.items.iter_mut().find(|item| item.id == id).unwrap().weapon.as_mut().unwrap()
}

pub(crate) struct Range {
    pub(crate) stage: Stage,
    rules: Listening,
}

impl std::ops::Deref for Range {
    type Target = Stage;

    fn deref(&self) -> &Stage {
        &self.stage
    }
}

impl std::ops::DerefMut for Range {
    fn deref_mut(&mut self) -> &mut Stage {
        &mut self.stage
    }
}

impl Range {
    pub(crate) fn new() -> Self {
        Self::with(|_| {})
    }

    pub(crate) fn with(change: impl FnOnce(&mut Manifest)) -> Self {
        Self::on(Stage::new(), change)
    }

    /// Everyone who joins has one of each item, and ten bullets.
    pub(crate) fn on(mut stage: Stage, change: impl FnOnce(&mut Manifest)) -> Self {
        let (mut manifest, rules) = (manifest(), Listening::default());
        change(&mut manifest);
        stage.kit = [RIFLE, SABRE, MORTAR, PICK, WAND].map(|item| (item, 1)).into();
        stage.kit.extend([BULLET, SLAB.into(), DOOR.into(), FERN.into()].map(|item| (item, 10)));
        let game = Game { manifest: Arc::new(manifest), rules: Box::new(rules.clone()) };
        stage.zone.handle(stage.now, Event::Game(game));
        Self { stage, rules }
    }

    pub(crate) fn set_hook(&mut self, hook: Hook) {
        self.rules.0.lock().unwrap().hook = Some(hook);
    }

    pub(crate) fn heard(&self) -> Vec<Heard> {
        self.rules.0.lock().unwrap().heard.clone()
    }

    pub(crate) fn blows(&self) -> Vec<Blow> {
        self.heard()
            .into_iter()
            .filter_map(|it| if let Heard::Blow(blow) = it { Some(blow) } else { None })
            .collect()
    }

    /// Runs it as the hook of a message from the first actor, and waits for its effects.
    pub(crate) fn try_script<T: Send + 'static>(
        &mut self,
        order: impl FnOnce(&mut dyn Scene) -> HookResult<T> + Send + 'static,
    ) -> Result<T, Code> {
        let (sender, result) = std::sync::mpsc::channel();
        self.rules.0.lock().unwrap().order =
            Some(Box::new(move |scene| order(scene).map(|it| sender.send(it).unwrap())));
        self.ask(0, Request::Game { name: "order".into(), json: String::new() })
            .map(|()| result.recv().unwrap())
    }

    pub(crate) fn script<T: Send + 'static>(
        &mut self,
        order: impl FnOnce(&mut dyn Scene) -> HookResult<T> + Send + 'static,
    ) -> T {
        self.try_script(order).unwrap_or_else(|code| panic!("{code:?}: {:?}", self.faults))
    }

    pub(crate) fn fill(&mut self, min: BlockPos, max: BlockPos, block: Block) {
        self.script(move |scene| {
            let columns = (min.x..=max.x).flat_map(|x| (min.z..=max.z).map(move |z| (x, z)));
            let mut cells = columns.flat_map(|(x, z)| (min.y..=max.y).map(move |y| BlockPos::new(x, y, z)));
            cells.try_for_each(|cell| scene.set_block_for_zone(cell, block))
        });
    }

    pub(crate) fn block(&mut self, cell: BlockPos) -> Block {
        self.script(move |scene| scene.block(cell))
    }

    pub(crate) fn health(&self, actor: usize) -> u16 {
        self.actors[actor].you.health
    }

    pub(crate) fn count(&self, actor: usize, item: ItemId) -> u32 {
        self.bags[&PlayerId(actor as u64)].items.get(&item).copied().unwrap_or(0)
    }

    /// An input that holds the item and looks at the point.
    pub(crate) fn aiming(&self, actor: usize, item: ItemId, at: Position) -> Input {
        let eye = self.actors[actor].you.body.eye();
        let [dx, dy, dz] = [at.x - eye.x, at.y - eye.y, at.z - eye.z].map(|mm| mm as f64);
        let controls =
            Controls { yaw: Yaw::towards(dx, dz), pitch: Pitch::towards(dx, dy, dz), ..Controls::default() };
        Input { controls, held: Some(item.into()), ..Input::default() }
    }

    /// Fires once, and waits out the cooldown.
    pub(crate) fn fire(&mut self, actor: usize, item: ItemId, at: Position) {
        let input = Input { action: Some(ItemAction::Primary), ..self.aiming(actor, item, at) };
        self.send_input(actor, input);
        self.ticks(5);
    }

    pub(crate) fn chest(&self, actor: usize) -> Position {
        self.actors[actor].you.body.position.raised(1000)
    }

    pub(crate) fn uses_seen(&self, actor: usize) -> usize {
        self.actors[actor].news().filter(|it| matches!(it, ServerMessage::Used { .. })).count()
    }

    /// What the store has applied of the declared changes in an item's total.
    pub(crate) fn issued(&self, wanted: ItemId) -> i64 {
        let operations =
            self.commits.iter().flat_map(|commit| &commit.actions).flat_map(|action| &action.operations);
        operations
            .map(|it| {
                if let Operation::Issue { item, change } = *it {
                    change * i64::from(item == wanted)
                } else {
                    0
                }
            })
            .sum()
    }
}

pub(crate) fn above(cell: BlockPos, metres: i32) -> BlockPos {
    BlockPos { y: cell.y + metres, ..cell }
}

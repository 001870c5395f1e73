//! What `hexshard test` puts into a zone's scripts: it makes their runs repeatable, and reports what each hook did.

use std::sync::mpsc::Sender;

use hexshard_protocol::{EntityId, ItemId, UniqueId, ZoneId};
use hexshard_zone::Scene;
use mlua::{Lua, MultiValue, Table, Value};
use parking_lot::Mutex;

use super::call::{Call, Done, Maker, entity_of, text_of};
use super::faults::running_line;

/// Scripts that have one draw `math.random` from its seed, and have their time counted in steps.
pub struct Probe {
    zone: ZoneId,
    seed: i32,
    observations: Sender<(ZoneId, Observation)>,
    running: Mutex<HookRecord>,
}

pub enum Observation {
    Printed {
        file: String,
        line: u32,
        text: String,
    },
    /// One that has succeeded, and has some dealing. The store may still turn it down.
    Hook(HookRecord),
}

#[derive(Default)]
pub struct HookRecord {
    pub hook: &'static str,
    /// For a `result` that was granted: whose credits it concerns, and its key.
    pub granted: Option<(EntityId, String)>,
    pub dealings: Vec<Dealing>,
}

/// A call that changes how many items or credits there are.
pub struct Dealing {
    pub file: String,
    pub line: u32,
    pub kind: DealingKind,
}

pub enum DealingKind {
    Made(ItemId, u32),
    Destroyed(ItemId, u32),
    Charged { player: EntityId, key: String, credits: u64 },
    Paid(u64),
}

type Reader = fn(&mut Call<'_>) -> Done<Vec<DealingKind>>;

fn reader_of(function: &str) -> Option<Reader> {
    Some(match function {
        "give" => |call| call.entity().and_then(|_| Ok(vec![DealingKind::Made(call.item()?, call.count()?)])),
        "take" => {
            |call| call.entity().and_then(|_| Ok(vec![DealingKind::Destroyed(call.item()?, call.count()?)]))
        }
        "take_unique" => |call| {
            let (holder, id) = (call.entity()?, UniqueId(call.count()?));
            let taken = call.scene.uniques(holder, None)?.into_iter().filter(|unique| unique.id == id);
            Ok(taken.map(|unique| DealingKind::Destroyed(unique.item, 1)).collect())
        },
        "despawn" => |call| {
            let thing = call.entity()?;
            Ok(call
                .scene
                .items(thing)?
                .into_iter()
                .map(|(item, count)| DealingKind::Destroyed(item, count))
                .collect())
        },
        "charge" => |call| {
            Ok(vec![DealingKind::Charged {
                player: call.entity()?,
                key: call.text()?,
                credits: call.count()?,
            }])
        },
        "pay" => |call| {
            let (_key, _player) = (call.text()?, call.whole()?);
            Ok(vec![DealingKind::Paid(call.count()?)])
        },
        _ => return None,
    })
}

fn granted_in(result: &Table) -> Option<(EntityId, String)> {
    let field = |name: &str| result.raw_get::<Value>(name).ok();
    field("ok")?.as_boolean().filter(|&ok| ok)?;
    Some((entity_of(&field("player")?)?, text_of(&field("key")?)?))
}

impl Probe {
    pub fn new(zone: ZoneId, seed: i32, observations: Sender<(ZoneId, Observation)>) -> Self {
        Self { zone, seed, observations, running: Mutex::default() }
    }

    pub(super) fn seed_randomness(&self, lua: &Lua) -> mlua::Result<()> {
        lua.globals().raw_get::<Table>("math")?.raw_get::<mlua::Function>("randomseed")?.call(self.seed)
    }

    pub(super) fn begin_hook(&self, hook: &'static str, arguments: &[Value]) {
        let result = arguments.first().and_then(Value::as_table).filter(|_| hook == "result");
        *self.running.lock() =
            HookRecord { hook, granted: result.and_then(granted_in), dealings: Vec::new() };
    }

    /// Before the call, while what it destroys is still there. A call that then fails takes its hook with it.
    pub(super) fn note_call(
        &self,
        scene: &mut dyn Scene,
        make: Maker<'_>,
        name: &'static str,
        arguments: &MultiValue,
    ) {
        let Some(read) = reader_of(name) else { return };
        let kinds = read(&mut Call { scene, make, name, arguments: arguments.clone() }).unwrap_or_default();
        let (file, line) = running_line(make.lua).unwrap_or_default();
        let dealing = |kind| Dealing { file: file.clone(), line: line as u32, kind };
        self.running.lock().dealings.extend(kinds.into_iter().map(dealing));
    }

    pub(super) fn end_hook(&self, has_succeeded: bool) {
        let record = std::mem::take(&mut *self.running.lock());
        if has_succeeded && !record.dealings.is_empty() {
            self.report(Observation::Hook(record));
        }
    }

    pub(super) fn report(&self, observation: Observation) {
        // Nobody listens once the test is over.
        self.observations.send((self.zone, observation)).ok();
    }
}

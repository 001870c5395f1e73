//! One zone's Luau state: what it is given, what it is denied, and running a function in it under the budget.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use hexshard_protocol::api::{GameBundle, Manifest, ScriptFault};
use hexshard_zone::{HookError, HookResult, Scene};
use mlua::{Error, Function, Lua, LuaOptions, LuaString, MultiValue, StdLib, Table, Value, VmState};
use parking_lot::Mutex;

use super::budget::{Budget, Watch};
use super::call::{Call, Maker, Stop, text_of, words_of_thrown};
use super::faults::{fault, fault_here, words_of};
use super::json::to_lua;
use super::modules::{MAIN, Modules};
use super::probe::{Observation, Probe};
use super::{api, builtins};
use crate::suggestion::suggestion;

pub const HOOKS: [&str; 30] = [
    "wake",
    "sleep",
    "tick",
    "join",
    "leave",
    "spawn_point",
    "build",
    "remove",
    "give",
    "travel",
    "damage",
    "death",
    "use",
    "impact",
    "shatter",
    "open",
    "arrived",
    "blocked",
    "chat",
    "interact",
    "message",
    "ui",
    "rescue",
    "crossing",
    "timer",
    "shipment",
    "result",
    "world_changed",
    "eviction",
    "migrate",
];
/// What Luau or its binding offers that would reach outside, or slow all else down.
const DENIED: [&str; 7] =
    ["collectgarbage", "debug", "getfenv", "loadstring", "newproxy", "require", "setfenv"];
/// What a script can look across a border by, with no player near to have the neighbour's entities sent.
const ACROSS_BORDERS: [&str; 3] = ["across_borders", "raycast", "walk_to"];
const LOADING_TIMES: u32 = 10;
const MAX_PRINTS: u32 = 20;
const MAX_PRINT_CHARS: usize = 1000;
/// All that Luau says when an allocation fails.
const NO_MEMORY: &str = "not enough memory";

/// All of a game that its sandboxes share.
pub(super) struct Source {
    pub(super) manifest: Manifest,
    settings: serde_json::Value,
    modules: Modules,
    /// Whether any script names one of [`ACROSS_BORDERS`].
    looks_across_borders: bool,
}

impl Source {
    pub(super) fn compile(bundle: &GameBundle) -> Result<Self, ScriptFault> {
        let settings = Some(bundle.settings.0.clone())
            .filter(|it| !it.is_null())
            .unwrap_or_else(|| serde_json::json!({}));
        let looks_across_borders =
            bundle.scripts.values().any(|script| ACROSS_BORDERS.iter().any(|name| script.contains(name)));
        let modules = Modules::compile(&bundle.scripts)?;
        Ok(Self { manifest: bundle.manifest.clone(), settings, modules, looks_across_borders })
    }
}

/// What the host's functions note during one run.
#[derive(Default)]
struct Notes {
    /// The first refusal or failure of the host's. It stands even if the script catches it, as the call that
    /// raised it may have been half done.
    error: Option<HookError>,
    /// Where the error that ended the run was thrown.
    thrown: Option<ScriptFault>,
    /// That error was text of the script's own, which may be a player's.
    has_thrown_text: bool,
    prints: u32,
}

/// How a run went wrong.
pub(super) enum Ending {
    Hook(HookError),
    OutOfTime(ScriptFault),
    OutOfMemory(ScriptFault),
}

pub(super) struct Sandbox {
    lua: Lua,
    source: Arc<Source>,
    budget: Budget,
    probe: Option<Arc<Probe>>,
    watch: Arc<Watch>,
    notes: Arc<Mutex<Notes>>,
    run: Function,
    wrap: Function,
    hooks: BTreeMap<String, Function>,
}

impl Sandbox {
    pub(super) fn open(
        source: Arc<Source>,
        budget: Budget,
        probe: Option<Arc<Probe>>,
    ) -> Result<Self, ScriptFault> {
        let failed = |error: Error| fault(MAIN, 0, &words_of(&error));
        let (mut sandbox, hooks) = Self::build(source, budget, probe).map_err(failed)?;
        if let Some(main) = sandbox.source.modules.main(&sandbox.lua).map_err(failed)? {
            sandbox.run(None, &main, MultiValue::new(), budget.time * LOADING_TIMES).map_err(|ending| {
                match ending {
                    Ending::Hook(HookError::Refused(refusal)) => fault(MAIN, 0, &refusal.message),
                    Ending::Hook(HookError::Failed(fault))
                    | Ending::OutOfTime(fault)
                    | Ending::OutOfMemory(fault) => fault,
                    Ending::Hook(other) => fault(MAIN, 0, &other.to_string()),
                }
            })?;
        }
        // Loading is no hook's time.
        sandbox.watch.take_counted();
        hooks.set_readonly(true);
        sandbox.hooks = hooks.pairs().collect::<mlua::Result<_>>().map_err(failed)?;
        Ok(sandbox)
    }

    fn build(source: Arc<Source>, budget: Budget, probe: Option<Arc<Probe>>) -> mlua::Result<(Self, Table)> {
        let libraries = StdLib::TABLE
            | StdLib::STRING
            | StdLib::UTF8
            | StdLib::BIT
            | StdLib::MATH
            | StdLib::BUFFER
            | StdLib::VECTOR
            | StdLib::DEBUG;
        let lua = Lua::new_with(libraries, LuaOptions::new())?;
        let (watch, notes) = (Arc::new(Watch::new(probe.is_some())), Arc::<Mutex<Notes>>::default());
        if let Some(probe) = &probe {
            probe.seed_randomness(&lua)?;
        }
        builtins::replace(&lua, &source.modules.builtins(&lua)?, &watch)?;
        let runtime: Table =
            source.modules.runtime(&lua)?.call(host_table(&lua, &source, &notes, probe.clone())?)?;

        let globals = lua.globals();
        DENIED.into_iter().try_for_each(|name| globals.raw_remove(name))?;
        globals.raw_set("require", runtime.raw_get::<Function>("require")?)?;
        globals.raw_set("print", runtime.raw_get::<Function>("print")?)?;
        lua.sandbox(true)?;
        lua.set_memory_limit(budget.memory_bytes)?;
        let (watching, noting) = (watch.clone(), notes.clone());
        lua.set_interrupt(move |lua| {
            if !watching.has_overrun() {
                return Ok(VmState::Continue);
            }
            noting.lock().error.get_or_insert_with(|| HookError::Failed(fault_here(lua, "")));
            Err(Error::runtime("out of time"))
        });

        let (run, wrap, hooks) =
            (runtime.raw_get("run")?, runtime.raw_get("entity")?, runtime.raw_get("hooks")?);
        Ok((Self { lua, source, budget, probe, watch, notes, run, wrap, hooks: BTreeMap::new() }, hooks))
    }

    pub(super) fn reopened(&self) -> Result<Self, ScriptFault> {
        Self::open(self.source.clone(), self.budget, self.probe.clone())
    }

    pub(super) fn probe(&self) -> Option<&Probe> {
        self.probe.as_deref()
    }

    /// With a probe: the time of the hooks since this was last called, by their steps.
    pub(super) fn take_counted_time(&self) -> Option<Duration> {
        self.watch.take_counted()
    }

    pub(super) fn looks_across_borders(&self) -> bool {
        self.source.looks_across_borders
    }

    pub(super) fn hook(&self, name: &str) -> Option<&Function> {
        self.hooks.get(name)
    }

    pub(super) fn maker(&self) -> Maker<'_> {
        Maker { lua: &self.lua, manifest: &self.source.manifest, wrap: &self.wrap }
    }

    pub(super) fn run_hook(
        &self,
        scene: Option<&mut dyn Scene>,
        hook: &Function,
        arguments: MultiValue,
    ) -> Result<Value, Ending> {
        self.run(scene, hook, arguments, self.budget.time)
    }

    fn run(
        &self,
        scene: Option<&mut dyn Scene>,
        function: &Function,
        arguments: MultiValue,
        time: Duration,
    ) -> Result<Value, Ending> {
        self.watch.start(time);
        let returned = self.lua.scope(|scope| {
            let native = scene.map(|scene| {
                scope.create_function_mut(move |lua, (number, arguments)| {
                    self.call(&mut *scene, number, arguments).map_err(|error| self.raise(lua, error))
                })
            });
            self.run.call::<(bool, Value)>((native.transpose()?, function, arguments))
        });
        let (overran, Notes { error, thrown, has_thrown_text, .. }) =
            (self.watch.stop(), std::mem::take(&mut *self.notes.lock()));
        let begins = || {
            let about = function.info();
            fault(&about.short_src.unwrap_or_default(), about.line_defined.unwrap_or(0), "")
        };
        let fault = match (error, returned) {
            (None, Ok((true, value))) if overran.is_none() => return Ok(value),
            (Some(HookError::Refused(refusal)), _) if overran.is_none() => {
                return Err(Ending::Hook(HookError::Refused(refusal)));
            }
            (Some(HookError::Failed(fault)), _) => fault,
            (_, Ok((_, value))) => {
                thrown.unwrap_or_else(|| ScriptFault { message: words_of_thrown(&value), ..begins() })
            }
            (_, Err(error)) => ScriptFault { message: words_of(&error), ..begins() },
        };
        let fault =
            if fault.file.is_empty() { ScriptFault { message: fault.message, ..begins() } } else { fault };
        Err(match overran {
            Some(time) => {
                let message = format!(
                    "the script ran for over {time:?}: look for an endless loop, or spread the work with a timer"
                );
                Ending::OutOfTime(ScriptFault { message, ..fault })
            }
            None if fault.message == NO_MEMORY && !has_thrown_text => {
                let message = format!(
                    "the scripts have used up their {} MiB of memory",
                    self.budget.memory_bytes >> 20
                );
                Ending::OutOfMemory(ScriptFault { message, ..fault })
            }
            None => Ending::Hook(HookError::Failed(fault)),
        })
    }

    fn call(&self, scene: &mut dyn Scene, number: usize, arguments: MultiValue) -> HookResult<Value> {
        let (name, function) =
            api::numbered(number).ok_or_else(|| HookError::fail("the host has no such function"))?;
        self.watch.count_host_call();
        if let Some(probe) = &self.probe {
            probe.note_call(scene, self.maker(), name, &arguments);
        }
        function(&mut Call { scene, make: self.maker(), name, arguments }).map_err(|Stop(error)| error)
    }

    fn raise(&self, lua: &Lua, error: HookError) -> Error {
        let (text, error) = match error {
            HookError::Failed(ScriptFault { message, .. }) => {
                (message.clone(), HookError::Failed(fault_here(lua, &message)))
            }
            HookError::Refused(refusal) => (refusal.message.clone(), HookError::Refused(refusal)),
            other => (other.to_string(), other),
        };
        self.notes.lock().error.get_or_insert(error);
        Error::runtime(text)
    }
}

/// What `luau/runtime.luau` is given.
fn host_table(
    lua: &Lua,
    source: &Arc<Source>,
    notes: &Arc<Mutex<Notes>>,
    probe: Option<Arc<Probe>>,
) -> mlua::Result<Table> {
    let host = lua.create_table()?;
    for (group, (name, functions)) in api::GROUPS.into_iter().enumerate() {
        let numbers =
            functions.iter().enumerate().map(|(place, &(name, _))| (name, api::number(group, place)));
        host.raw_set(name, lua.create_table_from(numbers)?)?;
    }
    host.raw_set("hooks", lua.create_table_from(HOOKS.map(|name| (name, 0)))?)?;
    host.raw_set("settings", to_lua(lua, &source.settings)?)?;
    let mut factions: Vec<_> =
        source.manifest.factions.iter().map(|faction| (faction.id, faction.name.as_str())).collect();
    factions.sort_unstable();
    host.raw_set("factions", lua.create_sequence_from(factions.into_iter().map(|(_, name)| name))?)?;

    let unknown =
        |_: &Lua, (what, name, known): (String, Value, BTreeMap<String, Value>)| -> mlua::Result<()> {
            let name: String = text_of(&name).unwrap_or_default().chars().take(64).collect();
            Err(Error::runtime(format!(
                "{what} has no `{name}`: {}",
                suggestion(&name, known.keys().map(String::as_str))
            )))
        };
    host.raw_set("unknown", lua.create_function(unknown)?)?;
    host.raw_set("log", log_function(lua, notes.clone(), probe)?)?;
    let notes = notes.clone();
    let locate = move |lua: &Lua, thrown: Value| {
        let fault = fault_here(lua, &words_of_thrown(&thrown));
        // `error` and `assert` put a place before their text, and a failed allocation has none.
        let is_own = text_of(&thrown).is_some_and(|text| !text.starts_with(NO_MEMORY));
        let mut notes = notes.lock();
        (notes.thrown, notes.has_thrown_text) = (Some(fault), is_own);
        Ok(())
    };
    host.raw_set("locate", lua.create_function(locate)?)?;
    let modules = source.modules.clone();
    let find = move |lua: &Lua, (path, loaded): (LuaString, Table)| modules.find(lua, &path, &loaded);
    host.raw_set("find", lua.create_function(find)?)?;
    Ok(host)
}

fn log_function(lua: &Lua, notes: Arc<Mutex<Notes>>, probe: Option<Arc<Probe>>) -> mlua::Result<Function> {
    lua.create_function(move |lua, values: MultiValue| {
        let prints = {
            let mut notes = notes.lock();
            notes.prints += 1;
            notes.prints
        };
        if prints <= MAX_PRINTS {
            let (text, ScriptFault { file, line, .. }) = (line_of(&values)?, fault_here(lua, ""));
            match &probe {
                Some(probe) => probe.report(Observation::Printed { file, line, text }),
                None => tracing::info!(?file, line, ?text, "a script printed"),
            }
        }
        Ok(())
    })
}

/// Cuts each value before copying it, as the budget does not count the host's memory.
fn line_of(values: &MultiValue) -> mlua::Result<String> {
    let cut =
        |text: &[u8]| String::from_utf8_lossy(&text[..text.len().min(4 * MAX_PRINT_CHARS)]).into_owned();
    let word = |value: &Value| match value {
        Value::String(text) => Ok(cut(&text.as_bytes())),
        other => other.to_string().map(|text| cut(text.as_bytes())),
    };
    let words = values.iter().map(word).collect::<mlua::Result<Vec<_>>>()?;
    Ok(words.join(" ").chars().take(MAX_PRINT_CHARS).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn print_looks_at_no_more_than_it_can_show() {
        let lua = Lua::new();
        let line = |source: &str| line_of(&lua.load(source).eval::<MultiValue>().unwrap()).unwrap();
        assert_eq!(line("return 'a', 2, true"), "a 2 true");
        let flood = "local values = table.create(100, string.rep('é', 100000))
            return table.unpack(values)";
        assert_eq!(line(flood), "é".repeat(MAX_PRINT_CHARS));
    }
}

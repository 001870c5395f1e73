//! The Luau state of one test: its files, its limits, and its way to the stage.

use std::cell::RefCell;
use std::sync::Arc;
use std::time::Duration;

use cpu_time::ThreadTime;
use hexshard_rules::testing::{data_from_luau, data_to_luau, suggest};
use mlua::chunk::ChunkMode;
use mlua::{Error, Function, Lua, LuaOptions, MultiValue, StdLib, Table, Value, VmState};
use parking_lot::Mutex;
use serde_json::{Value as Json, json};

use crate::api;
use crate::failure::{Failure, Place, Stop};
use crate::files::{TestFiles, compile};
use crate::stage::Stage;

const RUNTIME: &str = "hexshard-test";
const DENIED: [&str; 7] =
    ["collectgarbage", "debug", "getfenv", "loadstring", "newproxy", "require", "setfenv"];
const MEMORY_BYTES: usize = 256 << 20;
/// A step is a function call or a turn of a loop. A test has this many with no game time passing.
const MAX_STEPS: u64 = 5_000_000;
const STEPS_OF_A_CALL: u64 = 20;
/// One step can take long, so there is a limit on their CPU time too, which is read this often.
const MAX_STILL_CPU: Duration = Duration::from_secs(30);
const READ_CLOCK_EVERY: u64 = 1024;
const MAX_FRAMES: usize = 64;
const MAX_PLACES: usize = 6;
const MAX_MESSAGE_CHARS: usize = 4000;

/// Ends a test that goes on while the game's time stands still. The stage ends one that waits for ever.
struct Watch {
    steps: u64,
    cpu_began: Duration,
    /// It stands even if the test catches the error.
    failure: Option<Failure>,
}

impl Watch {
    fn restart(&mut self) {
        (self.steps, self.cpu_began) = (0, Duration::MAX);
    }

    fn is_over(&mut self, steps: u64) -> bool {
        let reads_clock = (self.steps + steps) / READ_CLOCK_EVERY > self.steps / READ_CLOCK_EVERY;
        self.steps += steps;
        let is_slow = reads_clock && {
            let now = ThreadTime::now().as_duration();
            self.cpu_began = self.cpu_began.min(now);
            now - self.cpu_began > MAX_STILL_CPU
        };
        is_slow || self.steps > MAX_STEPS
    }

    /// Keeps the first, and gives the error that unwinds the test.
    fn fail(&mut self, lua: &Lua, mut failure: Failure) -> Error {
        if self.failure.is_none() {
            failure.places.extend(running_places(lua));
            self.failure = Some(failure);
        }
        Error::runtime("the test has failed")
    }
}

/// The lines of test files that are running, innermost first.
fn running_places(lua: &Lua) -> Vec<Place> {
    let frames = (0..MAX_FRAMES).map_while(|level| {
        lua.inspect_stack(level, |frame| {
            let source = frame.source().source?;
            let file = source.strip_prefix('=').filter(|file| *file != RUNTIME)?;
            Some(Place { file: file.into(), line: frame.current_line().filter(|&line| line > 0)? as u32 })
        })
    });
    let mut places = Vec::from_iter(frames.flatten());
    places.dedup();
    places.truncate(MAX_PLACES);
    places
}

fn load(lua: &Lua, file: &str, bytecode: &[u8]) -> mlua::Result<Function> {
    lua.load(bytecode).set_name(format!("={file}")).set_mode(ChunkMode::Binary).into_function()
}

fn words_of(error: &Error) -> String {
    match error {
        Error::CallbackError { cause, .. } => words_of(cause),
        Error::RuntimeError(text) | Error::MemoryError(text) => {
            text.lines().next().unwrap_or_default().into()
        }
        other => other.to_string(),
    }
}

/// The bytecode of the runtime and of the tests.
pub(crate) struct Code {
    assertions: Vec<u8>,
    library: Vec<u8>,
    runner: Vec<u8>,
    files: TestFiles,
}

impl Code {
    pub(crate) fn new(files: TestFiles) -> Self {
        let own = |source| compile(RUNTIME, source).expect("the runtime compiles");
        Self {
            assertions: own(include_str!("../luau/assertions.luau")),
            library: own(include_str!("../luau/library.luau")),
            runner: own(include_str!("../luau/runner.luau")),
            files,
        }
    }

    pub(crate) fn files(&self) -> &TestFiles {
        &self.files
    }

    /// Calls one of the functions that `luau/runner.luau` returns, in a new state.
    pub(crate) fn run(&self, stage: &mut Stage, entry: &str, argument: &Json) -> Result<Json, Failure> {
        let watch = Arc::new(Mutex::new(Watch { steps: 0, cpu_began: Duration::MAX, failure: None }));
        let returned = self.enter(stage, &watch, entry, argument);
        let failure = watch.lock().failure.take();
        match (failure, returned) {
            (Some(failure), _) => Err(failure),
            (None, Ok(value)) => Ok(value),
            (None, Err(error)) => Err(Failure::new(words_of(&error))),
        }
    }

    fn enter(
        &self,
        stage: &mut Stage,
        watch: &Arc<Mutex<Watch>>,
        entry: &str,
        argument: &Json,
    ) -> mlua::Result<Json> {
        let libraries = StdLib::TABLE
            | StdLib::STRING
            | StdLib::UTF8
            | StdLib::BIT
            | StdLib::MATH
            | StdLib::BUFFER
            | StdLib::VECTOR;
        let lua = Lua::new_with(libraries, LuaOptions::new())?;
        let (seed, settings) = (stage.seed() as i32, stage.game().settings().clone());
        let facts = json!({ "functions": api::catalogue(), "settings": settings, "seed": seed });
        let stage = RefCell::new(stage);
        lua.scope(|scope| {
            let Value::Table(host) = data_to_luau(&lua, &facts)? else {
                unreachable!("an object is a table")
            };
            host.set(
                "call",
                scope.create_function(|lua, (name, arguments): (String, MultiValue)| {
                    call(lua, &mut stage.borrow_mut(), watch, &name, &arguments)
                })?,
            )?;
            host.set(
                "fail",
                scope.create_function(|lua, message: mlua::LuaString| {
                    let message = message.to_string_lossy();
                    Err::<(), _>(
                        watch.lock().fail(lua, Failure::new(format!("{message:.MAX_MESSAGE_CHARS$}"))),
                    )
                })?,
            )?;
            host.set(
                "find",
                scope.create_function(|lua, path: String| {
                    let from =
                        running_places(lua).into_iter().next().map(|place| place.file).unwrap_or_default();
                    self.files.resolve(&from, &path).map_err(|why| watch.lock().fail(lua, Failure::new(why)))
                })?,
            )?;
            host.set(
                "load",
                scope.create_function(|lua, file: String| {
                    self.files.bytecode(&file).map(|bytecode| load(lua, &file, bytecode)).transpose()
                })?,
            )?;
            host.set(
                "place",
                lua.create_function(|lua, ()| {
                    Ok(running_places(lua).pop().map(|place| (place.file, place.line)).unwrap_or_default())
                })?,
            )?;
            host.set(
                "suggest",
                lua.create_function(|_, (given, known): (String, Vec<String>)| {
                    Ok(suggest(&given, known.iter().map(String::as_str)))
                })?,
            )?;
            host.set("assertions", load(&lua, RUNTIME, &self.assertions)?.call::<Table>(())?)?;
            let library: Table = load(&lua, RUNTIME, &self.library)?.call(&host)?;
            let runner: Table = load(&lua, RUNTIME, &self.runner)?.call((host, library))?;
            confine(&lua, &runner, watch.clone())?;
            let returned = runner.get::<Function>(entry)?.call(data_to_luau(&lua, argument)?)?;
            data_from_luau(&returned).map_err(Error::runtime)
        })
    }
}

fn confine(lua: &Lua, runner: &Table, watch: Arc<Mutex<Watch>>) -> mlua::Result<()> {
    let globals = lua.globals();
    DENIED.into_iter().try_for_each(|name| globals.raw_remove(name))?;
    for name in ["require", "print"] {
        globals.raw_set(name, runner.raw_get::<Function>(name)?)?;
    }
    lua.sandbox(true)?;
    lua.set_memory_limit(MEMORY_BYTES)?;
    lua.set_interrupt(move |lua| {
        let mut watch = watch.lock();
        if watch.failure.is_none() && !watch.is_over(1) {
            return Ok(VmState::Continue);
        }
        let message = "the test runs on and on while no game time passes: look for an endless loop, or one that needs a `test.wait`";
        Err(watch.fail(lua, Failure::new(message)))
    });
    Ok(())
}

/// Gives the result, or else nil and the setback that Luau's side is to throw.
fn call(
    lua: &Lua,
    stage: &mut Stage,
    watch: &Mutex<Watch>,
    name: &str,
    arguments: &MultiValue,
) -> mlua::Result<(Value, Value)> {
    let before = stage.cluster().now();
    let arguments = arguments.iter().map(data_from_luau).collect::<Result<_, _>>();
    let arguments = arguments.map_err(|why| Stop::from(format!("`{name}` cannot take that: {why}")));
    let result = arguments.and_then(|arguments| api::call(stage, name, arguments));
    let mut watch = watch.lock();
    if stage.cluster().now() > before {
        watch.restart();
    }
    watch.steps += STEPS_OF_A_CALL;
    let setback = match result {
        Ok(value) => {
            drop(watch);
            return Ok((data_to_luau(lua, &value)?, Value::Nil));
        }
        Err(Stop::Failed(failure)) => return Err(watch.fail(lua, failure)),
        Err(Stop::Refused { what, refusal }) => api::describe_refusal(&what, &refusal),
        Err(Stop::Hindered(message)) => json!({ "message": message }),
    };
    drop(watch);
    Ok((Value::Nil, data_to_luau(lua, &setback)?))
}

//! A game's scripts as bytecode, and the `require` that finds them. It never looks at a disk.

use std::collections::BTreeMap;
use std::sync::Arc;

use hexshard_protocol::api::ScriptFault;
use mlua::chunk::{ChunkMode, Compiler};
use mlua::{Error, Function, Lua, LuaString, Table, Value};

use super::builtins::NEVER_INLINED;
use super::faults::{RUNTIME, fault, running_line, split_place, words_of};
use crate::pasted::pasted_into_luau;
use crate::suggestion::suggestion;

pub(super) const MAIN: &str = "scripts/main.luau";
const MAX_PATH_BYTES: usize = 1024;

#[derive(Clone)]
pub(super) struct Modules {
    builtins: Arc<[u8]>,
    runtime: Arc<[u8]>,
    scripts: Arc<BTreeMap<String, Vec<u8>>>,
}

fn compile(file: &str, source: &str) -> Result<Vec<u8>, ScriptFault> {
    let source = source.strip_prefix('\u{feff}').unwrap_or(source);
    Compiler::new().set_disabled_builtins(NEVER_INLINED).compile(source).map_err(|error| {
        let text = format!(":{}", words_of(&error));
        let (_, line, message) = split_place(&text).unwrap_or(("", 0, &text[1..]));
        let pasted = source.lines().nth(line.wrapping_sub(1)).and_then(|it| pasted_into_luau(it, message));
        fault(file, line, pasted.as_deref().unwrap_or(message))
    })
}

/// The file that `path` names from inside `from`.
fn resolve(from: &str, path: &str) -> Option<String> {
    let mut parts: Vec<_> = from.split('/').collect();
    parts.pop();
    for part in path.split('/') {
        match part {
            "." => {}
            ".." => drop(parts.pop()?),
            name => parts.push(name),
        }
    }
    (path.starts_with("./") || path.starts_with("../")).then(|| parts.join("/"))
}

impl Modules {
    pub(super) fn compile(sources: &BTreeMap<String, String>) -> Result<Self, ScriptFault> {
        let scripts = sources.iter().map(|(file, source)| Ok((file.clone(), compile(file, source)?)));
        Ok(Self {
            builtins: compile(RUNTIME, include_str!("../../luau/builtins.luau"))?.into(),
            runtime: compile(RUNTIME, include_str!("../../luau/runtime.luau"))?.into(),
            scripts: Arc::new(scripts.collect::<Result<_, ScriptFault>>()?),
        })
    }

    fn load(lua: &Lua, file: &str, bytecode: &[u8]) -> mlua::Result<Function> {
        lua.load(bytecode).set_name(format!("={file}")).set_mode(ChunkMode::Binary).into_function()
    }

    pub(super) fn builtins(&self, lua: &Lua) -> mlua::Result<Function> {
        Self::load(lua, RUNTIME, &self.builtins)
    }

    pub(super) fn runtime(&self, lua: &Lua) -> mlua::Result<Function> {
        Self::load(lua, RUNTIME, &self.runtime)
    }

    pub(super) fn main(&self, lua: &Lua) -> mlua::Result<Option<Function>> {
        self.scripts.get(MAIN).map(|bytecode| Self::load(lua, MAIN, bytecode)).transpose()
    }

    /// Gives a script's name, and its code unless `loaded` has that name. The caller runs it, so that an
    /// error in it finds the stack as it was.
    pub(super) fn find(
        &self,
        lua: &Lua,
        path: &LuaString,
        loaded: &Table,
    ) -> mlua::Result<(String, Option<Function>)> {
        if path.as_bytes().len() > MAX_PATH_BYTES {
            return Err(Error::runtime(format!("`require` takes a path of up to {MAX_PATH_BYTES} bytes")));
        }
        let path = &path.to_string_lossy();
        let stem = |file: &'_ str| file.rsplit_once('.').map_or(file, |(stem, _)| stem).to_owned();
        let from = running_line(lua).map_or(MAIN.into(), |(file, _)| file);
        let wanted = resolve(&from, path).ok_or_else(|| {
            Error::runtime(format!(
                "`require` takes \"@hexshard\" or a script of this game, as in \"./{}\"",
                stem(path)
            ))
        })?;
        let Some((file, bytecode)) =
            self.scripts.iter().find(|(file, _)| stem(file) == wanted || **file == wanted)
        else {
            let known: Vec<_> = self.scripts.keys().map(|file| stem(file)).collect();
            let hint = suggestion(&wanted, known.iter().map(String::as_str));
            return Err(Error::runtime(format!("the game has no script {wanted}: {hint}")));
        };
        let is_new = loaded.raw_get::<Value>(file.as_str())?.is_nil();
        Ok((file.clone(), is_new.then(|| Self::load(lua, file, bytecode)).transpose()?))
    }
}

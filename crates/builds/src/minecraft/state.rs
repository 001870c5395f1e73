//! A block state: a name, and the few properties that bear on a shape.

use std::collections::BTreeMap;

use super::names::old_names;
use crate::error::BuildError;

/// In all of a file's palettes together.
const MAX_LISTED: usize = 1 << 17;
const MAX_NAME_CHARS: usize = 64;
/// No block has this many, so the rest can be passed over.
const MAX_PROPERTIES: usize = 16;
/// In the order of a shaped block's variants.
const SIDES: [&str; 4] = ["east", "south", "west", "north"];

#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct State {
    /// As Minecraft 1.13 and later have it, with a namespace only if it is a mod's.
    pub(super) name: String,
    /// Quarter turns from +x towards +z.
    pub(super) facing: u16,
    pub(super) half: Half,
    pub(super) is_open: bool,
    pub(super) is_lying: bool,
    pub(super) is_waterlogged: bool,
    /// Of snow, in eighths of a cell.
    pub(super) layers: u8,
    /// Whether it joins a neighbour along x, and along z. `None` if the file does not say.
    pub(super) joins: Option<[bool; 2]>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Half {
    #[default]
    Lower,
    Upper,
    /// Two slabs in one cell.
    Both,
}

/// A state as a file spells it, gathered piece by piece.
#[derive(Default)]
pub(super) struct Spelling {
    name: String,
    properties: BTreeMap<String, String>,
}

/// Names reach terminals and pages, in an import's report.
pub(super) fn printable(text: &str) -> String {
    text.chars().take(MAX_NAME_CHARS).map(|it| if it.is_ascii_graphic() { it } else { '?' }).collect()
}

impl Spelling {
    /// Reads such as `minecraft:oak_stairs[facing=east,half=top]`.
    pub(super) fn parse(text: &str) -> Self {
        let (name, properties) = text.split_once('[').unwrap_or((text, ""));
        let mut spelling = Self::default();
        spelling.set_name(name);
        for (key, value) in properties.trim_end_matches(']').split(',').filter_map(|it| it.split_once('=')) {
            spelling.set(key, value);
        }
        spelling
    }

    /// Takes a text from within a compound of `Name` and `Properties`.
    pub(super) fn note(&mut self, path: &[&str], text: &str) {
        match path {
            ["Name"] => self.set_name(text),
            ["Properties", key] => self.set(key, text),
            _ => {}
        }
    }

    fn set_name(&mut self, name: &str) {
        self.name = printable(name.strip_prefix("minecraft:").unwrap_or(name));
    }

    fn set(&mut self, key: &str, value: &str) {
        if self.properties.len() < MAX_PROPERTIES {
            self.properties.insert(printable(key), printable(value));
        }
    }

    fn state(&self) -> State {
        let get = |key: &str| self.properties.get(key).map(String::as_str);
        let joins = |side: &str| get(side).is_some_and(|value| matches!(value, "true" | "low" | "tall"));
        // Until 1.12 every side was saved as `false`, whatever it joined. A wall that stands alone now has `none`.
        let joined = [joins("east") || joins("west"), joins("north") || joins("south")];
        let half = match (get("type"), get("half")) {
            _ if self.name.contains("double_") && self.name.contains("slab") => Half::Both,
            (Some("double"), _) => Half::Both,
            (Some("top"), _) | (_, Some("top" | "upper")) => Half::Upper,
            _ => Half::Lower,
        };
        State {
            name: old_names::renamed(&self.name, get).unwrap_or_else(|| self.name.clone()),
            facing: SIDES.iter().position(|&side| get("facing") == Some(side)).unwrap_or(0) as u16,
            half,
            is_open: get("open") == Some("true"),
            is_lying: matches!(get("axis"), Some("x" | "z")),
            is_waterlogged: get("waterlogged") == Some("true"),
            layers: get("layers").and_then(|layers| layers.parse().ok()).unwrap_or(1),
            joins: get("east").filter(|&east| east != "false" || joined != [false; 2]).map(|_| joined),
        }
    }
}

/// A state's place among the distinct states of one file.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct StateId(u32);

impl StateId {
    pub(super) fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Default)]
pub(super) struct States {
    ids: BTreeMap<State, StateId>,
    listed: usize,
}

impl States {
    pub(super) fn add(&mut self, spelling: &Spelling) -> Result<StateId, BuildError> {
        self.listed += 1;
        if self.listed > MAX_LISTED {
            return Err(BuildError::Damaged("its palette is far too long"));
        }
        if spelling.name.is_empty() {
            return Err(BuildError::Damaged("a block in its palette has no name"));
        }
        let next = StateId(self.ids.len() as u32);
        Ok(*self.ids.entry(spelling.state()).or_insert(next))
    }

    /// In the order of their ids.
    pub(super) fn into_list(self) -> Vec<State> {
        let mut states = Vec::from_iter(self.ids);
        states.sort_unstable_by_key(|&(_, id)| id);
        states.into_iter().map(|(state, _)| state).collect()
    }
}

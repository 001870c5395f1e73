//! One revision of the game, with the ids that it and all before it have given out.

use std::collections::{BTreeMap, BTreeSet};

use hexshard_builds::Palette;
use hexshard_protocol::api::{GameBundle, Manifest};
use hexshard_world::Block;
use serde::{Deserialize, Serialize};

/// Each of these has its own range of ids.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum IdKind {
    Item,
    Kind,
    Faction,
    Property,
}

impl std::fmt::Display for IdKind {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Item => "block or item",
            Self::Kind => "kind",
            Self::Faction => "faction",
            Self::Property => "property",
        })
    }
}

pub(crate) fn ids_of(manifest: &Manifest) -> impl Iterator<Item = (IdKind, u16, &str)> {
    let items = manifest.item_names().map(|(id, name)| (IdKind::Item, id.0, name));
    let kinds = manifest.kinds.iter().map(|it| (IdKind::Kind, it.id, it.name.as_str()));
    let factions = manifest.factions.iter().map(|it| (IdKind::Faction, it.id.0.into(), it.name.as_str()));
    let properties = manifest.properties.iter().map(|it| (IdKind::Property, it.id.0, it.name.as_str()));
    items.chain(kinds).chain(factions).chain(properties)
}

/// By default revision 0, which stands for a store that has no game yet.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct GameRevision {
    pub(crate) revision: u64,
    pub(crate) bundle: GameBundle,
    /// Whether it came with the program, so that a later program may replace it with its own.
    pub(crate) is_built_in: bool,
    /// Stored data may hold an id long after the game has dropped it.
    ids: BTreeMap<IdKind, BTreeMap<String, u16>>,
    blocks: BTreeSet<Block>,
    /// Of the blocks that the game has dropped, as `0xRRGGBB`. The first release kept none.
    #[serde(default)]
    last_colours: BTreeMap<Block, u32>,
}

impl GameRevision {
    /// The next revision, or why stored data would change its meaning under `bundle`.
    pub(crate) fn followed_by(&self, bundle: GameBundle, is_built_in: bool) -> Result<Self, String> {
        let (old, new) = (&self.bundle.manifest, &bundle.manifest);
        if new.version < old.version {
            return Err(format!(
                "its version is {}, and state has been saved by {}",
                new.version, old.version
            ));
        }
        let owners =
            self.ids.iter().flat_map(|(&sort, ids)| ids.iter().map(move |(name, &id)| ((sort, id), name)));
        let (owners, mut ids): (BTreeMap<_, _>, _) = (owners.collect(), self.ids.clone());
        for (sort, id, name) in ids_of(new) {
            if let Some(was) = ids.entry(sort).or_default().insert(name.into(), id).filter(|&was| was != id) {
                return Err(format!("the {sort} {name} has had id {was}, and cannot change to {id}"));
            }
            if let Some(owner) = owners.get(&(sort, id)).filter(|owner| owner.as_str() != name) {
                return Err(format!("id {id} has belonged to the {sort} {owner}, so {name} needs another"));
            }
        }
        let blocks = self.blocks.iter().copied().chain(new.blocks.iter().map(|block| block.id)).collect();
        let mut last_colours = self.last_colours.clone();
        last_colours.extend(old.blocks.iter().filter_map(|it| Some((it.id, parse_colour(&it.colour)?))));
        for block in &new.blocks {
            last_colours.remove(&block.id);
        }
        Ok(Self { revision: self.revision + 1, bundle, is_built_in, ids, blocks, last_colours })
    }

    /// A server may still be running an earlier revision.
    pub(crate) fn blocks_ever(&self) -> &BTreeSet<Block> {
        &self.blocks
    }
}

/// Every block that the game has ever had, since zones still hold those that it has dropped.
impl Palette for GameRevision {
    fn colour(&self, block: Block) -> Option<u32> {
        let listed = self.bundle.manifest.blocks.iter().find(|known| known.id == block);
        listed
            .and_then(|known| parse_colour(&known.colour))
            .or_else(|| self.last_colours.get(&block).copied())
    }

    fn name(&self, block: Block) -> Option<&str> {
        self.ids.get(&IdKind::Item)?.iter().find(|&(_, &id)| id == block.0).map(|(name, _)| name.as_str())
    }

    fn block_named(&self, name: &str) -> Option<Block> {
        self.ids
            .get(&IdKind::Item)?
            .get(name)
            .map(|&id| Block(id))
            .filter(|block| self.blocks.contains(block))
    }
}

pub(crate) fn parse_colour(text: &str) -> Option<u32> {
    let digits =
        text.strip_prefix('#').filter(|it| it.len() == 6 && it.bytes().all(|b| b.is_ascii_hexdigit()));
    u32::from_str_radix(digits?, 16).ok()
}

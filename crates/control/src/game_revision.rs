//! One revision of a game, with the ids that it and all before it have given out.

use std::collections::{BTreeMap, BTreeSet};

use hexshard_builds::Palette;
use hexshard_commit::Doors;
use hexshard_protocol::GameId;
use hexshard_protocol::api::{BlockType, GameBundle, ImportRule, Manifest};
use hexshard_world::{Block, Shape};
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

/// A block's later variants are named as `oak_stairs:2`, which is how exported builds name them too.
pub(crate) fn ids_of(manifest: &Manifest) -> impl Iterator<Item = (IdKind, u16, String)> {
    let variants = manifest.blocks.iter().flat_map(|block| {
        let numbered = block.variants().enumerate().skip(1);
        numbered.map(move |(variant, id)| (IdKind::Item, id.0, format!("{}:{variant}", block.name)))
    });
    let items = manifest.item_names().map(|(id, name)| (IdKind::Item, id.0, name));
    let kinds = manifest.kinds.iter().map(|it| (IdKind::Kind, it.id, it.name.as_str()));
    let factions = manifest.factions.iter().map(|it| (IdKind::Faction, it.id.0.into(), it.name.as_str()));
    let properties = manifest.properties.iter().map(|it| (IdKind::Property, it.id.0, it.name.as_str()));
    let named = items.chain(kinds).chain(factions).chain(properties);
    named.map(|(sort, id, name)| (sort, id, name.to_owned())).chain(variants)
}

/// By default revision 0, which stands for a store that has no game yet.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct GameRevision {
    #[serde(default)]
    pub(crate) id: GameId,
    /// Revisions are numbered across all games.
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

/// Of a game's record in a table that has one for each.
pub(crate) fn record_name(id: GameId) -> String {
    if id == GameId::FIRST { "current".into() } else { id.to_string() }
}

impl GameRevision {
    /// A game that has yet to be published.
    pub(crate) fn empty(id: GameId) -> Self {
        Self { id, ..Self::default() }
    }

    pub(crate) fn title(&self) -> &str {
        &self.bundle.manifest.name
    }

    /// What [`Manifest::dropped_shapes`] is for a manifest that follows this one.
    pub(crate) fn shapes_dropped_by(&self, next: &Manifest) -> Vec<(Block, Shape)> {
        let mut dropped =
            Vec::from_iter(self.bundle.manifest.shapes().filter(|&(id, _)| next.block(id).is_none()));
        dropped.sort_unstable_by_key(|&(id, _)| id);
        dropped
    }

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
            if let Some(was) = ids.entry(sort).or_default().insert(name.clone(), id).filter(|&was| was != id)
            {
                return Err(format!("the {sort} {name} has had id {was}, and cannot change to {id}"));
            }
            if let Some(owner) = owners.get(&(sort, id)).filter(|owner| owner.as_str() != name) {
                return Err(format!("id {id} has belonged to the {sort} {owner}, so {name} needs another"));
            }
        }
        self.check_shapes(new)?;
        let variants = || new.blocks.iter().flat_map(BlockType::variants);
        let blocks = self.blocks.iter().copied().chain(variants()).collect();
        let mut last_colours = self.last_colours.clone();
        for block in &old.blocks {
            last_colours.extend(block.variants().filter_map(|id| Some((id, parse_colour(&block.colour)?))));
        }
        for variant in variants() {
            last_colours.remove(&variant);
        }
        Ok(Self { id: self.id, revision: self.revision + 1, bundle, is_built_in, ids, blocks, last_colours })
    }

    /// A cell holds only an id, so another shape would change what has been built.
    fn check_shapes(&self, new: &Manifest) -> Result<(), String> {
        let shapes = BTreeMap::from_iter(self.bundle.manifest.shapes());
        for BlockType { id, name, shape, .. } in new.blocks.iter().filter(|it| self.blocks.contains(&it.id)) {
            let was = shapes.get(id).copied().unwrap_or_default();
            if was != *shape {
                let [was, shape] = [was, *shape].map(|shape| format!("{shape:?}").to_lowercase());
                return Err(format!(
                    "the block {name} has had the shape {was}, and cannot change to {shape}: \
                     give the new shape another name and id"
                ));
            }
        }
        Ok(())
    }

    /// A server may still be running an earlier revision.
    pub(crate) fn blocks_ever(&self) -> &BTreeSet<Block> {
        &self.blocks
    }

    pub(crate) fn doors(&self) -> Doors {
        Doors::of(&self.bundle.manifest)
    }
}

/// Every block that the game has ever had, since zones still hold those that it has dropped.
impl Palette for GameRevision {
    fn colour(&self, block: Block) -> Option<u32> {
        let listed = self.bundle.manifest.block(block);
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

    fn block_types(&self) -> &[BlockType] {
        &self.bundle.manifest.blocks
    }

    fn import_rules(&self) -> &[ImportRule] {
        &self.bundle.imports
    }
}

pub(crate) fn parse_colour(text: &str) -> Option<u32> {
    let digits =
        text.strip_prefix('#').filter(|it| it.len() == 6 && it.bytes().all(|b| b.is_ascii_hexdigit()));
    u32::from_str_radix(digits?, 16).ok()
}

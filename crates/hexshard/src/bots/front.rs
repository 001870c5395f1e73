//! What the bots of a war share: Frontier's ids, the map, and who is heading where.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::Context;
use hexshard_client::Api;
use hexshard_protocol::api::{Faction, World};
use hexshard_protocol::{FactionId, ItemId, WorldId, ZoneId};
use hexshard_world::{Block, Hex};
use parking_lot::Mutex;

const LOOK_EVERY: Duration = Duration::from_secs(1);
/// Targets are chosen from the rings around the bot, this many at most.
const MAX_RINGS: u32 = 8;

pub(super) struct Front {
    pub(super) factions: Vec<Faction>,
    pub(super) ore: Block,
    pub(super) supplies: ItemId,
    pub(super) truck: u16,
    pub(super) factory: u16,
    pub(super) outpost: u16,
    owners: Mutex<BTreeMap<Hex, FactionId>>,
    /// The loads that each faction has sent to each hex.
    sent: Mutex<BTreeMap<(FactionId, Hex), u64>>,
}

impl Front {
    pub(super) async fn survey(api: &Api, zone: ZoneId) -> anyhow::Result<Self> {
        let game = api.game_in(zone).await.context("cannot fetch the game")?.manifest;
        let lacks = |name: &str| format!("the war pattern plays Frontier, and this game has no {name}");
        let item =
            |name| game.item_names().find(|&(_, known)| known == name).map(|(id, _)| id).context(lacks(name));
        let kind =
            |name| game.kinds.iter().find(|kind| kind.name == name).map(|kind| kind.id).context(lacks(name));
        anyhow::ensure!(game.factions.len() > 1, lacks("factions"));
        Ok(Self {
            factions: game.factions.clone(),
            ore: Block(item("ore")?.0),
            supplies: item("supplies")?,
            truck: kind("truck")?,
            factory: kind("factory")?,
            outpost: kind("outpost")?,
            owners: Mutex::default(),
            sent: Mutex::default(),
        })
    }

    /// Never ends. While control is away the bots go by the last map.
    pub(super) async fn follow(&self, api: &Api, world: WorldId) {
        loop {
            if let Ok(marks) = api.marks(world).await {
                let owners = marks.iter().filter_map(|it| Some((Hex::new(it.q, it.r), it.mark.owner?)));
                *self.owners.lock() = owners.collect();
            }
            tokio::time::sleep(LOOK_EVERY).await;
        }
    }

    pub(super) fn is_held_by(&self, hex: Hex, faction: FactionId) -> bool {
        self.owners.lock().get(&hex) == Some(&faction)
    }

    /// A hex that the faction does not hold: near, and not one that all its trucks are going to.
    pub(super) fn choose_target(&self, world: &World, from: Hex, faction: FactionId) -> Option<Hex> {
        let mut sent = self.sent.lock();
        let around =
            Hex::spiral(MAX_RINGS).map(|step| (step.ring(), Hex::new(from.q + step.q, from.r + step.r)));
        let can_be_taken =
            |hex: Hex| hex.ring() <= world.rings.into() && (hex.ring() > 0 || world.rings == 0);
        let open = around.filter(|&(_, hex)| can_be_taken(hex) && !self.is_held_by(hex, faction));
        let (_, hex) =
            open.min_by_key(|&(steps, hex)| steps + 2 * sent.get(&(faction, hex)).copied().unwrap_or(0))?;
        *sent.entry((faction, hex)).or_default() += 1;
        Some(hex)
    }
}

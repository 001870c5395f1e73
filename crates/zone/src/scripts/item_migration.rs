//! Upgrading the data of items that an older version of the game wrote.

use std::time::Duration;

use hexshard_protocol::{EntityId, PlayerId, Unique};

use super::Scripts;
use crate::origin::Origin;
use crate::rules::Subject;
use crate::world::World;

impl Scripts {
    /// Says whether it changed the item. One that cannot be upgraded is left as it is.
    pub(crate) fn migrate_item(&mut self, now: Duration, latest: u32, unique: &mut Unique) -> bool {
        if unique.version >= latest {
            return false;
        }
        let (mut version, mut data) = (unique.version, unique.data.clone());
        self.migrate_data(now, latest, Subject::Item(unique.item), &mut version, &mut data);
        if version != latest {
            return false;
        }
        if let Err(refusal) = Unique::check_data(&data) {
            self.report(now, "migrate", refusal.message);
            return false;
        }
        (unique.version, unique.data) = (version, data);
        true
    }

    pub(super) fn migrate_items_of(&mut self, world: &mut World, id: EntityId) {
        let (now, latest) = (world.now(), world.manifest().version);
        match id.player() {
            Some(player_id) => self.migrate_bag(world, player_id),
            None => world.migrate_cargo(id, |unique| {
                self.migrate_item(now, latest, unique);
            }),
        }
    }

    /// A bag comes whole from the store with each change, so unlike other data its upgrade is committed at once.
    pub(crate) fn migrate_bag(&mut self, world: &mut World, player_id: PlayerId) {
        let (now, latest) = (world.now(), world.manifest().version);
        let Some(player) = world.entities().player(player_id).filter(|player| player.is_staying()) else {
            return;
        };
        let old = world.uniques_in(player).into_iter().filter(|unique| (1..latest).contains(&unique.version));
        let (hold, old) = (player.hold(), old.cloned().collect::<Vec<_>>());
        for mut unique in old {
            if self.migrate_item(now, latest, &mut unique) {
                let mut tx = world.begin();
                tx.set_unique_data(hold, unique.id, unique.version, unique.data);
                tx.commit(Origin::Unawaited);
            }
        }
    }
}

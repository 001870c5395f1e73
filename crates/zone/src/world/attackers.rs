//! Attackers whom this zone cannot see. A hook can still ask who they are, and a death can name them.

use std::time::Duration;

use hexshard_protocol::EntityId;
use hexshard_world::Yaw;

use super::World;
use crate::attack::Attacker;
use crate::rules::EntityView;

/// Longer than the hooks of a hit and of its death can wait.
const MEMORY: Duration = Duration::from_secs(30);

impl World {
    /// As it is shown now.
    pub(crate) fn attacker(&self, id: EntityId) -> Option<Attacker> {
        Some(Attacker::new(id, self.entities.appearance(id)?.view(&self.manifest)))
    }

    pub(crate) fn remember_attacker(&mut self, attacker: &Attacker) {
        self.attackers.insert(attacker.id, (self.now + MEMORY, attacker.clone()));
    }

    pub(super) fn forget_old_attackers(&mut self) {
        self.attackers.retain(|_, (until, _)| *until > self.now);
    }

    /// For one that is neither here nor in sight.
    pub(super) fn view_of_attacker(&self, id: EntityId) -> Option<EntityView> {
        let Attacker { kind, name, position, health, faction, owner, .. } =
            self.attackers.get(&id)?.1.clone();
        Some(EntityView {
            kind,
            name,
            position,
            eye: position,
            yaw: Yaw::default(),
            pitch: Default::default(),
            health,
            faction,
            owner,
            ride: None,
            held: None,
            stance: Default::default(),
            is_here: false,
            is_in_combat: false,
        })
    }
}

//! Portals and resets as hooks ask for them.

use std::collections::BTreeSet;

use hexshard_protocol::EntityId;
use hexshard_protocol::api::{Operation, PortalRequest, PortalTarget, WorldPart};
use hexshard_world::Position;
use serde_json::Value;

use super::{HookScene, check_position};
use crate::rules::{HookError, HookResult, WorldInfo, Worlds};
use crate::world::BodyChange;

/// More than any world's name can take.
const MAX_NAME_BYTES: usize = 1024;

impl Worlds for HookScene<'_, '_> {
    fn world_info(&self) -> Option<WorldInfo> {
        self.tx.area().world_info().cloned()
    }

    fn travel(
        &mut self,
        player: EntityId,
        to: PortalTarget,
        at: Option<Position>,
        note: Value,
    ) -> HookResult {
        at.map_or(Ok(()), check_position)?;
        if matches!(&to, PortalTarget::World(name) if name.len() > MAX_NAME_BYTES) {
            return Err(HookError::fail("that is too long for the name of a world"));
        }
        let portal = PortalRequest { to, position: at, note: self.versioned(note)? };
        self.operate(Operation::OpenPortal { player: self.player(player)?, portal })?;
        self.change_body(player, BodyChange::Journey)
    }

    fn reset_world(&mut self, parts: BTreeSet<WorldPart>) -> HookResult {
        self.check_hex(self.tx.zone_id().part())?;
        if parts.is_empty() {
            return Err(HookError::fail("a reset must name a part to clear"));
        }
        self.operate(Operation::ResetWorld { parts })
    }
}

//! What a commit asks control to do beyond its zone. Control sees to each as it saves, and none can fail its action.

use std::collections::BTreeSet;

use hexshard_protocol::api::{PortalRequest, WorldPart};
use hexshard_protocol::{PlayerId, WorldId};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Order {
    OpenPortal { player_id: PlayerId, portal: PortalRequest },
    ResetWorld { world: WorldId, parts: BTreeSet<WorldPart> },
}

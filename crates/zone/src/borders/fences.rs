//! Which edges are open to each thing in this tick.

use std::collections::BTreeMap;

use hexshard_protocol::EntityId;
use hexshard_world::{Edges, Fence};

use super::{Approaches, Links};
use crate::context::Context;

pub(crate) struct ThingFences {
    /// `None` in an owned zone.
    shut: Option<Fence>,
    /// To a thing that has no riders, and is not crossing.
    usual: Edges,
    others: BTreeMap<EntityId, Edges>,
}

impl ThingFences {
    /// `moving` must list each thing that may be crossing.
    pub(crate) fn new(
        cx: &Context,
        links: &Links,
        approaches: &Approaches,
        moving: impl Iterator<Item = EntityId>,
    ) -> Self {
        let (entities, mut others) = (cx.world.entities(), BTreeMap::new());
        for player in entities.players() {
            if let Some(ride) = player.ride() {
                others.entry(ride.vehicle).or_insert(Edges(u8::MAX)).0 &= approaches.open_edges(player).0;
            }
        }
        let crossing = |id| Some((id, Edges::from_iter([entities.local(id)?.crossing_edge()?])));
        others.extend(moving.filter_map(crossing));
        Self {
            shut: cx.world.area().as_hex().map(|area| area.fence),
            usual: links.open_to_things(cx),
            others,
        }
    }

    pub(crate) fn of(&self, id: EntityId) -> Option<Fence> {
        Some(self.shut?.with_open(self.others.get(&id).copied().unwrap_or(self.usual)))
    }
}

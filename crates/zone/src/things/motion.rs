//! Moving things: rigid bodies by the physics, and the others along straight lines.

use std::collections::BTreeMap;

use hexshard_protocol::EntityId;
use hexshard_protocol::api::{Goal, Thing};
use hexshard_protocol::checks::CROSS_AT_MM;
use hexshard_protocol::wire::Pose;
use hexshard_world::{Body, Direction, Edges, Fence, Position, Yaw};

use crate::settings::STEP;
use crate::zone::Zone;

/// One tick along the line to the goal, as far as the fence allows.
fn glide(body: Body, goal: Goal, fence: Option<Fence>) -> Body {
    let (from, to) = (body.position, goal.position);
    let distance = i128::from(from.distance_mm(to).max(1));
    let step = (i128::from(goal.speed_mm_s) * STEP.as_micros() as i128 / 1_000_000).clamp(1, distance);
    let along = |from: i64, to: i64| from + (i128::from(to - from) * step / distance) as i64;
    let next = Position::new(along(from.x, to.x), along(from.y, to.y), along(from.z, to.z));
    let position = fence.map_or(next, |fence| fence.slide(from, next));
    let (dx, dz) = (to.x - from.x, to.z - from.z);
    let yaw = if (dx, dz) == (0, 0) { body.yaw } else { Yaw::towards(dx as f64, dz as f64) };
    let velocity = [position.x - from.x, position.y - from.y, position.z - from.z].map(|mm| mm as i16);
    if position == to {
        Body { position, yaw, velocity: [0; 3], grounded: true }
    } else {
        Body { position, yaw, velocity, grounded: false }
    }
}

impl Zone {
    pub(crate) fn move_things(&mut self) {
        if self.play.things.is_empty() || !self.play.is_awake {
            return;
        }
        for player in self.players.values().filter(|player| player.state.character.ride.is_none()) {
            self.physics.shove(&player.state.body);
        }
        let (in_touch, own_edges) = (self.edges_in_touch(), self.own_edges());
        let fence = self.place.as_hex().map(|place| place.fence);
        let fence_of = |id| {
            fence.map(|fence| fence.with_open(own_edges.get(&EntityId(id)).copied().unwrap_or(in_touch)))
        };

        let mut moves = Vec::new();
        self.physics.step(&mut self.blocks, fence_of, |id, body| moves.push((EntityId(id), body)));
        for kept in self.play.restless.iter().filter_map(|id| self.play.things.get(id)) {
            if let (Thing { id, body, goal: Some(goal), .. }, None) = (&kept.thing, kept.shape) {
                moves.push((*id, glide(*body, *goal, fence_of(id.0))));
            }
        }
        moves.into_iter().for_each(|(id, body)| self.place_thing(id, body));

        let things = &self.play.things;
        self.play.restless.retain(|id| {
            things.get(id).is_some_and(|kept| {
                let Thing { body, goal, .. } = &kept.thing;
                let is_astray = fence.is_some_and(|fence| fence.outside_mm(body.position) >= CROSS_AT_MM);
                goal.is_some() || !body.grounded && kept.shape.is_some() || is_astray
            })
        });
    }

    /// Where a thing with no riders may go: it needs no seat.
    pub(crate) fn edges_in_touch(&self) -> Edges {
        let is_in_touch = |edge: &Direction| {
            self.neighbours[edge.index()].as_ref().is_some_and(|it| it.peer_in_step().is_some())
        };
        Direction::ALL.into_iter().filter(|edge| self.can_commit() && is_in_touch(edge)).collect()
    }

    /// For each thing that has riders or is leaving: the edges that are open to it.
    fn own_edges(&self) -> BTreeMap<EntityId, Edges> {
        let mut edges = BTreeMap::new();
        for player in self.players.values() {
            if let Some(ride) = player.state.character.ride {
                edges.entry(ride.vehicle).or_insert(Edges(u8::MAX)).0 &= player.open_edges().0;
            }
        }
        let leaving =
            |id: &EntityId| Some((*id, Edges::from_iter([self.play.things.get(id)?.leaving_by()?])));
        edges.extend(self.play.restless.iter().filter_map(leaving));
        edges
    }

    fn place_thing(&mut self, id: EntityId, body: Body) {
        let Some(thing) = self.play.things.get_mut(&id).map(|kept| &mut kept.thing) else { return };
        thing.goal.take_if(|goal| goal.position == body.position);
        if std::mem::replace(&mut thing.body, body) != body {
            self.play.restless.insert(id);
            self.play.unsaved.insert(id);
        }
        if let Some(entity) = self.entities.get_mut(&id) {
            entity.pose = Pose::new(body.position, body.yaw);
        }
    }

    pub(crate) fn teleport_thing(&mut self, id: EntityId, position: Position) {
        let Some(kept) = self.play.things.get_mut(&id).filter(|kept| kept.leaving_by().is_none()) else {
            return;
        };
        let body =
            Body { position, yaw: kept.thing.body.yaw, velocity: [0; 3], grounded: kept.shape.is_none() };
        kept.thing.goal = None;
        kept.shape.into_iter().for_each(|shape| self.physics.put(id.0, shape, body));
        self.place_thing(id, body);
        for player in self.players.values_mut().filter(|player| player.rides(id)) {
            player.state.body.position = position;
            player.progress.warps = player.progress.warps.wrapping_add(1);
        }
    }
}

//! What viewers and neighbours are shown of an entity.

use hexshard_protocol::api::Manifest;
use hexshard_protocol::wire::{Description, Pose, Property, Value};
use hexshard_protocol::{EntityId, FactionId, PlayerId};
use hexshard_world::Position;

/// Twice the 200 ms of lag compensation: a strike from across a border looks further back.
const TRAIL_TICKS: usize = 8;

pub(crate) struct Appearance {
    pose: Pose,
    /// With every property, whoever may know it.
    description: Description,
    /// The properties that viewers and neighbours have yet to hear.
    changed: Vec<Property>,
    /// Where it was shown in the last ticks, newest first.
    trail: [Position; TRAIL_TICKS],
    /// Since it last moved or changed.
    quiet_ticks: usize,
}

impl Appearance {
    pub(super) fn new(pose: Pose, description: Description) -> Self {
        // Pages change only at keyframes, so they may still list an earlier entity with this id.
        let changed = description.properties.iter().map(|&(property, _)| property).collect();
        Self { pose, description, changed, trail: [pose.position(); TRAIL_TICKS], quiet_ticks: 0 }
    }

    pub(crate) fn pose(&self) -> Pose {
        self.pose
    }

    pub(super) fn set_pose(&mut self, pose: Pose) {
        if self.pose != pose {
            (self.pose, self.quiet_ticks) = (pose, 0);
        }
    }

    pub(crate) fn description(&self) -> &Description {
        &self.description
    }

    pub(crate) fn get(&self, property: Property) -> Option<&Value> {
        self.description.properties.iter().find(|(known, _)| *known == property).map(|(_, value)| value)
    }

    pub(crate) fn number<T: TryFrom<i64>>(&self, property: Property) -> Option<T> {
        let Value::Number(number) = *self.get(property)? else { return None };
        number.try_into().ok()
    }

    pub(crate) fn name(&self) -> Option<&str> {
        let Value::Text(name) = self.get(Property::NAME)? else { return None };
        Some(name)
    }

    pub(crate) fn faction(&self) -> Option<FactionId> {
        self.number(Property::FACTION).map(FactionId)
    }

    /// The player whom it belongs to. A player is their own.
    pub(crate) fn owner(&self) -> Option<PlayerId> {
        self.description.entity.player().or_else(|| EntityId(self.number(Property::OWNER)?).player())
    }

    /// Whether this tick has changed who may know its secrets.
    pub(crate) fn has_changed_sides(&self) -> bool {
        self.changed.iter().any(|&property| property == Property::FACTION || property == Property::OWNER)
    }

    pub(super) fn set(&mut self, property: Property, value: Value) {
        let properties = &mut self.description.properties;
        match properties.iter_mut().find(|(known, _)| *known == property) {
            Some((_, old)) if *old == value => return,
            Some((_, old)) => *old = value,
            None if value == Value::Nothing => return,
            None => properties.push((property, value)),
        }
        self.mark_changed(property);
    }

    /// Takes a description of some changes.
    pub(super) fn amend(&mut self, Description { parent, properties, .. }: Description) {
        if std::mem::replace(&mut self.description.parent, parent) != parent {
            self.mark_changed(Property::SEAT);
        }
        properties.into_iter().for_each(|(property, value)| self.set(property, value));
    }

    /// Takes a whole description: what it leaves out is gone.
    pub(super) fn redescribe(&mut self, mut whole: Description) {
        let is_kept = |property| whole.properties.iter().any(|&(kept, _)| kept == property);
        let gone = self.description.properties.iter().filter(|&&(property, _)| !is_kept(property));
        let gone: Vec<_> = gone.map(|&(property, _)| (property, Value::Nothing)).collect();
        whole.properties.extend(gone);
        self.amend(whole);
    }

    /// A description of this tick's changes alone.
    pub(crate) fn changes(&self) -> Option<Description> {
        let changed =
            self.description.properties.iter().filter(|(property, _)| self.changed.contains(property));
        (!self.changed.is_empty())
            .then(|| Description { properties: changed.cloned().collect(), ..self.description })
    }

    /// A thing with no health to lose counts as dead.
    pub(crate) fn is_alive(&self) -> bool {
        self.number::<u16>(Property::HEALTH).is_some_and(|health| health > 0)
    }

    /// How much nearer than its middle a thing can be touched.
    pub(crate) fn girth_mm(&self, manifest: &Manifest) -> i64 {
        manifest
            .kind(self.description.kind)
            .map_or(0, |kind| i64::from(kind.size_mm[0].max(kind.size_mm[2]) / 2))
    }

    fn mark_changed(&mut self, property: Property) {
        self.changed.push(property);
        self.quiet_ticks = 0;
    }

    pub(crate) fn has_changed_this_tick(&self) -> bool {
        self.quiet_ticks == 0
    }

    /// Whether it has been unchanged for as long as its trail reaches back.
    pub(super) fn is_at_rest(&self) -> bool {
        self.quiet_ticks > TRAIL_TICKS
    }

    /// Where it is now, then where it was at each earlier tick.
    pub(crate) fn trail(&self) -> impl Iterator<Item = Position> {
        std::iter::once(self.pose.position()).chain(self.trail)
    }

    pub(super) fn end_tick(&mut self) {
        if !self.changed.is_empty() {
            self.changed.clear();
            self.description.properties.retain(|(_, value)| *value != Value::Nothing);
        }
        self.trail.rotate_right(1);
        self.trail[0] = self.pose.position();
        self.quiet_ticks = self.quiet_ticks.saturating_add(1);
    }
}

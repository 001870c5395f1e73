//! What viewers and neighbours are shown of an entity.

use hexshard_protocol::api::Manifest;
use hexshard_protocol::wire::{Description, Pose, Property, Value};
use hexshard_protocol::{EntityId, FactionId, ItemId, PlayerId, Ride};
use hexshard_world::{Pitch, Position, Stance};

use crate::rules::EntityView;
use crate::transient::TICK_PARTS;

/// The most that lag compensation looks back: for a distant target, which a client draws later than a near one.
const TRAIL_TICKS: usize = 12;
/// A longer move in one tick is a teleport, and nothing was drawn along it.
const MAX_GLIDE_MM: i64 = 4000;

/// A thing's is at nine tenths of its height.
pub(super) fn eye_height_mm(manifest: &Manifest, kind: u16, stance: Stance) -> i64 {
    manifest.kind(kind).map_or(stance.eye_height_mm(), |kind| i64::from(kind.size_mm[1]) * 9 / 10)
}

/// How much nearer than its middle a thing can be touched.
pub(super) fn girth_mm(manifest: &Manifest, kind: u16) -> i64 {
    manifest.kind(kind).map_or(0, |kind| i64::from(kind.size_mm[0].max(kind.size_mm[2]) / 2))
}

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
    pub(crate) const TRAIL_PARTS: i32 = TRAIL_TICKS as i32 * TICK_PARTS;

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

    pub(crate) fn stance(&self) -> Stance {
        self.number::<usize>(Property::STANCE)
            .and_then(|place| Stance::ALL.get(place).copied())
            .unwrap_or_default()
    }

    /// As a hook sees it from another hex.
    pub(super) fn view(&self, manifest: &Manifest) -> EntityView {
        let (Description { kind, parent, .. }, position) = (&self.description, self.pose.position());
        EntityView {
            kind: *kind,
            name: self.name().map(Into::into),
            position,
            eye: position.raised(eye_height_mm(manifest, *kind, self.stance())),
            yaw: self.pose.facing(),
            pitch: Pitch(self.number::<i8>(Property::PITCH).map_or(0, |pitch| i16::from(pitch) << 8)),
            health: self.number(Property::HEALTH).unwrap_or(0),
            faction: self.faction(),
            owner: self.owner(),
            ride: parent.zip(self.number(Property::SEAT)).map(|(vehicle, seat)| Ride { vehicle, seat }),
            held: self.number(Property::HELD).map(|item| ItemId(item).into()),
            stance: self.stance(),
            is_here: false,
            is_in_combat: false,
        }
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

    pub(crate) fn girth_mm(&self, manifest: &Manifest) -> i64 {
        girth_mm(manifest, self.description.kind)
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

    /// Where a client drew it so many 256ths of a tick ago.
    pub(crate) fn position_before(&self, parts: i32) -> Position {
        let parts = parts.clamp(0, Self::TRAIL_PARTS);
        let (ticks, rest) = ((parts / TICK_PARTS) as usize, i64::from(parts % TICK_PARTS));
        let later = if ticks == 0 { self.pose.position() } else { self.trail[ticks - 1] };
        let Some(&earlier) = self.trail.get(ticks).filter(|_| rest > 0) else { return later };
        let moved = [earlier.x - later.x, earlier.y - later.y, earlier.z - later.z];
        if moved.iter().any(|mm| mm.abs() > MAX_GLIDE_MM) {
            return later;
        }
        let [dx, dy, dz] = moved.map(|mm| mm * rest / i64::from(TICK_PARTS));
        Position::new(later.x + dx, later.y + dy, later.z + dz)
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

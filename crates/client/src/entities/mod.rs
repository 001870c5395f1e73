//! The other entities in sight. They are kept by id, apart from any one server's pages, so a change of
//! server shows neither a gap nor a twin.

mod angles;
mod carrying;
mod clock;
mod entity;
mod timeline;
mod track;

use std::collections::BTreeMap;
use std::time::Duration;

use angles::Angles;
pub(crate) use angles::Dated;
use carrying::Carry;
pub(crate) use carrying::PredictedPose;
pub(crate) use clock::TickClock;
pub use entity::Entity;
use hexshard_protocol::EntityId;
use hexshard_protocol::wire::{
    Description, Mirror, PageId, Pose, Property, Sample, ServerMessage, Tick, Value, WireError,
};
use hexshard_world::Position;
pub(crate) use timeline::Timeline;
pub(crate) use track::Track;
use track::delay_for;

use crate::event::Event;
use crate::io::Outbox;

/// How long a new server has to list what the old one showed.
const CARRY_OVER: Duration = Duration::from_secs(1);
/// Entities within this distance are updated on every tick.
const NEAR_MM: i64 = 48_000;
const MAX_DESCRIPTIONS_OUT_OF_SIGHT: usize = 8192;

struct Seen {
    track: Track<Pose>,
    angles: Angles,
    /// That of its latest pose.
    tick: u32,
    /// The last census that found it in a page.
    census: u64,
    carried_until: Duration,
}

#[derive(Default)]
pub(crate) struct Entities {
    own: Option<EntityId>,
    mirror: Mirror,
    /// The poses of the frame that is being read.
    samples: Vec<Sample>,
    pages_changed: bool,
    census: u64,
    key_interval: u32,
    seen: BTreeMap<EntityId, Seen>,
    /// Each with the last census at which it was of use.
    descriptions: BTreeMap<EntityId, (Description, u64)>,
}

impl Entities {
    pub(crate) fn welcome(&mut self, now: Duration, own: EntityId) {
        self.own = Some(own);
        self.mirror = Mirror::default();
        self.samples.clear();
        self.seen.values_mut().for_each(|seen| seen.carried_until = now + CARRY_OVER);
    }

    pub(crate) fn clear(&mut self, out: &mut Outbox) {
        std::mem::take(self).seen.into_keys().for_each(|entity| out.tell(Event::Disappeared(entity)));
    }

    pub(crate) fn apply(&mut self, message: &ServerMessage<'_>) -> Result<(), WireError> {
        self.pages_changed |=
            matches!(message, ServerMessage::Snapshot { .. } | ServerMessage::Forget { .. });
        self.mirror.apply(message, |sample| self.samples.push(sample))
    }

    pub(crate) fn glimpse(&mut self, tick: Tick, page: PageId, deltas: &[u8]) -> Result<(), WireError> {
        self.mirror.glimpse(tick, page, deltas, |sample| self.samples.push(sample))
    }

    /// A datagram only moves entities. Those that have since left the pages stay gone.
    pub(crate) fn end_datagram(&mut self, now: Duration, clock: TickClock, viewer: Position) {
        let mut samples = std::mem::take(&mut self.samples);
        samples.drain(..).for_each(|sample| self.record(now, clock, viewer, sample, None));
        self.samples = samples;
    }

    pub(crate) fn is_own(&self, id: EntityId) -> bool {
        self.own == Some(id)
    }

    pub(crate) fn describe(&mut self, dated: Dated, news: &Description, out: &mut Outbox) {
        let blank = || (Description { properties: Vec::new(), ..*news }, 0);
        let (known, census) = self.descriptions.entry(news.entity).or_insert_with(blank);
        let mut has_changed = (known.kind, known.parent) != (news.kind, news.parent);
        (known.kind, known.parent, *census) = (news.kind, news.parent, self.census);
        for (key, value) in &news.properties {
            let index = known.properties.iter().position(|(known, _)| known == key);
            let last = index.map_or(Value::Nothing, |index| known.properties.remove(index).1);
            if last != *value {
                has_changed = true;
                if let Some(seen) = self.seen.get_mut(&news.entity) {
                    seen.angles.change(dated, *key, &last, value);
                }
            }
            if *value != Value::Nothing {
                known.properties.push((*key, value.clone()));
            }
        }
        if has_changed && (self.is_own(news.entity) || self.seen.contains_key(&news.entity)) {
            out.tell(Event::Described(news.entity));
        }
    }

    /// Pages are only consistent between frames, so that is when their contents count.
    pub(crate) fn end_frame(&mut self, now: Duration, clock: TickClock, viewer: Position, out: &mut Outbox) {
        let tick = self.mirror.tick();
        let mut samples = std::mem::take(&mut self.samples);
        if tick.is_key {
            self.key_interval = tick.key_age.into();
            // Resting pages send nothing, yet are known to be where they were.
            samples.clear();
            let entries = self.mirror.entries();
            samples.extend(entries.map(|entry| Sample {
                entity: entry.entity,
                tick: tick.number,
                pose: entry.pose,
            }));
        }
        for sample in samples.drain(..) {
            self.record(now, clock, viewer, sample, Some(out));
        }
        self.samples = samples;
        if std::mem::take(&mut self.pages_changed) || tick.is_key {
            self.take_census(now, out);
        }
    }

    fn record(
        &mut self,
        now: Duration,
        clock: TickClock,
        viewer: Position,
        sample: Sample,
        newcomers: Option<&mut Outbox>,
    ) {
        let Sample { entity, tick, pose } = sample;
        if Some(entity) == self.own || !pose.position().is_in_range() {
            return;
        }
        let (at, period) = (clock.time_of(tick), clock.period());
        let delay_by_distance = || {
            let is_near = viewer.distance_mm(pose.position()) < NEAR_MM;
            period * if is_near { 2 } else { self.key_interval.max(4) + 1 }
        };
        let Some(Seen { track, tick: latest_tick, .. }) = self.seen.get_mut(&entity) else {
            let Some(out) = newcomers else { return };
            let track = Track::new(at, pose, delay_by_distance());
            let (angles, carried_until) = Default::default();
            self.seen.insert(entity, Seen { track, angles, tick, census: self.census, carried_until });
            return out.tell(Event::Appeared(entity));
        };
        let (last_at, last_pose) = track.latest();
        let Some(spacing) = at.checked_sub(last_at) else { return };
        // Only an entity that moves shows how often it is updated.
        let delay = if pose == last_pose { delay_by_distance() } else { delay_for(spacing, period) };
        track.want_delay(now, delay);
        track.push(at, pose);
        *latest_tick = tick;
    }

    fn take_census(&mut self, now: Duration, out: &mut Outbox) {
        self.census += 1;
        for entry in self.mirror.entries() {
            if let Some(seen) = self.seen.get_mut(&entry.entity) {
                (seen.census, seen.carried_until) = (self.census, Duration::ZERO);
            }
        }
        let gone =
            self.seen.extract_if(.., |_, seen| seen.census != self.census && now >= seen.carried_until);
        for (entity, _) in gone {
            if let Some((description, census)) = self.descriptions.get_mut(&entity) {
                // No word comes of a property that is removed out of sight.
                description.properties.retain(|(key, _)| *key < Property::FACTION);
                *census = self.census;
            }
            out.tell(Event::Disappeared(entity));
        }
        if self.descriptions.len() > self.seen.len() + MAX_DESCRIPTIONS_OUT_OF_SIGHT {
            self.forget_oldest_descriptions();
        }
    }

    fn forget_oldest_descriptions(&mut self) {
        let unused =
            self.descriptions.iter().filter(|(id, _)| !self.seen.contains_key(id) && Some(**id) != self.own);
        let mut unused: Vec<_> = unused.map(|(id, (_, census))| (*census, *id)).collect();
        unused.sort_unstable();
        for (_, id) in &unused[..unused.len() / 2] {
            self.descriptions.remove(id);
        }
    }

    pub(crate) fn description(&self, id: EntityId) -> Option<&Description> {
        self.descriptions.get(&id).map(|(description, _)| description)
    }

    /// Each thing's id, kind and latest pose.
    pub(crate) fn latest_things(&self) -> impl Iterator<Item = (EntityId, u16, Pose)> {
        let things = self.seen.iter().filter(|(id, _)| id.player().is_none());
        things.filter_map(|(&id, seen)| Some((id, self.description(id)?.kind, seen.track.latest().1)))
    }

    pub(crate) fn get(
        &self,
        now: Duration,
        id: EntityId,
        driven: Option<PredictedPose>,
    ) -> Option<Entity<'_>> {
        self.seen.get(&id).map(|seen| self.view(now, id, seen, self.carry(now, driven)))
    }

    pub(crate) fn all(
        &self,
        now: Duration,
        driven: Option<PredictedPose>,
    ) -> impl ExactSizeIterator<Item = Entity<'_>> {
        let carry = self.carry(now, driven);
        self.seen.iter().map(move |(&id, seen)| self.view(now, id, seen, carry))
    }

    fn carry(&self, now: Duration, driven: Option<PredictedPose>) -> Option<Carry> {
        driven.and_then(|driven| Some(Carry::new(now, &self.seen.get(&driven.vehicle)?.track, driven)))
    }

    fn view(&self, now: Duration, id: EntityId, seen: &Seen, carry: Option<Carry>) -> Entity<'_> {
        let Seen { track, angles, tick, .. } = seen;
        let (latest, time) = (track.latest().1, track.shown_time(now));
        let mut entity =
            Entity::described(id, (latest.position(), latest.facing()), *tick, self.description(id));
        (entity.position, entity.yaw) = track.pose_at(time);
        entity.pitch = angles.pitch(now, time).unwrap_or(entity.pitch);
        entity.rotation = angles.rotation(now, time).or(entity.rotation);
        if let Some(carry) = carry {
            carry.apply(&mut entity, track);
        }
        entity
    }
}

//! Projectiles in sight. A server says where each is twice a second, and they are flown on in between.

use std::collections::BTreeMap;
use std::time::Duration;

use hexshard_world::Position;

/// One that has not been heard of for this long is forgotten.
const MAX_SILENCE: Duration = Duration::from_secs(1);
const MAX_KNOWN: usize = 16_384;

/// A projectile, as it should be drawn.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Projectile {
    /// It keeps its id from hex to hex.
    pub id: u32,
    /// The id of one of the game's projectiles.
    pub kind: u16,
    pub position: Position,
    pub velocity_mm_s: [i32; 3],
    pub gravity_mm_s2: u32,
}

impl Projectile {
    fn after(self, time: Duration) -> Self {
        let (seconds, [x, y, z]) = (time.as_secs_f64(), self.velocity_mm_s.map(f64::from));
        let slowing = f64::from(self.gravity_mm_s2) * seconds;
        let [dx, dy, dz] = [x, y - slowing / 2.0, z].map(|speed| (speed * seconds).round() as i64);
        let position = Position::new(self.position.x + dx, self.position.y + dy, self.position.z + dz);
        Self { position, velocity_mm_s: [x, y - slowing, z].map(|speed| speed.round() as i32), ..self }
    }

    /// Whether this is an earlier point of the other's flight.
    fn is_before(self, other: Self) -> bool {
        if self.gravity_mm_s2 > 0 {
            return self.velocity_mm_s[1] > other.velocity_mm_s[1];
        }
        let (own, others): ([i64; 3], [i64; 3]) = (self.position.into(), other.position.into());
        let ahead = |axis: usize| i128::from(own[axis] - others[axis]) * i128::from(self.velocity_mm_s[axis]);
        (0..3).map(ahead).sum::<i128>() < 0
    }
}

struct News {
    at: Duration,
    /// `None` once it has ended.
    flying: Option<Projectile>,
}

/// At a border two servers tell of one projectile, and their messages may pass each other.
#[derive(Default)]
pub(crate) struct Projectiles(BTreeMap<u32, News>);

impl Projectiles {
    pub(crate) fn hear(&mut self, at: Duration, projectile: Projectile) {
        let is_news = |last: &News| last.flying.is_some_and(|last| !projectile.is_before(last));
        if self.0.get(&projectile.id).is_none_or(is_news) {
            self.keep(projectile.id, News { at, flying: Some(projectile) });
        }
    }

    /// False if it had ended already.
    pub(crate) fn end(&mut self, at: Duration, id: u32) -> bool {
        let is_news = self.0.get(&id).is_none_or(|last| last.flying.is_some());
        self.keep(id, News { at, flying: None });
        is_news
    }

    fn keep(&mut self, id: u32, news: News) {
        if self.0.len() < MAX_KNOWN || self.0.contains_key(&id) {
            self.0.insert(id, news);
        }
    }

    pub(crate) fn forget_silent(&mut self, now: Duration) {
        self.0.retain(|_, news| now < news.at + MAX_SILENCE);
    }

    pub(crate) fn shown(&self, now: Duration) -> impl Iterator<Item = Projectile> {
        let recent = self.0.values().filter(move |news| now < news.at + MAX_SILENCE);
        recent.filter_map(move |news| Some(news.flying?.after(now.saturating_sub(news.at))))
    }
}

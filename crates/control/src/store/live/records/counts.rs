//! The small records: of a player, of an address, and of the store itself.

use std::collections::BTreeSet;
use std::time::Duration;

use hexshard_protocol::{PlayerId, ZoneId};
use serde::{Deserialize, Serialize};

use crate::store::live::backing::Record;
use crate::system::clock::Time;

/// Longer than a zone takes to answer, for when the process that asked has died.
const ASKING: Duration = Duration::from_secs(10);
/// Under a high limit, used seats would otherwise pile up for as long as a seat lasts.
const LOOK_EVERY: usize = 32;
const FILL_KEPT: Duration = Duration::from_secs(600);

/// The zone in which a player may have a seat by a join.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct LastJoin(Option<(ZoneId, Time)>);

impl Record for LastJoin {
    const NAME: &str = "player";

    fn expire(&mut self, now: Time) {
        self.0.take_if(|(_, until)| *until <= now);
    }

    fn until(&self) -> Option<Time> {
        self.0.map(|(_, until)| until)
    }
}

impl LastJoin {
    pub(crate) fn zone(&self) -> Option<ZoneId> {
        self.0.map(|(zone, _)| zone)
    }

    /// Gives the zone before.
    pub(crate) fn replace(&mut self, zone: ZoneId, until: Time) -> Option<ZoneId> {
        self.0.replace((zone, until)).map(|(zone, _)| zone)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct AddressSeat {
    pub(crate) player: PlayerId,
    pub(crate) zone: ZoneId,
    pub(crate) until: Time,
}

/// The seats that count against one address.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct AddressSeats {
    /// Some may have been used since.
    given: Vec<AddressSeat>,
    /// Their zones have yet to answer.
    asking: Vec<(PlayerId, Time)>,
}

impl Record for AddressSeats {
    const NAME: &str = "address";

    fn expire(&mut self, now: Time) {
        self.given.retain(|seat| seat.until > now);
        self.asking.retain(|&(_, until)| until > now);
    }

    fn until(&self) -> Option<Time> {
        self.given.iter().map(|seat| seat.until).chain(self.asking.iter().map(|&(_, until)| until)).max()
    }
}

impl AddressSeats {
    /// The error has the seats to look into, at the limit or when there are many. Asking again with those that
    /// were `used` forgets them, and then only the limit is an error.
    pub(crate) fn ask(
        &mut self,
        seat: AddressSeat,
        used: Option<&[AddressSeat]>,
        most: u32,
        now: Time,
    ) -> Result<(), Vec<AddressSeat>> {
        match used {
            Some(used) => self.given.retain(|given| !used.contains(given)),
            None if (self.given.len() + 1).is_multiple_of(LOOK_EVERY) => return Err(self.given.clone()),
            None => {}
        }
        let players = self.given.iter().map(|seat| seat.player).chain(self.asking.iter().map(|it| it.0));
        if players.filter(|&player| player != seat.player).collect::<BTreeSet<_>>().len() >= most as usize {
            return Err(self.given.clone());
        }
        self.asking.push((seat.player, now + ASKING));
        Ok(())
    }

    /// Follows each [`Self::ask`] that succeeded.
    pub(crate) fn settle(&mut self, seat: AddressSeat, was_given: bool) {
        if let Some(at) = self.asking.iter().position(|&(player, _)| player == seat.player) {
            self.asking.remove(at);
        }
        if was_given {
            self.given.retain(|given| given.player != seat.player);
            self.given.push(seat);
        }
    }
}

/// The uses of one meter by one address or player.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Window {
    until: Option<Time>,
    count: u32,
}

impl Record for Window {
    const NAME: &str = "meter";

    fn expire(&mut self, now: Time) {
        self.until.take_if(|until| *until <= now);
    }

    fn until(&self) -> Option<Time> {
        self.until
    }
}

impl Window {
    pub(crate) fn total(&self, now: Time) -> u32 {
        if self.until.is_some_and(|until| until > now) { self.count } else { 0 }
    }

    pub(crate) fn count(&mut self, window: Duration, now: Time) -> u32 {
        // A clock that was set back ends the window. One that is a little behind another process's must not.
        if self.until.is_none_or(|until| until > now + window + window) {
            *self = Self { until: Some(now + window), count: 0 };
        }
        self.count = self.count.saturating_add(1);
        self.count
    }
}

/// Whether the store knows of every node and server. It is lost along with them, and goes back in time with them
/// when Redis starts from an old snapshot.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Fill {
    /// When the refill began, which tells it from one after an earlier loss of the store.
    began: Option<Time>,
    is_finished: bool,
    latest: Option<Time>,
    unbroken_since: Time,
}

impl Record for Fill {
    const NAME: &str = "fill";

    fn expire(&mut self, _: Time) {}

    fn until(&self) -> Option<Time> {
        self.latest.map(|latest| latest + FILL_KEPT)
    }
}

impl Fill {
    /// Gives what to pass to [`Self::finish`], if there is need, and since when no two refills have been further
    /// apart than `gap`.
    pub(crate) fn begin(&mut self, gap: Duration, now: Time) -> (Option<Time>, Time) {
        if self.latest.replace(now).is_none_or(|latest| now.since(latest) > gap) {
            self.unbroken_since = now;
        }
        ((!self.is_finished).then_some(*self.began.get_or_insert(now)), self.unbroken_since)
    }

    pub(crate) fn finish(&mut self, began: Time) {
        self.is_finished |= self.began == Some(began);
    }

    pub(crate) fn is_finished(&self) -> bool {
        self.is_finished
    }
}

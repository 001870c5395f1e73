//! The store's tables, and the operations that need no rule: meters, events, and the mark of a refill.

use std::fmt::Display;
use std::time::Duration;

use futures_util::stream::BoxStream;
use hexshard_protocol::api::ControlEvent;

use super::backing::{Backing, Events, Series, Table};
use super::records::{AddressSeats, Fill, LastJoin, NodeState, Placements, SeatRecord, Window};
use super::types::{LiveRules, LoadSample, Meter, Topic};
use crate::settings::ControlSettings;
use crate::store::Stored;
use crate::system::clock::Time;

/// The key in a table that has one record.
pub(super) const ALL: &str = "all";
/// How far back a node's load is remembered.
pub(super) const HISTORY: Duration = Duration::from_secs(180);
const MAX_SAMPLES: usize = 1000;

pub(crate) struct Live {
    pub(super) rules: LiveRules,
    pub(super) seat_records: Table<SeatRecord>,
    pub(super) nodes: Table<NodeState>,
    pub(super) loads: Series<LoadSample>,
    pub(super) placements: Table<Placements>,
    pub(super) last_joins: Table<LastJoin>,
    pub(super) addresses: Table<AddressSeats>,
    meters: Table<Window>,
    fill: Table<Fill>,
    events: Events,
}

impl Live {
    /// Processes share a store if they have the same Redis and the same `name`. The error is a line for the
    /// operator.
    pub(crate) async fn open(settings: &ControlSettings, name: &str) -> Result<Self, String> {
        let backing = Backing::open(&settings.stores, name).await?;
        // A node also reports whenever one of its zones starts or stops.
        let beats = HISTORY.div_duration_f64(settings.timings.node_heartbeat) * 1.25;
        Ok(Self {
            rules: settings.into(),
            seat_records: backing.table(),
            nodes: backing.table(),
            loads: backing.series("load", (beats as usize).clamp(1, MAX_SAMPLES), HISTORY),
            placements: backing.table(),
            last_joins: backing.table(),
            addresses: backing.table(),
            meters: backing.table(),
            fill: backing.table(),
            events: backing.events(),
        })
    }

    /// Runs a refill from the durable store. A store that is new or was emptied starts no zone until one has run
    /// from beginning to end, as it cannot tell an idle zone from one whose server it has yet to hear of.
    ///
    /// Also gives the time from which the store has all its heartbeats, as far as it can tell: that of the first
    /// refill that it remembers, or of the last that came more than `gap` after the one before.
    pub(crate) async fn refilled_by<T>(
        &self,
        refill: impl Future<Output = Stored<T>>,
        gap: Duration,
        now: Time,
    ) -> Stored<(T, Time)> {
        let (unfinished, unbroken_since) =
            self.fill.update(ALL, now, move |fill| fill.begin(gap, now)).await?;
        let outcome = refill.await?;
        if let Some(began) = unfinished {
            self.fill.update(ALL, now, move |fill| fill.finish(began)).await?;
        }
        Ok((outcome, unbroken_since))
    }

    pub(super) async fn is_filled(&self, now: Time) -> Stored<bool> {
        self.fill.read(ALL, now, Fill::is_finished).await
    }

    /// Counts one more use in the current window of an address or a player, and gives the total.
    pub(crate) async fn count(
        &self,
        meter: Meter,
        user: impl Display,
        window: Duration,
        now: Time,
    ) -> Stored<u32> {
        self.meters.update(meter_key(meter, user), now, move |it| it.count(window, now)).await
    }

    pub(crate) async fn counted(&self, meter: Meter, user: impl Display, now: Time) -> Stored<u32> {
        self.meters.read(meter_key(meter, user), now, move |it| it.total(now)).await
    }

    pub(crate) async fn clear_count(&self, meter: Meter, user: impl Display, now: Time) -> Stored<()> {
        self.meters.update(meter_key(meter, user), now, |it| *it = Window::default()).await
    }

    pub(crate) async fn publish(&self, topic: Topic, event: ControlEvent) -> Stored<()> {
        self.events.publish(&channel(topic), event).await
    }

    /// The stream ends when events may have been lost: its reader fell far behind, or the back end went away.
    pub(crate) async fn subscribe(&self, topic: Topic) -> Stored<BoxStream<'static, ControlEvent>> {
        self.events.subscribe(&channel(topic)).await
    }

    /// Frees what has expired, on a back end that does not do so by itself.
    pub(crate) async fn tidy(&self, now: Time) -> Stored<()> {
        self.seat_records.tidy(now);
        self.nodes.tidy(now);
        self.loads.tidy(now);
        self.placements.tidy(now);
        self.last_joins.tidy(now);
        self.addresses.tidy(now);
        self.meters.tidy(now);
        self.events.tidy().await
    }
}

fn meter_key(meter: Meter, user: impl Display) -> String {
    format!("{meter:?}:{user}")
}

fn channel(topic: Topic) -> String {
    match topic {
        Topic::Node(node) => node.to_string(),
        Topic::Server(server) => server.to_string(),
        Topic::Zone(zone) => zone.to_string(),
    }
}

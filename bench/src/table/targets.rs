//! What each benchmark of the table is meant to reach.

use Bound::{AtLeast, AtMost, Shown};

#[derive(Clone, Copy)]
pub(super) enum Bound {
    AtMost(f64),
    AtLeast(f64),
    /// A figure that has no target.
    Shown,
}

pub(super) struct Target {
    /// A benchmark and one of its figures.
    pub(super) figure: (&'static str, &'static str),
    pub(super) label: &'static str,
    pub(super) bound: Bound,
    /// For a ratio, the figures that it is of.
    pub(super) sides: Option<[&'static str; 2]>,
}

const fn plain(benchmark: &'static str, name: &'static str, label: &'static str, bound: Bound) -> Target {
    Target { figure: (benchmark, name), label, bound, sides: None }
}

const fn ratio(
    benchmark: &'static str,
    name: &'static str,
    label: &'static str,
    most: f64,
    sides: [&'static str; 2],
) -> Target {
    Target { figure: (benchmark, name), label, bound: AtMost(most), sides: Some(sides) }
}

/// Bots count updates over a window whose ends fall between ticks.
const FULL_RATE: Bound = AtLeast(19.8);

#[rustfmt::skip]
pub(super) const TARGETS: &[Target] = &[
    ratio("crowd", "cpu_to_colyseus", "CPU-ms per player-second, to Colyseus", 1.0 / 3.0, ["cpu_ms", "colyseus_cpu_ms"]),
    ratio("crowd", "cpu_to_floor", "CPU-ms per player-second, to the floor", 1.6, ["cpu_ms", "floor_cpu_ms"]),
    ratio("crowd", "bytes_to_colyseus", "Bytes per client-second, to Colyseus", 0.25, ["bytes", "colyseus_bytes"]),
    ratio("crowd", "memory_to_colyseus", "MiB of memory, to Colyseus", 1.0 / 3.0, ["mib", "colyseus_mib"]),
    plain("battle", "ticks_s", "Ticks a second", FULL_RATE),
    plain("battle", "tick_p99_ms", "Tick at p99 with sending, ms", AtMost(35.0)),
    plain("battle", "kb_per_client_s", "kB per client-second", AtMost(64.0)),
    plain("battle", "far_updates_s", "Updates a second of a far player", AtLeast(4.0)),
    plain("battle", "hits_s", "Hits a second", Shown),
    plain("world", "ticks_s", "Ticks a second", FULL_RATE),
    plain("world", "handoffs_s", "Handoffs a second", AtLeast(20.0)),
    ratio("world", "cpu_to_tenth", "CPU-ms per player for 20 ticks, to that at 300", 1.3, ["cpu_ms", "tenth_cpu_ms"]),
    ratio("requests", "join_to_workerd", "CPU-ms per join, to workerd", 0.1, ["join_ms", "workerd_join_ms"]),
    ratio("requests", "join_to_node", "CPU-ms per join, to tuned Node", 2.0 / 3.0, ["join_ms", "node_join_ms"]),
    ratio("requests", "chunk_to_node", "CPU-ms per chunk, to tuned Node", 0.01, ["chunk_ms", "node_chunk_ms"]),
    plain("requests", "chunk_bytes", "Bytes of a chunk", AtMost(3500.0)),
    plain("edits", "edits_s", "Durable edits a second", AtLeast(10_000.0)),
    plain("edits", "confirm_p99_ms", "Confirmation at p99, ms", AtMost(100.0)),
    plain("idle", "wake_max_ms", "First update from an idle hex, slowest of 20, ms", AtMost(100.0)),
    plain("idle", "made_ms", "Making 101,017 hexes, ms", AtMost(1000.0)),
    plain("idle", "extra_cpu_ms_s", "Their CPU-ms a second", Shown),
    plain("idle", "extra_mib", "Their MiB of memory", Shown),
    plain("link", "webtransport_age_p99_ms", "Age of a position at p99 on WebTransport, ms", AtMost(200.0)),
    plain("link", "websocket_age_p99_ms", "The same on WebSocket", Shown),
    plain("link", "webtransport_cpu_ms", "CPU-ms per player-second on WebTransport", Shown),
    plain("link", "websocket_cpu_ms", "The same on WebSocket", Shown),
];

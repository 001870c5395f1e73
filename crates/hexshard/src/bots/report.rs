//! The report of a run, for programs and for people.

use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use anyhow::ensure;
use serde::Serialize;

use super::args::Pattern;
use super::histogram::Percentiles;
use super::tally::Tally;

#[derive(Debug, Serialize)]
pub(super) struct Report {
    pattern: Pattern,
    seconds: f64,
    joined: u64,
    refused: u64,
    playing_at_end: u64,
    disconnects: u64,
    moves: u64,
    handoffs: u64,
    handoffs_by_rejoin: u64,
    handoff_gap_ms: Percentiles,
    longest_gap_ms: u128,
    update_hz: f64,
    far_update_hz: f64,
    near_age_ms: Percentiles,
    datagrams: u64,
    entities_in_view: f64,
    bytes_per_client_s: f64,
    decode_errors: u64,
    entity_jumps: u64,
    entity_flickers: u64,
    swings: u64,
    hits: u64,
    show_hz: f64,
    chunks_edited: usize,
    edits_acked: u64,
    edits_refused: u64,
    edits_unanswered: u64,
    edit_confirm_ms: Percentiles,
    edits_missing: u64,
    cells_checked: u64,
    cells_unchecked: u64,
    problems: BTreeMap<String, u64>,
}

/// To two decimals, and 0 if there is nothing to divide by.
fn ratio(total: f64, among: f64) -> f64 {
    if among > 0.0 { (total / among * 100.0).round() / 100.0 } else { 0.0 }
}

impl Report {
    pub(super) fn new(pattern: Pattern, measured: Duration, tally: Tally) -> Self {
        let client_seconds = tally.joined as f64 * measured.as_secs_f64();
        Self {
            pattern,
            seconds: ratio(measured.as_secs_f64(), 1.0),
            joined: tally.joined,
            refused: tally.refused,
            playing_at_end: tally.playing_at_end,
            disconnects: tally.disconnects,
            moves: tally.moves,
            handoffs: tally.handoffs,
            handoffs_by_rejoin: tally.handoffs_by_rejoin,
            handoff_gap_ms: tally.handoff_gaps.percentiles(),
            longest_gap_ms: tally.longest_gap.as_millis(),
            update_hz: ratio(tally.updates as f64, client_seconds),
            far_update_hz: ratio(tally.far_updates as f64, tally.far_watched.as_secs_f64()),
            near_age_ms: tally.near_ages.percentiles(),
            datagrams: tally.datagrams,
            entities_in_view: ratio(tally.entities_seen as f64, tally.looks as f64),
            bytes_per_client_s: ratio(tally.bytes as f64, client_seconds),
            decode_errors: tally.decode_errors,
            entity_jumps: tally.entity_jumps,
            entity_flickers: tally.entity_flickers,
            swings: tally.swings,
            hits: tally.hits,
            show_hz: ratio(tally.shows as f64, client_seconds),
            chunks_edited: tally.chunks_edited.len(),
            edits_acked: tally.edits_acked,
            edits_refused: tally.edits_refused,
            edits_unanswered: tally.edits_unanswered,
            edit_confirm_ms: tally.edit_confirmations.percentiles(),
            edits_missing: tally.edits_missing,
            cells_checked: tally.cells_checked,
            cells_unchecked: tally.cells_unchecked,
            problems: tally.problems,
        }
    }

    /// Fails for what no healthy server does, whatever befalls it.
    pub(super) fn check(&self) -> anyhow::Result<()> {
        ensure!(self.decode_errors == 0, "{} frames or chunks could not be decoded", self.decode_errors);
        ensure!(self.edits_missing == 0, "{} confirmed edits are not stored", self.edits_missing);
        ensure!(self.cells_unchecked == 0, "{} edited cells could not be read back", self.cells_unchecked);
        ensure!(self.joined > 0, "no bot could join");
        Ok(())
    }
}

impl fmt::Display for Percentiles {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ms median, {} ms p99, {} ms at most", self.p50, self.p99, self.max)
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { joined, refused, playing_at_end, seconds, disconnects, moves, longest_gap_ms, .. } = self;
        writeln!(
            f,
            "Bots      {joined} joined, {refused} refused, {playing_at_end} playing after {seconds} s"
        )?;
        writeln!(f, "Links     {disconnects} disconnects, {moves} moves, longest wait {longest_gap_ms} ms")?;
        let Self { update_hz, bytes_per_client_s, entities_in_view, .. } = self;
        writeln!(
            f,
            "Updates   {update_hz} a second, {bytes_per_client_s:.0} B/s a bot, {entities_in_view} others in view"
        )?;
        let Self { decode_errors, entity_jumps, entity_flickers, .. } = self;
        writeln!(
            f,
            "Checks    {decode_errors} decode errors, {entity_jumps} jumps, {entity_flickers} flickers"
        )?;
        if self.near_age_ms.max > 0 {
            writeln!(
                f,
                "Age       of near players' positions, beyond the link's delay: {}",
                self.near_age_ms
            )?;
        }
        if self.swings > 0 {
            writeln!(f, "Blows     {} swings, {} hits", self.swings, self.hits)?;
        }
        if self.handoffs > 0 {
            let Self { handoffs, handoffs_by_rejoin, handoff_gap_ms, .. } = self;
            writeln!(f, "Handoffs  {handoffs}, {handoffs_by_rejoin} by joining again; gap {handoff_gap_ms}")?;
        }
        if self.pattern == Pattern::Build {
            let Self { edits_acked, edits_refused, edits_unanswered, edit_confirm_ms, .. } = self;
            writeln!(f, "Edits     {edits_acked} confirmed in {edit_confirm_ms}")?;
            writeln!(f, "          {edits_refused} refused, {edits_unanswered} unanswered")?;
            writeln!(
                f,
                "Stored    {} missing of {} cells read back",
                self.edits_missing, self.cells_checked
            )?;
        }
        self.problems.iter().try_for_each(|(problem, count)| writeln!(f, "{count:>7} × {problem}"))
    }
}

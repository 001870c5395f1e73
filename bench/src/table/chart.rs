//! Hexshard's share of each baseline's cost, as bars.

use std::fmt::Write;

use anyhow::Context;

use super::Results;

const BARS: [(&str, &str, &str); 6] = [
    ("CPU per player, against Colyseus", "crowd", "cpu_to_colyseus"),
    ("Bytes per player, against Colyseus", "crowd", "bytes_to_colyseus"),
    ("Memory, against Colyseus", "crowd", "memory_to_colyseus"),
    ("CPU per join, against tuned Node", "requests", "join_to_node"),
    ("CPU per join, against workerd", "requests", "join_to_workerd"),
    ("CPU per chunk, against tuned Node", "requests", "chunk_to_node"),
];
const LEFT: f64 = 270.0;
const FULL_BAR: f64 = 420.0;
const ROW: usize = 32;

pub(super) fn draw(results: &Results) -> anyhow::Result<String> {
    let (width, height) = (LEFT + FULL_BAR + 20.0, 56 + ROW * BARS.len());
    let mut svg = format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" font-family="sans-serif" font-size="14" fill="#1f2328">
<rect width="100%" height="100%" rx="6" fill="#fff"/>
<text x="16" y="28" font-weight="bold">What Hexshard costs, as a share of each baseline (shorter is better)</text>
"##
    );
    for (row, (label, benchmark, name)) in BARS.into_iter().enumerate() {
        let share =
            results.get(benchmark).and_then(|figures| figures.get(name)).context("a ratio is missing")?;
        let (top, bar) = (46 + ROW * row, FULL_BAR * share.min(1.0));
        let (line, after) = (top + 16, LEFT + bar.min(FULL_BAR - 60.0) + 8.0);
        writeln!(svg, r#"<text x="16" y="{line}">{label}</text>"#)?;
        writeln!(svg, r##"<rect x="{LEFT}" y="{top}" width="{FULL_BAR}" height="22" fill="#e3e6ea"/>"##)?;
        writeln!(svg, r##"<rect x="{LEFT}" y="{top}" width="{bar:.1}" height="22" fill="#2f81f7"/>"##)?;
        writeln!(
            svg,
            r#"<text x="{after:.1}" y="{line}">{:.*}%</text>"#,
            usize::from(share < 0.1),
            share * 100.0
        )?;
    }
    Ok(svg + "</svg>\n")
}

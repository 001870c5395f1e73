//! Outcomes as JUnit XML, which CI services read.

use std::fmt::Write;
use std::time::Duration;

use crate::outcome::Outcome;

/// As text or as an attribute's value. XML 1.0 has no way to write most control characters.
fn escaped(text: &str) -> String {
    let mut xml = String::with_capacity(text.len());
    for letter in text.chars() {
        match letter {
            '&' => xml += "&amp;",
            '<' => xml += "&lt;",
            '>' => xml += "&gt;",
            '"' => xml += "&quot;",
            '\n' | '\t' => xml.push(letter),
            '\0'..' ' | '\u{fffe}' | '\u{ffff}' => xml.push(char::REPLACEMENT_CHARACTER),
            _ => xml.push(letter),
        }
    }
    xml
}

fn totals(name: &str, outcomes: &[Outcome]) -> String {
    let (tests, failures) = (outcomes.len(), outcomes.iter().filter(|it| it.failure.is_some()).count());
    let seconds = outcomes.iter().map(|it| it.took).sum::<Duration>().as_secs_f64();
    format!(
        r#"name="{}" tests="{tests}" failures="{failures}" errors="0" time="{seconds:.3}""#,
        escaped(name)
    )
}

fn write_case(xml: &mut String, outcome: &Outcome) -> std::fmt::Result {
    let (name, group, seconds) =
        (escaped(&outcome.name), escaped(&outcome.group), outcome.took.as_secs_f64());
    write!(xml, r#"    <testcase name="{name}" classname="{group}" time="{seconds:.3}""#)?;
    let Some(failure) = &outcome.failure else { return writeln!(xml, "/>") };
    let summary = escaped(failure.message.lines().next().unwrap_or_default());
    writeln!(
        xml,
        ">\n      <failure message=\"{summary}\" type=\"failure\">{}</failure>",
        escaped(&failure.to_string())
    )?;
    writeln!(xml, "      <system-out>{}</system-out>\n    </testcase>", escaped(&outcome.log.join("\n")))
}

/// Neighbours of one group make a test suite.
pub fn to_junit(game: &str, outcomes: &[Outcome]) -> String {
    let mut xml =
        format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {}>\n", totals(game, outcomes));
    for group in outcomes.chunk_by(|a, b| a.group == b.group) {
        xml += &format!("  <testsuite {}>\n", totals(&group[0].group, group));
        for outcome in group {
            write_case(&mut xml, outcome).expect("a string takes any text");
        }
        xml += "  </testsuite>\n";
    }
    xml + "</testsuites>\n"
}

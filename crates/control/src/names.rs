//! The names that people choose for players, worlds and nodes.

use std::ops::RangeInclusive;

use unicode_normalization::UnicodeNormalization;

use crate::refusals::{Answer, require};

const REASON_CHARS: usize = 500;
/// More than any character takes before it is composed. Longer text is refused without the cost of composing it.
const BYTES_PER_CHAR: usize = 16;

/// The name as it is stored and shown.
pub(crate) fn check(name: &str, chars: RangeInclusive<usize>) -> Answer<String> {
    let (name, least, most) = (name.trim(), chars.start(), chars.end());
    require(
        name.len() <= most.saturating_mul(BYTES_PER_CHAR),
        format_args!("a name has {least} to {most} characters"),
    )?;
    let name: String = name.nfc().collect();
    let length = name.chars().count();
    require(chars.contains(&length), format_args!("a name has {least} to {most} characters, not {length}"))?;
    require(!name.chars().any(is_unseen), "a name may not hold control or invisible characters")?;
    require(!key(&name).is_empty(), "a name must have something to see in it")?;
    Ok(name)
}

/// Free text of a few lines, as it is stored and shown.
pub(crate) fn prose(what: &str, text: &str, most_chars: usize) -> Answer<String> {
    let fits = |holds| require(holds, format_args!("{what} has at most {most_chars} characters"));
    fits(text.trim().len() <= most_chars * BYTES_PER_CHAR)?;
    let text: String = text.trim().replace("\r\n", "\n").nfc().collect();
    fits(text.chars().count() <= most_chars)?;
    let is_plain = text.chars().all(|character| matches!(character, '\n' | '\t') || !character.is_control());
    require(is_plain, format_args!("{what} may not hold control characters")).map(|()| text)
}

/// Why someone was kicked or banned, or why a start was given up.
pub(crate) fn reason(text: &str) -> Answer<String> {
    prose("a reason", text, REASON_CHARS)
}

/// Equal for names that differ only in case, Unicode form, spacing or joiners.
pub(crate) fn key(name: &str) -> String {
    let seen: String = name.nfkc().filter(|&character| !is_joiner(character)).collect();
    // Through upper case, so that ß meets ss. One by one, so that a final sigma is no special case.
    let folded = seen.chars().flat_map(char::to_lowercase).flat_map(char::to_uppercase);
    let folded: String = folded.flat_map(char::to_lowercase).nfkc().collect();
    folded.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Scripts and emoji need these, though they show nothing themselves.
fn is_joiner(character: char) -> bool {
    matches!(character, '\u{34f}' | '\u{200c}' | '\u{200d}' | '\u{fe00}'..='\u{fe0f}' | '\u{e0020}'..='\u{e01ef}')
}

/// These hide text or reorder what follows them.
fn is_unseen(character: char) -> bool {
    character.is_control()
        || matches!(
            character,
            '\u{ad}' | '\u{61c}' | '\u{115f}' | '\u{1160}' | '\u{180e}' | '\u{200b}' | '\u{200e}'
        )
        || matches!(character, '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{206f}')
        || matches!(character, '\u{3164}' | '\u{feff}' | '\u{ffa0}')
}

//! The names that people choose for players, worlds and nodes.

pub(crate) mod lookup;
pub(crate) mod naming;

use std::ops::RangeInclusive;

use unicode_normalization::UnicodeNormalization;
use unicode_security::skeleton;

use crate::refusals::{ServiceResult, require};
use crate::store::durable::accounts::Skeletons;

const REASON_CHARS: usize = 500;
/// More than any character takes before it is composed. Longer text is refused without the cost of composing it.
pub(crate) const BYTES_PER_CHAR: usize = 16;

/// The name as it is stored and shown.
pub(crate) fn check(name: &str, chars: RangeInclusive<usize>) -> ServiceResult<String> {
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
pub(crate) fn prose(what: &str, text: &str, most_chars: usize) -> ServiceResult<String> {
    let fits = |holds| require(holds, format_args!("{what} has at most {most_chars} characters"));
    fits(text.trim().len() <= most_chars * BYTES_PER_CHAR)?;
    let text: String = text.trim().replace("\r\n", "\n").nfc().collect();
    fits(text.chars().count() <= most_chars)?;
    let is_plain = text.chars().all(|character| matches!(character, '\n' | '\t') || !character.is_control());
    require(is_plain, format_args!("{what} may not hold control characters")).map(|()| text)
}

/// Why someone was kicked or banned, or why a start was given up.
pub(crate) fn reason(text: &str) -> ServiceResult<String> {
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

pub(crate) fn skeletons(name: &str) -> Skeletons {
    let as_written: String = skeleton(&name.nfkc().collect::<String>()).collect();
    Skeletons { of_name: skeleton(&key(&as_written)).collect(), of_key: skeleton(&key(name)).collect() }
}

/// Whether it may be an e-mail address or a phone number.
pub(crate) fn is_contact(name: &str) -> bool {
    let name = key(name);
    let count =
        |is_counted: fn(char) -> bool| name.chars().filter(|&character| is_counted(character)).count();
    let is_phone_number =
        count(char::is_numeric) >= 7 && (count(char::is_alphabetic) <= 3 || name.contains('+'));
    is_phone_number || name.trim_start_matches('@').contains('@')
}

/// Scripts and emoji need these, though they show nothing themselves.
fn is_joiner(character: char) -> bool {
    matches!(character, '\u{34f}' | '\u{200c}' | '\u{200d}' | '\u{fe00}'..='\u{fe0f}' | '\u{e0020}'..='\u{e01ef}')
}

/// These hide text, reorder what follows them, or are drawn as blanks.
fn is_unseen(character: char) -> bool {
    // A skeleton leaves out exactly Unicode's default ignorable characters.
    let is_ignorable = skeleton(character.encode_utf8(&mut [0; 4])).next().is_none();
    character.is_control()
        || (is_ignorable && !is_joiner(character))
        || matches!(character, '\u{2028}' | '\u{2029}' | '\u{2800}' | '\u{fff9}'..='\u{fffc}' | '\u{1d159}')
}

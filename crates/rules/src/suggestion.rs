//! What someone who wrote an unknown name may have meant.

use std::collections::BTreeSet;

use crate::pasted::name_of;

const MAX_CHARS: usize = 64;

fn plain(name: &str) -> String {
    name.chars().take(MAX_CHARS).collect::<String>().to_lowercase()
}

/// The one of `known` that the fewest edits turn `given` into, whatever their case, if so few will do.
pub fn nearest_within<'a>(
    max_edits: usize,
    given: &str,
    known: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let given = plain(given);
    let (edits, name) =
        known.into_iter().map(|name| (strsim::osa_distance(&given, &plain(name)), name)).min()?;
    (edits <= max_edits).then_some(name)
}

/// The one of `known` that `given` is a slip for, or else a part of or holds, if any.
pub(crate) fn nearest<'a>(given: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let (given, known) = (plain(given), Vec::from_iter(known));
    let is_part = |name: &&str| {
        let name = plain(name);
        name.len().min(given.len()) >= 3 && (name.contains(&given) || given.contains(&name))
    };
    nearest_within((given.len() / 3).max(1), &given, known.iter().copied())
        .or_else(|| nearest_within(usize::MAX, &given, known.iter().copied().filter(is_part)))
}

/// As [`suggestion`], among names that may be files', with or without their extensions.
pub(crate) fn file_suggestion<'a>(given: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let stem =
        |name: &'a str| name.rsplit_once('.').filter(|_| !given.contains('.')).map_or(name, |(stem, _)| stem);
    suggestion(given, BTreeSet::from_iter(known.into_iter().map(stem)))
}

/// What to write in place of a name that is not one of `known`.
pub(crate) fn suggestion<'a>(given: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known = Vec::from_iter(known);
    match (nearest(given, known.iter().copied()), known.len()) {
        // The two may look the same.
        (Some(meant), _) => {
            match given.chars().take(MAX_CHARS).find(|&it| !it.is_ascii() && !meant.contains(it)) {
                Some(odd) => format!("did you mean {meant}? What you wrote has {}", name_of(odd)),
                None => format!("did you mean {meant}?"),
            }
        }
        (None, 0) => "the game has none".into(),
        (None, ..=16) => format!("choose from {}", known.join(", ")),
        (None, more) => format!("choose from {} and {} more", known[..16].join(", "), more - 16),
    }
}

//! Which clip and which node of a model serve for what, by the names that artists give them.

/// What a client plays by itself, each with the words that mark its clip, best first.
pub const ROLES: &[(&str, &[&str])] = &[
    ("idle", &["idle", "stand"]),
    ("walk", &["walk"]),
    ("run", &["run", "sprint", "jog", "gallop"]),
    ("jump", &["jumpidle", "jump", "fall"]),
    ("attack", &["meleeattack", "attackmelee", "attack", "slash", "punch", "swing", "shoot", "bite"]),
    ("hurt", &["hurt", "hitreact", "damage", "hit"]),
    ("die", &["death", "die", "dead"]),
    ("sit", &["sitchairidle", "sitidle", "sit", "drive"]),
    ("swim", &["swim"]),
    ("climb", &["climb"]),
    ("crouch", &["crouch", "sneak"]),
];
const HANDS: &[&str] = &["handslotr", "righthand", "handr", "rhand", "armright", "rightarm"];

pub fn guess_clip<'a>(role: &str, clips: &'a [String]) -> Option<&'a str> {
    let marked = |(_, marks): &(&str, &[&str])| best(marks, clips);
    let found = ROLES.iter().find(|(known, _)| *known == role).and_then(marked);
    // A lone clip with a name such as "Take 001" is the model's life.
    let is_lone = role == "idle" && clips.len() == 1 && ROLES.iter().all(|role| marked(role).is_none());
    found.or(clips.first().filter(|_| is_lone).map(String::as_str))
}

/// The node that holds items.
pub fn guess_hand(nodes: &[String]) -> Option<&str> {
    best(HANDS, nodes)
}

/// The shortest name with the best mark, since `Idle` is plainer than `Idle_Wounded`.
fn best<'a>(marks: &[&str], names: &'a [String]) -> Option<&'a str> {
    marks.iter().find_map(|mark| {
        let marked = names.iter().filter(|name| has_mark(name, mark));
        marked.min_by_key(|name| (name.len(), name.as_str())).map(String::as_str)
    })
}

/// A mark begins at the start of a word, so `Soldier` has no `die`.
fn has_mark(name: &str, mark: &str) -> bool {
    let mut previous = ' ';
    name.char_indices().any(|(at, letter)| {
        let before = std::mem::replace(&mut previous, letter);
        let begins_word = !before.is_alphabetic() || before.is_lowercase() && letter.is_uppercase();
        let rest = name[at..].chars().filter(|it| it.is_alphanumeric()).map(|it| it.to_ascii_lowercase());
        begins_word && rest.take(mark.len()).eq(mark.chars())
    })
}

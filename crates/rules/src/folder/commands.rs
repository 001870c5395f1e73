//! `[commands]`: their arguments, and the keys and buttons that they are bound to.

use hexshard_protocol::api::{Argument, ArgumentType, Command, MouseButton};
use hexshard_protocol::widget::MAX_INPUT_CHARS;
use serde_json::Number;

use super::art::Art;
use super::document::{Table, Value};
use super::naming::{each, label, require_plain_name};

const TYPES: &[(&str, ArgumentType)] = &[
    ("text", ArgumentType::Text),
    ("number", ArgumentType::Number),
    ("integer", ArgumentType::Integer),
    ("boolean", ArgumentType::Boolean),
    ("choice", ArgumentType::Choice),
    ("item", ArgumentType::Item),
    ("player", ArgumentType::Player),
    ("entity", ArgumentType::Entity),
    ("cell", ArgumentType::Cell),
];
const BUTTONS: &[(&str, MouseButton)] =
    &[("middle", MouseButton::Middle), ("back", MouseButton::Back), ("forward", MouseButton::Forward)];
/// Each key that is no letter, digit or function key: as a game writes it, and as a `KeyboardEvent.code`.
const OTHER_KEYS: &[(&str, &str)] = &[
    ("-", "Minus"),
    ("=", "Equal"),
    ("[", "BracketLeft"),
    ("]", "BracketRight"),
    (";", "Semicolon"),
    ("'", "Quote"),
    ("`", "Backquote"),
    ("\\", "Backslash"),
    (",", "Comma"),
    (".", "Period"),
    ("tab", "Tab"),
    ("backspace", "Backspace"),
    ("insert", "Insert"),
    ("delete", "Delete"),
    ("home", "Home"),
    ("end", "End"),
];
const WALKING_KEYS: &[&str] = &["KeyW", "KeyA", "KeyS", "KeyD"];
/// The largest whole number that every client holds exactly.
const MAX_EXACT: i64 = (1 << 53) - 1;

pub(super) fn read(game: &Table, art: &Art) -> Vec<Command> {
    let mut commands: Vec<Command> = Vec::new();
    each(game, "commands", |name, table| {
        let command = Command {
            label: label(&name, table),
            arguments: arguments(table),
            key: table.get("key").and_then(key),
            mouse: table.get("mouse").and_then(|value| value.choice("free mouse button", BUTTONS)),
            touch: table.is_on("touch"),
            icon: table.get("icon").and_then(|value| art.image(value)),
            name,
        };
        for other in &commands {
            let shared = [
                ("key", command.key.is_some() && command.key == other.key),
                ("mouse", command.mouse.is_some() && command.mouse == other.mouse),
            ];
            for (binding, _) in shared.into_iter().filter(|&(_, is_shared)| is_shared) {
                table.forbid(&[binding], &format!("is that of {} already: choose another", other.name));
            }
        }
        commands.push(command);
    });
    commands
}

fn key(value: &Value) -> Option<String> {
    let given = value.as_integer().map(|digit| digit.to_string()).or_else(|| value.text())?.to_lowercase();
    let code = match given.as_bytes() {
        [b'a'..=b'z'] => format!("Key{}", given.to_uppercase()),
        [b'0'..=b'9'] => format!("Digit{given}"),
        [b'f', b'1'..=b'9'] | [b'f', b'1', b'0'..=b'2'] => given.to_uppercase(),
        _ => match OTHER_KEYS.iter().find(|(written, _)| *written == given) {
            Some(&(_, code)) => code.into(),
            None => {
                let others = Vec::from_iter(OTHER_KEYS.iter().map(|&(written, _)| written)).join(" ");
                return value.expected(format_args!("a letter, a digit, F1 to F12, or one of {others}"));
            }
        },
    };
    value
        .spot
        .require(!WALKING_KEYS.contains(&code.as_str()), "is one that players walk with: choose another");
    Some(code)
}

fn arguments(command: &Table) -> Vec<Argument> {
    let (listed, mut arguments) = (command.list("arguments"), Vec::<Argument>::new());
    let most = Command::MAX_ARGUMENTS;
    command.spot.require(listed.len() <= most, format_args!("may have {most} arguments"));
    for value in listed {
        let Some(argument) = value.table(argument).flatten() else { continue };
        let is_new = arguments.iter().all(|other| other.name != argument.name);
        value.spot.require(is_new, format_args!("has two that are named {}", argument.name));
        arguments.push(argument);
    }
    arguments
}

fn argument(table: &Table) -> Option<Argument> {
    let name = table.need("name", "\"amount\"").and_then(|value| {
        let name = value.text()?;
        require_plain_name(&name, &value.spot);
        Some(name)
    });
    let sort = table.get("type").map_or(Some(ArgumentType::Text), |value| value.choice("type", TYPES));
    let bound = |key| {
        let value = table.get(key)?;
        match (sort?, key) {
            (ArgumentType::Number, _) => {
                value.as_number().and_then(Number::from_f64).or_else(|| value.expected("a number"))
            }
            (ArgumentType::Integer, _) => value.whole(-MAX_EXACT..=MAX_EXACT).map(Number::from),
            (ArgumentType::Text, "max") => value.whole(1..=MAX_INPUT_CHARS).map(Number::from),
            _ => value.spot.wrong("is for a number or an integer: leave it out"),
        }
    };
    let (min, max) = (bound("min"), bound("max"));
    if let (Some(min), Some(max)) = (&min, &max) {
        table.spot.require(
            min.as_f64() <= max.as_f64(),
            format_args!("has a min of {min}, above its max of {max}"),
        );
    }
    let options = Vec::from_iter(table.list("options").iter().filter_map(Value::text));
    match sort {
        Some(ArgumentType::Choice) => {
            table.spot.require(
                !options.is_empty(),
                "has a choice, which needs such as options = [\"red\", \"blue\"]",
            );
        }
        Some(_) => table.forbid(&["options"], "is for type = \"choice\""),
        None => {}
    }
    let (label, optional) = (label(name.as_deref().unwrap_or_default(), table), table.is_on("optional"));
    Some(Argument { name: name?, label, sort: sort?, optional, min, max, options })
}

//! Checking a command's data against the arguments that the game declares for it.

use hexshard_protocol::api::{Argument, ArgumentType, Command};
use hexshard_protocol::widget::{Number, USUAL_INPUT_CHARS, check_text};
use hexshard_protocol::{Code, EntityId, Refusal};
use hexshard_world::{BlockPos, Position};
use serde_json::{Map, Value, json};

use crate::rules::Scene;

/// As far as players see, and rays reach.
const SIGHT_MM: i64 = 128_000;

fn bad<T>(message: String) -> Result<T, Refusal> {
    Err(Refusal::new(Code::BadRequest, message))
}

/// Gives an object with a value for each argument, but for optional ones that were left out.
pub(super) fn check(
    command: &Command,
    data: Value,
    player: EntityId,
    scene: &mut dyn Scene,
) -> Result<Value, Refusal> {
    let mut given = match data {
        Value::Object(given) => given,
        Value::Null => Map::new(),
        _ => return bad(format!("/{} takes its arguments as an object, by their names", command.name)),
    };
    let (eye, mut values) = (scene.look(player).map(|view| view.eye).unwrap_or_default(), Map::new());
    for argument in &command.arguments {
        match given.remove(&argument.name).filter(|value| !value.is_null()) {
            Some(value) => {
                values.insert(argument.name.clone(), checked(argument, value, eye, scene)?);
            }
            None if argument.optional => {}
            None => return bad(format!("{} is needed", argument.label)),
        }
    }
    match given.keys().next() {
        Some(name) => bad(format!("/{} has no argument {name:.64}", command.name)),
        None => Ok(values.into()),
    }
}

fn checked(
    argument: &Argument,
    value: Value,
    eye: Position,
    scene: &mut dyn Scene,
) -> Result<Value, Refusal> {
    let Argument { label, sort, options, .. } = argument;
    let [min, max] = [&argument.min, &argument.max].map(|bound| bound.as_ref()?.as_f64());
    let is_in_sight = |position: Position| eye.distance_mm(position) <= SIGHT_MM;
    let (is_sound, expected) = match sort {
        ArgumentType::Text => {
            let max_chars = max.map_or(USUAL_INPUT_CHARS.into(), |max| max as usize);
            return check_text(label, &value, max_chars).map(|()| value);
        }
        ArgumentType::Number | ArgumentType::Integer => {
            let number = Number { is_whole: *sort == ArgumentType::Integer, min, max };
            return number.check(label, &value).map(|()| value);
        }
        ArgumentType::Cell => {
            let part = |name| i32::try_from(value.get(name)?.as_i64()?).ok();
            let cell = (|| Some(BlockPos::new(part("x")?, part("y")?, part("z")?)))();
            return match cell.filter(|cell| cell.is_in_range() && is_in_sight(cell.centre())) {
                Some(BlockPos { x, y, z }) => Ok(json!({ "x": x, "y": y, "z": z })),
                None => bad(format!("{label} must be a block in sight")),
            };
        }
        ArgumentType::Boolean => (value.is_boolean(), "true or false".into()),
        ArgumentType::Choice => {
            (options.iter().any(|option| value == *option), format!("one of {}", options.join(", ")))
        }
        ArgumentType::Item => {
            (value.as_str().is_some_and(|name| scene.manifest().item_named(name).is_some()), "an item".into())
        }
        ArgumentType::Player | ArgumentType::Entity => {
            let wants_player = *sort == ArgumentType::Player;
            let id = value.as_u64().map(EntityId).filter(|id| !wants_player || id.player().is_some());
            let is_seen = id.and_then(|id| scene.look(id)).is_some_and(|view| is_in_sight(view.position));
            (
                is_seen,
                if wants_player { "a player in sight" } else { "a player or a thing in sight" }.to_owned(),
            )
        }
    };
    if is_sound { Ok(value) } else { bad(format!("{label} must be {expected}")) }
}

//! The functions behind `@hexshard-test`. `luau/library.luau` wraps them, and `luau/hexshard-test.luau` has the types.

mod acting;
mod beyond;
mod call;
mod entities;
mod running;
mod setting_up;
mod shown;
mod world;

use call::{Call, Function};
pub(crate) use running::describe_refusal;
use serde_json::Value;

use crate::failure::Done;
use crate::stage::Stage;

/// By the name that the runtime knows each by.
const GROUPS: [(&str, &[Function]); 7] = [
    ("setting_up", setting_up::FUNCTIONS),
    ("running", running::FUNCTIONS),
    ("world", world::FUNCTIONS),
    ("beyond", beyond::FUNCTIONS),
    ("entity", entities::FUNCTIONS),
    ("acting", acting::FUNCTIONS),
    ("shown", shown::FUNCTIONS),
];

/// The names of each group's functions.
pub(crate) fn catalogue() -> Value {
    GROUPS
        .into_iter()
        .map(|(group, functions)| (group, Value::from_iter(functions.iter().map(|it| it.0))))
        .collect()
}

pub(crate) fn call(stage: &mut Stage, name: &str, arguments: Vec<Value>) -> Done<Value> {
    let mut functions = GROUPS.iter().flat_map(|(_, functions)| *functions);
    let (_, function) = functions.find(|(known, _)| *known == name).ok_or("the host has no such function")?;
    function(&mut Call { stage, name, arguments: arguments.into() })
}

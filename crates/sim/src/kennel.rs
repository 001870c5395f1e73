//! The part of the simulated game in which dogs walk to places, and after players.
//!
//! A dog's data has the number of its walk to a place. The hook that ends the walk takes that away, and stores how it ended.

use hexshard_protocol::EntityId;
use hexshard_protocol::api::Kind;
use hexshard_protocol::wire::Request;
use hexshard_world::{Position, Yaw};
use hexshard_zone::{HookError, HookResult, Scene};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

pub(crate) const COMMAND: &str = "dog";
pub(crate) const DOG: u16 = 20;
/// Names that number in a dog's data, and begins the name of each stored ending.
pub(crate) const WALK: &str = "walk";
const SPEED_MM_S: u32 = 7000;
const EARSHOT_MM: i64 = 20_000;

/// What a player can ask for. All but the first are said to the nearest dog.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Dog {
    Raise,
    /// The `number` is to be like no other.
    Go {
        number: u32,
        to: Position,
    },
    Heel,
    Stay,
}

impl From<Dog> for Request {
    fn from(command: Dog) -> Self {
        Self::Game { name: COMMAND.into(), json: json!(command).to_string() }
    }
}

pub(crate) fn kind() -> Kind {
    Kind { id: DOG, name: "dog".into(), size_mm: [1000, 900, 500], ..Kind::default() }
}

pub(crate) fn command(scene: &mut dyn Scene, player: EntityId, command: Dog) -> HookResult {
    let at = scene.look(player).ok_or_else(|| HookError::fail("the player cannot be seen"))?.position;
    let nearest_dog = |scene: &mut dyn Scene, number: Option<u32>| {
        let dog = scene.near(at, EARSHOT_MM, Some(DOG)).first().copied();
        let dog = dog.ok_or_else(|| HookError::refuse("no dog is near"))?;
        scene.set_data(dog, WALK, json!(number)).map(|()| dog)
    };
    match command {
        Dog::Raise => scene.spawn(DOG, at, Yaw::default()).map(drop),
        Dog::Go { number, to } => {
            nearest_dog(scene, Some(number)).and_then(|dog| scene.walk_to(dog, to, SPEED_MM_S))
        }
        Dog::Heel => nearest_dog(scene, None).and_then(|dog| scene.follow(dog, player, SPEED_MM_S)),
        Dog::Stay => nearest_dog(scene, None).and_then(|dog| scene.stop(dog)),
    }
}

/// For both hooks. A dog at heel has no number.
pub(crate) fn end_walk(scene: &mut dyn Scene, dog: EntityId, ending: &str) -> HookResult {
    let Some(number) = scene.data(dog, WALK)?.as_u64() else { return Ok(()) };
    scene.set_data(dog, WALK, Value::Null)?;
    scene.set_value(&format!("{WALK} {number}"), ending.into())
}

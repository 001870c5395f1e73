//! One call from a test: reading its arguments, and making its result.

use std::collections::VecDeque;
use std::time::Duration;

use hexshard_protocol::{EntityId, ItemId, Items, PlayerId, ZoneId};
use hexshard_rules::testing::Vocabulary;
use hexshard_world::{Hex, Position};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::failure::Done;
use crate::stage::Stage;

const MAX_SECONDS: f64 = 100.0 * 365.25 * 86_400.0;

pub(super) type Function = (&'static str, fn(&mut Call<'_>) -> Done<Value>);

/// In metres. With no `y` it is on the ground.
#[derive(Clone, Copy, Deserialize)]
pub(super) struct Point {
    x: f64,
    y: Option<f64>,
    z: f64,
}

/// Luau's side has turned each player and thing into its id.
pub(super) enum Target {
    Entity(EntityId),
    Place(Position),
}

pub(super) struct Call<'a> {
    pub(super) stage: &'a mut Stage,
    pub(super) name: &'a str,
    pub(super) arguments: VecDeque<Value>,
}

impl Point {
    pub(super) fn on(self, stage: &Stage) -> Done<Position> {
        let position = Position::from_metres(self.x, self.y.unwrap_or(0.0), self.z)
            .map_err(|error| error.to_string())?;
        let cell = position.block();
        let y = if self.y.is_some() { position.y } else { i64::from(stage.ground(cell.x, cell.z).y) * 1000 };
        Ok(Position { y, ..position })
    }
}

impl Call<'_> {
    pub(super) fn names(&self) -> Vocabulary<'_> {
        self.stage.game().names()
    }

    pub(super) fn data(&mut self) -> Value {
        self.arguments.pop_front().unwrap_or_default()
    }

    /// The next argument, if it is a `T`.
    pub(super) fn next<T: DeserializeOwned>(&mut self, expected: &str) -> Done<T> {
        let value = self.data();
        T::deserialize(&value).map_err(|_| {
            let given = if value.is_null() { "nil".into() } else { value.to_string() };
            format!("`{}` needs {expected}, not {given:.200}", self.name).into()
        })
    }

    /// The next argument, unless it is nil.
    pub(super) fn optional<T>(&mut self, read: impl FnOnce(&mut Self) -> Done<T>) -> Done<Option<T>> {
        if self.arguments.front().is_none_or(Value::is_null) {
            self.arguments.pop_front();
            return Ok(None);
        }
        read(self).map(Some)
    }

    /// A table that may be left out.
    pub(super) fn options<T: DeserializeOwned>(&mut self) -> Done<T> {
        let table = Some(self.data()).filter(|it| !it.is_null()).unwrap_or_else(|| json!({}));
        T::deserialize(&table).map_err(|error| format!("`{}` has a wrong option: {error}", self.name).into())
    }

    pub(super) fn text(&mut self) -> Done<String> {
        self.next("text")
    }

    pub(super) fn count(&mut self) -> Done<u32> {
        self.next("a whole number from 0")
    }

    pub(super) fn seconds(&mut self) -> Done<Duration> {
        let seconds: f64 = self.next("a number of seconds")?;
        if !(0.0..=MAX_SECONDS).contains(&seconds) {
            return Err(format!("`{}` needs from 0 seconds to 100 years, not {seconds} s", self.name).into());
        }
        Ok(Duration::from_secs_f64(seconds))
    }

    pub(super) fn item(&mut self) -> Done<ItemId> {
        let name = self.text()?;
        Ok(self.names().item(&name)?)
    }

    pub(super) fn hex(&mut self) -> Done<Hex> {
        #[derive(Deserialize)]
        struct Small {
            q: i16,
            r: i16,
        }
        self.next("a hex with whole q and r").map(|Small { q, r }| Hex::new(q.into(), r.into()))
    }

    /// That of a hex, or with none the one where players begin.
    pub(super) fn zone(&mut self) -> Done<ZoneId> {
        let hex = self.optional(Self::hex)?;
        self.stage.zone(hex)
    }

    pub(super) fn position(&mut self) -> Done<Position> {
        self.next::<Point>("a position with x, z and perhaps y")?.on(self.stage)
    }

    pub(super) fn entity(&mut self) -> Done<EntityId> {
        self.next("a player or a thing (call its functions with a colon)")
    }

    pub(super) fn player(&mut self) -> Done<PlayerId> {
        let id = self.next("a player (call their functions with a colon)")?;
        self.stage
            .player_of(id)
            .ok_or_else(|| format!("`{}` needs a player, not {}", self.name, self.stage.name_of(id)).into())
    }

    pub(super) fn target(&mut self) -> Done<Target> {
        if self.arguments.front().is_some_and(Value::is_number) {
            return self.entity().map(Target::Entity);
        }
        self.next::<Point>("a player, a thing or a position")?.on(self.stage).map(Target::Place)
    }

    /// The middle of an entity, or a position.
    pub(super) fn aim(&mut self) -> Done<Position> {
        match self.target()? {
            Target::Entity(id) => self.stage.middle_of(id),
            Target::Place(position) => Ok(position),
        }
    }

    pub(super) fn items(&self, items: &Items) -> Value {
        items.iter().map(|(&item, &count)| (self.names().item_name(item), count)).collect()
    }
}

pub(super) fn plain(value: impl Serialize) -> Done<Value> {
    Ok(serde_json::to_value(value).expect("what tests are given is plain data"))
}

pub(super) fn point(position: Position) -> Done<Value> {
    let [x, y, z] = <[i64; 3]>::from(position).map(|mm| mm as f64 / 1000.0);
    Ok(json!({ "x": x, "y": y, "z": z }))
}

pub(super) fn hex(hex: Option<Hex>) -> Done<Value> {
    plain(hex.map(|Hex { q, r }| json!({ "q": q, "r": r })))
}

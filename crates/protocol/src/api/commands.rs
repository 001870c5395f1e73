//! The messages that a game offers its players, and their arguments.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::growth::is_default;

/// A message that the stock page offers as a button, and as `/name` in chat.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Command {
    pub name: String,
    pub label: String,
    /// With any, the message's data must be an object of them by name.
    #[serde(default, skip_serializing_if = "is_default")]
    pub arguments: Vec<Argument>,
    /// Its key until the player chooses another, as a `KeyboardEvent.code` such as `KeyP`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub key: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub mouse: Option<MouseButton>,
    /// Whether it has a button of its own on a touch screen.
    #[serde(default, skip_serializing_if = "is_default")]
    pub touch: bool,
    /// A path among the presentation's files.
    #[serde(default, skip_serializing_if = "is_default")]
    pub icon: Option<String>,
}

impl Command {
    pub const MAX_ARGUMENTS: usize = 8;
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum MouseButton {
    Middle,
    Back,
    Forward,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Argument {
    pub name: String,
    pub label: String,
    #[serde(rename = "type")]
    pub sort: ArgumentType,
    #[serde(default, skip_serializing_if = "is_default")]
    pub optional: bool,
    /// Of a number or an integer.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schema(value_type = Option<f64>)]
    pub min: Option<serde_json::Number>,
    /// The same, or a text's characters: by default 200.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schema(value_type = Option<f64>)]
    pub max: Option<serde_json::Number>,
    /// Of a choice.
    #[serde(default, skip_serializing_if = "is_default")]
    pub options: Vec<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ArgumentType {
    #[default]
    Text,
    Number,
    Integer,
    Boolean,
    Choice,
    /// The name of an item or a block.
    Item,
    /// The entity id of a player in sight, or of the sender.
    Player,
    /// The entity id of a player or a thing in sight.
    Entity,
    /// `{x, y, z}` of a cell in sight.
    Cell,
}

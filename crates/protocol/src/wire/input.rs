//! A client's input. The order of fields is the wire format: only add at the end.

use hexshard_world::{Controls, Pitch, Yaw};
use serde::{Deserialize, Serialize};

use crate::growth::{is_default, trailing};
use crate::{ItemId, UniqueId};

/// One step of movement. A client sends one every tick, even when standing still.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "WireInput", into = "WireInput")]
pub struct Input {
    /// Counts up from 1.
    pub number: u32,
    pub controls: Controls,
    /// A melee swing, with the low byte of the server tick at which the client was showing others.
    pub swing: Option<u8>,
    pub held: Option<Held>,
    /// What the player does with the held item in this step.
    pub action: Option<ItemAction>,
    /// The server tick at which the client was showing those near it, in 256ths of a tick. It wraps.
    pub seen: Option<u16>,
    /// The number of the latest `Adjust` that the client had taken when it made this input.
    pub adjusted: u8,
}

/// The item in a player's hand. It counts only while their bag has it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Held {
    pub item: ItemId,
    /// Which one, of those that have data of their own.
    pub unique: Option<UniqueId>,
}

impl From<ItemId> for Held {
    fn from(item: ItemId) -> Self {
        Self { item, unique: None }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ItemAction {
    /// It fires a weapon.
    Primary,
    Secondary,
    Reload,
}

#[derive(Serialize, Deserialize)]
struct WireInput {
    number: u32,
    controls: WireControls,
    swing: Option<u8>,
    #[serde(default, skip_serializing_if = "is_default", deserialize_with = "trailing")]
    extension: Extension,
}

#[derive(Serialize, Deserialize)]
struct WireControls {
    forward: i8,
    right: i8,
    yaw: Yaw,
    jump: bool,
    run: bool,
    lift: Option<i8>,
}

#[derive(Default, PartialEq, Serialize, Deserialize)]
struct Extension {
    pitch: Pitch,
    crouch: bool,
    held: Option<Held>,
    action: Option<ItemAction>,
    seen: Option<u16>,
    adjusted: u8,
}

impl From<Input> for WireInput {
    fn from(Input { number, controls, swing, held, action, seen, adjusted }: Input) -> Self {
        let Controls { forward, right, yaw, jump, run, lift, pitch, crouch } = controls;
        let controls = WireControls { forward, right, yaw, jump, run, lift };
        Self { number, controls, swing, extension: Extension { pitch, crouch, held, action, seen, adjusted } }
    }
}

impl From<WireInput> for Input {
    fn from(WireInput { number, controls, swing, extension }: WireInput) -> Self {
        let WireControls { forward, right, yaw, jump, run, lift } = controls;
        let Extension { pitch, crouch, held, action, seen, adjusted } = extension;
        let controls = Controls { forward, right, yaw, jump, run, lift, pitch, crouch };
        Self { number, controls, swing, held, action, seen, adjusted }
    }
}

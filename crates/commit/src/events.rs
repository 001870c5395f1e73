//! A game's events, for webhooks.

use hexshard_protocol::api::{EVENT_BYTES, check_topic};
use hexshard_protocol::{Code, GameState};

use crate::checks::json_bytes;
use crate::refusals::{Checked, refuse};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct GameEvent {
    pub topic: String,
    pub data: GameState,
}

impl GameEvent {
    pub(crate) fn new(topic: String, data: GameState) -> Checked<Self> {
        check_topic(&topic)?;
        let bytes = json_bytes(&data);
        if bytes > EVENT_BYTES {
            return refuse(
                Code::TooLarge,
                format!("an event's data has at most {EVENT_BYTES} bytes, not {bytes}"),
            );
        }
        Ok(Self { topic, data })
    }
}

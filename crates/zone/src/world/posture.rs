//! What a player's inputs say of them beside where they are: their hand, their aim and their stance.

use hexshard_protocol::PlayerId;
use hexshard_protocol::wire::{Held, Property, Value};
use hexshard_world::{Pitch, Stance};

use super::World;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Posture {
    /// Only what their bag has.
    pub(crate) held: Option<Held>,
    pub(crate) pitch: Pitch,
    pub(crate) stance: Stance,
    /// How far behind the server they draw others, in 256ths of a tick.
    pub(crate) lag: u16,
    /// Only in a game in which falls hurt. The body then stays until it lands, so that leaving breaks no fall.
    pub(crate) is_falling: bool,
}

impl Posture {
    /// What others are shown.
    pub(super) fn properties(self) -> [(Property, Option<i64>); 3] {
        let pitch = (i64::from(self.pitch.0.clamp(-16_384, 16_384)) + 128) >> 8;
        let stance = Stance::ALL.iter().position(|&stance| stance == self.stance);
        [
            (Property::HELD, self.held.map(|held| held.item.0.into())),
            (Property::PITCH, Some(pitch).filter(|&pitch| pitch != 0 && self.held.is_some())),
            (Property::STANCE, stance.filter(|&place| place > 0).map(|place| place as i64)),
        ]
    }
}

impl World {
    /// An aim changes all the time, so others are told of it only with keyframes.
    pub(crate) fn set_posture(&mut self, player_id: PlayerId, posture: Posture, is_key: bool) {
        let Some(player) = self.entities.player_mut(player_id) else { return };
        let before = std::mem::replace(&mut player.posture, posture);
        if (before.held, before.stance) != (posture.held, posture.stance) || is_key && posture.held.is_some()
        {
            self.entities.change_appearance(player_id.into(), |shown| {
                for (property, number) in posture.properties() {
                    shown.set(property, number.map_or(Value::Nothing, Value::Number));
                }
            });
        }
    }
}

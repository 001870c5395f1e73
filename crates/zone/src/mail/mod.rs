//! Taking mail. A letter is taken by the transaction that acts on it, so it counts once.

mod game;
mod players;

pub(crate) use game::{GameMail, receive_world_values};
pub(crate) use players::{player_letter_committed, take_player_mail};

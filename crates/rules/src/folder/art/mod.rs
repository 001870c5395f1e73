//! A game's presentation: its art files, and the keys of `game.toml` that name them.

mod ambience;
mod catalogue;
mod looks;
mod models;
mod passed;

pub(super) use catalogue::{Art, game_file};

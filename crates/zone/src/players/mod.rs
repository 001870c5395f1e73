//! Players: their sockets, their coming and going, their movement, their mail and their frames.

mod connections;
mod frames;
mod mail;
mod movement;
mod roster;
mod spawning;
mod terms;
mod travel;

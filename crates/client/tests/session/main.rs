//! The client against scripted servers, under a virtual clock.

mod adjustments;
mod blocks;
mod crossing;
mod driving;
mod entities;
mod game;
mod harness;
mod http;
mod mechanics;
mod model;
mod moving;
mod owned;
mod projectiles;
mod reconnecting;
mod requests;
mod weapons;

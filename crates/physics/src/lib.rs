//! Rigid bodies among Hexshard's blocks: boxes that fall, stack, tumble and are pushed.
//!
//! Only bodies that are awake exist in the engine, with the blocks around them. One at rest is an entry in an
//! index, so it costs nothing until something comes near. There is no clock, thread or hash order here.
//!
//! It serves `hexshard-zone` alone, and any release may change it.
#![doc(hidden)]

mod engine;
mod frame;
mod index;
mod shape;
mod space;
mod tiles;

pub use shape::Shape;
pub use space::{Jolt, Moved, Physics, Report};

//! `hexshard test`, as a game's makers meet it.

mod failures;
mod games;
mod seeds;
mod studio;

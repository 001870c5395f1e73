//! Hexshard's C ABI. `docs/c-sdk.md` is its manual, and `include/hexshard.h` is generated from the public
//! modules here.
//!
//! A pointer from C arrives as an `Option` of a reference, so that null is a value to refuse.
#![allow(unsafe_code, reason = "exporting a symbol and reading C's memory are both unsafe")]

pub mod account;
pub mod boundary;
pub mod chunks;
pub mod client;
pub mod event;
pub mod server;
pub mod space;
pub mod text;
mod vector;
mod worker;

//! Chat beyond one zone: the lines of channels, chat groups and block lists.

pub(crate) mod blocks;
pub(crate) mod groups;
pub(crate) mod lines;

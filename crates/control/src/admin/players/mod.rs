//! Finding players, and giving orders about them.

pub(crate) mod orders;
mod seat;
pub(crate) mod view;

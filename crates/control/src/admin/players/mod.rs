//! Finding players, and giving orders about them.

pub(crate) mod orders;
pub(crate) mod view;

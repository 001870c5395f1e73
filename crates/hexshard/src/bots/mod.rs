//! `hexshard bots`: real clients over real sockets, and a report of what they saw.

mod args;
mod background;
mod batches;
mod bot;
mod freshness;
mod front;
mod ground;
mod histogram;
mod ledger;
mod load;
mod patterns;
mod progress;
mod report;
mod retry;
mod stage;
mod tally;
mod witness;

pub(crate) use args::BotsArgs;
pub(crate) use background::run_in_background;
pub(crate) use load::run;

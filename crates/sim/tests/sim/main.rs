//! Seeded runs, scripted stories on the same simulator, and the contract of its model of control.

mod combat;
mod contract;
mod handoff;
mod haulage;
mod instances;
mod items;
mod mail;
mod outages;
mod seats;
mod seeds;
mod smoothness;
mod stage;
mod swords;
mod walkers;

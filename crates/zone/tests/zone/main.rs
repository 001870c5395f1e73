//! One zone under a virtual clock. Borders and faults are the simulator's subject.

mod adjustments;
mod armoury;
mod bodies;
mod budgets;
mod building;
mod channels;
mod chat;
mod combat;
mod dependencies;
mod digging;
mod interface;
mod movement;
mod overload;
mod owned;
mod projectiles;
mod rays;
mod replication;
mod rules;
mod sales;
mod sharing;
mod stage;
mod things;
mod walkers;
mod weapons;

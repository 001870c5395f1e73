//! One zone under a virtual clock. Borders and faults are the simulator's subject.

mod budgets;
mod building;
mod chat;
mod combat;
mod dependencies;
mod movement;
mod overload;
mod owned;
mod replication;
mod rules;
mod sharing;
mod stage;
mod things;

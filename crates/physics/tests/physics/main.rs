mod crates;
mod shapes;
mod solid;
mod trucks;
mod tumbling;
mod yard;

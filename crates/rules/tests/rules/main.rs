mod budget;
mod folder;
mod frontier_land;
mod pasted;

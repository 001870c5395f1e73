mod art;
mod budget;
mod content;
mod folder;
mod frontier_land;
mod imports;
mod maps;
mod pasted;

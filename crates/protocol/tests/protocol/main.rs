mod additions;
mod codecs;
mod fixture;
mod golden;
mod vectors;

//! Each target gives bytes to a parser, and what that makes of them to the code behind it. None may panic.

mod backup;
mod border;
mod chunk;
mod client;
mod golden;
mod imports;
mod stage;
mod wire;

pub struct Target {
    pub name: &'static str,
    /// Tells whether the input was accepted.
    pub run: fn(&[u8]) -> bool,
    /// Good inputs to start from.
    pub seeds: fn() -> Vec<Vec<u8>>,
}

pub static TARGETS: [Target; 6] = [
    Target { name: "wire", run: wire::run, seeds: wire::seeds },
    Target { name: "client", run: client::run, seeds: client::seeds },
    Target { name: "chunk", run: chunk::run, seeds: chunk::seeds },
    Target { name: "border", run: border::run, seeds: border::seeds },
    Target { name: "backup", run: backup::run, seeds: backup::seeds },
    Target { name: "imports", run: imports::run, seeds: imports::seeds },
];

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_target_accepts_its_seeds_and_refuses_noise() {
        for Target { name, run, seeds } in &TARGETS {
            let verdicts: Vec<_> = seeds().iter().map(|seed| run(seed)).collect();
            assert!(!verdicts.is_empty() && !verdicts.contains(&false), "{name}: {verdicts:?}");
            assert!(!run(&[0xff; 40]), "{name}");
        }
    }
}

//! A game with its tests: finding the cases, and running them and seeds on every core.

use std::collections::BTreeMap;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use hexshard_protocol::api::GameBundle;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::coverage::Reached;
use crate::failure::{Failure, Place};
use crate::files::TestFiles;
use crate::game::TestedGame;
use crate::outcome::Outcome;
use crate::sandbox::Code;
use crate::stage::Stage;

/// Every case has the same, so that adding or leaving out one changes no other.
const SEED_OF_CASES: u64 = 0;
const STACK_BYTES: usize = 16 << 20;

/// Displays one mistake to a line.
#[derive(Debug, thiserror::Error)]
#[error("{}", Vec::from_iter(.0.iter().map(ToString::to_string)).join("\n"))]
pub struct LoadError(pub Vec<Failure>);

#[derive(Debug, Clone, Deserialize)]
pub struct Case {
    pub name: String,
    pub file: String,
    line: u32,
}

pub struct SeedOptions {
    pub seeds: Range<u64>,
    /// The game time of random play in each.
    pub play: Duration,
}

pub struct Suite {
    game: Arc<TestedGame>,
    code: Code,
    cases: Vec<Case>,
    has_checks_for_seeds: bool,
}

impl Suite {
    /// Reads `tests` in the game's folder, and runs each file once for the cases that it declares.
    pub fn load(bundle: GameBundle, folder: &Path) -> Result<Self, LoadError> {
        let game = Arc::new(TestedGame::new(bundle).map_err(|failure| LoadError(vec![failure]))?);
        let code = Code::new(TestFiles::read(folder).map_err(LoadError)?);
        let (mut cases, mut mistakes) = (Vec::new(), Vec::new());
        let mut has_checks_for_seeds = false;
        for file in code.files().paths() {
            match code.run(&mut Stage::new(game.clone(), SEED_OF_CASES), "list", &file.into()) {
                Ok(listed) => {
                    // Luau's empty table is no list.
                    cases.extend(Vec::<Case>::deserialize(&listed["cases"]).unwrap_or_default());
                    has_checks_for_seeds |= listed["has_checks_for_seeds"] == true;
                }
                Err(mistake)
                    if mistakes.iter().any(|it: &Failure| it.places.first() == mistake.places.first()) => {}
                Err(mistake) => mistakes.push(mistake),
            }
        }
        if mistakes.is_empty() {
            Ok(Self { game, code, cases, has_checks_for_seeds })
        } else {
            Err(LoadError(mistakes))
        }
    }

    /// By file, and then as they were declared.
    pub fn cases(&self) -> &[Case] {
        &self.cases
    }

    /// Whether the tests declare invariants or sources, which no case checks.
    pub fn has_checks_for_seeds(&self) -> bool {
        self.has_checks_for_seeds
    }

    /// `report` hears of each in order.
    pub fn run_cases(&self, cases: &[&Case], mut report: impl FnMut(Outcome)) {
        let run = |place: u64| {
            let Case { name, file, line } = cases[place as usize];
            let mut outcome = self.run(
                file,
                name.clone(),
                SEED_OF_CASES,
                "run_case",
                json!({ "file": file, "name": name }),
            );
            if let Some(failure) =
                outcome.failure.as_mut().filter(|failure| failure.places.iter().all(|it| it.file != *file))
            {
                failure.places.push(Place { file: file.clone(), line: *line });
            }
            outcome
        };
        in_order(0..cases.len() as u64, run, |_, outcome| {
            report(outcome);
            true
        });
    }

    /// `report` hears of each in order, up to the first that fails.
    pub fn run_seeds(&self, SeedOptions { seeds, play }: SeedOptions, mut report: impl FnMut(u64, Outcome)) {
        let argument =
            json!({ "files": Vec::from_iter(self.code.files().paths()), "seconds": play.as_secs_f64() });
        let run = |seed| self.run("seeds", format!("seed {seed}"), seed, "run_seed", argument.clone());
        in_order(seeds, run, |seed, outcome| {
            let has_passed = outcome.failure.is_none();
            report(seed, outcome);
            has_passed
        });
    }

    fn run(&self, group: &str, name: String, seed: u64, entry: &str, argument: Value) -> Outcome {
        let (began, mut stage) = (Instant::now(), Stage::new(self.game.clone(), seed));
        let ran = catch_unwind(AssertUnwindSafe(|| self.code.run(&mut stage, entry, &argument)));
        let ran =
            ran.unwrap_or_else(|_| Err(Failure::new("Hexshard has panicked, which is a bug of its own")));
        let mut coverage = stage.coverage();
        // A seed gives each action's name with true if it has finished, and else with what stopped it or false.
        for (action, end) in ran.iter().filter_map(Value::as_object).flatten() {
            let reached = if *end == true { Reached::Yes } else { Reached::No(end.as_str().map(Into::into)) };
            coverage.note(format!("the action {action:?} never finished"), reached);
        }
        let failure = ran.err();
        let (log, accepted) = stage.close();
        Outcome { group: group.into(), name, failure, log, accepted, coverage, took: began.elapsed() }
    }
}

/// Runs the numbers on every core, and reports them in order for as long as `report` says to go on.
fn in_order(
    numbers: Range<u64>,
    run: impl Fn(u64) -> Outcome + Sync,
    mut report: impl FnMut(u64, Outcome) -> bool,
) {
    let (next, is_over) = (AtomicU64::new(numbers.start), AtomicBool::new(false));
    let (sender, outcomes) = mpsc::channel();
    std::thread::scope(|scope| {
        for _ in 0..std::thread::available_parallelism().map_or(1, usize::from) {
            let (sender, run, next, is_over) = (sender.clone(), &run, &next, &is_over);
            let work = move || {
                let taken = std::iter::repeat_with(|| next.fetch_add(1, Relaxed));
                for number in taken.take_while(|&number| number < numbers.end && !is_over.load(Relaxed)) {
                    sender.send((number, run(number))).ok();
                }
            };
            std::thread::Builder::new()
                .stack_size(STACK_BYTES)
                .spawn_scoped(scope, work)
                .expect("a thread can be started");
        }
        drop(sender);
        let (mut waiting, mut due) = (BTreeMap::new(), numbers.start);
        for (number, outcome) in outcomes {
            waiting.insert(number, outcome);
            while let Some(outcome) = waiting.remove(&due) {
                if !report(due, outcome) {
                    return is_over.store(true, Relaxed);
                }
                due += 1;
            }
        }
    });
}

//! `test`: running a game's own tests, and playing it at random.

use std::fs;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, bail, ensure};
use hexshard_tester::{Case, Coverage, Outcome, SeedOptions, Suite, to_junit};

use super::games::{quoted, read};
use crate::process::{count, say};

/// Of a failed test's log, without `--verbose`.
const LAST_LINES: usize = 12;
const USUAL_SECONDS: u32 = 60;

#[derive(clap::Args)]
pub(crate) struct TestArgs {
    /// The game's folder
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Run only the tests whose name or file has this in it
    #[arg(value_name = "FILTER", conflicts_with = "seed")]
    filter: Option<String>,
    /// After the tests, play the game this many times with random players and faults
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..), group = "random")]
    seeds: Option<u32>,
    /// The first of those seeds
    #[arg(long, value_name = "SEED", default_value_t = 1, requires = "seeds")]
    from: u32,
    /// Replay this one seed, and run no tests
    #[arg(long, value_name = "SEED", group = "random")]
    seed: Option<u32>,
    /// The game time that each seed plays
    #[arg(long, default_value_t = USUAL_SECONDS, value_parser = clap::value_parser!(u32).range(1..=86_400), requires = "random")]
    seconds: u32,
    /// Also write the results to this file, as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Print all that players did and were told, and all that was printed
    #[arg(long, short)]
    verbose: bool,
}

pub(crate) fn run(args: &TestArgs) -> anyhow::Result<()> {
    let write_junit = |name: &str, outcomes: &[Outcome]| match &args.junit {
        Some(path) => fs::write(path, to_junit(name, outcomes))
            .with_context(|| format!("cannot write {}", path.display())),
        None => Ok(()),
    };
    // A report of an earlier run must not outlast one that ends early.
    let not_loaded = |why: String| write_junit("game", &[Outcome::not_loaded(why)]);
    not_loaded("no test has run: the output of `hexshard test` says why".into())?;
    let (began, bundle) = (Instant::now(), read(&args.folder)?);
    let name = bundle.manifest.name.clone();
    let suite = Suite::load(bundle, &args.folder).or_else(|mistakes| {
        eprintln!("{}", printable(&mistakes.to_string()));
        not_loaded(mistakes.to_string())?;
        bail!("the tests in {} have {}", args.folder.display(), count(mistakes.0.len() as u64, "mistake"))
    })?;
    let mut outcomes = if args.seed.is_some() { Vec::new() } else { run_cases(args, &suite)? };
    outcomes.extend(run_seeds(args, &suite));
    write_junit(&name, &outcomes)?;
    if suite.has_checks_for_seeds() && args.seeds.or(args.seed).is_none() {
        say("the invariants and sources were not checked: add --seeds 20");
    }
    let failed = outcomes.iter().filter(|outcome| outcome.failure.is_some()).count();
    say(format_args!(
        "\n{} passed and {failed} failed, in {:.1} s",
        outcomes.len() - failed,
        began.elapsed().as_secs_f64()
    ));
    ensure!(failed == 0, "{name} has failed {failed} of its tests and seeds");
    Ok(())
}

fn run_cases(args: &TestArgs, suite: &Suite) -> anyhow::Result<Vec<Outcome>> {
    let filter = args.filter.as_deref().unwrap_or_default().to_lowercase();
    let is_wanted =
        |case: &&Case| [&case.name, &case.file].iter().any(|it| it.to_lowercase().contains(&filter));
    let (cases, all) = (Vec::from_iter(suite.cases().iter().filter(is_wanted)), suite.cases().len());
    ensure!(
        all > 0 || args.seeds.is_some(),
        "{} has no tests: add a file such as tests/game.luau that calls `test.case`, as `hexshard new` does",
        args.folder.display()
    );
    ensure!(
        !cases.is_empty() || args.filter.is_none(),
        "none of the {} has {filter:?} in its name or file",
        count(all as u64, "test")
    );
    let mut outcomes: Vec<Outcome> = Vec::new();
    suite.run_cases(&cases, |outcome| {
        if outcomes.last().is_none_or(|last| last.group != outcome.group) {
            say(printable(&outcome.group));
        }
        outcomes.push(tell(outcome, "", args.verbose));
    });
    Ok(outcomes)
}

fn run_seeds(args: &TestArgs, suite: &Suite) -> Vec<Outcome> {
    let seeds = match (args.seed, args.seeds) {
        (Some(seed), _) => u64::from(seed)..u64::from(seed) + 1,
        (None, Some(seeds)) => args.from.into()..(u64::from(args.from) + u64::from(seeds)).min(1 << 32),
        (None, None) => return Vec::new(),
    };
    say(format_args!("random play, {} s to a seed", args.seconds));
    let (mut outcomes, mut coverage) = (Vec::new(), Coverage::default());
    suite.run_seeds(
        SeedOptions { seeds, play: Duration::from_secs(args.seconds.into()) },
        |seed, mut outcome| {
            coverage.add(std::mem::take(&mut outcome.coverage));
            let note = match &mut outcome.failure {
                Some(failure) => {
                    let seconds = if args.seconds == USUAL_SECONDS {
                        String::new()
                    } else {
                        format!(" --seconds {}", args.seconds)
                    };
                    let folder = quoted(&args.folder.display().to_string());
                    failure.replay = Some(format!("hexshard test {folder} --seed {seed}{seconds} --verbose"));
                    String::new()
                }
                None => format!(": {} accepted", count(outcome.accepted, "request")),
            };
            outcomes.push(tell(outcome, &note, args.verbose));
        },
    );
    if outcomes.iter().all(|outcome| outcome.failure.is_none()) {
        for miss in coverage.misses() {
            say(format_args!("  missed {}", printable(&miss).replace('\n', " ")));
        }
    }
    outcomes
}

/// A player's or a script's text must not steer the terminal.
fn printable(text: &str) -> String {
    text.replace(|letter: char| letter.is_control() && letter != '\n', " ")
}

/// Prints it, and gives it back with only as much of its log as a report needs.
fn tell(mut outcome: Outcome, note: &str, is_verbose: bool) -> Outcome {
    let verdict = if outcome.failure.is_some() { "FAILED" } else { "ok" };
    say(format_args!("  {verdict:6} {}{note}", printable(&outcome.name)));
    let shown = match outcome.failure {
        _ if is_verbose => outcome.log.len(),
        Some(_) => outcome.log.len().min(LAST_LINES),
        None => 0,
    };
    for line in &outcome.log[outcome.log.len() - shown..] {
        say(format_args!("       | {line}"));
    }
    match &outcome.failure {
        Some(failure) => {
            say(format_args!("         {}", printable(&failure.to_string()).replace('\n', "\n         ")))
        }
        None => outcome.log = Vec::new(),
    }
    outcome
}

//! Random runs: they pass, they do something, they replay, and they fail without a safeguard.

use hexshard_sim::{Coverage, Flaw, Invariant, Probe, run_seed};

fn pass(seeds: std::ops::Range<u64>) {
    let mut coverage = Coverage::default();
    for seed in seeds.clone() {
        let run = run_seed(seed, None, false);
        run.outcome.unwrap_or_else(|failure| panic!("{failure}"));
        coverage.merge(&run.coverage);
    }
    // In a hundred seeds, about a third of what is usual.
    let least = [
        (Probe::Crossing, 300),
        (Probe::GroupCrossing, 5),
        (Probe::ActionAccepted, 7000),
        (Probe::ActionAcrossBorder, 1000),
        (Probe::RequestRetried, 40),
        (Probe::CommitRetried, 20),
        (Probe::CommitFenced, 8),
        (Probe::LetterTaken, 1000),
        (Probe::Shipment, 100),
        (Probe::TimerFired, 50),
        (Probe::ThingCrossing, 30),
        (Probe::RiddenCrossing, 10),
        (Probe::WalkerCrossing, 15),
        (Probe::WalkEnded, 40),
        (Probe::Shot, 600),
        (Probe::RifleHit, 280),
        (Probe::RifleHitAcrossBorder, 100),
        (Probe::Impact, 200),
        (Probe::ImpactAcrossBorder, 75),
        (Probe::ShellHit, 70),
        (Probe::ShellHitAcrossBorder, 25),
        (Probe::Reward, 450),
        (Probe::RewardUndone, 30),
        (Probe::Conflict, 400),
        (Probe::SharedAdd, 1500),
        (Probe::SharedTimerFired, 300),
        (Probe::Sale, 120),
        (Probe::SharedDeath, 200),
        (Probe::ChangeTableTrimmed, 15),
        (Probe::UniqueTaken, 300),
        (Probe::UniqueGivenAcrossBorder, 35),
        (Probe::UniquePosted, 65),
        (Probe::UniqueChanged, 250),
        (Probe::BagFull, 380),
        (Probe::GrantTakenInPart, 100),
        (Probe::Queued, 80),
        (Probe::Hit, 250),
        (Probe::Reconnect, 250),
        (Probe::LoginReplaced, 60),
        (Probe::NodeCrash, 40),
        (Probe::ControlCrash, 25),
        (Probe::CrashBeforeReply, 30),
        (Probe::DatagramDropped, 10_000),
        (Probe::DatagramRepeated, 10_000),
        (Probe::DatagramHeldBack, 10_000),
    ];
    for (probe, least) in least {
        assert!(
            coverage.count(probe) * 100 >= least * (seeds.end - seeds.start),
            "too few of {probe:?} in\n{coverage}"
        );
    }
}

#[test]
fn the_first_seeds_keep_every_invariant_through_real_trouble() {
    pass(0..150);
}

#[test]
fn the_next_seeds_keep_every_invariant_through_real_trouble() {
    pass(150..300);
}

#[test]
fn another_instance_finishes_the_death_that_a_crashed_one_dealt() {
    // Every fifth seed is played in an owned zone.
    let mut runs = (4..1000).step_by(5).map(|seed| run_seed(seed, None, false));
    let run = runs.find(|run| run.coverage.count(Probe::DeathTakenOver) > 0).expect("no seed takes one over");
    assert_eq!(run.outcome, Ok(()));
}

#[test]
fn a_seed_replays_to_the_same_trace() {
    let traces = [1, 2, 3, 4].map(|seed| {
        let (first, second) = (run_seed(seed, None, true), run_seed(seed, None, true));
        assert!(first.trace.lines().count() > 1000, "the trace of seed {seed} tells little");
        assert!(first.trace == second.trace, "seed {seed} went two ways");
        assert_eq!(first.coverage, run_seed(seed, None, false).coverage, "tracing changed seed {seed}");
        first.trace
    });
    assert!(traces[0] != traces[1] && traces[1] != traces[2]);
}

/// The flaw must break the invariant that it guards, in a seed that passes without it.
fn is_caught(flaw: Flaw, invariant: Invariant) {
    let mut failures = (0..100).filter_map(|seed| run_seed(seed, Some(flaw), false).outcome.err());
    let failure =
        failures.find(|failure| failure.breach.invariant == invariant).expect("no seed caught the flaw");
    assert!(failure.to_string().contains(&format!("--from {} --seeds 1 --trace --flaw ", failure.seed)));
    assert_eq!(run_seed(failure.seed, None, false).outcome, Ok(()));
}

#[test]
fn without_the_epoch_check_a_hex_has_two_writers() {
    is_caught(Flaw::NoEpochCheck, Invariant::OneWriter);
}

#[test]
fn confirming_before_the_commit_accepts_what_is_not_durable() {
    is_caught(Flaw::ConfirmBeforeCommit, Invariant::AcceptedIsDurable);
}

#[test]
fn without_retry_keys_a_request_applies_twice() {
    is_caught(Flaw::NoRetryKeys, Invariant::AppliesOnce);
}

#[test]
fn without_dependencies_a_reward_outlives_what_it_was_for() {
    is_caught(Flaw::NoDependencies, Invariant::RewardsAreEarned);
}

#[test]
fn without_the_revision_check_an_instance_overwrites_the_work_of_another() {
    is_caught(Flaw::NoRevisionCheck, Invariant::NoLostUpdate);
}

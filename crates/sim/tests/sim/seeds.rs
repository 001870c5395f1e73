//! Random runs: they pass, they do something, they replay, and they fail without a safeguard.

use hexshard_sim::{Feat, Flaw, Invariant, Tally, run_seed};

fn pass(seeds: std::ops::Range<u64>) {
    let mut tally = Tally::default();
    for seed in seeds.clone() {
        let run = run_seed(seed, None, false);
        run.outcome.unwrap_or_else(|failure| panic!("{failure}"));
        tally.merge(&run.tally);
    }
    // In a hundred seeds, about a third of what is usual.
    let least = [
        (Feat::Crossing, 300),
        (Feat::GroupCrossing, 5),
        (Feat::ActionAccepted, 2500),
        (Feat::ActionAcrossBorder, 1000),
        (Feat::RequestRetried, 40),
        (Feat::CommitRetried, 20),
        (Feat::CommitFenced, 8),
        (Feat::LetterTaken, 1000),
        (Feat::Shipment, 100),
        (Feat::TimerFired, 50),
        (Feat::ThingCrossing, 30),
        (Feat::RiddenCrossing, 10),
        (Feat::Reward, 150),
        (Feat::RewardUndone, 30),
        (Feat::Queued, 80),
        (Feat::Hit, 250),
        (Feat::Reconnect, 250),
        (Feat::LoginReplaced, 60),
        (Feat::NodeCrash, 40),
        (Feat::ControlCrash, 25),
        (Feat::CrashBeforeReply, 30),
        (Feat::DatagramDropped, 10_000),
        (Feat::DatagramRepeated, 10_000),
        (Feat::DatagramHeldBack, 10_000),
    ];
    for (feat, least) in least {
        assert!(
            tally.count(feat) * 100 >= least * (seeds.end - seeds.start),
            "too few of {feat:?} in\n{tally}"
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
fn a_seed_replays_to_the_same_trace() {
    let traces = [1, 2, 3].map(|seed| {
        let (first, second) = (run_seed(seed, None, true), run_seed(seed, None, true));
        assert!(first.trace.lines().count() > 1000, "the trace of seed {seed} tells little");
        assert!(first.trace == second.trace, "seed {seed} went two ways");
        assert_eq!(first.tally, run_seed(seed, None, false).tally, "tracing changed seed {seed}");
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

//! The faults of random play. Each heals by itself.

use std::time::Duration;

use fastrand::Rng;
use hexshard_model::{Fault, Host};

use crate::stage::{Moment, NODES, Stage};

/// Past a node's lease, so that its zones start again elsewhere.
pub(super) const LONGEST: Duration = Duration::from_secs(7);

pub(super) fn strike(stage: &mut Stage, rng: &mut Rng) {
    let (index, span) = (rng.usize(..NODES), LONGEST.mul_f64(rng.f64()));
    let (node, other) = (Host::Node(index), Host::Node((index + 1) % NODES));
    let (fault, words) = match rng.u8(..14) {
        // Left to chance, few crashes would fall within the milliseconds that a commit takes.
        choice @ ..6 => {
            let moment = if choice < 3 { Moment::BeforeCommit } else { Moment::AfterCommit };
            return stage.plan_crash(moment, None, 0);
        }
        6 => (Fault::Crash(node, span), format!("{node} crashes, and is down")),
        7 => (Fault::Crash(Host::Control, span), "control crashes, and is down".into()),
        8 => (Fault::Pause(node, span), format!("{node} is paused")),
        9 => (Fault::Partition(node, Host::Control, span), format!("{node} is cut off from control")),
        10 => (Fault::Partition(node, other, span), format!("{node} is cut off from {other}")),
        11 => (Fault::Flaky(node, span), format!("{node} loses and reorders messages")),
        12 => (Fault::Drain(index, span), format!("{node} is drained, and then down")),
        _ => (Fault::BreakSockets(node), format!("the sockets of {node} break")),
    };
    let lasting =
        if fault.lasts().is_zero() { String::new() } else { format!(" for {:.1} s", span.as_secs_f64()) };
    stage.note(format_args!("{words}{lasting}"));
    stage.cluster_mut().inject(fault);
}

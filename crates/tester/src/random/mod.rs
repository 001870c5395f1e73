//! Random play: players who try what the game offers, and faults that strike meanwhile.

mod faults;
mod inputs;
mod players;

use fastrand::Rng;

use crate::failure::{Done, Stop};
use crate::stage::{Background, Stage};

/// The mean ticks between two faults, of which a seed draws one. 0 is for a calm seed.
const FAULT_INTERVALS: [u32; 4] = [0, 150, 300, 600];

struct RandomPlay {
    rng: Rng,
    fault_interval: u32,
}

impl Background for RandomPlay {
    fn act(&mut self, stage: &mut Stage) {
        players::act(stage, &mut self.rng);
        if self.fault_interval > 0 && self.rng.u32(..self.fault_interval) == 0 {
            faults::strike(stage, &mut self.rng);
        }
    }
}

/// It goes on whenever the stage's time passes.
pub(crate) fn begin(stage: &mut Stage) {
    let mut rng = Rng::with_seed(stage.seed()).fork();
    let fault_interval = FAULT_INTERVALS[rng.usize(..FAULT_INTERVALS.len())];
    stage.note("random play begins");
    stage.set_background(Some(Box::new(RandomPlay { rng, fault_interval })));
}

/// Lets the faults heal, and the last requests be answered.
pub(crate) fn end(stage: &mut Stage) -> Done {
    stage.note("random play ends");
    stage.set_background(None);
    stage.cancel_crash();
    stage.wait(faults::LONGEST)?;
    let waiting = |stage: &Stage| {
        let mut players = stage.players().filter(|(_, actor)| actor.is_online());
        players
            .find(|&(player, actor)| actor.unanswered() > 0 || !stage.is_playing(player))
            .map(|it| it.1.name().to_owned())
    };
    stage.wait_for(|stage| waiting(stage).is_none())?;
    if let Some(name) = waiting(stage) {
        return Err(Stop::from(format!(
            "a minute after the last fault, {name} still waits for a server or an answer"
        )));
    }
    stage.settle()
}

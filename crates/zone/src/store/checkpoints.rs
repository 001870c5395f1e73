//! Saving positions and health now and then. All are saved together, so that a crowd costs one commit.

use std::time::Duration;

use hexshard_protocol::EntityId;

use crate::context::Context;

/// For things that an owned zone's other instances are watching.
const SHARED_INTERVAL: Duration = Duration::from_millis(250);

#[derive(Default)]
pub(crate) struct Checkpoints {
    all_due_at: Duration,
    things_due_at: Duration,
}

fn save(cx: &mut Context, is_included: impl Fn(&EntityId) -> bool) {
    for id in cx.world.unsaved().filter(is_included).collect::<Vec<_>>() {
        cx.world.checkpoint(id);
    }
}

impl Checkpoints {
    pub(crate) fn save_if_due(&mut self, cx: &mut Context) {
        if !cx.is_running() || self.all_due_at <= cx.now && cx.can_commit() {
            // Early enough for the commit to be done within the promised time.
            self.all_due_at = cx.now + cx.settings.checkpoint * 9 / 10;
            save(cx, |_| true);
        } else if cx.world.has_other_instances()
            && self.things_due_at <= cx.now
            && cx.world.commit_wait().is_none()
        {
            self.things_due_at = cx.now + SHARED_INTERVAL;
            Self::save_things(cx);
        }
    }

    pub(crate) fn save_things(cx: &mut Context) {
        save(cx, |id| id.player().is_none());
    }
}

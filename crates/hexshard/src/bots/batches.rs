//! Runs thousands of bots cheaply. Being woken for each frame and each timer costs a bot more than all else that it
//! does, so these are never woken: each is run once a tick, when it reads what has come and sends what is due.

use std::task::{Context, Waker};
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use parking_lot::Mutex;
use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};
use tokio::time::{MissedTickBehavior, interval};

const TICK: Duration = Duration::from_millis(50);
/// Each batch has a beat of its own, so together they spread their inputs over the tick.
const BOTS_PER_BATCH: usize = 100;

type Bot = BoxFuture<'static, ()>;

/// The batch that is being filled, and its size.
#[derive(Default)]
pub(super) struct Batches(Mutex<Option<(UnboundedSender<Bot>, usize)>>);

impl Batches {
    pub(super) fn run(&self, bot: impl Future<Output = ()> + Send + 'static) {
        let mut filling = self.0.lock();
        filling.take_if(|(_, size)| *size == BOTS_PER_BATCH);
        let (batch, size) = filling.get_or_insert_with(|| {
            let (batch, newcomers) = mpsc::unbounded_channel();
            tokio::spawn(run_batch(newcomers));
            (batch, 0)
        });
        *size += 1;
        // The scheduler's budget is for one task, and would run out among a hundred.
        let _ = batch.send(tokio::task::coop::unconstrained(bot).boxed());
    }
}

async fn run_batch(mut newcomers: UnboundedReceiver<Bot>) {
    let (mut bots, mut beat) = (Vec::new(), interval(TICK));
    beat.set_missed_tick_behavior(MissedTickBehavior::Skip);
    while !(bots.is_empty() && newcomers.is_closed() && newcomers.is_empty()) {
        beat.tick().await;
        bots.extend(std::iter::from_fn(|| newcomers.try_recv().ok()));
        bots.retain_mut(|bot: &mut Bot| bot.poll_unpin(&mut Context::from_waker(Waker::noop())).is_pending());
    }
}

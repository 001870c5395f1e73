//! The frequent writes, which need not queue behind each other.

use hexshard_protocol::Code;

use crate::context::Context;
use crate::refusals::Answer;
use crate::store::durable::Tx;

const TRIES_BESIDE_OTHERS: u32 = 2;

/// Runs `work` until no other write gets in its way, the last time with the store to itself. So whatever it does
/// before its commit must be harmless to repeat.
pub(crate) async fn beside_others<T, Work: Future<Output = Answer<T>>>(
    cx: &Context,
    work: impl Fn(Box<dyn Tx>) -> Work,
) -> Answer<T> {
    for _ in 0..TRIES_BESIDE_OTHERS {
        match work(cx.durable.write_beside().await?).await {
            Err(refusal) if refusal.code == Code::Conflict => cx.metrics.write_conflicts.inc(),
            answer => return answer,
        };
    }
    work(cx.durable.write().await?).await
}

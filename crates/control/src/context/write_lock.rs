//! Optimistic concurrency for the frequent writes, so that they need not queue for the store's write lock.

use hexshard_protocol::Code;

use crate::context::Context;
use crate::refusals::ServiceResult;
use crate::store::durable::Tx;

const OPTIMISTIC_TRIES: u32 = 2;

/// Runs `work` again after each conflict, the last time under the exclusive write lock. So whatever it does
/// before its commit must be harmless to repeat.
pub(crate) async fn optimistically<T, Work: Future<Output = ServiceResult<T>>>(
    cx: &Context,
    work: impl Fn(Box<dyn Tx>) -> Work,
) -> ServiceResult<T> {
    for _ in 0..OPTIMISTIC_TRIES {
        match work(cx.durable.write_optimistic().await?).await {
            Err(refusal) if refusal.code == Code::Conflict => cx.metrics.write_conflicts.inc(),
            answer => return answer,
        };
    }
    work(cx.durable.write().await?).await
}

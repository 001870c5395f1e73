//! Repeating an HTTP call while the server is away or busy.

use std::time::Duration;

use hexshard_client::Failure;
use tokio::time::{Instant, sleep};

const FIRST_PAUSE: Duration = Duration::from_millis(100);
const MAX_PAUSE: Duration = Duration::from_secs(1);

pub(super) async fn patiently<T, Call: Future<Output = Result<T, Failure>>>(
    patience: Duration,
    call: impl Fn() -> Call,
) -> Result<T, Failure> {
    let deadline = Instant::now() + patience;
    let mut pause = FIRST_PAUSE;
    loop {
        match call().await {
            Err(failure) if failure.is_transient() && Instant::now() < deadline => sleep(pause).await,
            answer => return answer,
        }
        pause = MAX_PAUSE.min(pause * 2);
    }
}

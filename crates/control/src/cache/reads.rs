//! A short-lived cache of logins, owned zones and the right to enter them.
//!
//! Commits and redeems change none of those, and any other write empties this before it is confirmed. So nothing that
//! has been revoked is ever served. Where other processes share the store, their writes cannot be known and nothing is kept.

use std::borrow::Borrow;
use std::collections::HashMap;
use std::hash::Hash;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use crate::refusals::ServiceResult;
use crate::store::durable::Durable;

/// This bounds its size, and how long an edit of the file by another program goes unseen.
const KEPT_FOR: Duration = Duration::from_secs(1);

pub(crate) struct ReadCache<K, V>(Mutex<Known<K, V>>);

struct Known<K, V> {
    /// The store's count of writes before any of these were read.
    writes: u64,
    since: Instant,
    answers: HashMap<K, V>,
}

impl<K, V> Default for ReadCache<K, V> {
    fn default() -> Self {
        Self(Mutex::new(Known { writes: 0, since: Instant::now(), answers: HashMap::new() }))
    }
}

impl<K: Hash + Eq, V: Clone> ReadCache<K, V> {
    /// Only what `read` finds is kept.
    pub(crate) async fn or_read<Q>(
        &self,
        durable: &dyn Durable,
        key: &Q,
        read: impl Future<Output = ServiceResult<Option<V>>>,
    ) -> ServiceResult<Option<V>>
    where
        K: Borrow<Q>,
        Q: ToOwned<Owned = K> + Hash + Eq + ?Sized,
    {
        let Some(writes) = durable.writes() else { return read.await };
        {
            let mut known = self.0.lock();
            if known.writes != writes || known.since.elapsed() > KEPT_FOR {
                *known = Known { writes, since: Instant::now(), answers: HashMap::new() };
            }
            if let Some(answer) = known.answers.get(key) {
                return Ok(Some(answer.clone()));
            }
        }
        let answer = read.await?;
        let mut known = self.0.lock();
        if let Some(answer) = answer.as_ref().filter(|_| known.writes == writes) {
            known.answers.insert(key.to_owned(), answer.clone());
        }
        Ok(answer)
    }
}

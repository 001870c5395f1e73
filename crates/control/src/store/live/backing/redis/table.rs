//! Records as JSON strings, changed by compare-and-set.
//!
//! The steps that wait on one record in this process are run together and written once. So a rush on one zone
//! costs a few round trips, and only as many writers can collide as there are processes.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use parking_lot::Mutex;
use redis::Script;
use tokio::sync::oneshot;

use super::link::{Link, Request};
use crate::store::live::backing::record::Record;
use crate::store::{StoreError, Stored};
use crate::system::clock::Time;

static SWAP: LazyLock<Script> = LazyLock::new(|| Script::new(include_str!("swap.lua")));
/// Each collision means that another process got through, so this many in a row are a fault.
const MAX_COLLISIONS: usize = 200;
/// Few enough that one read does not hold Redis up.
const KEYS_AT_ONCE: usize = 1000;

pub(crate) struct Table<R> {
    link: Arc<Link>,
    /// A key is here while a task works through its jobs.
    waiting: Mutex<HashMap<String, Vec<Job<R>>>>,
}

struct Job<R> {
    now: Time,
    step: Box<dyn Fn(&mut R) + Send>,
    done: oneshot::Sender<Result<(), String>>,
}

impl<R: Record> Table<R> {
    pub(crate) fn new(link: Arc<Link>) -> Arc<Self> {
        Arc::new(Self { link, waiting: Mutex::default() })
    }

    pub(crate) async fn update<T: Send + 'static>(
        self: &Arc<Self>,
        key: String,
        now: Time,
        step: impl Fn(&mut R) -> T + Send + 'static,
    ) -> Stored<T> {
        let (latest, (done, is_done)) = (Arc::new(Mutex::new(None)), oneshot::channel());
        let kept = latest.clone();
        let step = Box::new(move |record: &mut R| *kept.lock() = Some(step(record)));
        self.enqueue(key, Job { now, step, done });
        let stopping = || "control is stopping".to_owned();
        let written = is_done.await.unwrap_or_else(|_| Err(stopping()));
        written
            .and_then(|()| latest.lock().take().ok_or_else(stopping))
            .map_err(|it| StoreError::Backend(it.into()))
    }

    fn enqueue(self: &Arc<Self>, key: String, job: Job<R>) {
        let mut waiting = self.waiting.lock();
        if let Some(jobs) = waiting.get_mut(&key) {
            return jobs.push(job);
        }
        waiting.insert(key.clone(), vec![job]);
        drop(waiting);
        // A task of its own, so that a caller who hangs up takes nobody else's steps along.
        tokio::spawn(self.clone().work(key));
    }

    async fn work(self: Arc<Self>, key: String) {
        while let Some(mut jobs) = self.take_jobs(&key) {
            let outcome = self.write(&key, &mut jobs).await.map_err(|error| error.to_string());
            for job in jobs {
                job.done.send(outcome.clone()).ok();
            }
        }
    }

    fn take_jobs(&self, key: &str) -> Option<Vec<Job<R>>> {
        let mut waiting = self.waiting.lock();
        let jobs = std::mem::take(waiting.get_mut(key)?);
        if jobs.is_empty() {
            waiting.remove(key);
            return None;
        }
        Some(jobs)
    }

    async fn write(&self, key: &str, jobs: &mut [Job<R>]) -> Stored<()> {
        let (record_key, now) =
            (self.link.key(R::NAME, key), jobs.iter().map(|job| job.now).max().unwrap_or_default());
        let found: Option<Vec<u8>> = self.link.query(redis::cmd("GET").arg(&record_key)).await?;
        let mut found = found.unwrap_or_default();
        for _ in 0..MAX_COLLISIONS {
            let (replacement, until) = Self::run(&found, jobs, now)?;
            if replacement == found {
                return Ok(());
            }
            let mut swap = SWAP.key(&record_key);
            if R::LISTED {
                swap.key(self.index());
            }
            swap.arg(&found).arg(replacement).arg(key).arg(now.0).arg(until.0).arg(until.0 - now.0);
            match self.link.send(Request::Script(&swap)).await? {
                Some(newer) => found = newer,
                None => return Ok(()),
            }
        }
        Err(StoreError::Backend(format!("Redis: too many processes are changing one {}", R::NAME).into()))
    }

    /// The record after the jobs, and when it lapses. One that has lapsed is empty.
    fn run(stored: &[u8], jobs: &[Job<R>], now: Time) -> Stored<(Vec<u8>, Time)> {
        let mut record = Self::decode(stored);
        for job in jobs {
            record.expire(job.now);
            (job.step)(&mut record);
        }
        Ok(match record.until().filter(|&until| until > now) {
            Some(until) => (serde_json::to_vec(&record)?, until),
            None => (Vec::new(), now),
        })
    }

    /// A record that cannot be read is as good as lost, which does no harm.
    fn decode(stored: &[u8]) -> R {
        if stored.is_empty() {
            return R::default();
        }
        serde_json::from_slice(stored).unwrap_or_else(|error| {
            tracing::warn!(
                table = R::NAME,
                column = error.column(),
                "ignoring a record in Redis that cannot be read"
            );
            R::default()
        })
    }

    pub(crate) async fn read_many<T>(
        &self,
        keys: &[String],
        now: Time,
        look: impl Fn(&R) -> T,
    ) -> Stored<Vec<T>> {
        let mut found: Vec<Option<Vec<u8>>> = Vec::new();
        for keys in keys.chunks(KEYS_AT_ONCE) {
            let keys: Vec<_> = keys.iter().map(|key| self.link.key(R::NAME, key)).collect();
            found.append(&mut self.link.query(redis::cmd("MGET").arg(&keys)).await?);
        }
        found.resize(keys.len(), None);
        let answer = |stored: Option<Vec<u8>>| {
            let mut record = Self::decode(&stored.unwrap_or_default());
            record.expire(now);
            look(&record)
        };
        Ok(found.into_iter().map(answer).collect())
    }

    pub(crate) async fn keys(&self) -> Stored<Vec<String>> {
        self.link.query(redis::cmd("ZRANGE").arg(self.index()).arg(0).arg(-1)).await
    }

    fn index(&self) -> String {
        self.link.key("index", R::NAME)
    }
}

//! The back end inside this process. A table's lock makes each change atomic.

use std::collections::{HashMap, VecDeque};
use std::time::Duration;

use parking_lot::Mutex;

use super::record::Record;
use crate::system::clock::Time;

#[derive(Default)]
pub(crate) struct Table<R>(Mutex<HashMap<String, R>>);

impl<R: Record> Table<R> {
    pub(super) fn update<T>(&self, key: String, now: Time, step: impl FnOnce(&mut R) -> T) -> T {
        let mut records = self.0.lock();
        let mut record = records.remove(&key).unwrap_or_default();
        record.expire(now);
        let outcome = step(&mut record);
        if record.until() > Some(now) {
            records.insert(key, record);
        }
        outcome
    }

    pub(super) fn read<T>(&self, key: &str, now: Time, look: impl FnOnce(&R) -> T) -> T {
        let mut records = self.0.lock();
        let Some(record) = records.get_mut(key) else { return look(&R::default()) };
        record.expire(now);
        look(record)
    }

    pub(super) fn keys(&self) -> Vec<String> {
        self.0.lock().keys().cloned().collect()
    }

    pub(super) fn tidy(&self, now: Time) {
        self.0.lock().retain(|_, record| record.until() > Some(now));
    }
}

pub(crate) struct Series<T> {
    most: usize,
    kept: Duration,
    lists: Mutex<HashMap<String, (Time, VecDeque<T>)>>,
}

impl<T: Clone> Series<T> {
    pub(super) fn new(most: usize, kept: Duration) -> Self {
        Self { most, kept, lists: Mutex::default() }
    }

    pub(super) fn push(&self, key: String, item: T, now: Time) {
        let mut lists = self.lists.lock();
        let (until, items) = lists.entry(key).or_default();
        *until = now + self.kept;
        items.push_back(item);
        if items.len() > self.most {
            items.pop_front();
        }
    }

    pub(super) fn read(&self, key: &str) -> Vec<T> {
        self.lists.lock().get(key).map(|(_, items)| items.iter().cloned().collect()).unwrap_or_default()
    }

    pub(super) fn tidy(&self, now: Time) {
        self.lists.lock().retain(|_, (until, _)| *until > now);
    }
}

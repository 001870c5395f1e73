//! Items that have data of their own. Whatever holds some lists them beside its counts, which include them.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{Code, GameState, ItemId, Items, Refusal, UniqueId};

/// One item with data of its own.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Unique {
    pub id: UniqueId,
    pub item: ItemId,
    /// Grows with each change of its data.
    #[serde(default)]
    pub revision: u32,
    /// The game's version when it last wrote the data, or 0 if it never has.
    #[serde(default)]
    pub version: u32,
    pub data: GameState,
}

impl Unique {
    /// As JSON.
    pub const MAX_DATA_BYTES: usize = 1024;
    /// Stores, scripts and JavaScript all hold the numbers below this exactly.
    const ID_LIMIT: u64 = 1 << 53;

    pub fn new(id: UniqueId, item: ItemId, version: u32, data: GameState) -> Self {
        Self { id, item, revision: 0, version, data }
    }

    pub fn set_data(&mut self, version: u32, data: GameState) {
        (self.revision, self.version, self.data) = (self.revision.wrapping_add(1), version, data);
    }

    pub fn check_data(data: &GameState) -> Result<(), Refusal> {
        let (bytes, most) = (data.0.to_string().len(), Self::MAX_DATA_BYTES);
        if bytes > most {
            let message = format!("an item's data has at most {most} bytes of JSON, not {bytes}");
            return Err(Refusal::new(Code::TooLarge, message));
        }
        Ok(())
    }

    pub fn check(&self) -> Result<(), Refusal> {
        if self.id.0 >= Self::ID_LIMIT {
            return Err(Refusal::new(Code::BadRequest, "a unique item's id is below 2^53"));
        }
        Self::check_data(&self.data)
    }
}

/// The items with data in one bag, cargo or letter, in order of id.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(from = "Vec<Unique>")]
pub struct Uniques(Vec<Unique>);

impl Uniques {
    /// In one bag, cargo or letter.
    pub const MAX: usize = 128;

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Unique> {
        self.0.iter()
    }

    /// Their ids must stay as they are.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Unique> {
        self.0.iter_mut()
    }

    pub fn of(&self, item: ItemId) -> impl Iterator<Item = &Unique> {
        self.iter().filter(move |unique| unique.item == item)
    }

    fn find(&self, id: UniqueId) -> Result<usize, usize> {
        self.0.binary_search_by_key(&id, |unique| unique.id)
    }

    pub fn get(&self, id: UniqueId) -> Option<&Unique> {
        self.find(id).ok().map(|place| &self.0[place])
    }

    pub fn get_mut(&mut self, id: UniqueId) -> Option<&mut Unique> {
        self.find(id).ok().map(|place| &mut self.0[place])
    }

    /// It never replaces another, so that [`Self::check`] can find an id that is there twice.
    pub fn insert(&mut self, unique: Unique) {
        let (Ok(place) | Err(place)) = self.find(unique.id);
        self.0.insert(place, unique);
    }

    pub fn remove(&mut self, id: UniqueId) -> Option<Unique> {
        self.find(id).ok().map(|place| self.0.remove(place))
    }

    /// Takes out those of the item that a count of `left` no longer covers, lowest id first. This is how a take by
    /// count takes the plain ones first.
    pub fn take_uncovered(&mut self, item: ItemId, left: u32) -> Vec<Unique> {
        let uncovered = self.of(item).count().saturating_sub(left as usize);
        self.0.extract_if(.., |unique| unique.item == item).take(uncovered).collect()
    }

    /// Whether one inventory may have so many.
    pub fn check_count(count: usize) -> Result<(), Refusal> {
        if count > Self::MAX {
            let message = format!("a bag, a cargo or a letter holds at most {} items with data", Self::MAX);
            return Err(Refusal::new(Code::BagFull, message));
        }
        Ok(())
    }

    /// Whether they are within the bounds, each listed once, and all included in `counts`.
    pub fn check(&self, counts: &Items) -> Result<(), Refusal> {
        Self::check_count(self.len())?;
        for (place, unique @ &Unique { id, item, .. }) in self.0.iter().enumerate() {
            unique.check()?;
            let (listed, count) = (self.of(item).count(), counts.get(&item).copied().unwrap_or(0));
            let message = if place > 0 && self.0[place - 1].id == id {
                format!("unique item {} is listed twice", id.0)
            } else if listed > count as usize {
                format!("{listed} of item {} have data, and its count is {count}", item.0)
            } else {
                continue;
            };
            return Err(Refusal::new(Code::BadRequest, message));
        }
        Ok(())
    }
}

impl From<Vec<Unique>> for Uniques {
    fn from(mut uniques: Vec<Unique>) -> Self {
        uniques.sort_by_key(|unique| unique.id);
        Self(uniques)
    }
}

impl FromIterator<Unique> for Uniques {
    fn from_iter<I: IntoIterator<Item = Unique>>(uniques: I) -> Self {
        Vec::from_iter(uniques).into()
    }
}

impl IntoIterator for Uniques {
    type Item = Unique;
    type IntoIter = std::vec::IntoIter<Unique>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

//! Lists in pages.

use hexshard_protocol::api::{Leaderboard, Pagination};
use serde::Deserialize;
use utoipa::IntoParams;

use crate::refusals::{ServiceResult, require};
use crate::settings::Limits;
use crate::store::durable::Span;

#[derive(Debug, Clone, Copy, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(crate) struct PageQuery {
    /// Counted from 1.
    page: Option<u64>,
    limit: Option<u64>,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Page {
    number: u64,
    limit: u64,
}

impl PageQuery {
    pub(crate) fn short(self, limits: &Limits) -> ServiceResult<Page> {
        self.within(limits.page_size, limits.max_page_size)
    }

    /// For the lists that make up a map, which is wanted whole.
    pub(crate) fn long(self, limits: &Limits) -> ServiceResult<Page> {
        self.within(limits.hex_page_size, limits.hex_page_size)
    }

    /// A top hundred fits in one.
    pub(crate) fn of_leaderboard(self, limits: &Limits) -> ServiceResult<Page> {
        self.within(limits.page_size, limits.max_page_size.max(Leaderboard::MAX_COUNT.into()))
    }

    fn within(self, default: u64, most: u64) -> ServiceResult<Page> {
        let (number, limit) = (self.page.unwrap_or(1), self.limit.unwrap_or(default.min(most)));
        require(number >= 1, "page counts from 1")?;
        require((1..=most).contains(&limit), format_args!("limit must be from 1 to {most}, not {limit}"))?;
        Ok(Page { number, limit })
    }
}

impl Page {
    pub(crate) fn span(self) -> Span {
        Span { offset: (self.number - 1).saturating_mul(self.limit), limit: self.limit }
    }

    pub(crate) fn of(self, total: u64) -> Pagination {
        Pagination { page: self.number, limit: self.limit, total, pages: total.div_ceil(self.limit) }
    }

    pub(crate) fn cut<T>(self, all: impl IntoIterator<Item = T>) -> impl Iterator<Item = T> {
        let Span { offset, limit } = self.span();
        all.into_iter().skip(usize::try_from(offset).unwrap_or(usize::MAX)).take(limit as usize)
    }
}

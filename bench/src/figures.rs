//! Named results, and their medians over several runs.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::output::{print, rounded};

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Figures(BTreeMap<String, f64>);

impl<const N: usize> From<[(&str, f64); N]> for Figures {
    fn from(figures: [(&str, f64); N]) -> Self {
        Self(figures.into_iter().map(|(name, figure)| (name.into(), rounded(figure))).collect())
    }
}

impl Figures {
    pub(crate) fn get(&self, name: &str) -> Option<f64> {
        self.0.get(name).copied()
    }

    pub(crate) fn and(mut self, more: impl Into<Self>) -> Self {
        self.0.append(&mut more.into().0);
        self
    }

    /// Each figure's median over `runs` runs of `measure`, all of which are printed.
    pub(crate) async fn median_of(
        name: &str,
        runs: usize,
        mut measure: impl AsyncFnMut() -> anyhow::Result<Self>,
    ) -> anyhow::Result<Self> {
        let mut all = BTreeMap::<_, Vec<_>>::new();
        for _ in 0..runs {
            let figures = measure().await?;
            print(name, &figures)?;
            figures.0.into_iter().for_each(|(name, figure)| all.entry(name).or_default().push(figure));
        }
        Ok(Self(all.into_iter().map(|(name, figures)| (name, median(figures))).collect()))
    }
}

pub(crate) fn median(figures: Vec<f64>) -> f64 {
    percentile(figures, 50)
}

/// By nearest rank. Not a number if there are no figures.
pub(crate) fn percentile(mut figures: Vec<f64>, percent: usize) -> f64 {
    figures.sort_by(f64::total_cmp);
    figures.get((figures.len() * percent).div_ceil(100).saturating_sub(1)).copied().unwrap_or(f64::NAN)
}

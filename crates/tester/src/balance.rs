//! What "items and credits balance" means: the store adds up, and scripts make nothing but what the game's sources allow.

use std::collections::{BTreeMap, BTreeSet};

use hexshard_model::Store;
use hexshard_protocol::api::Account;
use hexshard_protocol::{EntityId, ItemId};
use hexshard_rules::testing::{Dealing, DealingKind, HookRecord, Vocabulary};

use crate::coverage::{Coverage, Reached};
use crate::failure::Failure;

const CREDITS: &str = "credits";
/// A cost may be a fraction, such as a third, whose multiples are a little off.
const ROUNDING: f64 = 1e-6;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Good {
    Item(ItemId),
    Credits,
}

impl Good {
    pub(crate) fn named(names: Vocabulary<'_>, name: &str) -> Result<Self, String> {
        names
            .item(name)
            .map(Self::Item)
            .or_else(|why| if name == CREDITS { Ok(Self::Credits) } else { Err(why) })
    }

    fn name(self, names: Vocabulary<'_>) -> String {
        match self {
            Self::Item(item) => names.item_name(item),
            Self::Credits => CREDITS.into(),
        }
    }
}

/// One way in which a hook may make a good. Each condition that is given must hold.
pub(crate) struct Source {
    pub(crate) good: Good,
    pub(crate) hook: Option<String>,
    pub(crate) script: Option<String>,
    pub(crate) most: Option<f64>,
    /// What the same hook must use up, for each one that it makes.
    pub(crate) costs: BTreeMap<Good, f64>,
}

/// By good: what a hook has made, less what it has used up.
type Net = BTreeMap<Good, f64>;

impl Source {
    /// Why it does not cover what the hook has made, if it does not.
    fn objection(&self, names: Vocabulary<'_>, hook: &str, makers: &[&Dealing], net: &Net) -> Option<String> {
        let made = net[&self.good];
        if let Some(only) = self.hook.as_ref().filter(|only| *only != hook) {
            return Some(format!("one is for on.{only}"));
        }
        if let Some(only) = self.script.as_ref().filter(|only| makers.iter().any(|it| it.file != **only)) {
            return Some(format!("one is for {only}"));
        }
        if let Some(most) = self.most.filter(|&most| made > most) {
            return Some(format!("one allows at most {most}"));
        }
        self.costs.iter().find_map(|(good, each)| {
            let (cost, spent) =
                (made * each, net.get(good).map_or(0.0, |&net| if net < 0.0 { -net } else { 0.0 }));
            (spent + ROUNDING < cost)
                .then(|| format!("one costs {cost} {}, and the hook used up {spent}", good.name(names)))
        })
    }
}

#[derive(Default)]
pub(crate) struct Sources {
    declared: Vec<Source>,
    /// The places in `declared` of those that have covered something.
    used: BTreeSet<usize>,
    /// The credits that each request asked for, by its player and key.
    charges: BTreeMap<(EntityId, String), u64>,
}

impl Sources {
    pub(crate) fn declare(&mut self, source: Source) {
        self.declared.push(source);
    }

    pub(crate) fn note_use(&self, names: Vocabulary<'_>, coverage: &mut Coverage) {
        for (place, source) in self.declared.iter().enumerate() {
            let number =
                1 + self.declared[..place].iter().filter(|earlier| earlier.good == source.good).count();
            let reached = if self.used.contains(&place) { Reached::Yes } else { Reached::No(None) };
            coverage.note(format!("source {number} of {} was never used", source.good.name(names)), reached);
        }
    }

    /// Taking from one bag and giving to another comes to nothing. Credits are used up by the `result` hook that hears
    /// that their charge was granted.
    pub(crate) fn check(&mut self, names: Vocabulary<'_>, record: &HookRecord) -> Result<(), Failure> {
        let paid = record.granted.as_ref().and_then(|request| self.charges.get(request));
        let mut net = Net::from_iter(paid.map(|&credits| (Good::Credits, -(credits as f64))));
        for dealing in &record.dealings {
            if let DealingKind::Charged { player, key, credits } = &dealing.kind {
                self.charges.insert((*player, key.clone()), *credits);
            }
            if let Some((good, change)) = change_of(dealing) {
                *net.entry(good).or_default() += change;
            }
        }
        for good in Vec::from_iter(net.iter().filter(|(_, made)| **made > 0.0).map(|(good, _)| *good)) {
            self.spend(names, record, good, &mut net)?;
        }
        Ok(())
    }

    /// Finds a source for what the hook has made of the good, and takes its costs out of what the hook has used up.
    fn spend(
        &mut self,
        names: Vocabulary<'_>,
        record: &HookRecord,
        good: Good,
        net: &mut Net,
    ) -> Result<(), Failure> {
        let makes_it = |it: &&Dealing| change_of(it).is_some_and(|(of, change)| of == good && change > 0.0);
        let (makers, made) = (Vec::from_iter(record.dealings.iter().filter(makes_it)), net[&good]);
        let mut objections = Vec::new();
        for (place, source) in self.declared.iter().enumerate().filter(|(_, source)| source.good == good) {
            let Some(objection) = source.objection(names, record.hook, &makers, net) else {
                for (&cost, each) in &source.costs {
                    *net.entry(cost).or_default() += made * each;
                }
                self.used.insert(place);
                return Ok(());
            };
            objections.push(objection);
        }
        let (name, hook) = (good.name(names), record.hook);
        let why = if objections.is_empty() {
            format!(
                "the tests name no source of it. If that is meant, add: test.source(\"{name}\", {{ hook = \"{hook}\" }})"
            )
        } else {
            format!("none of its sources allows that: {}", objections.join("; "))
        };
        let (file, line) = makers.last().map_or(("", 0), |maker| (&maker.file, maker.line));
        Err(Failure::at(file, line, format!("on.{hook} made {made} {name} from nothing, and {why}")))
    }
}

fn change_of(dealing: &Dealing) -> Option<(Good, f64)> {
    match dealing.kind {
        DealingKind::Made(item, count) => Some((Good::Item(item), count.into())),
        DealingKind::Destroyed(item, count) => Some((Good::Item(item), -f64::from(count))),
        DealingKind::Paid(credits) => Some((Good::Credits, credits as f64)),
        DealingKind::Charged { .. } => None,
    }
}

/// What `hexshard audit` checks of items and credits. No script should be able to break it.
pub(crate) fn audit(names: Vocabulary<'_>, store: &Store) -> Result<(), Failure> {
    let breach =
        |what: String| Err(Failure::new(format!("the audit fails, which is a bug in Hexshard: {what}")));
    if let Some((&item, surplus)) = store.surplus().first_key_value() {
        return breach(format!("there are {surplus} more {} than were issued", names.item_name(item)));
    }
    let mut seen = BTreeSet::new();
    if let Some(twin) =
        store.holdings().flat_map(|(_, uniques)| uniques.iter()).find(|it| !seen.insert(it.id))
    {
        return breach(format!("{} {} is in two places", names.item_name(twin.item), twin.id.0));
    }
    let sum: i64 = store.balances.values().sum();
    if sum != 0 {
        return breach(format!("the accounts add up to {sum} credits"));
    }
    match store
        .balances
        .iter()
        .find(|(account, balance)| matches!(account, Account::Player(_)) && **balance < 0)
    {
        Some((account, balance)) => breach(format!("{account} has {balance} credits")),
        None => Ok(()),
    }
}

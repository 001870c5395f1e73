//! Random values for a command's arguments and a window's inputs. Most are sound, and they favour the ends of a range.

use fastrand::Rng;
use hexshard_client::{Session, Shown};
use hexshard_protocol::api::{Argument, ArgumentType, Command, Manifest};
use hexshard_protocol::widget::{Grid, Input, Root, Widget};
use hexshard_protocol::wire::Request;
use hexshard_protocol::{EntityId, ItemId};
use hexshard_world::BlockPos;
use serde_json::{Map, Value, json};

/// What a random player has to choose from.
pub(super) struct Choices<'a> {
    pub(super) manifest: &'a Manifest,
    pub(super) session: &'a Session,
    /// Those in sight, nearest first.
    pub(super) entities: Vec<EntityId>,
}

fn number(rng: &mut Rng, is_whole: bool, min: Option<f64>, max: Option<f64>) -> Value {
    let least = min.unwrap_or_else(|| max.map_or(0.0, |max| max.min(0.0)) - 10.0);
    let most = max.unwrap_or(least.max(0.0) + 1000.0);
    let number = match rng.u8(..8) {
        0 => least,
        1 => most,
        2 => least + (most - least) * rng.f64(),
        _ => (least.max(0.0) + 5.0 * rng.f64()).min(most),
    };
    if is_whole { (number.round() as i64).into() } else { number.into() }
}

/// One, a few or all.
pub(super) fn count_up_to(rng: &mut Rng, held: u32) -> u32 {
    [1, rng.u32(1..=5).min(held), held][rng.usize(..3)]
}

impl Choices<'_> {
    fn word(&self, rng: &mut Rng) -> Value {
        let factions = self.manifest.factions.iter().map(|faction| faction.name.as_str());
        let items = self.manifest.items.iter().map(|item| item.name.as_str());
        rng.choice(Vec::from_iter(factions.chain(items).chain(["", "1", "-1", "two words", "é😀"]))).into()
    }

    /// The game's own items are as likely as all blocks together.
    pub(super) fn held_item(&self, rng: &mut Rng) -> Option<(ItemId, u32)> {
        let held = self.session.inventory().iter().map(|(&item, &count)| (item, count));
        let (items, blocks): (Vec<_>, Vec<_>) =
            held.partition(|&(item, _)| self.manifest.item(item).is_some());
        if !items.is_empty() && (blocks.is_empty() || rng.bool()) {
            rng.choice(items)
        } else {
            rng.choice(blocks)
        }
    }

    /// The nearer, the likelier.
    pub(super) fn entity(&self, rng: &mut Rng, is_such: impl Fn(EntityId) -> bool) -> Option<EntityId> {
        let such = Vec::from_iter(self.entities.iter().copied().filter(|&id| is_such(id)));
        such.get((rng.f64().powi(2) * such.len() as f64) as usize).copied()
    }

    pub(super) fn cell(&self, rng: &mut Rng) -> BlockPos {
        let BlockPos { x, y, z } = self.session.body().position.block();
        BlockPos::new(x + rng.i32(-3..=3), y + rng.i32(-1..=1), z + rng.i32(-3..=3))
    }

    fn argument(&self, rng: &mut Rng, argument: &Argument) -> Option<Value> {
        let [min, max] = [&argument.min, &argument.max].map(|bound| bound.as_ref()?.as_f64());
        let own = self.session.welcome().map(|welcome| welcome.entity);
        Some(match argument.sort {
            ArgumentType::Text => self.word(rng),
            ArgumentType::Number => number(rng, false, min, max),
            ArgumentType::Integer => number(rng, true, min, max),
            ArgumentType::Boolean => rng.bool().into(),
            ArgumentType::Choice => rng.choice(&argument.options)?.as_str().into(),
            ArgumentType::Item => {
                let any = rng.choice(Vec::from_iter(self.manifest.item_names()))?.0;
                let item = self.held_item(rng).filter(|_| rng.u8(..4) > 0).map_or(any, |(item, _)| item);
                self.manifest.item_name(item)?.into()
            }
            ArgumentType::Player | ArgumentType::Entity => {
                let fits = |id: EntityId| argument.sort == ArgumentType::Entity || id.player().is_some();
                self.entity(rng, fits).filter(|_| rng.u8(..8) > 0).or(own)?.0.into()
            }
            ArgumentType::Cell => {
                let BlockPos { x, y, z } = self.cell(rng);
                json!({ "x": x, "y": y, "z": z })
            }
        })
    }

    /// One with no arguments is sent as a button sends it, or with a word as chat does.
    pub(super) fn command(&self, rng: &mut Rng, command: &Command) -> (String, Request) {
        let mut values = Map::new();
        for argument in &command.arguments {
            if !argument.optional || rng.bool() {
                values.extend(self.argument(rng, argument).map(|value| (argument.name.clone(), value)));
            }
        }
        let json = match command.arguments.len() {
            0 if rng.u8(..4) > 0 => String::new(),
            0 => self.word(rng).to_string(),
            _ => Value::from(values).to_string(),
        };
        (
            format!("/{} {json}", command.name).trim_end().into(),
            Request::Game { name: command.name.clone(), json },
        )
    }

    fn item_in(&self, rng: &mut Rng, grid: &Grid) -> Option<(ItemId, u32)> {
        match grid.of {
            Some(holder) if holder.player().is_some() => self.held_item(rng),
            Some(thing) => {
                rng.choice(&self.session.contents(thing)?.items).map(|(&item, &count)| (item, count))
            }
            None => rng.choice(&grid.items).map(|stack| (stack.item, stack.count)),
        }
    }

    fn input(&self, rng: &mut Rng, widget: &Widget) -> Option<Value> {
        match widget {
            Widget::Field(field) if rng.u8(..4) == 0 => field.value.clone().filter(|_| rng.bool()),
            Widget::Field(field) if field.input == Input::Text => Some(self.word(rng)),
            Widget::Field(field) => Some(number(rng, field.input == Input::Integer, field.min, field.max)),
            Widget::Checkbox { .. } => Some(rng.bool().into()),
            Widget::Choice(it) | Widget::List(it) => Some(rng.choice(&it.options)?.value.as_str().into()),
            Widget::Items(grid) => Some(self.manifest.item_name(self.item_in(rng, grid)?.0)?.into()),
            _ => None,
        }
    }

    /// A use of one of the widgets that are shown, if any can be used.
    pub(super) fn answer(&self, rng: &mut Rng) -> Option<(String, Request)> {
        let shown @ &Shown { ref id, shared, .. } = rng.choice(self.session.shown())?;
        let (id, root) = (id.clone(), shown.widget()?);
        let moves = |widget: &Widget| matches!(widget, Widget::Items(grid) if grid.to.is_some());
        let widget =
            rng.choice(Vec::from_iter(root.widgets().filter(|it| it.action().is_some() || moves(it))));
        match widget {
            _ if matches!(root, Root::Window { .. }) && rng.u8(..8) == 0 => {
                Some((format!("closing of \"{id}\""), Request::Close { id }))
            }
            Some(Widget::Items(grid)) if grid.to.is_some() => {
                let (item, held) = self.item_in(rng, grid)?;
                let count = count_up_to(rng, held);
                let what = format!("move of {count} {} in \"{id}\"", self.manifest.item_name(item)?);
                Some((what, Request::MoveItems { id, grid: grid.grid, item, count, unique: None }))
            }
            widget => {
                let action = widget?.action()?.to_owned();
                let values = root.widgets().filter_map(|it| Some((it.input_name()?, self.input(rng, it)?)));
                let json = Value::from_iter(values).to_string();
                Some((
                    format!("\"{action}\" in \"{id}\" with {json}"),
                    Request::Answer { id, action, json, shared },
                ))
            }
        }
    }
}

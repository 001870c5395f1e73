//! What a player can be made to do. Each only begins it, and gives a ticket for `finish`.

use hexshard_client::Shown;
use hexshard_model::Order;
use hexshard_protocol::widget::{Root, Widget};
use hexshard_protocol::wire::{Held, ItemAction, Request};
use hexshard_protocol::{PlayerId, UniqueId};
use hexshard_rules::testing::suggest;
use hexshard_world::BlockPos;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::call::{Call, Function, Target, plain};
use crate::failure::{Done, Stop};
use crate::stage::Ticket;

pub(super) const FUNCTIONS: &[Function] = &[
    ("walk_to", |call| {
        let (player, target) = (call.player()?, call.target()?);
        plain(match target {
            Target::Entity(id) => call.stage.walk_up_to(player, id)?,
            Target::Place(goal) => call.stage.walk(player, goal, 0)?,
        })
    }),
    ("cross", |call| {
        let (player, hex) = (call.player()?, call.hex()?);
        plain(call.stage.cross(player, hex)?)
    }),
    ("face", |call| {
        let (player, target) = (call.player()?, call.aim()?);
        call.stage.face(player, target)?;
        plain(Ticket::done(player))
    }),
    ("teleport", |call| {
        let (player, to) = (call.player()?, call.position()?);
        call.stage.zone_at(to)?;
        call.stage.order(player, Order::Teleport(to))?;
        plain(Ticket::done(player))
    }),
    ("grant", |call| {
        let (player, item, count) = (call.player()?, call.item()?, call.count()?);
        if count > 0 {
            call.stage.order(player, Order::Grant(item, count))?;
        }
        plain(Ticket::done(player))
    }),
    ("command", |call| message(call, true)),
    ("send", |call| message(call, false)),
    ("interact", |call| {
        let (player, entity) = (call.player()?, call.entity()?);
        ask(call, player, format!("use of {}", call.stage.name_of(entity)), Request::Interact { entity })
    }),
    ("build", |call| {
        let (player, cell, name) = (call.player()?, call.position()?.block(), call.text()?);
        let block = call.names().block(&name)?;
        ask(call, player, format!("building of {name} at {}", in_words(cell)), Request::Place { cell, block })
    }),
    ("dig", |call| {
        let (player, cell) = (call.player()?, call.position()?.block());
        ask(call, player, format!("digging at {}", in_words(cell)), Request::Remove { cell })
    }),
    ("open", |call| {
        let (player, cell) = (call.player()?, call.position()?.block());
        let open = call.optional(|call| call.next("true or false"))?.unwrap_or(true);
        ask(call, player, format!("use of the door at {}", in_words(cell)), Request::Open { cell, open })
    }),
    ("give", |call| {
        let (player, to, item, count) = (call.player()?, call.entity()?, call.item()?, call.count()?);
        let what = format!("gift of {count} {} to {}", call.names().item_name(item), call.stage.name_of(to));
        ask(call, player, what, Request::Give { to, item, count })
    }),
    ("give_unique", |call| {
        let (player, to, id) =
            (call.player()?, call.entity()?, call.next::<UniqueId>("the id of an item with data")?);
        ask(
            call,
            player,
            format!("gift of item {} to {}", id.0, call.stage.name_of(to)),
            Request::GiveUnique { to, id },
        )
    }),
    ("say", |call| {
        let (player, text) = (call.player()?, call.text()?);
        match call.optional(Call::text)? {
            Some(channel) => {
                ask(call, player, format!("line {text:?} to {channel}"), Request::Speak { channel, text })
            }
            None => ask(call, player, format!("line {text:?}"), Request::Say { text }),
        }
    }),
    ("whisper", |call| {
        let (player, to, text) = (call.player()?, call.player()?, call.text()?);
        let to = call.stage.actor(to).name().to_owned();
        ask(call, player, format!("whisper to {to}"), Request::Whisper { to, text })
    }),
    ("press", press),
    ("close", |call| {
        let (player, id) = (call.player()?, call.text()?);
        shown_as(call, player, &id)?;
        ask(call, player, format!("closing of \"{id}\""), Request::Close { id })
    }),
    ("move_items", |call| {
        let (player, id, grid, item, count) = (
            call.player()?,
            call.text()?,
            call.next::<u16>("a grid's number, from 1")?,
            call.item()?,
            call.count()?,
        );
        let what = format!("move of {count} {} in \"{id}\"", call.names().item_name(item));
        ask(
            call,
            player,
            what,
            Request::MoveItems { id, grid: grid.wrapping_sub(1), item, count, unique: None },
        )
    }),
    ("use", use_item),
    ("strike", |call| {
        let (player, target) = (call.player()?, call.aim()?);
        plain(call.stage.strike(player, target)?)
    }),
    ("dismount", |call| {
        call.player().and_then(|player| ask(call, player, "getting out".into(), Request::Dismount))
    }),
    ("rescue", |call| {
        call.player().and_then(|player| ask(call, player, "call for rescue".into(), Request::Rescue))
    }),
];

fn in_words(BlockPos { x, y, z }: BlockPos) -> String {
    format!("{x},{y},{z}")
}

fn ask(call: &mut Call<'_>, player: PlayerId, what: String, request: Request) -> Done<Value> {
    plain(call.stage.request(player, &what, request)?)
}

/// A command is a message that `game.toml` lists.
fn message(call: &mut Call<'_>, is_command: bool) -> Done<Value> {
    let (player, name, data) = (call.player()?, call.text()?, call.data());
    let commands = call.stage.game().manifest().commands.iter().map(|command| command.name.as_str());
    if is_command && commands.clone().all(|known| known != name) {
        let hint = suggest(&name, commands);
        return Err(
            format!("game.toml has no command \"{name:.64}\" (`send` takes any message): {hint}").into()
        );
    }
    let json = if data.is_null() { String::new() } else { data.to_string() };
    ask(call, player, format!("/{name} {json}").trim_end().into(), Request::Game { name, json })
}

/// A player's own comes before the zone's of the same id.
pub(super) fn find_shown<'a>(call: &'a Call<'_>, player: PlayerId, id: &str) -> Done<Option<&'a Shown>> {
    Ok(call.stage.session(player)?.shown().iter().filter(|it| it.id == id).min_by_key(|it| it.shared))
}

pub(super) fn shown_as<'a>(call: &'a Call<'_>, player: PlayerId, id: &str) -> Done<&'a Shown> {
    let ids = Vec::from_iter(call.stage.session(player)?.shown().iter().map(|it| it.id.as_str()));
    let name = call.stage.actor(player).name();
    find_shown(call, player, id)?
        .ok_or_else(|| Stop::Hindered(format!("{name} is not shown \"{id:.64}\", but {ids:?}")))
}

/// What the stock page would send for inputs that the player has not touched.
fn values_as_shown(root: &Root) -> Map<String, Value> {
    let value_of = |widget: &Widget| match widget {
        Widget::Field(field) => field.value.clone(),
        Widget::Choice(selection) | Widget::List(selection) => selection.value.clone().map(Value::from),
        _ => None,
    };
    root.widgets().filter_map(|widget| Some((widget.input_name()?.to_owned(), value_of(widget)?))).collect()
}

/// What is not on offer is sent all the same, as a cheat would send it.
fn press(call: &mut Call<'_>) -> Done<Value> {
    let (player, id, action) = (call.player()?, call.text()?, call.text()?);
    let given = call.optional(|call| call.next::<Map<_, _>>("a table of values by their inputs' names"))?;
    let shown = find_shown(call, player, &id)?;
    let mut values = shown.and_then(Shown::widget).as_ref().map(values_as_shown).unwrap_or_default();
    values.extend(given.unwrap_or_default());
    let (shared, json) = (shown.is_some_and(|it| it.shared), Value::from(values).to_string());
    ask(
        call,
        player,
        format!("\"{action}\" in \"{id}\" with {json}"),
        Request::Answer { id, action, json, shared },
    )
}

fn use_item(call: &mut Call<'_>) -> Done<Value> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Options {
        #[serde(default)]
        at: Value,
        action: Option<ItemAction>,
        id: Option<UniqueId>,
    }
    let (player, item, Options { at, action, id }) = (call.player()?, call.item()?, call.options()?);
    call.arguments = [at].into();
    let (held, target) = (Held { item, unique: id }, call.optional(Call::aim)?);
    plain(call.stage.use_item(player, held, action.unwrap_or(ItemAction::Primary), target)?)
}

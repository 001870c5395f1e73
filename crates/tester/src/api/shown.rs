//! What a player's client has been sent.

use hexshard_protocol::widget::{Root, Widget};
use serde_json::Value;

use super::acting::{find_shown, shown_as};
use super::call::{Call, Function, plain};
use crate::failure::Done;
use crate::stage::Heard;

pub(super) const FUNCTIONS: &[Function] = &[
    ("notices", |call| heard(call, Heard::Notice)),
    ("chat", |call| heard(call, Heard::Chat)),
    ("events", |call| heard(call, Heard::Event)),
    ("sounds", |call| heard(call, Heard::Sound)),
    ("forget", |call| {
        let player = call.player()?;
        call.stage.actor_mut(player).forget_heard();
        Ok(Value::Null)
    }),
    ("shown", |call| {
        let (player, id) = (call.player()?, call.text()?);
        Ok(find_shown(call, player, &id)?.and_then(|shown| shown.json.parse().ok()).unwrap_or_default())
    }),
    ("text", |call| {
        let (player, id) = (call.player()?, call.text()?);
        plain(shown_as(call, player, &id)?.widget().as_ref().map(lines_of).unwrap_or_default().join("\n"))
    }),
    ("sees", |call| {
        let (player, id) = (call.player()?, call.entity()?);
        plain(call.stage.client(player)?.entities(call.stage.cluster().now()).any(|entity| entity.id == id))
    }),
];

fn heard(call: &mut Call<'_>, sort: Heard) -> Done<Value> {
    let player = call.player()?;
    Ok(call.stage.actor(player).heard(sort).cloned().collect())
}

/// All its words, in reading order.
fn lines_of(root: &Root) -> Vec<String> {
    let mut lines = Vec::new();
    if let Root::Window { title, .. } = root {
        lines.extend(title.clone());
    }
    for widget in root.widgets() {
        match widget {
            Widget::Text { text, .. }
            | Widget::Button { text, .. }
            | Widget::Checkbox { label: text, .. } => lines.push(text.clone()),
            Widget::Image { text, .. } | Widget::Bar { text, .. } => lines.extend(text.clone()),
            Widget::Field(field) => lines.extend(field.label.clone()),
            Widget::Items(grid) => lines.extend(grid.label.clone()),
            Widget::Tabs { tabs } => lines.extend(tabs.iter().map(|tab| tab.title.clone())),
            Widget::Choice(selection) | Widget::List(selection) => {
                lines.extend(selection.label.clone());
                let options = selection.options.iter();
                lines.extend(
                    options.flat_map(|option| [Some(option.text.clone()), option.detail.clone()]).flatten(),
                );
            }
            _ => {}
        }
    }
    lines
}

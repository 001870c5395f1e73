//! Reading a script's tables as widgets, with the names of items and images resolved.

mod fields;

use fields::{Fields, Reader, mistake};
use hexshard_protocol::api::Manifest;
use hexshard_protocol::widget::{
    Align, Anchor, Field, Grid, Input, Near, Picture, Point, Root, Row, Selection, Stack, Tab, TextStyle,
    USUAL_INPUT_CHARS, Widget,
};
use mlua::Value;

use super::call::{Done, entity_of, vector_of};
use super::json::{number_of, whole_number_of};
use super::names::{item_id, unknown_art};

const USUAL_LABEL_RANGE_M: f64 = 32.0;
const ANCHORS: &[(&str, Anchor)] = &[
    ("top_left", Anchor::TopLeft),
    ("top", Anchor::Top),
    ("top_right", Anchor::TopRight),
    ("left", Anchor::Left),
    ("centre", Anchor::Centre),
    ("right", Anchor::Right),
    ("bottom_left", Anchor::BottomLeft),
    ("bottom", Anchor::Bottom),
    ("bottom_right", Anchor::BottomRight),
];
const ALIGNS: &[(&str, Align)] =
    &[("start", Align::Start), ("centre", Align::Centre), ("end", Align::End), ("spread", Align::Spread)];
const STYLES: &[(&str, TextStyle)] =
    &[("title", TextStyle::Title), ("strong", TextStyle::Strong), ("small", TextStyle::Small)];
const INPUTS: &[(&str, Input)] =
    &[("text", Input::Text), ("number", Input::Number), ("integer", Input::Integer)];

/// Reads the fields of one type of widget.
type Read<T> = fn(&mut Fields<'_>, Level<'_>) -> Done<T>;

#[derive(Clone, Copy)]
enum Sort {
    Root(Read<Root>),
    Widget(Read<Widget>),
}

/// Each `type`, with what messages call it.
const SORTS: &[(&str, (&str, Sort))] = &[
    ("window", ("a window", Sort::Root(window))),
    ("hud", ("a HUD part", Sort::Root(hud))),
    ("label", ("a label", Sort::Root(label))),
    ("row", ("a row", Sort::Widget(row))),
    ("column", ("a column", Sort::Widget(column))),
    ("text", ("a text", Sort::Widget(text))),
    ("image", ("an image", Sort::Widget(image))),
    ("bar", ("a bar", Sort::Widget(bar))),
    ("button", ("a button", Sort::Widget(button))),
    ("field", ("a field", Sort::Widget(field))),
    ("checkbox", ("a checkbox", Sort::Widget(checkbox))),
    ("choice", ("a choice", Sort::Widget(|fields, level| selection(fields, level).map(Widget::Choice)))),
    ("list", ("a list", Sort::Widget(|fields, level| selection(fields, level).map(Widget::List)))),
    ("tabs", ("tabs", Sort::Widget(tabs))),
    ("items", ("an item grid", Sort::Widget(grid))),
];

/// A place in the tree.
#[derive(Clone, Copy)]
struct Level<'a> {
    manifest: &'a Manifest,
    depth: usize,
}

/// Text, or a widget that is no window, HUD part or label, becomes a HUD part.
pub(super) fn read(value: &Value, manifest: &Manifest) -> Done<Root> {
    let (mut reader, level) = (Reader::default(), Level { manifest, depth: 0 });
    let alone = |widget| Root::Hud { anchor: Anchor::default(), children: vec![widget], plate: true };
    let Value::Table(table) = value else { return widget(&mut reader, value, level).map(alone) };
    reader.table("a widget", table, |fields| match sort(fields)? {
        Sort::Root(read) => read(fields, level),
        Sort::Widget(read) => read(fields, level).map(alone),
    })
}

fn sort(fields: &mut Fields<'_>) -> Done<Sort> {
    let (what, sort) = fields.needed("type", |fields, name| fields.choice(name, SORTS))?;
    fields.what = what;
    Ok(sort)
}

fn widget(reader: &mut Reader, value: &Value, level: Level<'_>) -> Done<Widget> {
    let Value::Table(table) = value else {
        return match reader.text(value)? {
            Some(text) => Ok(Widget::Text { text, style: None, colour: None }),
            None => {
                mistake(format!("a widget is text or a table with a `type`, and not {}", value.type_name()))
            }
        };
    };
    reader.table("a widget", table, |fields| match sort(fields)? {
        Sort::Widget(read) => read(fields, level),
        Sort::Root(_) => {
            mistake(format!("{} cannot be inside another widget: show it by an id of its own", fields.what))
        }
    })
}

fn children(fields: &mut Fields<'_>, level: Level<'_>) -> Done<Vec<Widget>> {
    if level.depth > Root::MAX_DEPTH {
        return mistake(format!("widgets may be {} deep, and none may hold itself", Root::MAX_DEPTH));
    }
    let inner = Level { depth: level.depth + 1, ..level };
    fields.list("children")?.iter().map(|child| widget(fields.reader, child, inner)).collect()
}

fn window(fields: &mut Fields<'_>, level: Level<'_>) -> Done<Root> {
    let near = fields.get("near", "an entity or false", |value| match value {
        Value::Boolean(false) => Some(Near::Nothing),
        other => entity_of(other).map(Near::Entity),
    })?;
    Ok(Root::Window {
        title: fields.text("title")?,
        children: children(fields, level)?,
        closable: fields.flag("closable", true)?,
        width: fields.size("width")?,
        near: near.unwrap_or_default(),
    })
}

fn hud(fields: &mut Fields<'_>, level: Level<'_>) -> Done<Root> {
    Ok(Root::Hud {
        anchor: fields.choice("anchor", ANCHORS)?.unwrap_or_default(),
        children: children(fields, level)?,
        plate: fields.flag("plate", true)?,
    })
}

fn label(fields: &mut Fields<'_>, level: Level<'_>) -> Done<Root> {
    let range = |value: &Value| number_of(value).filter(|range| (1.0..=128.0).contains(range));
    Ok(Root::Label {
        at: fields.get("at", "a position", vector_of)?.map(|[x, y, z]| Point { x, y, z }),
        entity: fields.get("entity", "an entity", entity_of)?,
        range: fields.get("range", "from 1 to 128 metres", range)?.unwrap_or(USUAL_LABEL_RANGE_M),
        children: children(fields, level)?,
    })
}

fn row(fields: &mut Fields<'_>, level: Level<'_>) -> Done<Widget> {
    Ok(Widget::Row { children: children(fields, level)?, align: fields.choice("align", ALIGNS)? })
}

fn column(fields: &mut Fields<'_>, level: Level<'_>) -> Done<Widget> {
    Ok(Widget::Column { children: children(fields, level)?, align: fields.choice("align", ALIGNS)? })
}

fn text(fields: &mut Fields<'_>, _: Level<'_>) -> Done<Widget> {
    Ok(Widget::Text {
        text: fields.needed("text", Fields::text)?,
        style: fields.choice("style", STYLES)?,
        colour: fields.text("colour")?,
    })
}

fn picture(fields: &mut Fields<'_>, Level { manifest, .. }: Level<'_>) -> Done<Picture> {
    let art = &manifest.presentation;
    let path = |name: String| {
        art.image(&name).map(String::from).ok_or_else(|| unknown_art("image", &name, art.image_names()))
    };
    Ok(Picture {
        image: fields.text("image")?.map(path).transpose()?,
        item: fields.text("item")?.map(|name| item_id(manifest, &name)).transpose()?,
    })
}

fn image(fields: &mut Fields<'_>, level: Level<'_>) -> Done<Widget> {
    Ok(Widget::Image {
        picture: picture(fields, level)?,
        width: fields.size("width")?,
        height: fields.size("height")?,
        text: fields.text("text")?,
    })
}

fn bar(fields: &mut Fields<'_>, _: Level<'_>) -> Done<Widget> {
    Ok(Widget::Bar {
        value: fields.needed("value", Fields::number)?,
        max: fields.number("max")?.unwrap_or(1.0),
        text: fields.text("text")?,
        colour: fields.text("colour")?,
    })
}

fn button(fields: &mut Fields<'_>, level: Level<'_>) -> Done<Widget> {
    Ok(Widget::Button {
        text: fields.needed("text", Fields::text)?,
        action: fields.needed("action", Fields::text)?,
        picture: picture(fields, level)?,
        disabled: fields.flag("disabled", false)?,
        primary: fields.flag("primary", false)?,
    })
}

fn field(fields: &mut Fields<'_>, _: Level<'_>) -> Done<Widget> {
    let input = fields.choice("input", INPUTS)?.unwrap_or_default();
    Ok(Widget::Field(Field {
        name: fields.needed("name", Fields::text)?,
        label: fields.text("label")?,
        input,
        value: match input {
            Input::Text => fields.text("value")?.map(Into::into),
            Input::Number | Input::Integer => fields.number("value")?.map(Into::into),
        },
        placeholder: fields.text("placeholder")?,
        max_length: fields.size("max_length")?.unwrap_or(USUAL_INPUT_CHARS),
        min: fields.number("min")?,
        max: fields.number("max")?,
        clears: fields.flag("clears", false)?,
        action: fields.text("action")?,
    }))
}

fn checkbox(fields: &mut Fields<'_>, _: Level<'_>) -> Done<Widget> {
    Ok(Widget::Checkbox {
        name: fields.needed("name", Fields::text)?,
        label: fields.needed("label", Fields::text)?,
        value: fields.flag("value", false)?,
        action: fields.text("action")?,
    })
}

fn selection(fields: &mut Fields<'_>, level: Level<'_>) -> Done<Selection> {
    let options = fields.list("options")?;
    Ok(Selection {
        name: fields.needed("name", Fields::text)?,
        label: fields.text("label")?,
        options: options.iter().map(|value| option(fields.reader, value, level)).collect::<Done<_>>()?,
        value: fields.text("value")?,
        action: fields.text("action")?,
    })
}

fn option(reader: &mut Reader, value: &Value, level: Level<'_>) -> Done<Row> {
    let Value::Table(table) = value else {
        let Some(text) = reader.text(value)? else {
            return mistake("an option is text, or a table with a `value`".into());
        };
        return Ok(Row { value: text.clone(), text, ..Row::default() });
    };
    reader.table("an option", table, |fields| {
        let value = fields.needed("value", Fields::text)?;
        Ok(Row {
            text: fields.text("text")?.unwrap_or_else(|| value.clone()),
            value,
            detail: fields.text("detail")?,
            picture: picture(fields, level)?,
            disabled: fields.flag("disabled", false)?,
        })
    })
}

fn tabs(fields: &mut Fields<'_>, level: Level<'_>) -> Done<Widget> {
    let mut tabs = Vec::new();
    for value in fields.list("tabs")? {
        let Value::Table(table) = value else {
            return mistake("a tab is a table with a `title` and `children`".into());
        };
        tabs.push(fields.reader.table("a tab", &table, |fields| {
            Ok(Tab { title: fields.needed("title", Fields::text)?, children: children(fields, level)? })
        })?);
    }
    Ok(Widget::Tabs { tabs })
}

fn grid(fields: &mut Fields<'_>, Level { manifest, .. }: Level<'_>) -> Done<Widget> {
    let (counts, mut items) =
        (fields.get("items", "counts such as { coin = 3 }", |it| it.as_table().cloned())?, Vec::new());
    for (name, count) in counts.map(|counts| fields.reader.entries(&counts)).transpose()?.unwrap_or_default()
    {
        let count = whole_number_of(&count).and_then(|count| u32::try_from(count).ok());
        let Some((name, count)) = fields.reader.text(&name)?.zip(count) else {
            return mistake("`items` of an item grid must be counts such as { coin = 3 }".into());
        };
        items.extend((count > 0).then_some(Stack { item: item_id(manifest, &name)?, count }));
    }
    items.sort_by_key(|stack| stack.item);
    Ok(Widget::Items(Grid {
        grid: 0,
        label: fields.text("label")?,
        of: fields.get("of", "an entity", entity_of)?,
        to: fields.get("to", "an entity", entity_of)?,
        items,
        name: fields.text("name")?,
        action: fields.text("action")?,
    }))
}

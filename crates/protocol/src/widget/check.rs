//! Whether a tree can be shown.

use super::{CLOSE, Field, Grid, Input, MAX_INPUT_CHARS, Picture, Root, Selection, Widget};
use crate::api::Manifest;

const MAX_WIDGETS: usize = 512;
const MAX_NAME_BYTES: usize = 96;

macro_rules! ensure {
    ($holds:expr, $($otherwise:tt)*) => {
        if !$holds {
            return Err(format!($($otherwise)*));
        }
    };
}

impl Root {
    /// Of widgets within widgets.
    pub const MAX_DEPTH: usize = 12;
    /// As JSON.
    pub const MAX_BYTES: usize = 32 << 10;

    /// Numbers its grids, and gives it as the wire carries it, or else its first mistake.
    #[doc(hidden)]
    pub fn prepare(&mut self, manifest: &Manifest) -> Result<String, String> {
        let (Self::Window { children, .. } | Self::Hud { children, .. } | Self::Label { children, .. }) =
            self;
        number_grids(children, 1, &mut 0)?;
        if let Self::Label { at, entity, .. } = self {
            ensure!(at.is_some() != entity.is_some(), "a label needs either `at` or `entity`");
        }
        let mut names = Vec::new();
        for (place, widget) in self.widgets().enumerate() {
            ensure!(place < MAX_WIDGETS, "one id shows at most {MAX_WIDGETS} widgets");
            let (name, action) = (widget.input_name(), widget.action());
            let is_passive =
                name.or(action).is_none() && !matches!(widget, Widget::Tabs { .. } | Widget::Items(_));
            ensure!(
                is_passive || !matches!(self, Self::Label { .. }),
                "a label holds only rows, columns, text, images and bars"
            );
            ensure!(
                name.iter().chain(&action).all(|word| (1..=MAX_NAME_BYTES).contains(&word.len())),
                "a widget's name or action has 1 to {MAX_NAME_BYTES} bytes"
            );
            ensure!(
                action != Some(CLOSE)
                    || matches!((&*self, widget), (Self::Window { .. }, Widget::Button { .. })),
                "the action \"{CLOSE}\" is for a window's buttons alone"
            );
            if let Some(name) = name {
                ensure!(!names.contains(&name), "two inputs are named {name:?}");
                names.push(name);
            }
            check(widget, manifest)?;
        }
        // The rules could not tell a move, whose values the server vouches for, from an answer, whose values it does not.
        for moved in self.grids().filter(|grid| grid.to.is_some()).map(Grid::move_action) {
            let is_other = |widget: &&Widget| !matches!(widget, Widget::Items(grid) if grid.to.is_some());
            ensure!(
                self.widgets().filter(is_other).all(|widget| widget.action() != Some(moved)),
                "the action {moved:?} is that of a grid's moves, so other widgets need another"
            );
        }
        let json = serde_json::to_string(self).map_err(|error| error.to_string())?;
        ensure!(json.len() <= Self::MAX_BYTES, "one id shows at most {} KiB as JSON", Self::MAX_BYTES >> 10);
        Ok(json)
    }
}

impl Grid {
    /// What the rules hear for a move out of it.
    pub fn move_action(&self) -> &str {
        self.action.as_deref().unwrap_or(super::MOVE)
    }
}

fn number_grids(widgets: &mut [Widget], depth: usize, next: &mut u16) -> Result<(), String> {
    ensure!(depth <= Root::MAX_DEPTH || widgets.is_empty(), "widgets may be {} deep", Root::MAX_DEPTH);
    for widget in widgets {
        match widget {
            Widget::Row { children, .. } | Widget::Column { children, .. } => {
                number_grids(children, depth + 1, next)?
            }
            Widget::Tabs { tabs } => {
                tabs.iter_mut().try_for_each(|tab| number_grids(&mut tab.children, depth + 1, next))?;
            }
            Widget::Items(grid) => grid.grid = std::mem::replace(next, next.saturating_add(1)),
            _ => {}
        }
    }
    Ok(())
}

fn check(widget: &Widget, manifest: &Manifest) -> Result<(), String> {
    match widget {
        Widget::Text { colour, .. } => check_colour(colour.as_deref()),
        Widget::Bar { value, max, colour, .. } => {
            ensure!(
                value.is_finite() && max.is_finite() && *max > 0.0,
                "a bar needs a value, and a max above 0"
            );
            check_colour(colour.as_deref())
        }
        Widget::Image { picture, .. } => {
            ensure!(*picture != Picture::default(), "an image needs either `image` or `item`");
            check_picture(picture, manifest)
        }
        Widget::Button { picture, .. } => check_picture(picture, manifest),
        Widget::Field(field) => check_field(field),
        Widget::Choice(selection) | Widget::List(selection) => check_selection(selection, manifest),
        Widget::Tabs { tabs } => {
            ensure!(!tabs.is_empty(), "tabs need at least one tab");
            Ok(())
        }
        Widget::Items(Grid { of, to, items, name, action, .. }) => {
            ensure!(of.is_none() || items.is_empty(), "a grid shows either `of` or `items`");
            ensure!(
                to.is_none() || of.is_some() && of != to,
                "a grid with `to` needs another entity as `of`"
            );
            ensure!(
                to.is_none() || name.is_none(),
                "picking from a grid with `to` moves items, so it has no name"
            );
            ensure!(action.is_none() || to.is_some() || name.is_some(), "a grid with an action needs a name");
            Ok(())
        }
        Widget::Unknown => Err("that widget is not of this version".into()),
        Widget::Row { .. } | Widget::Column { .. } | Widget::Checkbox { .. } => Ok(()),
    }
}

fn check_colour(colour: Option<&str>) -> Result<(), String> {
    let Some(colour) = colour else { return Ok(()) };
    let digits = colour.strip_prefix('#').unwrap_or_default();
    ensure!(
        digits.len() == 6 && digits.bytes().all(|digit| digit.is_ascii_hexdigit()),
        "a colour is written as \"#b5653a\", not {colour:.32}"
    );
    Ok(())
}

fn check_picture(Picture { image, item }: &Picture, manifest: &Manifest) -> Result<(), String> {
    ensure!(image.is_none() || item.is_none(), "a widget has either `image` or `item`");
    let is_listed = |path: &String| manifest.presentation.files.contains_key(path);
    ensure!(
        image.as_ref().is_none_or(is_listed),
        "the game has no file {:.96}",
        image.as_deref().unwrap_or_default()
    );
    Ok(())
}

fn check_field(Field { name, input, value, max_length, min, max, .. }: &Field) -> Result<(), String> {
    ensure!(
        (1..=MAX_INPUT_CHARS).contains(max_length),
        "a field's max_length is from 1 to {MAX_INPUT_CHARS}"
    );
    let is_text = *input == Input::Text;
    ensure!(
        !is_text || min.or(*max).is_none(),
        "the field {name} has a min or a max, so give it input = \"number\""
    );
    ensure!(
        value.as_ref().is_none_or(|value| if is_text { value.is_string() } else { value.is_number() }),
        "the value of the field {name} must be {}",
        if is_text { "text" } else { "a number" }
    );
    Ok(())
}

fn check_selection(
    Selection { name, options, value, .. }: &Selection,
    manifest: &Manifest,
) -> Result<(), String> {
    let mut values = std::collections::BTreeSet::new();
    for option in options {
        ensure!(values.insert(&option.value), "two options of {name} have the value {:.64}", option.value);
        check_picture(&option.picture, manifest)?;
    }
    ensure!(
        value.as_ref().is_none_or(|value| values.contains(value)),
        "the value of {name} is none of its options"
    );
    Ok(())
}

//! The widgets.

use serde::{Deserialize, Serialize};

use crate::growth::is_default;
use crate::{EntityId, ItemId};

/// What is shown under one id.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Root {
    /// It takes the mouse and the keys until it is closed.
    Window {
        #[serde(default, skip_serializing_if = "is_default")]
        title: Option<String>,
        children: Vec<Widget>,
        closable: bool,
        /// In CSS pixels, where the screen has room.
        #[serde(default, skip_serializing_if = "is_default")]
        width: Option<u16>,
        /// Clients are not sent this.
        #[serde(skip)]
        near: Near,
    },
    Hud {
        anchor: Anchor,
        children: Vec<Widget>,
        /// Whether it has a backing.
        plate: bool,
    },
    /// In the world, over a point or an entity. It takes no input.
    Label {
        #[serde(default, skip_serializing_if = "is_default")]
        at: Option<Point>,
        #[serde(default, skip_serializing_if = "is_default")]
        entity: Option<EntityId>,
        /// In metres.
        range: f64,
        children: Vec<Widget>,
    },
}

/// The entity that a player must stay near for a window to stay open.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Near {
    /// The one that they are interacting with, or that the window which they are answering has. And each thing in its grids.
    #[default]
    Implied,
    Nothing,
    Entity(EntityId),
}

/// In metres.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Point {
    pub x: f64,
    pub y: f64,
    pub z: f64,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Anchor {
    #[default]
    TopLeft,
    Top,
    TopRight,
    Left,
    Centre,
    Right,
    BottomLeft,
    Bottom,
    BottomRight,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Widget {
    Row {
        children: Vec<Widget>,
        #[serde(default, skip_serializing_if = "is_default")]
        align: Option<Align>,
    },
    Column {
        children: Vec<Widget>,
        #[serde(default, skip_serializing_if = "is_default")]
        align: Option<Align>,
    },
    Text {
        text: String,
        #[serde(default, skip_serializing_if = "is_default")]
        style: Option<TextStyle>,
        #[serde(default, skip_serializing_if = "is_default")]
        colour: Option<String>,
    },
    Image {
        #[serde(flatten)]
        picture: Picture,
        #[serde(default, skip_serializing_if = "is_default")]
        width: Option<u16>,
        #[serde(default, skip_serializing_if = "is_default")]
        height: Option<u16>,
        /// For those who cannot see it.
        #[serde(default, skip_serializing_if = "is_default")]
        text: Option<String>,
    },
    Bar {
        value: f64,
        max: f64,
        #[serde(default, skip_serializing_if = "is_default")]
        text: Option<String>,
        #[serde(default, skip_serializing_if = "is_default")]
        colour: Option<String>,
    },
    Button {
        text: String,
        action: String,
        #[serde(flatten)]
        picture: Picture,
        #[serde(default, skip_serializing_if = "is_default")]
        disabled: bool,
        #[serde(default, skip_serializing_if = "is_default")]
        primary: bool,
    },
    Field(Field),
    Checkbox {
        name: String,
        label: String,
        value: bool,
        #[serde(default, skip_serializing_if = "is_default")]
        action: Option<String>,
    },
    /// A drop-down.
    Choice(Selection),
    List(Selection),
    Tabs {
        tabs: Vec<Tab>,
    },
    Items(Grid),
    /// One that a later version has. It is never sent.
    #[serde(other)]
    Unknown,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Align {
    Start,
    Centre,
    End,
    Spread,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TextStyle {
    Title,
    Strong,
    Small,
}

/// An image of the game's, or an item's icon.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Picture {
    /// A path among the presentation's files.
    #[serde(default, skip_serializing_if = "is_default")]
    pub image: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub item: Option<ItemId>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Field {
    pub name: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub label: Option<String>,
    pub input: Input,
    /// Text or a number, as the input is.
    #[serde(default, skip_serializing_if = "is_default")]
    pub value: Option<serde_json::Value>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub placeholder: Option<String>,
    /// In characters.
    pub max_length: u16,
    #[serde(default, skip_serializing_if = "is_default")]
    pub min: Option<f64>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub max: Option<f64>,
    /// Whether a client empties it once an answer from its root has been accepted.
    #[serde(default, skip_serializing_if = "is_default")]
    pub clears: bool,
    /// What Enter sends.
    #[serde(default, skip_serializing_if = "is_default")]
    pub action: Option<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Input {
    #[default]
    Text,
    Number,
    Integer,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Selection {
    pub name: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub label: Option<String>,
    pub options: Vec<Row>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub value: Option<String>,
    /// What a pick sends at once.
    #[serde(default, skip_serializing_if = "is_default")]
    pub action: Option<String>,
}

/// One option of a choice or a list.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Row {
    pub value: String,
    pub text: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub detail: Option<String>,
    #[serde(flatten)]
    pub picture: Picture,
    #[serde(default, skip_serializing_if = "is_default")]
    pub disabled: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Tab {
    pub title: String,
    pub children: Vec<Widget>,
}

/// Slots of items.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Grid {
    /// Its place among the grids of its root, from 0. Showing it sets this.
    pub grid: u16,
    #[serde(default, skip_serializing_if = "is_default")]
    pub label: Option<String>,
    /// The viewer or a thing, whose items it shows as they change. With none it shows `items`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub of: Option<EntityId>,
    /// The viewer or a thing, to which the viewer may move them.
    #[serde(default, skip_serializing_if = "is_default")]
    pub to: Option<EntityId>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub items: Vec<Stack>,
    /// Makes it an input, whose value is the name of the item that is picked.
    #[serde(default, skip_serializing_if = "is_default")]
    pub name: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub action: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stack {
    pub item: ItemId,
    pub count: u32,
}

impl Root {
    pub fn children(&self) -> &[Widget] {
        match self {
            Self::Window { children, .. } | Self::Hud { children, .. } | Self::Label { children, .. } => {
                children
            }
        }
    }

    /// Every widget in it, in reading order.
    pub fn widgets(&self) -> impl Iterator<Item = &Widget> {
        let mut unseen = Vec::from_iter(self.children().iter().rev());
        std::iter::from_fn(move || {
            let widget = unseen.pop()?;
            match widget {
                Widget::Row { children, .. } | Widget::Column { children, .. } => {
                    unseen.extend(children.iter().rev())
                }
                Widget::Tabs { tabs } => unseen.extend(tabs.iter().flat_map(|tab| &tab.children).rev()),
                _ => {}
            }
            Some(widget)
        })
    }

    pub fn grids(&self) -> impl Iterator<Item = &Grid> {
        self.widgets().filter_map(|widget| if let Widget::Items(grid) = widget { Some(grid) } else { None })
    }
}

impl Widget {
    /// Under which an answer has its value.
    pub fn input_name(&self) -> Option<&str> {
        match self {
            Self::Field(Field { name, .. })
            | Self::Checkbox { name, .. }
            | Self::Choice(Selection { name, .. })
            | Self::List(Selection { name, .. }) => Some(name),
            Self::Items(grid) => grid.name.as_deref(),
            _ => None,
        }
    }

    pub fn action(&self) -> Option<&str> {
        match self {
            Self::Button { action, .. } => Some(action),
            Self::Field(Field { action, .. })
            | Self::Checkbox { action, .. }
            | Self::Choice(Selection { action, .. })
            | Self::List(Selection { action, .. })
            | Self::Items(Grid { action, .. }) => action.as_deref(),
            _ => None,
        }
    }
}

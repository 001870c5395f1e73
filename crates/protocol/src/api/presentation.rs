//! How a game looks and sounds. A *path* is a key of [`Presentation::files`], and a *key* names an entry of its models,
//! sounds or particles.

use std::collections::BTreeMap;
use std::ops::Bound;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::GameFile;
use crate::growth::is_default;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct Presentation {
    /// By their paths in the game's folder, such as `images/crate.png`.
    #[serde(skip_serializing_if = "is_default")]
    pub files: BTreeMap<String, GameFile>,
    #[serde(skip_serializing_if = "is_default")]
    pub theme: Theme,
    /// The path of a JavaScript module for the stock page.
    #[serde(skip_serializing_if = "is_default")]
    pub client_module: Option<String>,
    /// By the block's name.
    #[serde(skip_serializing_if = "is_default")]
    pub blocks: BTreeMap<String, ItemLook>,
    /// By the item's name.
    #[serde(skip_serializing_if = "is_default")]
    pub items: BTreeMap<String, ItemLook>,
    /// By the projectile's name.
    #[serde(skip_serializing_if = "is_default")]
    pub projectiles: BTreeMap<String, ImpactLook>,
    /// A model's key by the kind's name. A kind that names a plain `.vox` file has it as its own `model` instead.
    #[serde(skip_serializing_if = "is_default")]
    pub kinds: BTreeMap<String, String>,
    /// The key of its players' model, by the faction's name.
    #[serde(skip_serializing_if = "is_default")]
    pub factions: BTreeMap<String, String>,
    /// The key of any other player's model.
    #[serde(skip_serializing_if = "is_default")]
    pub player: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub models: BTreeMap<String, ModelLook>,
    #[serde(skip_serializing_if = "is_default")]
    pub sounds: BTreeMap<String, SoundType>,
    #[serde(skip_serializing_if = "is_default")]
    pub audio: Audio,
    #[serde(skip_serializing_if = "is_default")]
    pub particles: BTreeMap<String, ParticlesType>,
    #[serde(skip_serializing_if = "is_default")]
    pub sky: Sky,
}

impl Presentation {
    pub const IMAGES: &str = "images/";

    /// The path of the file that has this name in `images/`.
    pub fn image(&self, name: &str) -> Option<&str> {
        find_named(&self.files, &format!("{}{name}", Self::IMAGES))
    }

    pub fn image_names(&self) -> impl Iterator<Item = &str> {
        self.files.keys().filter_map(|path| path.strip_prefix(Self::IMAGES))
    }
}

/// The key that is `name`, or else the first that is `name` with an extension.
#[doc(hidden)]
pub fn find_named<'a, T>(entries: &'a BTreeMap<String, T>, name: &str) -> Option<&'a str> {
    let keys =
        entries.range::<str, _>((Bound::Included(name), Bound::Unbounded)).map(|(key, _)| key.as_str());
    keys.take_while(|key| key.starts_with(name)).find(|key| {
        let rest = &key[name.len()..];
        rest.is_empty() || rest.strip_prefix('.').is_some_and(|extension| !extension.contains(['.', '/']))
    })
}

/// Of the title screen and the interface.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct Theme {
    #[serde(skip_serializing_if = "is_default")]
    pub tagline: Option<String>,
    /// These three are paths.
    #[serde(skip_serializing_if = "is_default")]
    pub logo: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub backdrop: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub font: Option<String>,
    /// These three are colours.
    #[serde(skip_serializing_if = "is_default")]
    pub accent: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub panel: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub text: Option<String>,
}

/// Of an item or a block.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct ItemLook {
    #[serde(skip_serializing_if = "is_default")]
    pub label: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub description: Option<String>,
    /// A path.
    #[serde(skip_serializing_if = "is_default")]
    pub icon: Option<String>,
    /// The paths of a block's textures towards +x, -x, +y, -y, +z and -z. A face with none has the block's colour.
    #[serde(skip_serializing_if = "is_default")]
    #[schema(value_type = Option<Vec<Option<String>>>)]
    pub faces: Option<[Option<String>; 6]>,
    /// The key of an item's model, for the hand.
    #[serde(skip_serializing_if = "is_default")]
    pub model: Option<String>,
    /// The key of what is heard when an item is used, or a block is placed or dug.
    #[serde(skip_serializing_if = "is_default")]
    pub sound: Option<String>,
}

/// The keys of what is heard and seen where a projectile ends.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct ImpactLook {
    #[serde(skip_serializing_if = "is_default")]
    pub sound: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub particles: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct ModelLook {
    /// The path of a glTF file. Or `models/NAME` for a `.vox`, which `GET /api/game/models/NAME` has.
    pub file: String,
    /// The path of each file that a glTF names, by its URI. A client loads no other.
    #[serde(default, skip_serializing_if = "is_default")]
    pub links: BTreeMap<String, String>,
    /// Or a held item's longest side. With none, it is as tall as its player or its kind's box.
    #[serde(default, skip_serializing_if = "is_default")]
    pub height_mm: Option<u32>,
    /// Added to its facing. A glTF model faces +z.
    #[serde(default, skip_serializing_if = "is_default")]
    pub yaw_deg: i16,
    /// The node that holds items.
    #[serde(default, skip_serializing_if = "is_default")]
    pub hand: Option<String>,
    /// Nodes that are not drawn.
    #[serde(default, skip_serializing_if = "is_default")]
    pub hide: Vec<String>,
    /// The clips that play by themselves, for `idle`, `walk`, `run`, `jump`, `attack`, `hurt`, `die`, `sit`, `swim`,
    /// `climb` and `crouch`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub clips: BTreeMap<String, String>,
    /// All of its clips.
    #[serde(default, skip_serializing_if = "is_default")]
    pub animations: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct SoundType {
    /// A path.
    pub file: String,
    pub volume_percent: u8,
    /// Where it has faded to nothing.
    pub range_mm: u32,
    /// Each playing is up to this much higher or lower.
    pub pitch_spread_percent: u8,
}

impl SoundType {
    pub fn plain(file: String) -> Self {
        Self { file, volume_percent: 100, range_mm: 32_000, pitch_spread_percent: 0 }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct Audio {
    /// Sounds' keys, played in order and over again.
    #[serde(skip_serializing_if = "is_default")]
    pub music: Vec<String>,
    /// A sound's key in place of a stock tone: `place`, `dig`, `swing`, `hit`, `hurt`, `shot`, `blast`, `click` or `chat`.
    #[serde(skip_serializing_if = "is_default")]
    pub cues: BTreeMap<String, String>,
}

/// One burst.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct ParticlesType {
    pub count: u16,
    /// A path. With none they are plain squares.
    #[serde(default, skip_serializing_if = "is_default")]
    pub image: Option<String>,
    pub colour: String,
    pub end_colour: String,
    pub size_mm: u32,
    pub end_size_mm: u32,
    /// In every direction.
    pub speed_mm_s: u32,
    /// Added upwards.
    pub rise_mm_s: i32,
    pub gravity_mm_s2: i32,
    pub lifetime_ms: u32,
    /// Of the ball that they start in.
    pub radius_mm: u32,
    /// Whether they are as bright by night.
    pub glow: bool,
}

impl ParticlesType {
    pub const MAX_COUNT: u16 = 1000;
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct Sky {
    /// At 0 the sun stands still. Otherwise it is midnight whenever the Unix time is a multiple of this.
    #[serde(skip_serializing_if = "is_default")]
    pub day_length_ms: u32,
    /// Of the day, at which a still sun stands.
    #[serde(skip_serializing_if = "is_default")]
    pub minute: Option<u16>,
    /// These four are colours.
    #[serde(skip_serializing_if = "is_default")]
    pub day: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub horizon: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub dusk: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub night: Option<String>,
}

impl Sky {
    /// From 0 to 24. Noon in a game that says nothing of it.
    pub fn hour_at(&self, unix_ms: u64) -> f64 {
        match unix_ms.checked_rem(self.day_length_ms.into()) {
            Some(into_day_ms) => into_day_ms as f64 * 24.0 / f64::from(self.day_length_ms),
            None => self.minute.map_or(12.0, |minute| f64::from(minute) / 60.0),
        }
    }
}

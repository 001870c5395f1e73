//! The tables that are about presentation alone: `[theme]`, `[sounds]`, `[audio]`, `[particles]` and `[sky]`.

use hexshard_protocol::api::{Audio, ParticlesType, Sky, SoundType, Theme};

use super::Art;
use super::catalogue::SOUND_FORMATS;
use crate::folder::document::{Table, Value};
use crate::folder::models::Models;
use crate::folder::naming::each;

const MAX_TAGLINE_CHARS: usize = 200;
/// The stock page's own tones.
const CUES: &[&str] = &["place", "dig", "swing", "hit", "hurt", "shot", "blast", "click", "chat"];

impl Art<'_> {
    /// Comes before the tables that name what these declare.
    pub(in crate::folder) fn read_tables(&mut self, game: &Table, voxels: &mut Models) {
        self.read_models(game, voxels);
        self.read_player(game, voxels);
        let sounds = each(game, "sounds", |name, table| (name, self.tuned_sound(table)));
        self.presentation.sounds.extend(sounds);
        self.presentation.particles =
            each(game, "particles", |name, table| (name, self.particles(table))).into_iter().collect();
        self.presentation.audio =
            game.get("audio").and_then(|value| value.table(|table| self.audio(table))).unwrap_or_default();
        self.presentation.theme =
            game.get("theme").and_then(|value| value.table(|table| self.theme(table))).unwrap_or_default();
        game.fill("sky", &mut self.presentation.sky, |value| value.table(sky));
    }

    fn theme(&self, table: &Table) -> Theme {
        let image = |key| table.get(key).and_then(|value| self.image(value));
        let colour = |key| table.get(key).and_then(Value::colour);
        Theme {
            tagline: table.get("tagline").and_then(|value| value.line(MAX_TAGLINE_CHARS)),
            logo: image("logo"),
            backdrop: image("backdrop"),
            font: table
                .get("font")
                .and_then(|value| self.file(value, "fonts/", "a WOFF2, WOFF, TTF or OTF font")),
            accent: colour("accent"),
            panel: colour("panel"),
            text: colour("text"),
        }
    }

    fn tuned_sound(&self, table: &Table) -> SoundType {
        let file =
            table.need("file", "\"coin.ogg\"").and_then(|value| self.file(value, "sounds/", SOUND_FORMATS));
        let mut sound = SoundType::plain(file.unwrap_or_default());
        let percent =
            |most: f64, unit| move |value: &Value| Some(value.measure(0.0..=most, unit, 100.0)? as u8);
        table.fill("volume", &mut sound.volume_percent, percent(1.0, "of its own loudness"));
        table.fill("pitch_spread", &mut sound.pitch_spread_percent, percent(0.5, "of its own pitch"));
        table.fill("range", &mut sound.range_mm, |value| {
            Some(value.measure(1.0..=128.0, "metres", 1000.0)? as u32)
        });
        sound
    }

    fn audio(&self, table: &Table) -> Audio {
        let music = table
            .get("music")
            .map(|value| if value.raw.is_array() { value.list() } else { vec![value.clone()] });
        let cue = |&name: &&'static str| Some((name.to_owned(), self.sound(table.get(name)?)?));
        Audio {
            music: music.iter().flatten().filter_map(|value| self.sound(value)).collect(),
            cues: CUES.iter().filter_map(cue).collect(),
        }
    }

    fn particles(&self, table: &Table) -> ParticlesType {
        let thousandths = |key, range, unit, usual: i32| {
            table.get(key).and_then(|value| value.measure(range, unit, 1000.0)).unwrap_or(usual)
        };
        let colour = table.get("colour").and_then(Value::colour).unwrap_or_else(|| "#ffffff".into());
        let size_mm = thousandths("size", 0.01..=16.0, "metres", 150);
        ParticlesType {
            count: table
                .get("count")
                .and_then(|value| value.whole(1..=ParticlesType::MAX_COUNT))
                .unwrap_or(16),
            image: table.get("image").and_then(|value| self.image(value)),
            end_colour: table.get("end_colour").and_then(Value::colour).unwrap_or_else(|| colour.clone()),
            colour,
            size_mm: size_mm as u32,
            end_size_mm: thousandths("end_size", 0.0..=16.0, "metres", size_mm) as u32,
            speed_mm_s: thousandths("speed", 0.0..=100.0, "metres a second", 2000) as u32,
            rise_mm_s: thousandths("rise", -100.0..=100.0, "metres a second", 0),
            gravity_mm_s2: thousandths("gravity", -100.0..=100.0, "metres a second squared", 0),
            lifetime_ms: thousandths("lifetime", 0.05..=30.0, "seconds", 1000) as u32,
            radius_mm: thousandths("radius", 0.0..=32.0, "metres", 0) as u32,
            glow: table.is_on("glow"),
        }
    }
}

fn sky(table: &Table) -> Sky {
    let colour = |key| table.get(key).and_then(Value::colour);
    let day_length = |value: &Value| match value.as_number() {
        Some(0.0) => Some(0),
        _ => value.measure(10.0..=604_800.0, "seconds, or 0", 1000.0),
    };
    let day_length_ms = table.get("day_length").and_then(day_length).unwrap_or(0) as u32;
    if day_length_ms > 0 {
        table.forbid(&["hour"], "is for a sun that stands still: leave out this or day_length");
    }
    let minute = table.get("hour").and_then(|value| value.measure(0.0..=24.0, "hours", 60.0));
    Sky {
        day_length_ms,
        minute: minute.map(|minute| minute as u16 % (24 * 60)),
        day: colour("day"),
        horizon: colour("horizon"),
        dusk: colour("dusk"),
        night: colour("night"),
    }
}

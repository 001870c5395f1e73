//! The land before anything stands on it: its height, biomes, deposits and water.

use super::rules::{Deposit, LandRules, Scatter};
use crate::block::Block;
use crate::terrain::map::PlacedMap;
use crate::terrain::noise::{ONE, hash, smooth};

const SOIL_DEPTH: i32 = 4;

/// What a stream of random numbers is for. Each purpose has its own, so none echoes another.
#[derive(Clone, Copy)]
pub(super) enum NoiseStream {
    Layer = 0,
    Warmth = 1,
    Moisture = 2,
    Fraying = 3,
    Deposit = 4,
    Structure = 5,
}

#[derive(Clone, Copy)]
pub(super) struct Ground<'a> {
    pub(super) seed: u64,
    pub(super) rules: &'a LandRules,
    pub(super) map: Option<&'a PlacedMap>,
}

pub(super) struct Column {
    pub(super) height: i32,
    /// All below this is rock.
    pub(super) rock_height: i32,
    biome: u8,
    /// A bit for each deposit that the column passes through.
    deposits: u16,
}

/// The place of a scattered thing.
pub(super) struct Spot {
    /// Its lowest x and z.
    pub(super) corner: [i32; 2],
    /// From 0 to 3.
    pub(super) turns: u32,
}

impl Ground<'_> {
    pub(super) fn stream(self, purpose: NoiseStream, place: u32) -> u64 {
        self.seed ^ ((purpose as u64) << 8 | u64::from(place)).wrapping_mul(0x2545_f491_4f6c_dd1d)
    }

    pub(super) fn height(self, x: i32, z: i32) -> i32 {
        let LandRules { height, water_level, water_depth, ref layers, .. } = *self.rules;
        let plain = i64::from(height) * ONE;
        let mut level = self.map.map_or(plain, |map| map.drawn_height(x, z, plain));
        for (place, layer) in layers.iter().enumerate() {
            // A layer keeps its shape when others of another scale come and go.
            let alike = layers[..place].iter().filter(|other| other.scale == layer.scale).count();
            let noise = smooth(self.stream(NoiseStream::Layer, alike as u32), layer.scale.ilog2(), x, z);
            level += i64::from(layer.amplitude) * if layer.ridged { ONE - 2 * noise.abs() } else { noise };
        }
        let natural = ((level / ONE) as i32).max(water_level as i32 - water_depth as i32).clamp(1, 250);
        self.map.map_or(natural, |map| map.levelled(x, z, natural))
    }

    /// The place of the biome in its list.
    pub(super) fn biome(self, x: i32, z: i32, height: i32) -> u8 {
        let biomes = &self.rules.biomes;
        if biomes.len() == 1 {
            return 0;
        }
        let scale = self.rules.climate_scale.ilog2();
        // One biome frays into the next over a few cells.
        let fraying = (hash(self.stream(NoiseStream::Fraying, 0), x, z) >> 55) as i64 - 256;
        let climate = |purpose| {
            let noise = |scale| smooth(self.stream(purpose, 0), scale, x, z);
            let level = noise(scale) + noise(scale - 2) / 3 + fraying / 4;
            (50 + (level * 50).div_euclid(ONE)).clamp(0, 100) as u32
        };
        let (warmth, moisture) = (climate(NoiseStream::Warmth), climate(NoiseStream::Moisture));
        let has = |[least, most]: [u32; 2], value| (least..=most).contains(&value);
        let allowed = self.map.and_then(|map| map.allowed_biomes(x, z));
        let fitting = biomes.iter().enumerate().position(|(place, biome)| {
            has(biome.height, height as u32)
                && has(biome.warmth, warmth)
                && has(biome.moisture, moisture)
                && allowed.as_ref().is_none_or(|allows| allows(place))
        });
        fitting.unwrap_or(biomes.len() - 1) as u8
    }

    /// As much of a column as its cells from `low` to `high` need.
    pub(super) fn column(self, x: i32, z: i32, low: i32, high: i32) -> Column {
        let height = self.height(x, z);
        let mut column = Column { height, rock_height: height - SOIL_DEPTH, biome: 0, deposits: 0 };
        let is_needed = |top: i32, thickness: i32| low < top && high >= top - thickness;
        let mut biome = is_needed(height, SOIL_DEPTH).then(|| self.biome(x, z, height));
        for (deposit, place) in self.rules.deposits.iter().zip(0..) {
            let (top, thickness) = (height - deposit.depth as i32, deposit.thickness as i32);
            if is_needed(top, thickness)
                && !deposit.concealed
                && self.is_over(deposit, place, x, z)
                && deposit.scatter.allows(|| *biome.get_or_insert_with(|| self.biome(x, z, height)))
            {
                column.deposits |= 1 << place;
                column.rock_height = column.rock_height.min(top - thickness);
            }
        }
        Column { biome: biome.unwrap_or(0), ..column }
    }

    fn is_over(self, deposit: &Deposit, place: u32, x: i32, z: i32) -> bool {
        let stream = self.stream(NoiseStream::Deposit, place);
        deposit.covers([x, z], |[x, z]| hash(stream, x, z), || hash(!stream, x, z))
    }

    #[inline]
    pub(super) fn shown_deposit(self, column: &Column, y: i32) -> Option<Block> {
        if column.deposits == 0 {
            return None;
        }
        let (cover, mut deposits) = ((column.height - 1 - y) as u32, self.rules.deposits.iter().zip(0..));
        let found = deposits.find(|&(it, place)| column.deposits >> place & 1 == 1 && it.lies_under(cover));
        found.map(|(deposit, _)| deposit.block)
    }

    #[inline]
    pub(super) fn block(self, column: &Column, y: i32) -> Block {
        if y >= column.height {
            return if y < self.rules.water_level as i32 { Block::WATER } else { Block::AIR };
        } else if y < column.rock_height.max(0) {
            return self.rules.rock;
        }
        if let Some(block) = self.shown_deposit(column, y) {
            return block;
        }
        let biome = &self.rules.biomes[usize::from(column.biome)];
        match column.height - 1 - y {
            0 => biome.top,
            1..SOIL_DEPTH => biome.soil,
            _ => self.rules.rock,
        }
    }
}

impl Deposit {
    /// Whether it lies under so many cells of ground.
    pub(super) fn lies_under(&self, cover: u32) -> bool {
        (self.depth..self.depth + self.thickness).contains(&cover)
    }

    /// Whether it passes through a column, given a random number for each square and one for the column.
    pub(super) fn covers(
        &self,
        [x, z]: [i32; 2],
        square_dice: impl FnOnce([i32; 2]) -> u64,
        rim_dice: impl FnOnce() -> u64,
    ) -> bool {
        let radius = self.radius as i32;
        let square = [x, z].map(|metres| metres.div_euclid(self.scatter.spacing as i32));
        self.scatter.spot_by(square_dice(square), square, radius * 2 + 1).is_some_and(
            |Spot { corner, .. }| {
                let (dx, dz) = (x - corner[0] - radius, z - corner[1] - radius);
                // The rim is ragged.
                let rim = || radius * (radius - 1) + (rim_dice() >> 48) as i32 % (2 * radius + 1);
                dx.abs().max(dz.abs()) <= radius && dx * dx + dz * dz <= rim()
            },
        )
    }
}

impl Scatter {
    /// Where in a square its thing lies, if it has one. The thing is `width` cells each way.
    pub(super) fn spot(&self, stream: u64, [x, z]: [i32; 2], width: i32) -> Option<Spot> {
        self.spot_by(hash(stream, x, z), [x, z], width)
    }

    fn spot_by(&self, dice: u64, [x, z]: [i32; 2], width: i32) -> Option<Spot> {
        let spacing = self.spacing as i32;
        let below = |limit: i32, shift: u32| (((dice >> shift & 0xffff) * limit as u64) >> 16) as i32;
        let slack = spacing - width + 1;
        (below(100, 48) < self.chance as i32).then(|| Spot {
            corner: [x * spacing + below(slack, 32), z * spacing + below(slack, 16)],
            turns: dice as u32 & 3,
        })
    }

    pub(super) fn allows(&self, biome: impl FnOnce() -> u8) -> bool {
        self.biomes.is_empty() || self.biomes.contains(&biome())
    }
}

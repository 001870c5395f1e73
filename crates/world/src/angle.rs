//! Facing, and the sine table that turns it into a direction without floating point.

use serde::{Deserialize, Serialize};

/// Unit vectors are scaled by this.
pub(crate) const UNIT: i64 = 1 << 14;

/// `round(sin(2π·i/1024) · 16384)` for a quarter turn.
const QUARTER_SINE: [i16; 257] = {
    let mut table = [0; 257];
    let mut i = 0;
    while i < table.len() {
        let angle = i as f64 * std::f64::consts::TAU / 1024.0;
        let (mut sum, mut term, mut power) = (0.0, angle, 1.0);
        while power < 24.0 {
            sum += term;
            term *= -angle * angle / ((power + 1.0) * (power + 2.0));
            power += 2.0;
        }
        table[i] = (sum * UNIT as f64 + 0.5) as i16;
        i += 1;
    }
    table
};

fn sine(step: usize) -> i64 {
    let within_half = step % 512;
    let value = i64::from(QUARTER_SINE[within_half.min(512 - within_half)]);
    if step % 1024 < 512 { value } else { -value }
}

/// A facing, in 65,536ths of a turn: 0 looks along +x, and a quarter turn along +z.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Yaw(pub u16);

impl Yaw {
    /// The facing that looks along `(dx, dz)`. For steering only: the movement step never calls it.
    pub fn towards(dx: f64, dz: f64) -> Self {
        Self((dz.atan2(dx) / std::f64::consts::TAU * 65_536.0).round() as i32 as u16)
    }

    /// How far `(dx, dz)` reaches along this facing; negative if it points behind.
    pub fn project(self, dx: i64, dz: i64) -> i64 {
        let (x, z) = self.forward();
        (dx * x + dz * z) / UNIT
    }

    /// `(x, z)`, scaled by [`UNIT`].
    pub(crate) fn forward(self) -> (i64, i64) {
        let step = usize::from(self.0 >> 6);
        (sine(step + 256), sine(step))
    }
}

/// How far up a player looks, in 65,536ths of a turn. Beyond straight up or down it counts as that.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pitch(pub i16);

impl Pitch {
    const UPRIGHT: i16 = 16_384;

    /// The pitch that looks along `(dx, dy, dz)`.
    pub fn towards(dx: f64, dy: f64, dz: f64) -> Self {
        Self((dy.atan2(dx.hypot(dz)) / std::f64::consts::TAU * 65_536.0).round() as i16)
    }

    pub fn radians(self) -> f64 {
        f64::from(self.0.clamp(-Self::UPRIGHT, Self::UPRIGHT)) / 65_536.0 * std::f64::consts::TAU
    }

    /// The unit vector of an aim, as `[x, y, z]`.
    pub fn direction(self, yaw: Yaw) -> [f64; 3] {
        let (up, level) = self.radians().sin_cos();
        let (z, x) = (f64::from(yaw.0) / 65_536.0 * std::f64::consts::TAU).sin_cos();
        [x * level, up, z * level]
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn table_is_the_rounded_sine_that_other_languages_compute() {
        for step in 0..1024 {
            let exact = (step as f64 * std::f64::consts::TAU / 1024.0).sin() * 16_384.0;
            assert!((super::sine(step) as f64 - exact).abs() < 0.4999, "step {step}");
        }
    }
}

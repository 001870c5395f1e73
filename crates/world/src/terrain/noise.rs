//! Value noise in integers, so that every platform makes the same land.

/// The noise's range is `-ONE..=ONE`.
pub(super) const ONE: i64 = 1 << 12;

pub(super) fn hash(seed: u64, x: i32, z: i32) -> u64 {
    let mut h = seed
        ^ (x as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15)
        ^ (z as u64).wrapping_mul(0xc2b2_ae3d_27d4_eb4f).rotate_left(31);
    h = (h ^ (h >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    h = (h ^ (h >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    h ^ (h >> 31)
}

/// Smooth noise whose lattice points are `1 << scale` metres apart.
pub(super) fn smooth(seed: u64, scale: u32, x: i32, z: i32) -> i64 {
    let seed = seed.wrapping_add(u64::from(scale).wrapping_mul(0xd1b5_4a32_d192_ed03));
    let corner = |dx, dz| (hash(seed, (x >> scale) + dx, (z >> scale) + dz) >> 51) as i64 - ONE;
    let ease = |value: i32| {
        let t = (i64::from(value & ((1 << scale) - 1)) * ONE) >> scale;
        t * t * (3 * ONE - 2 * t) / (ONE * ONE)
    };
    let mix = |a: i64, b: i64, t: i64| a + (b - a) * t / ONE;
    let tx = ease(x);
    mix(mix(corner(0, 0), corner(1, 0), tx), mix(corner(0, 1), corner(1, 1), tx), ease(z))
}

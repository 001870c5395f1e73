//! A point or a velocity as C sees it.

/// Metres, or metres a second. Y is up.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct HsVec3 {
    pub x: f64,
    pub y: f64,
    pub z: f64,
}

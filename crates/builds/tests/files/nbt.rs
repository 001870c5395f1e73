//! Writing Minecraft's files.

use std::io::Write;

pub(crate) fn tag(kind: u8, name: &str, payload: &[u8]) -> Vec<u8> {
    [&[kind][..], &(name.len() as u16).to_be_bytes(), name.as_bytes(), payload].concat()
}

pub(crate) fn compound(name: &str, tags: &[Vec<u8>]) -> Vec<u8> {
    tag(10, name, &entry(tags))
}

/// A compound within a list.
pub(crate) fn entry(tags: &[Vec<u8>]) -> Vec<u8> {
    [tags.concat(), vec![0]].concat()
}

pub(crate) fn int(name: &str, number: i32) -> Vec<u8> {
    tag(3, name, &number.to_be_bytes())
}

pub(crate) fn bytes(name: &str, bytes: &[u8]) -> Vec<u8> {
    tag(7, name, &[&(bytes.len() as i32).to_be_bytes(), bytes].concat())
}

fn text(name: &str, text: &str) -> Vec<u8> {
    tag(8, name, &[&(text.len() as u16).to_be_bytes(), text.as_bytes()].concat())
}

/// A list without its name.
pub(crate) fn entries(kind: u8, entries: &[Vec<u8>]) -> Vec<u8> {
    [&[kind][..], &(entries.len() as i32).to_be_bytes(), &entries.concat()].concat()
}

pub(crate) fn ints(name: &str, numbers: &[i32]) -> Vec<u8> {
    tag(9, name, &entries(3, &Vec::from_iter(numbers.iter().map(|it| it.to_be_bytes().to_vec()))))
}

pub(crate) fn sides(size: [u16; 3]) -> Vec<u8> {
    ["Width", "Height", "Length"]
        .iter()
        .zip(size)
        .flat_map(|(name, it)| tag(2, name, &it.to_be_bytes()))
        .collect()
}

/// A list of compounds, from states such as `oak_slab[type=top]`.
pub(crate) fn palette(states: &[&str]) -> Vec<u8> {
    let state = |state: &&str| {
        let (name, properties) = state.trim_end_matches(']').split_once('[').unwrap_or((state, ""));
        let properties = properties.split(',').filter_map(|it| it.split_once('='));
        let properties = Vec::from_iter(properties.map(|(key, value)| text(key, value)));
        entry(&[compound("Properties", &properties), text("Name", &format!("minecraft:{name}"))])
    };
    entries(10, &Vec::from_iter(states.iter().map(state)))
}

pub(crate) fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// Sponge's version 1, with no `Version`: a row along x with a gap after each state.
pub(crate) fn row(states: &[&str]) -> Vec<u8> {
    let mut palette = vec![int("minecraft:air", 0)];
    palette.extend(states.iter().zip(1..).map(|(state, number)| int(state, number)));
    let data = Vec::from_iter((1..=states.len() as u8).flat_map(|number| [number, 0]));
    let tags = [sides([data.len() as u16, 1, 1]), compound("Palette", &palette), bytes("BlockData", &data)];
    gzip(&compound("Schematic", &tags))
}

/// Each cell is a number and its data. Not yet packed.
pub(crate) fn mcedit(size: [u16; 3], cells: &[(u8, u8)], more: &[Vec<u8>]) -> Vec<u8> {
    let (blocks, data): (Vec<_>, Vec<_>) = cells.iter().copied().unzip();
    compound("Schematic", &[bytes("Data", &data), more.concat(), bytes("Blocks", &blocks), sides(size)])
}

/// One region of a `.litematic`, with `bits` to each cell.
pub(crate) fn region(
    position: [i32; 3],
    size: [i32; 3],
    states: &[&str],
    bits: usize,
    cells: &[usize],
) -> Vec<u8> {
    let mut longs = vec![0u64; (cells.len() * bits).div_ceil(64)];
    for bit in 0..cells.len() * bits {
        longs[bit / 64] |= ((cells[bit / bits] >> (bit % bits) & 1) as u64) << (bit % 64);
    }
    let packed =
        (longs.len() as i32).to_be_bytes().into_iter().chain(longs.iter().flat_map(|it| it.to_be_bytes()));
    let vector = |name, [x, y, z]: [i32; 3]| compound(name, &[int("x", x), int("y", y), int("z", z)]);
    let tags = [
        tag(12, "BlockStates", &Vec::from_iter(packed)),
        vector("Position", position),
        tag(9, "BlockStatePalette", &palette(states)),
        vector("Size", size),
    ];
    compound(&format!("at {position:?}"), &tags)
}

/// Not yet packed.
pub(crate) fn litematic(regions: &[Vec<u8>]) -> Vec<u8> {
    compound("", &[int("Version", 6), compound("Regions", regions)])
}

/// Of 3×3×3 cells. Not yet packed.
pub(crate) fn structure(palette: Vec<u8>, blocks: &[(&[i32], i32)]) -> Vec<u8> {
    // A block entity's own keys must not be taken for the block's.
    let contents = compound("nbt", &[int("state", 99), ints("pos", &[9, 9, 9])]);
    let block =
        |&(at, state): &(&[i32], i32)| entry(&[ints("pos", at), int("state", state), contents.clone()]);
    let blocks = tag(9, "blocks", &entries(10, &Vec::from_iter(blocks.iter().map(block))));
    compound("", &[ints("size", &[3; 3]), blocks, palette])
}

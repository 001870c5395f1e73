//! A `.vox` file, or the content of one of Minecraft's files, which is packed here so that its checksum is right.

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use hexshard_builds::{Build, Limits, write_vox};
use hexshard_world::{BlockPos, Cuboid};

use crate::golden;

const NBT_COMPOUND: u8 = 10;

pub(crate) fn run(input: &[u8]) -> bool {
    let limits = Limits { room: Cuboid::of_size([256; 3]), max_blocks: 10_000, max_unpacked_bytes: 1 << 20 };
    let read = |file: &[u8]| Build::read(file, BlockPos::default(), limits);
    let build = if input.first() == Some(&NBT_COMPOUND) {
        let mut packer = GzEncoder::new(Vec::new(), Compression::none());
        packer.write_all(input).unwrap();
        read(&packer.finish().unwrap())
    } else {
        read(input)
    };
    let Ok(build) = build else { return false };
    assert_eq!(read(&write_vox(&build.chunks)).unwrap().block_count, build.block_count);
    true
}

pub(crate) fn seeds() -> Vec<Vec<u8>> {
    let sides = b"\x02\0\x05Width\0\x02\x02\0\x06Height\0\x01\x02\0\x06Length\0\x01";
    let palette = b"\x0a\0\x07Palette\x03\0\x03air\0\0\0\0\x03\0\x08red_wool\0\0\0\x01\0";
    let (start, list) = (b"\x0a\0\x09Schematic\x03\0\x07Version\0\0\0", b"\x09\0\x01l\x08\0\0\0\x01\0\x01s");
    let second = [&start[..], b"\x02", sides, list, palette, b"\x07\0\x09BlockData\0\0\0\x02\0\x01\0"];
    let blocks = b"\x0a\0\x06Blocks\x07\0\x04Data\0\0\0\x02\0\x01";
    let third = [&b"\x0a\0\0"[..], start, b"\x03", sides, blocks, palette, b"\0\0\0"];
    let numbered = b"\x07\0\x06Blocks\0\0\0\x02\x40\x66\x07\0\x04Data\0\0\0\x02\x08\0";
    let mcedit = [&b"\x0a\0\0"[..], sides, numbered, b"\x07\0\x09AddBlocks\0\0\0\x01\0\0"];
    let states = b"\x0a\0\0\0\x01\x08\0\x04Name\0\x08oak_slab\x0a\0\x0aProperties\x08\0\x04type\0\x03top\0\0";
    let litematic = [
        &b"\x0a\0\0\x0a\0\x07Regions\x0a\0\x01r\x09\0\x11BlockStatePalette"[..],
        states,
        b"\x0a\0\x04Size\x03\0\x01x\xff\xff\xff\xfe\x03\0\x01y\0\0\0\x01\x03\0\x01z\0\0\0\x01\0",
        b"\x0c\0\x0bBlockStates\0\0\0\x01\0\0\0\0\0\0\0\0\0\0\0",
    ];
    let structure = [
        &b"\x0a\0\0\x09\0\x04size\x03\0\0\0\x03\0\0\0\x01\0\0\0\x01\0\0\0\x01\x09\0\x07palette"[..],
        states,
        b"\x09\0\x06blocks\x0a\0\0\0\x01\x03\0\x05state\0\0\0\0\x09\0\x03pos\x03\0\0\0\x03",
        &[0; 14],
    ];
    let model = |name| std::fs::read(golden::path(&format!("games/frontier/models/{name}.vox"))).unwrap();
    let minecraft =
        [second.concat(), third.concat(), mcedit.concat(), litematic.concat(), structure.concat()];
    minecraft.into_iter().chain([model("crate"), model("boulder")]).collect()
}

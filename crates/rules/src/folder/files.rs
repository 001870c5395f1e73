//! The files of a game folder that matter, as bytes.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use super::mistakes::Mistakes;

pub(super) const SETTINGS: &str = "game.toml";
const CLIENT_MODULE: &str = "client.js";
/// All that a game is read from.
pub const GAME_PARTS: &[&str] =
    &[SETTINGS, CLIENT_MODULE, "scripts", "models", "images", "sounds", "fonts", "maps"];
pub const MAX_GAME_ENTRIES: usize = 4000;
const MAX_DEPTH: usize = 8;
const MAX_BYTES: u64 = 512 << 20;

/// By their paths within the folder, with `/` between the parts. One of no known type is there, and empty.
pub(super) type Files = BTreeMap<String, Vec<u8>>;

pub(super) fn is_script(path: &str) -> bool {
    path.starts_with("scripts/") && path.ends_with(".luau")
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum FileType {
    /// The settings or a script, which have tighter limits of their own.
    Source,
    ClientModule,
    Voxels,
    Gltf,
    /// A buffer or a texture in `models/`, which counts only if a glTF file names it.
    ModelPart,
    Image,
    Sound,
    Font,
    Map,
}

impl FileType {
    pub(super) fn of(path: &str) -> Option<Self> {
        let (folder, _) = path.split_once('/').unwrap_or_default();
        let (_, extension) = path.rsplit_once('.')?;
        Some(match (folder, extension.to_lowercase().as_str()) {
            _ if path == SETTINGS => Self::Source,
            _ if path == CLIENT_MODULE => Self::ClientModule,
            ("scripts", "luau" | "lua") => Self::Source,
            ("models", "vox") => Self::Voxels,
            ("models", "glb" | "gltf") => Self::Gltf,
            ("models", "bin" | "png" | "jpg" | "jpeg" | "webp") => Self::ModelPart,
            ("images", "png" | "jpg" | "jpeg" | "webp") => Self::Image,
            ("sounds", "ogg" | "oga" | "opus" | "mp3" | "wav") => Self::Sound,
            ("fonts", "woff2" | "woff" | "ttf" | "otf") => Self::Font,
            ("maps", "png" | "vox" | "schem" | "schematic" | "litematic" | "nbt") => Self::Map,
            _ => return None,
        })
    }

    /// What one is called, and how many MiB it may have.
    fn limit(self) -> (&'static str, u64) {
        match self {
            Self::Source => ("a script", 32),
            Self::ClientModule => ("the client module", 4),
            Self::Voxels | Self::Gltf | Self::ModelPart => ("a model's file", 32),
            Self::Image => ("an image", 16),
            Self::Sound => ("a sound", 32),
            Self::Font => ("a font", 8),
            Self::Map => ("a map", 64),
        }
    }
}

struct Walk<'a> {
    root: &'a Path,
    files: Files,
    entries: usize,
    bytes: u64,
    mistakes: Mistakes,
}

pub(super) fn gather(root: &Path) -> Result<Files, Mistakes> {
    let mut walk = Walk { root, files: Files::new(), entries: 0, bytes: 0, mistakes: Mistakes::default() };
    if root.join(SETTINGS).is_file() {
        for path in GAME_PARTS.iter().filter(|path| root.join(path).exists()) {
            walk.visit(path);
        }
        // Nothing names the module, so nothing else would show that it has been passed over.
        for entry in fs::read_dir(root).into_iter().flatten().flatten() {
            let name = entry.file_name();
            if name.eq_ignore_ascii_case(CLIENT_MODULE) && name != CLIENT_MODULE {
                walk.mistakes.add(&name.to_string_lossy(), 0, format_args!("must be named {CLIENT_MODULE}"));
            }
        }
    } else {
        let remedy = "name the folder that holds one, or make a game with `hexshard new DIR`";
        walk.mistakes.add(SETTINGS, 0, format_args!("there is none in {}: {remedy}", root.display()));
    }
    walk.mistakes.or(walk.files)
}

impl Walk<'_> {
    fn visit(&mut self, path: &str) {
        if let Err(error) = self.take(path) {
            self.mistakes.add(path, 0, format_args!("cannot be read: {error}"));
        }
    }

    fn take(&mut self, path: &str) -> io::Result<()> {
        let whole = self.root.join(path);
        if whole.is_dir() {
            if path.split('/').count() > MAX_DEPTH {
                return Err(io::Error::other(format!("folders may be {MAX_DEPTH} deep")));
            }
            for entry in fs::read_dir(whole)? {
                self.entries += 1;
                if self.entries > MAX_GAME_ENTRIES {
                    return Err(io::Error::other(format!("a game may have {MAX_GAME_ENTRIES} files")));
                }
                let name = entry?.file_name();
                // Editors and file managers keep their own files under such names.
                if !name.as_encoded_bytes().starts_with(b".") {
                    self.visit(&format!("{path}/{}", name.display()));
                }
            }
            return Ok(());
        }
        let Some(sort) = FileType::of(path) else {
            self.files.insert(path.into(), Vec::new());
            return Ok(());
        };
        let (metadata, (what, most_mib)) = (fs::metadata(&whole)?, sort.limit());
        // Opening a pipe would wait for ever.
        if !metadata.is_file() {
            return Err(io::Error::other("it is not a plain file"));
        }
        if metadata.len() > most_mib << 20 {
            let mib = (metadata.len() * 10).div_ceil(1 << 20) as f64 / 10.0;
            self.mistakes.add(path, 0, format_args!("has {mib} MiB, and {what} may have {most_mib} MiB"));
            return Ok(());
        }
        if self.bytes + metadata.len() > MAX_BYTES {
            return Err(io::Error::other(format!("a game's files may come to {} MiB", MAX_BYTES >> 20)));
        }
        let mut contents = Vec::with_capacity(metadata.len() as usize);
        File::open(whole)?.take(most_mib << 20).read_to_end(&mut contents)?;
        self.bytes += contents.len() as u64;
        self.files.insert(path.into(), contents);
        Ok(())
    }
}

/// The same text whichever system saved it.
pub(super) fn text(path: &str, bytes: &[u8], mistakes: &mut Mistakes) -> Option<String> {
    match std::str::from_utf8(bytes) {
        Ok(text) if !text.contains('\0') => Some(text.trim_start_matches('\u{feff}').replace("\r\n", "\n")),
        other => {
            let sound = other.map_or_else(|error| error.valid_up_to(), |text| text.find('\0').unwrap_or(0));
            mistakes.add(path, line_at(bytes, sound), "this is not UTF-8 text: save the file as UTF-8");
            None
        }
    }
}

pub(super) fn line_at(text: &[u8], offset: usize) -> u32 {
    text.iter().take(offset).filter(|&&byte| byte == b'\n').count() as u32 + 1
}

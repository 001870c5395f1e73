//! The art files of a game: each is checked and listed, whether or not `game.toml` names it, since a script may.

use std::collections::BTreeMap;

use hexshard_art::{Model, check_font, check_image, check_sound, read_model};
use hexshard_protocol::api::{GameFile, Presentation, SoundType, find_named};
use sha2::{Digest, Sha256};

use super::passed::check_once;
use crate::folder::document::Value;
use crate::folder::files::{self, FileType, Files};
use crate::folder::missing;
use crate::folder::mistakes::Mistakes;
use crate::suggestion::file_suggestion;

/// Of a file's name in its folder, which scripts and the wire carry.
const MAX_NAME_BYTES: usize = 96;

pub(in crate::folder) struct Art<'a> {
    pub(super) files: &'a Files,
    pub(super) presentation: Presentation,
    /// What each glTF file holds, by its name in `models/`.
    pub(super) gltf: BTreeMap<String, Model>,
}

pub(in crate::folder) fn game_file(content: &[u8]) -> GameFile {
    GameFile { id: format!("{:x}", Sha256::digest(content)), bytes: content.len() as u64 }
}

impl<'a> Art<'a> {
    /// A file with a mistake is listed too, so that the keys which name it are not blamed.
    pub(in crate::folder) fn gather(files: &'a Files, mistakes: &mut Mistakes) -> Self {
        let mut art = Self { files, presentation: Presentation::default(), gltf: BTreeMap::new() };
        for (path, content) in files {
            match FileType::of(path) {
                Some(FileType::ClientModule) if !content.is_empty() => {
                    files::text(path, content, mistakes);
                    art.list(path);
                    art.presentation.client_module = Some(path.clone());
                }
                Some(sort @ (FileType::Image | FileType::Sound | FileType::Font | FileType::Gltf)) => {
                    art.take(path, sort, mistakes);
                }
                _ => {}
            }
        }
        art
    }

    pub(in crate::folder) fn into_presentation(self) -> Presentation {
        self.presentation
    }

    fn list(&mut self, path: &str) -> Option<String> {
        let content = self.files.get(path)?;
        Some(self.presentation.files.entry(path.into()).or_insert_with(|| game_file(content)).id.clone())
    }

    fn take(&mut self, path: &str, sort: FileType, mistakes: &mut Mistakes) {
        let (files, id) = (self.files, self.list(path).unwrap_or_default());
        let (content, name) = (&files[path], path.split_once('/').map_or(path, |(_, name)| name));
        if name.len() > MAX_NAME_BYTES {
            mistakes.add(path, 0, format_args!("has a name of over {MAX_NAME_BYTES} bytes: shorten it"));
        }
        // A model may name art alone, or it could publish a script.
        let linkable = |path: &str| {
            let is_art = matches!(FileType::of(path), Some(FileType::Image | FileType::ModelPart));
            files.get(path).filter(|_| is_art).map(Vec::as_slice)
        };
        let check = || match sort {
            FileType::Gltf => read_model(path, content, linkable),
            FileType::Sound => check_sound(content).map(|()| Model::default()),
            FileType::Font => check_font(content).map(|()| Model::default()),
            _ => check_image(content).map(|()| Model::default()),
        };
        let model = check_once(path, &id, |link| self.list(link), check).unwrap_or_else(|flaw| {
            mistakes.add(path, 0, flaw);
            Model::default()
        });
        match sort {
            FileType::Gltf => self.add_gltf(name, model),
            FileType::Sound => {
                self.presentation.sounds.insert(name.into(), SoundType::plain(path.into()));
            }
            _ => {}
        }
    }

    /// The path of the file that a value names in a folder such as `images/`.
    pub(super) fn file(&self, value: &Value, folder: &str, formats: &str) -> Option<String> {
        let name = value.file_name()?;
        let found = find_named(&self.presentation.files, &format!("{folder}{name}"));
        found.map(String::from).or_else(|| self.not_found(value, folder, formats, []))
    }

    pub(in crate::folder) fn image(&self, value: &Value) -> Option<String> {
        self.file(value, Presentation::IMAGES, "a PNG, JPEG or WebP image")
    }

    /// The key of the sound that a value names.
    pub(super) fn sound(&self, value: &Value) -> Option<String> {
        let sounds = &self.presentation.sounds;
        let found = find_named(sounds, value.file_name()?).map(String::from);
        found.or_else(|| self.not_found(value, "sounds/", SOUND_FORMATS, sounds.keys().map(String::as_str)))
    }

    /// `declared` has the names that would have done, beside those of the folder's files.
    pub(super) fn not_found<'n, T>(
        &'n self,
        value: &Value,
        folder: &str,
        formats: &str,
        declared: impl IntoIterator<Item = &'n str>,
    ) -> Option<T> {
        let name = value.file_name()?;
        let problem = missing::explain(self.files, folder, name, formats).unwrap_or_else(|| {
            let usable =
                self.files.keys().filter(|it| FileType::of(it).is_some_and(|it| it != FileType::ModelPart));
            let known = usable.filter_map(|path| path.strip_prefix(folder)).chain(declared);
            format!("is not there; {}", file_suggestion(name, known))
        });
        value.spot.wrong(format_args!("names {folder}{name}, which {problem}"))
    }
}

pub(super) const SOUND_FORMATS: &str = "an Ogg, MP3 or WAV sound";

//! A file of `maps/`, with the key that names it.

use std::collections::BTreeMap;
use std::fmt::{self, Display};

use hexshard_protocol::api::find_named;

use crate::folder::document::{Spot, Value};
use crate::folder::files::{FileType, Files};
use crate::folder::missing;
use crate::suggestion::suggestion;

const FOLDER: &str = "maps/";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum SourceType {
    Image,
    Build,
}

impl SourceType {
    fn of(path: &str) -> Option<Self> {
        let sort = if path.to_lowercase().ends_with(".png") { Self::Image } else { Self::Build };
        (FileType::of(path) == Some(FileType::Map)).then_some(sort)
    }
}

pub(super) struct Source<'a> {
    spot: Spot<'a>,
    pub(super) path: &'a str,
    pub(super) content: &'a [u8],
}

impl<'a> Source<'a> {
    pub(super) fn find(value: &Value<'a>, files: &'a Files, wanted: SourceType) -> Option<Self> {
        let name = value.file_name()?;
        let path = format!("{FOLDER}{name}");
        let usable = files.keys().filter(|path| SourceType::of(path) == Some(wanted));
        let usable = BTreeMap::from_iter(usable.map(|path| (path.clone(), ())));
        if let Some((path, content)) = find_named(&usable, &path).and_then(|path| files.get_key_value(path)) {
            return Some(Self { spot: value.spot.clone(), path, content });
        }
        let formats = match wanted {
            SourceType::Image => "a PNG image",
            SourceType::Build => "a .vox, .schem, .schematic, .litematic or .nbt file",
        };
        let problem = missing::explain(files, FOLDER, name, formats).unwrap_or_else(|| {
            let known = usable.keys().filter_map(|path| path.strip_prefix(FOLDER));
            format!("is not there; {}", suggestion(name, known))
        });
        value.spot.wrong(format_args!("names {path}, which {problem}"))
    }

    /// Notes a mistake, whose `problem` follows the file's name in a sentence.
    pub(super) fn wrong<T>(&self, problem: impl Display) -> Option<T> {
        self.spot.wrong(format_args!("names {}, which {problem}", self.path))
    }
}

impl fmt::Debug for Source<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{:?}", self.path)
    }
}

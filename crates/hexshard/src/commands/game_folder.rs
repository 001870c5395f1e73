//! Publishing a game folder: once with `hexshard publish`, or whenever it is saved with `--game`.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use hexshard_control::{Control, StartingGame};
use hexshard_protocol::Code;
use hexshard_protocol::api::{Published, ScriptFault};
use hexshard_rules::{GAME_PARTS, MAX_GAME_ENTRIES};
use tokio::task::spawn_blocking;

use super::admin::{Admin, Succession};
use super::games::read;
use crate::process::say;
use crate::settings::Settings;

/// A change is read once it has stood for one look, since an editor may save in several steps.
const LOOK_EVERY: Duration = Duration::from_millis(200);
/// More than a game may have, so that a folder too large to read is still cheap to watch.
const MAX_ENTRIES: usize = MAX_GAME_ENTRIES + 100;

pub(crate) async fn publish(settings: Settings, folder: &Path, succession: Succession) -> anyhow::Result<()> {
    let bundle = read(folder)?;
    let admin = Admin::new(settings.url.clone(), settings.admin_key()?)?;
    let (Published { revision, changed, added }, name) =
        (admin.publish(&bundle, &succession).await?, bundle.manifest.name);
    if added {
        say(format_args!(
            "added {name} as a new game, at revision {revision}. No world runs it yet: make one in the console"
        ));
    } else if changed {
        say(format_args!("published {name} as revision {revision}"));
    } else {
        say(format_args!("{name} is unchanged at revision {revision}"));
    }
    Ok(())
}

/// The size and time of each file that a game is read from.
#[derive(Default, PartialEq)]
struct Stamps(Vec<(PathBuf, u64, Option<SystemTime>)>);

impl Stamps {
    fn of(folder: &Path) -> Self {
        let (mut unseen, mut stamps) =
            (Vec::from_iter(GAME_PARTS.iter().map(|it| folder.join(it))), Vec::new());
        for _ in 0..MAX_ENTRIES {
            let Some(path) = unseen.pop() else { break };
            match path.metadata() {
                Ok(file) if file.is_file() => stamps.push((path, file.len(), file.modified().ok())),
                _ => {
                    let entries = path.read_dir().into_iter().flatten().flatten().take(MAX_ENTRIES);
                    let shown =
                        entries.filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
                    unseen.extend(shown.map(|entry| entry.path()));
                    unseen.truncate(MAX_ENTRIES);
                }
            }
        }
        stamps.sort();
        Self(stamps)
    }
}

/// The folder that `--game` names, if it names one.
pub(super) struct Watch(Option<(PathBuf, Stamps)>);

impl Watch {
    /// Also gives the game for control to start with.
    pub(super) fn begin(folder: Option<&Path>) -> anyhow::Result<(Self, StartingGame)> {
        let Some(folder) = folder else {
            return Ok((Self(None), StartingGame::BuiltIn(Arc::new(hexshard_rules::frontier()))));
        };
        // Before the reading, so that a save in between is not missed.
        let watch = Self(Some((folder.into(), Stamps::of(folder))));
        Ok((watch, StartingGame::Given(Arc::new(read(folder)?))))
    }

    pub(super) async fn run(self, control: &Control) {
        let Some((folder, mut dealt_with)) = self.0 else { return };
        let mut last = Stamps::default();
        loop {
            tokio::time::sleep(LOOK_EVERY).await;
            let path = folder.clone();
            let Ok(stamps) = spawn_blocking(move || Stamps::of(&path)).await else { return };
            if stamps == last && stamps != dealt_with && take_up(&folder, control).await {
                dealt_with = last;
            }
            last = stamps;
        }
    }
}

/// False if it is worth trying again.
async fn take_up(folder: &Path, control: &Control) -> bool {
    let path = folder.to_owned();
    let whole =
        |message| vec![ScriptFault { hook: "load".into(), file: "game.toml".into(), line: 0, message }];
    let faults = match spawn_blocking(move || hexshard_rules::read_folder(&path)).await {
        Ok(Ok(bundle)) => match control.publish(bundle).await {
            Ok(_) => return true,
            Err(refusal) if refusal.code == Code::BadGame => whole(refusal.message),
            Err(_) => return false,
        },
        Ok(Err(mistakes)) => mistakes.into_iter().collect(),
        Err(panic) => whole(panic.to_string()),
    };
    for fault in faults {
        tracing::error!("the game stays as it was: {}", fault.to_string().replace(char::is_control, " "));
        control.report(fault).await.ok();
    }
    true
}

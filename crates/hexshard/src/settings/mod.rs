//! Settings: each comes from a flag, else a `HEXSHARD_*` variable, else `hexshard.toml`, else its default.

mod file;
mod table;
mod value;

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, bail, ensure};
use clap::{Arg, ArgMatches, value_parser};
use hexshard_control::Secret;
use hexshard_protocol::key_guard::UNGUESSABLE_CHARS;

pub(crate) use self::table::Settings;
use self::table::{GROUPS, Group, Setting};

const FILE: &str = "hexshard.toml";
const PREFIX: &str = "HEXSHARD_";

impl Setting {
    fn flag(&self) -> String {
        self.key.replace('_', "-")
    }

    fn variable(&self) -> String {
        format!("{PREFIX}{}", self.key.to_uppercase())
    }

    fn apply(&self, settings: &mut Settings, text: &str, origin: String) -> anyhow::Result<()> {
        (self.set)(settings, text.trim()).map_err(|problem| match hexshard_rules::invisible_in(text.trim()) {
            Some(character) => anyhow!("{origin}: {problem}; what you wrote has {character}"),
            None => anyhow!("{origin}: {problem}"),
        })
    }
}

fn all() -> impl Iterator<Item = &'static Setting> {
    GROUPS.iter().flat_map(|group| group.settings)
}

fn taken_by(command: &str) -> impl Iterator<Item = (&'static Group, &'static Setting)> {
    let groups = GROUPS.iter().filter(move |group| group.commands.contains(&command));
    groups.flat_map(|group| group.settings.iter().map(move |setting| (group, setting)))
}

/// The flags of the settings that a command takes.
pub(crate) fn flags(command: &str) -> Vec<Arg> {
    let defaults = Settings::default();
    let flag = |(group, setting): (&Group, &Setting)| {
        let (placeholder, default) = (setting.show)(&defaults);
        let default = if default.is_empty() { default } else { format!(" [default: {default}]") };
        // A store's URL is a secret only in that it may hold a password.
        let is_store = ["database", "redis", "assets"].contains(&setting.key);
        Arg::new(setting.key)
            .long(setting.flag())
            .value_name(if is_store { "URL" } else { placeholder })
            .allow_negative_numbers(true)
            .help(format!("{}{default}", setting.help))
            .help_heading(group.heading)
            .hide_short_help(group.heading.is_some())
    };
    let config = Arg::new("config")
        .long("config")
        .env(format!("{PREFIX}CONFIG"))
        .hide_env(true)
        .value_name("FILE")
        .value_parser(value_parser!(PathBuf))
        .help(format!("The settings file [default: {FILE}, if there is one]"));
    taken_by(command).map(flag).chain([config]).collect()
}

impl Settings {
    /// `flags` are the matches of [`flags`] for the same command.
    pub(crate) fn gather(command: &str, flags: &ArgMatches) -> anyhow::Result<Self> {
        let mut settings = Self::default();
        let named = flags.get_one::<PathBuf>("config").map(PathBuf::as_path);
        if let Some(path) = named.or(Some(Path::new(FILE)).filter(|path| path.exists())) {
            settings.apply_file(path)?;
        }
        warn_of_misspelt_variables();
        for (_, setting) in taken_by(command) {
            if let Some(text) = flags.get_one::<String>(setting.key) {
                setting.apply(&mut settings, text, format!("--{}", setting.flag()))?;
            } else if let Some(text) = env::var_os(setting.variable()).filter(|text| !text.is_empty()) {
                let text = text.to_str().with_context(|| format!("{} is not UTF-8", setting.variable()))?;
                setting.apply(&mut settings, text, setting.variable())?;
            }
        }
        settings.check_together()?;
        Ok(settings)
    }

    /// One file may serve several commands, so it may hold any setting.
    fn apply_file(&mut self, path: &Path) -> anyhow::Result<()> {
        for file::Entry { place, key, text } in file::read(path)? {
            let Some(text) = text else {
                bail!("{place}: {key}: expected text, a number or a list; the file has no [sections]");
            };
            let Some(setting) = all().find(|setting| setting.key == key) else {
                let remedy = nearest(&key).map_or_else(
                    || "`hexshard serve --help` lists them".into(),
                    |setting| format!("did you mean {}?", setting.key),
                );
                bail!("{place}: there is no setting {key:?}; {remedy}");
            };
            setting.apply(self, &text, format!("{place}: {key}"))?;
        }
        Ok(())
    }

    fn check_together(&self) -> anyhow::Result<()> {
        let (timings, limits) = (&self.control.timings, &self.control.limits);
        ensure!(
            timings.node_offline >= 2 * timings.node_heartbeat,
            "node_offline must be at least twice node_heartbeat, or healthy nodes would count as dead"
        );
        ensure!(
            timings.server_offline > timings.server_heartbeat,
            "server_offline must be longer than server_heartbeat, or healthy servers would count as dead"
        );
        ensure!(
            self.tls_cert.is_some() == self.tls_key.is_some(),
            "set both tls_cert and tls_key, or neither"
        );
        ensure!(
            self.control.oidc.own_logins || self.control.oidc.issuer.is_some(),
            "with own_logins off and no oidc_issuer, nobody could log in"
        );
        ensure!(limits.page_size <= limits.max_page_size, "page_size must be at most max_page_size");
        for (name, key) in [("admin_key", &self.control.admin_key), ("server_key", &self.control.server_key)]
        {
            let is_short = key.as_ref().is_some_and(|key| key.expose().len() < UNGUESSABLE_CHARS);
            ensure!(
                !is_short || self.listen.ip().is_loopback(),
                "{name} must have at least {UNGUESSABLE_CHARS} characters, unless the listener is on loopback"
            );
        }
        Ok(())
    }

    /// Of this process's listener.
    pub(crate) fn scheme(&self) -> &'static str {
        if self.tls_cert.is_some() { "https" } else { "http" }
    }

    pub(crate) fn admin_key(&self) -> anyhow::Result<String> {
        self.key(&self.control.admin_key, "admin")
    }

    pub(crate) fn server_key(&self) -> anyhow::Result<String> {
        self.key(&self.control.server_key, "server")
    }

    fn key(&self, given: &Option<Secret>, kind: &str) -> anyhow::Result<String> {
        if let Some(key) = given {
            return Ok(key.expose().into());
        }
        let path = self.control.stores.data_dir.join(format!("{kind}.key"));
        let key = std::fs::read_to_string(&path).map_err(|error| {
            let variable = format!("{PREFIX}{}_KEY", kind.to_uppercase());
            anyhow!(
                "no {kind} key: set {variable}, or --data to control's folder ({}: {error})",
                path.display()
            )
        })?;
        Ok(key.trim_start_matches('\u{feff}').trim().into())
    }
}

fn nearest(key: &str) -> Option<&'static Setting> {
    let meant = hexshard_rules::nearest_within(key.len() / 4, key, all().map(|setting| setting.key))?;
    all().find(|setting| setting.key == meant)
}

/// Only near misses: Kubernetes, for one, sets `HEXSHARD_*` variables of its own.
fn warn_of_misspelt_variables() {
    for name in env::vars_os().filter_map(|(name, _)| name.into_string().ok()) {
        if let Some(meant) = name.strip_prefix(PREFIX).and_then(nearest).map(Setting::variable)
            && meant != name
        {
            tracing::warn!("{name} is not a setting; did you mean {meant}?");
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_default_is_a_value_that_its_setting_takes() {
        let mut settings = Settings::default();
        for setting in all() {
            let (_, default) = (setting.show)(&settings);
            if !default.is_empty() {
                assert_eq!((setting.set)(&mut settings, &default), Ok(()), "{}", setting.key);
                assert_eq!((setting.show)(&settings).1, default);
            }
        }
    }

    #[test]
    fn a_short_key_will_do_on_loopback_alone() {
        let mut settings = Settings::default();
        settings.control.admin_key = Some("short".to_owned().into());
        settings.check_together().unwrap();
        settings.listen = ([0, 0, 0, 0], 7700).into();
        assert!(settings.check_together().unwrap_err().to_string().contains("admin_key"));
        settings.control.admin_key = Some("sixteen-or-more!".to_owned().into());
        settings.check_together().unwrap();
    }

    #[test]
    fn the_manual_lists_every_setting_with_its_default() {
        let manual = include_str!("../../../../docs/running.md");
        let defaults = Settings::default();
        for setting in all() {
            let row = match (setting.show)(&defaults).1 {
                default if default.is_empty() || setting.key == "tick_threads" => {
                    format!("| `{}` | |", setting.key)
                }
                default => format!("| `{}` | `{default}` |", setting.key),
            };
            assert!(manual.contains(&row), "docs/running.md lacks the row {row}");
        }
    }
}

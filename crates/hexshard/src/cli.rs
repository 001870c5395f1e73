//! The command line: its grammar and help, and which function each command runs.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Context;
use clap::{Arg, ArgAction, ArgGroup, ArgMatches, Args, Command, FromArgMatches, Subcommand, value_parser};
use clap_complete::Shell;
use hexshard_protocol::{WorldId, ZoneId};
use hexshard_world::BlockPos;

use crate::bots::{self, BotsArgs};
use crate::commands::test::{self, TestArgs};
use crate::commands::{
    ImportTarget, Succession, builds, drain, game_folder, games, health, keys, serve, stores,
};
use crate::conformance::{self, ConformanceArgs};
use crate::pages;
use crate::settings::{self, Settings};

const SOURCES: &str = "A setting such as --idle-after may also be given as HEXSHARD_IDLE_AFTER, or as \
    idle_after in hexshard.toml.\n`hexshard COMMAND --help` lists all of a command's settings.";

fn example(line: &str) -> String {
    format!("Example:\n  {line}")
}

pub(crate) fn grammar() -> Command {
    let command = |name: &'static str, about: &'static str, line: &str| {
        Command::new(name).about(about).args(settings::flags(name)).after_help(example(line))
    };
    let file = |help| Arg::new("FILE").required(true).value_parser(value_parser!(PathBuf)).help(help);
    // These take no settings.
    let on_folder = |name: &'static str, about: &'static str| {
        let folder =
            Arg::new("DIR").required(true).value_parser(value_parser!(PathBuf)).help("The game's folder");
        Command::new(name).about(about).arg(folder).after_help(example(&format!("hexshard {name} mygame")))
    };
    let json = Arg::new("json").long("json").action(ArgAction::SetTrue).help("Print the report as JSON");
    let zone = Arg::new("zone")
        .long("zone")
        .value_name("ID")
        .required(true)
        .value_parser(value_parser!(ZoneId))
        .help("The zone's id");
    let at = Arg::new("at")
        .long("at")
        .value_name("X,Y,Z")
        .allow_hyphen_values(true)
        .value_parser(value_parser!(BlockPos))
        .help("The cell for the build's lowest corner; Y is up. In a zone it is 0,0,0 by default");
    let world = Arg::new("world")
        .long("world")
        .value_name("ID")
        .requires("at")
        .value_parser(value_parser!(WorldId))
        .help("A world's id, for a build that may cross its borders");
    let clear = Arg::new("clear")
        .long("clear")
        .action(ArgAction::SetTrue)
        .conflicts_with("zone")
        .help("In a world, clear the land and all else out of the box around the build");
    let bots = command(
        "bots",
        "Play with real clients over real sockets, and report what they saw",
        "hexshard bots --count 100 --seconds 60 --pattern cross",
    );
    let about_bots = bots.get_about().cloned().unwrap_or_default();
    let keys = keys::Verb::augment_subcommands(Command::new("keys"))
        .about("Issue and revoke server keys, and rotate the signing key")
        .args(settings::flags("keys").into_iter().map(|flag| flag.global(true)))
        .subcommand_required(true)
        .arg_required_else_help(true)
        .after_help(example("hexshard keys list"))
        .mut_subcommand("issue", |it| it.after_help(example("hexshard keys issue arena-servers --zone z1")))
        .mut_subcommand("list", |it| it.after_help(example("hexshard keys list --url http://127.0.0.1:7700")))
        .mut_subcommand("revoke", |it| it.after_help(example("hexshard keys revoke k1")))
        .mut_subcommand("rotate", |it| it.after_help(example("hexshard keys rotate --revoke-old")));
    let completions = Command::new("completions")
        .about("Print a script with which a shell completes commands and flags")
        .arg(Arg::new("SHELL").required(true).value_parser(value_parser!(Shell)).help("The shell"))
        .after_help(example("hexshard completions fish > ~/.config/fish/completions/hexshard.fish"));
    Command::new("hexshard")
        .version(env!("CARGO_PKG_VERSION"))
        .long_version(format!("{}\npages: {}", env!("CARGO_PKG_VERSION"), pages::whereabouts()))
        .about(env!("CARGO_PKG_DESCRIPTION"))
        .after_help(format!(
            "With no command it serves, and takes the options of `serve`.\n{SOURCES}\n\n{}",
            example("hexshard --bots 30")
        ))
        .args(settings::flags("serve").into_iter().map(|flag| flag.hide(true)))
        .args_conflicts_with_subcommands(true)
        .subcommands([
            command("serve", "Run control and one node on one port", "hexshard serve --bots 30"),
            command("api", "Run control alone", "hexshard api --listen 127.0.0.1:7700 --data /srv/hexshard"),
            command(
                "node",
                "Run a node, which hosts hexes for a control",
                "hexshard node --url http://127.0.0.1:7700 --name alpha --listen 127.0.0.1:7701",
            ),
            on_folder("new", "Make a small game to start from"),
            on_folder("check", "List the mistakes in a game, by file and line; exit 1 on any"),
            TestArgs::augment_args(Command::new("test"))
                .about("Run a game's tests, and play it at random; exit 1 if one fails")
                .after_help(example("hexshard test mygame --seeds 20 --junit results.xml")),
            BotsArgs::augment_args(bots).about(about_bots).long_about(None),
            on_folder("publish", "Check a game, and publish it under its name")
                .arg(
                    Arg::new("replace")
                        .long("replace")
                        .value_name("GAME")
                        .help("The stored game that it is to replace, if its name has changed"),
                )
                .arg(
                    Arg::new("add")
                        .long("add")
                        .action(ArgAction::SetTrue)
                        .conflicts_with("replace")
                        .help("Keep the built-in game beside it"),
                )
                .args(settings::flags("publish")),
            command(
                "drain",
                "Move a node's hexes to others, and wait until it is empty",
                "hexshard drain alpha",
            )
            .arg(Arg::new("NAME").required(true).help("The node's name")),
            command(
                "audit",
                "Check the stored data's invariants; exit 1 on a breach",
                "hexshard audit --json",
            )
            .arg(json),
            command("backup", "Write a consistent copy, even while running", "hexshard backup monday.backup")
                .arg(file("The file to write")),
            command(
                "restore",
                "Fill an empty store from a backup",
                "hexshard restore monday.backup --data restored",
            )
            .arg(file("The backup to read")),
            command(
                "import",
                "Put a MagicaVoxel or Minecraft build into a zone or a world, whole or not at all",
                "hexshard import castle.vox --zone z1 --at 8,0,8",
            )
            .args([file("The build to read: .vox, .schem, .schematic, .litematic or .nbt"), at, world, clear])
            .arg(zone.clone().required(false))
            .group(ArgGroup::new("target").args(["zone", "world"]).required(true)),
            command("export", "Write a zone's blocks as a .vox file", "hexshard export castle.vox --zone z1")
                .args([file("The file to write"), zone]),
            ConformanceArgs::augment_args(command(
                "conformance",
                "Test an outside server against a throwaway control; exit 1 if it fails a duty",
                "hexshard conformance -- ./my-server --port 0",
            )),
            keys,
            command(
                "health",
                "Exit 0 if the process on this machine's port is ready",
                "hexshard health --listen 127.0.0.1:7701",
            ),
            completions,
        ])
}

pub(crate) async fn run(matches: &ArgMatches) -> anyhow::Result<()> {
    let (command, flags) = matches.subcommand().unwrap_or(("serve", matches));
    let folder = || flags.get_one::<PathBuf>("DIR").context("no folder was named");
    match command {
        "new" => return games::new(folder()?),
        "check" => return games::check(folder()?),
        "test" => return test::run(&TestArgs::from_arg_matches(flags)?),
        "completions" => return complete(*flags.get_one::<Shell>("SHELL").context("no shell was named")?),
        _ => {}
    }
    let settings = Settings::gather(command, flags)?;
    let file = || flags.get_one::<PathBuf>("FILE").context("no file was named");
    let zone = || flags.get_one::<ZoneId>("zone").copied().context("no zone was named");
    match command {
        "serve" => serve::both(settings).await,
        "api" => serve::api(settings).await,
        "node" => serve::node(settings).await,
        "bots" => {
            bots::run(BotsArgs { url: settings.url.to_string(), ..BotsArgs::from_arg_matches(flags)? }).await
        }
        "publish" => {
            let succession =
                Succession { replace: flags.get_one("replace").cloned(), add: flags.get_flag("add") };
            game_folder::publish(settings, folder()?, succession).await
        }
        "drain" => drain::run(settings, flags.get_one::<String>("NAME").context("no node was named")?).await,
        "audit" => stores::audit(&settings.control.stores, flags.get_flag("json")).await,
        "backup" => stores::backup(&settings.control.stores, file()?).await,
        "restore" => stores::restore(&settings.control.stores, file()?).await,
        "import" => {
            let at = flags.get_one::<BlockPos>("at").copied().unwrap_or_default();
            let target = match flags.get_one::<WorldId>("world") {
                Some(&id) => ImportTarget::World { id, clears: flags.get_flag("clear") },
                None => ImportTarget::Zone(zone()?),
            };
            builds::import(settings, file()?, target, at).await
        }
        "export" => builds::export(settings, file()?, zone()?).await,
        "conformance" => conformance::run(ConformanceArgs::from_arg_matches(flags)?).await,
        "keys" => keys::run(settings, keys::Verb::from_arg_matches(flags)?).await,
        "health" => health::run(settings).await,
        _ => unreachable!("the grammar has no command {command}"),
    }
}

fn complete(shell: Shell) -> anyhow::Result<()> {
    // The generator panics if it cannot write, as to a closed pipe.
    let mut script = Vec::<u8>::new();
    clap_complete::generate(shell, &mut grammar(), "hexshard", &mut script);
    Ok(io::stdout().write_all(&script)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check_examples(command: &Command, path: &str) {
        let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
        let (_, line) = help.split_once("Example:\n  ").unwrap_or_else(|| panic!("`{path}` has no example"));
        assert!(line.starts_with(path), "the example of `{path}` is {line}");
        let words = line.split_whitespace().take_while(|&word| word != ">");
        if let Err(error) = grammar().try_get_matches_from(words) {
            panic!("{line}: {error}");
        }
        for subcommand in command.get_subcommands() {
            check_examples(subcommand, &format!("{path} {}", subcommand.get_name()));
        }
    }

    #[test]
    fn every_command_and_subcommand_has_an_example_that_parses() {
        check_examples(&grammar(), "hexshard");
    }
}

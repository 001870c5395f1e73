//! The binary as an operator meets it: starting, stopping, settings, and the line that a failure prints.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;
use std::time::Duration;

use reqwest::{Response, StatusCode};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;
use tempfile::TempDir;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, Command};

const ANY_PORT: &str = "--listen 127.0.0.1:0";

/// An empty working folder, with no settings in the environment.
struct Folder(TempDir);

struct Server {
    child: Child,
    url: String,
}

async fn soon<T>(work: impl Future<Output = T>) -> T {
    tokio::time::timeout(Duration::from_secs(60), work).await.expect("waited a minute")
}

async fn until(holds: impl AsyncFn() -> bool) {
    let polling = async {
        while !holds().await {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    };
    soon(polling).await;
}

impl Folder {
    fn new() -> Self {
        Self(tempfile::Builder::new().prefix("hex shard é").tempdir().unwrap())
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.0.path().join(name), contents).unwrap();
    }

    /// `line` is as in a shell: variables, then arguments.
    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_hexshard"));
        command.env_clear().current_dir(self.0.path()).kill_on_drop(true);
        for word in line.split_whitespace() {
            match word.split_once('=') {
                Some((name, value)) => command.env(name, value),
                None => command.arg(word),
            };
        }
        command
    }

    async fn start(&self, line: &str) -> Server {
        let mut command = self.command(&format!("{line} {ANY_PORT}"));
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
        let first = soon(lines.next_line()).await.unwrap().expect("the server starts");
        Server { child, url: first.strip_prefix("listening on ").expect(&first).into() }
    }

    async fn succeeds(&self, line: &str) -> String {
        let output = soon(self.command(line).output()).await.unwrap();
        assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    /// Expects exit code 1 and a single line with all of `words` in it.
    async fn fails(&self, line: &str, words: &[&str]) -> String {
        let output = soon(self.command(line).output()).await.unwrap();
        let said = String::from_utf8(output.stderr).unwrap();
        assert_eq!((output.status.code(), said.lines().count()), (Some(1), 1), "{line}: {said}");
        assert!(words.iter().all(|word| said.contains(word)), "{line}: {said}");
        assert!(output.stdout.is_empty());
        said
    }
}

impl Server {
    fn request(&self, method: &str, route: &str) -> reqwest::RequestBuilder {
        let client = hexshard_node::http_client(&self.url.parse().unwrap()).unwrap();
        client.request(method.parse().unwrap(), format!("{}{route}", self.url))
    }

    async fn get(&self, route: &str) -> Response {
        self.request("GET", route).send().await.unwrap()
    }

    async fn world(&self) -> Value {
        self.get("/api/worlds").await.json::<Value>().await.unwrap()["worlds"][0].take()
    }

    async fn join(&self) -> Value {
        let guest =
            self.request("POST", "/api/auth/guest").json(&serde_json::json!({})).send().await.unwrap();
        let guest: Value = guest.json().await.unwrap();
        let route = format!("/api/worlds/{}/join", self.world().await["id"].as_str().unwrap());
        let join = self.request("GET", &route).bearer_auth(guest["token"].as_str().unwrap()).send().await;
        join.unwrap().error_for_status().unwrap().json().await.unwrap()
    }

    /// Joins are refused with `no_server` until then.
    async fn hosts_again(&self, admin_key: &str) {
        let has_a_node = async || {
            let list = self.request("GET", "/api/admin/nodes").bearer_auth(admin_key).send().await.unwrap();
            list.json::<Value>().await.unwrap()["nodes"][0]["draining"] == false
        };
        until(has_a_node).await;
    }

    async fn exit_code(&mut self) -> Option<i32> {
        soon(self.child.wait()).await.unwrap().code()
    }

    async fn stop(mut self, signal: Signal) {
        kill_process(Pid::from_raw(self.child.id().unwrap() as i32).unwrap(), signal).unwrap();
        assert_eq!(self.exit_code().await, Some(0));
    }
}

#[tokio::test]
async fn with_no_command_it_serves_and_a_join_works_as_soon_as_it_says_so() {
    let folder = Folder::new();
    for signal in [Signal::TERM, Signal::INT] {
        let server = folder.start("").await;
        assert_eq!(server.join().await["url"], server.url.replace("http", "ws") + "/play");
        server.stop(signal).await;
    }
}

#[tokio::test]
async fn joins_name_the_advertised_address() {
    let folder = Folder::new();
    let server = folder.start("serve --advertise https://127.0.0.2/nodes/a/").await;
    let join = server.join().await;
    assert_eq!(join["url"], "wss://127.0.0.2/nodes/a/play");
    assert_eq!((&join["server_host"], &join["server_port"]), (&"127.0.0.2".into(), &443.into()));
}

#[tokio::test]
async fn an_address_that_nobody_can_reach_is_refused() {
    let folder = Folder::new();
    folder.fails("serve --advertise http://0.0.0.0:7700", &["--advertise", "0.0.0.0"]).await;
    folder.fails("serve --listen 0.0.0.0:0", &["--advertise", "0.0.0.0"]).await;
    folder.fails("node --name alpha --listen 0.0.0.0:0", &["--advertise", "0.0.0.0"]).await;
}

#[tokio::test]
async fn a_start_that_cannot_work_says_why_in_one_line() {
    let folder = Folder::new();
    let server = folder.start("serve").await;
    let (url, address) = (&server.url, server.url.trim_start_matches("http://"));
    folder.write("plain-file", "");
    let node = format!("node {ANY_PORT} --url {url}");
    let cases: [(String, &[&str]); 9] = [
        (format!("serve --data other --listen {address}"), &[address, "in use"]),
        (format!("serve {ANY_PORT}"), &["hexshard-data"]),
        (format!("api {ANY_PORT} --data plain-file/data"), &["plain-file"]),
        (node.clone(), &["--name"]),
        (format!("{node} --name alpha --data other"), &["HEXSHARD_SERVER_KEY"]),
        (format!("HEXSHARD_SERVER_KEY=wrong {node} --name alpha"), &["does not accept", "server key"]),
        (format!("{node}/elsewhere --name alpha"), &["check the URL"]),
        (format!("HEXSHARD_ADMIN_KEY=wrong drain local --url {url}"), &["does not accept", "admin key"]),
        (format!("drain nobody --url {url}"), &["nobody"]),
    ];
    for (line, words) in cases {
        folder.fails(&line, words).await;
    }
    server.join().await;
}

#[tokio::test]
async fn a_flag_beats_a_variable_which_beats_the_file() {
    let folder = Folder::new();
    let file = "\u{feff}# Saved on Windows\r\nworld_name = \"Мир\"\r\nworld_rings = 1\r\nworld_seed = 1\r\n";
    folder.write("hexshard.toml", file);
    let world =
        folder.start("HEXSHARD_WORLD_RINGS=2 HEXSHARD_WORLD_SEED=2 api --world-seed 3").await.world().await;
    assert_eq!(
        [&world["name"], &world["rings"], &world["seed"]],
        [&Value::from("Мир"), &2.into(), &3.into()]
    );
}

#[tokio::test]
async fn a_bad_setting_is_named_with_its_place_and_a_remedy() {
    let folder = Folder::new();
    let api = format!("api {ANY_PORT}");
    folder.fails(&format!("{api} --seat 60"), &["--seat", "5s"]).await;
    folder.fails(&format!("HEXSHARD_RATE_LIMITS=maybe {api}"), &["HEXSHARD_RATE_LIMITS", "on or off"]).await;
    folder.fails(&format!("{api} --node-offline 1s"), &["node_offline", "node_heartbeat"]).await;
    folder.fails(&format!("{api} --config absent.toml"), &["absent.toml"]).await;
    let files: [(&[u8], &[&str]); 6] = [
        (b"bots = 1\nidle_afer = \"5s\"", &["hexshard.toml:2", "idle_afer", "did you mean idle_after"]),
        (b"tick_threads = 0", &["hexshard.toml:1", "tick_threads", "1 to 1024"]),
        (b"bots = -1", &["hexshard.toml:1", "bots", "whole number"]),
        (b"[zone]\ntick = \"50ms\"", &["hexshard.toml:1", "[sections]"]),
        (b"\xff\xfeb\0o\0", &["hexshard.toml", "UTF-8"]),
        (b"\nadmin_key = hunter2-unquoted", &["hexshard.toml:2", "key = \"value\""]),
    ];
    for (file, words) in files {
        folder.write("hexshard.toml", file);
        assert!(!folder.fails(&api, words).await.contains("hunter2"));
    }
    assert!(!folder.0.path().join("hexshard-data").exists());
}

#[tokio::test]
async fn a_pasted_character_in_the_settings_file_is_named() {
    let folder = Folder::new();
    for (file, words) in [
        ("bots = 1\nseat\u{a0}= \"5s\"", "hexshard.toml:2: column 5 has U+00A0 NO-BREAK SPACE"),
        ("admin_key = “hunter2”", "hexshard.toml:1: column 13 has U+201C LEFT DOUBLE QUOTATION MARK"),
        ("seat = \"5s\u{200b}\"", "U+200B ZERO WIDTH SPACE"),
    ] {
        folder.write("hexshard.toml", file.as_bytes());
        assert!(!folder.fails(&format!("api {ANY_PORT}"), &[words]).await.contains("hunter2"));
    }
}

#[tokio::test]
async fn new_makes_a_sound_game_named_after_its_folder_and_overwrites_nothing() {
    let folder = Folder::new();
    assert!(
        folder.succeeds("new games/tag").await.contains("hexshard serve --game games/tag --data tag-data")
    );
    assert!(folder.succeeds("check games/tag").await.starts_with("tag has no mistakes"));
    let read = |path: &str| fs::read_to_string(folder.0.path().join("games/tag").join(path)).unwrap();
    let editor: Value = serde_json::from_str(&read(".luaurc")).unwrap();
    let types = format!("{}.luau", editor["aliases"]["hexshard"].as_str().unwrap());
    assert_eq!(read(&types), hexshard_rules::API_SOURCE);

    folder.write("games/tag/game.toml", "name = 'Mine'");
    folder.fails("new games/tag", &["games/tag is not empty"]).await;
    folder.fails("new games/tag/game.toml", &["cannot make a game in"]).await;
    assert_eq!(read("game.toml"), "name = 'Mine'");
}

#[tokio::test]
async fn check_lists_a_games_mistakes_by_file_and_line() {
    let folder = Folder::new();
    folder.write("game.toml", "name = 'Mine'\nverison = 2\n\n[combat]\nreach = 9\n");
    let output = soon(folder.command("check .").output()).await.unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert_eq!(
        String::from_utf8(output.stderr).unwrap(),
        "game.toml:2: verison is not a setting; did you mean version?\n\
         game.toml:5: combat.reach must be from 0 to 4 metres, not 9\n\
         error: the game in . has 2 mistakes\n"
    );
    folder.write("game.toml", "name = 'Mine'\nversion = 2\n");
    assert!(folder.succeeds("check .").await.starts_with("Mine has no mistakes"));
}

#[tokio::test]
async fn a_drained_node_exits_and_a_namesake_ends_the_first() {
    let folder = Folder::new();
    let api = folder.start("api").await;
    let node = format!("node --url {} --name alpha", api.url);
    let mut first = folder.start(&node).await;
    let mut second = folder.start(&node).await;
    assert_eq!(first.exit_code().await, Some(1));
    assert_eq!(second.get("/healthz").await.status(), StatusCode::OK);

    api.join().await;
    assert!(folder.succeeds(&format!("drain alpha --url {}", api.url)).await.contains("alpha is empty"));
    assert_eq!(second.exit_code().await, Some(0));
    api.stop(Signal::TERM).await;
}

#[tokio::test]
async fn the_node_in_serve_stands_by_after_a_drain_only_while_another_can_host() {
    let folder = Folder::new();
    let server = folder.start("serve --join-wait 30s").await;
    let drain = format!("drain local --url {}", server.url);
    let admin_key = fs::read_to_string(folder.0.path().join("hexshard-data/admin.key")).unwrap();
    let before = server.join().await;
    folder.succeeds(&drain).await;
    server.hosts_again(admin_key.trim()).await;
    let after = server.join().await;
    assert_eq!(after["url"], before["url"]);
    assert_ne!(after["server_id"], before["server_id"]);

    let other = folder.start(&format!("node --url {} --name other", server.url)).await;
    folder.succeeds(&drain).await;
    assert_eq!(server.join().await["url"], other.url.replace("http", "ws") + "/play");
    other.stop(Signal::TERM).await;
    server.hosts_again(admin_key.trim()).await;
    assert_eq!(server.join().await["url"], before["url"]);
}

#[tokio::test]
async fn serves_own_bots_are_not_held_to_the_limits_that_everyone_else_is() {
    let folder = Folder::new();
    let server = folder.start("serve --bots 4 --logins-per-address-minute 1 --seats-per-address 1").await;
    let players = async || {
        let route = format!("/api/worlds/{}/hexes", server.world().await["id"].as_str().unwrap());
        let list: Value = server.get(&route).await.json().await.unwrap();
        list["hexes"].as_array().unwrap().iter().filter_map(|hex| hex["player_count"].as_u64()).sum::<u64>()
    };
    until(async || players().await >= 4).await;
    server.join().await;
    let guest = server.request("POST", "/api/auth/guest").json(&serde_json::json!({})).send().await.unwrap();
    assert_eq!(guest.status(), StatusCode::TOO_MANY_REQUESTS);
    server.stop(Signal::TERM).await;
}

#[tokio::test]
async fn a_backup_taken_while_serving_restores_and_passes_the_audit() {
    let folder = Folder::new();
    let server = folder.start("serve --world-name Kept").await;
    server.join().await;
    assert!(folder.succeeds("backup monday.backup").await.contains("1 world, 1 player"));
    folder.succeeds("restore monday.backup --data restored").await;
    let report: Value = serde_json::from_str(&folder.succeeds("audit --json --data restored").await).unwrap();
    assert_eq!(report["breaches"], serde_json::json!([]));
    assert_eq!(folder.start("api --data restored").await.world().await["name"], "Kept");
}

#[tokio::test]
async fn the_console_redirects_within_any_prefix_and_other_paths_are_refused_by_name() {
    let folder = Folder::new();
    let server = folder.start("api").await;
    assert_eq!(server.get("/console").await.headers()["location"], "console/");
    assert_eq!(server.get("/api/nothing").await.json::<Value>().await.unwrap()["error"], "not_found");
}

#[tokio::test]
async fn a_request_whose_head_never_ends_is_cut_off() {
    let folder = Folder::new();
    let server = folder.start("api --header-timeout 100ms").await;
    let mut stream = tokio::net::TcpStream::connect(server.url.trim_start_matches("http://")).await.unwrap();
    stream.write_all(b"GET /healthz HTTP/1.1\r\n").await.unwrap();
    let mut reply = String::new();
    let _reset_or_closed = soon(stream.read_to_string(&mut reply)).await;
    assert!(!reply.contains("200 OK"), "{reply}");
}

#[tokio::test]
async fn every_command_has_an_example_in_its_help() {
    let folder = Folder::new();
    for command in
        ["serve", "api", "node", "bots", "drain", "audit", "backup", "restore", "new", "check", "test"]
    {
        let help = folder.succeeds(&format!("{command} --help")).await;
        assert!(help.contains(&format!("Example:\n  hexshard {command} ")), "{help}");
    }
}

#[tokio::test]
async fn version_names_the_release_and_says_where_the_pages_are() {
    let said = Folder::new().succeeds("--version").await;
    assert!(said.starts_with(&format!("hexshard {}\npages: ", env!("CARGO_PKG_VERSION"))), "{said}");
}

#[tokio::test]
async fn completions_know_the_commands_and_their_settings() {
    let folder = Folder::new();
    for shell in ["bash", "zsh", "fish"] {
        let script = folder.succeeds(&format!("completions {shell}")).await;
        assert!(["conformance", "rotate", "idle-after"].iter().all(|word| script.contains(word)), "{shell}");
    }
}

#[tokio::test]
async fn a_release_is_packed_only_from_a_binary_that_has_its_pages() {
    let folder = Folder::new();
    let (binary, out) = (folder.0.path().join("stand-in"), folder.0.path().join("out"));
    let release = async |pages: &str| {
        folder.write("stand-in", format!("#!/bin/sh\necho hexshard 1.2.3; echo pages: {pages}\n"));
        fs::set_permissions(&binary, fs::Permissions::from_mode(0o755)).unwrap();
        let mut command = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../../scripts/release"));
        soon(command.arg(&out).env("HEXSHARD_BIN", &binary).kill_on_drop(true).output()).await.unwrap()
    };
    let refused = release("missing").await;
    assert!(!refused.status.success() && !out.exists());
    assert!(String::from_utf8_lossy(&refused.stderr).contains("Node.js"));

    let archive = String::from_utf8(release("built in").await.stdout).unwrap();
    let listed = soon(Command::new("tar").args(["-tzf", archive.trim()]).output()).await.unwrap();
    let listed = String::from_utf8(listed.stdout).unwrap();
    for file in ["/hexshard", "/LICENSE", "/README.md", "/completions/hexshard.bash"] {
        assert!(
            listed.lines().any(|line| line.starts_with("hexshard-1.2.3-") && line.ends_with(file)),
            "{listed}"
        );
    }
}

//! Sockets that never log in, bodies that never end, guessed passwords and a full disk.

use std::fs;

use futures_util::future::join_all;
use hexshard_client::Account;
use hexshard_testbed::{eventually, in_time, until};
use reqwest::Method;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use super::*;

impl Capped {
    async fn open_many(&self, count: usize, sent: &str) -> Vec<TcpStream> {
        let mut sockets = Vec::new();
        for _ in 0..count {
            let mut socket =
                TcpStream::connect(self.cluster.url.trim_start_matches("http://")).await.unwrap();
            socket.write_all(sent.as_bytes()).await.unwrap();
            sockets.push(socket);
        }
        sockets
    }
}

/// Waits for the server to close them all, and counts those that it told this.
async fn told(sockets: Vec<TcpStream>, words: &str) -> usize {
    let last_words = async |mut socket: TcpStream| {
        let mut heard = Vec::new();
        let _ = socket.read_to_end(&mut heard).await;
        String::from_utf8_lossy(&heard).contains(words)
    };
    let heard = in_time("sockets to be closed", join_all(sockets.into_iter().map(last_words))).await;
    heard.into_iter().filter(|&heard| heard).count()
}

#[tokio::test]
async fn thousands_of_silent_sockets_and_slow_requests_are_shut_while_players_play_and_join() {
    let maximum = getrlimit(Resource::Nofile).maximum;
    setrlimit(Resource::Nofile, Rlimit { current: maximum, maximum }).unwrap();
    let scene = Capped::start(setup().with("hello_timeout", "20s")).await;
    let upgrade = "GET /play HTTP/1.1\r\nhost: x\r\nconnection: upgrade\r\nupgrade: websocket\r\n\
        sec-websocket-version: 13\r\nsec-websocket-key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n";
    let half_a_body = "POST /api/auth/guest HTTP/1.1\r\nhost: x\r\ncontent-length: 1000000\r\n\r\n{\"name\"";
    let bodies = scene.open_many(500, half_a_body).await;
    let heads = scene.open_many(500, "GET /api/worlds HT").await;
    let strangers = scene.open_many(5000, upgrade).await;

    scene.ann_has_played_on().await;
    scene.cluster.player("Bob", scene.world).await.is_playing().await;
    assert_eq!(told(strangers, "no Hello came").await, 5000);
    assert_eq!(told(bodies, "a body must arrive within").await, 500);
    assert_eq!(told(heads, "200 OK").await, 0);
    scene.ann_has_played_on().await;
}

#[tokio::test]
async fn of_two_hundred_guesses_at_a_password_thirteen_are_tried() {
    let scene = Capped::start(setup().with("rate_limits", "on")).await;
    let api = &scene.cluster.api;
    let bob = Account::register(api, "Bob", PASSWORD).await.unwrap();
    let guesses =
        join_all((0..200).map(async |n| refusal(Account::log_in(api, "Bob", &format!("guess {n}")).await)));
    let (codes, ()) = tokio::join!(guesses, scene.ann_has_played_on());
    let count = |wanted| codes.iter().filter(|&&code| code == wanted).count();
    assert_eq!([count(Code::Unauthorized), count(Code::RateLimited)], [13, 187]);
    Player::join(&bob, scene.world).await.is_playing().await;
}

#[tokio::test]
async fn on_a_full_disk_players_play_on_and_their_edits_wait_for_room() {
    let mount = "mkdir data && mount -t tmpfs -o size=48m tmpfs data && exec \"$0\" \"$@\"";
    let launcher = ["unshare", "--map-root-user", "--mount", "sh", "-c", mount];
    let is_allowed =
        std::process::Command::new("unshare").args(["-rm", "true"]).status().is_ok_and(|it| it.success());
    if !is_allowed && std::env::var_os("CI").is_none() {
        return eprintln!("skipped: a small disk needs a user namespace, which this machine does not allow");
    }
    let (cluster, world) = one_process(setup().embedded().through(launcher.map(String::from).into())).await;
    let ann = cluster.player("Ann", world).await;
    let readiness = async || cluster.admin.request(Method::GET, "/readyz").send().await.unwrap().status();
    assert_eq!(readiness().await, 200);

    let filler = format!("/proc/{}/cwd/data/filler", cluster.control.id());
    assert_eq!(fs::write(&filler, vec![1; 48 << 20]).unwrap_err().kind(), std::io::ErrorKind::StorageFull);
    let failure =
        eventually("a write to fail", async || Account::guest(&cluster.api, None).await.err()).await;
    assert!(failure.is_transient() && failure.to_string().contains("disk"), "{failure}");
    assert_eq!(readiness().await, 503);
    let cell = ann.cell(0, 0, 2);
    let placing = ann.place(cell, Block::GOLD);
    ann.walk_for(WEST, 5).await;
    accepted(ann.say("still here")).await;

    fs::remove_file(filler).unwrap();
    accepted(placing).await;
    ann.sees_block(cell, Block::GOLD).await;
    until("control to be ready", async || readiness().await == 200).await;
    assert_eq!((cluster.admin.stored(ann.id(), Block::GOLD).await, ann.reconnections()), (STARTER - 1, 0));
}

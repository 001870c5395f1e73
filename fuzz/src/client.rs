//! What a server sends, read by a session that has been welcomed.

use std::sync::LazyLock;
use std::time::Duration;

use hexshard_client::{Action, Config, Session, SocketId};
use hexshard_protocol::WorldId;
use serde_json::json;

use crate::golden;

/// Parts an input into frames. They are read as datagrams too.
const BETWEEN_FRAMES: u8 = 0xfe;

/// Close, Welcome, Tick, You, and the other kinds.
static GOLDEN: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| golden::bytes("wire-v1.json", "/server", "frame"));

fn welcomed() -> (Session, SocketId) {
    let now = Duration::ZERO;
    let mut session = Session::new(now, Config::new(WorldId(1)), 1);
    let Some(Action::Join { call, .. }) = session.poll_action() else {
        panic!("a session starts by joining")
    };
    let join = json!({
        "server_host": "", "server_port": 1, "visit_token": "", "server_id": "s1", "zone_id": "w1_-2_1", "url": "",
    });
    session.handle_join(now, call, Ok(serde_json::from_value(join).unwrap()));
    let Some(Action::Open { socket, .. }) = session.poll_action() else { panic!("a seat opens a socket") };
    session.handle_frame(now, socket, &GOLDEN[1..4].concat());
    (session, socket)
}

fn play(frames: &[&[u8]], give: fn(&mut Session, Duration, SocketId, &[u8])) -> bool {
    let ((mut session, socket), mut now) = (welcomed(), Duration::ZERO);
    for frame in frames {
        give(&mut session, now, socket, frame);
        now += Duration::from_millis(120);
        session.handle_time(now);
        let _ = (session.entities(now).collect::<Vec<_>>(), session.me(now), session.shown_position(now));
    }
    session.stats().decode_errors == 0
}

pub(crate) fn run(input: &[u8]) -> bool {
    let frames: Vec<_> = input.split(|&byte| byte == BETWEEN_FRAMES).collect();
    play(&frames, Session::handle_datagram);
    play(&frames, Session::handle_frame) | play(&[input], Session::handle_frame)
}

pub(crate) fn seeds() -> Vec<Vec<u8>> {
    let pages = golden::bytes("wire-v1.json", "/pages", "frame");
    let mut seeds: Vec<_> = GOLDEN.iter().map(|frame| [&GOLDEN[2][..], frame].concat()).collect();
    seeds.push(pages.join(&BETWEEN_FRAMES));
    // Some golden messages are about pages that a new session lacks.
    seeds.retain(|seed| run(seed));
    seeds
}

//! The game's way from control to the zones, and its faults' way back.

use std::sync::{Arc, Barrier};

use hexshard_protocol::Code;
use hexshard_zone::{HookError, HookResult, Rules, Scene};
use parking_lot::Mutex;
use serde_json::{Value, json};

use super::harness::{BUNDLE, Control, HEARTBEAT, Running, until};
use super::life::{order_a_start, start_a_real_zone};
use crate::RustGame;

const REPORT: &str = "/api/zones/servers/report";

/// Fails on waking, with the text of the script that it stands in for.
struct Complainer(String);

impl Rules for Complainer {
    fn wake(&mut self, _: &mut dyn Scene) -> HookResult {
        Err(HookError::fail(&self.0))
    }
}

/// `before` runs whenever rules are made, and is given the script.
async fn complaining(control: &Control, before: impl Fn(&str) + Send + Sync + 'static) -> Running {
    let game = RustGame::new(move |bundle| {
        let script = &bundle.scripts["scripts/main.luau"];
        before(script);
        Box::new(Complainer(script.clone()))
    });
    Running::with(control, |settings| settings.rust_game = Some(game)).await
}

async fn complaint(control: &Control, message: &str) -> Value {
    let find = || control.heard(REPORT).into_iter().find(|report| report["message"] == message);
    until(message, || find().is_some()).await;
    find().unwrap()
}

#[tokio::test]
async fn a_rust_game_runs_in_place_of_the_scripts_and_is_made_afresh_for_each_revision() {
    let control = Control::start();
    control.publish_game(4, "first");
    let _node = complaining(&control, |_| {}).await;
    start_a_real_zone(&control).await;
    let fault = json!({
        "zone_id": "w1_1_0", "revision": 4, "count": 1, "hook": "wake", "file": "", "line": 0, "message": "first",
    });
    assert_eq!(complaint(&control, "first").await, fault);
    control.publish_game(5, "second");
    assert_eq!(complaint(&control, "second").await["revision"], 5);
}

#[tokio::test]
async fn a_zone_that_starts_during_a_reload_gets_the_new_rules() {
    let control = Control::start();
    control.publish_game(1, "old");
    let (made, release) = (Arc::new(Mutex::new(Vec::new())), Arc::new(Barrier::new(2)));
    let (noted, held) = (made.clone(), release.clone());
    let before = move |script: &str| {
        noted.lock().push(script.to_owned());
        // The first call only tries the revision. The second is for the zone.
        if *noted.lock() == ["old"; 2] {
            held.wait();
        }
    };
    let _node = complaining(&control, before).await;
    let reload = async {
        until("the zone's rules are being made", || made.lock().len() == 2).await;
        control.publish_game(2, "new");
        until("the new revision has been tried", || made.lock().len() == 3).await;
        control.hears(HEARTBEAT, control.heard(HEARTBEAT).len() + 2).await;
        release.wait();
    };
    tokio::join!(start_a_real_zone(&control), reload);
    assert_eq!(complaint(&control, "new").await["revision"], 2);
}

#[tokio::test]
async fn a_revision_that_will_not_load_is_reported_and_new_zones_get_the_last_good_one() {
    for (broken, line) in [("\nlocal = 1", 2), ("\n\nerror('not today')", 3)] {
        let control = Control::start();
        let _node = Running::start(&control).await;
        control.hears(BUNDLE, 1).await;
        control.publish_game(2, broken);
        let report = control.hears(REPORT, 1).await;
        let told = ["zone_id", "revision", "hook", "file", "line"].map(|field| report[field].clone());
        assert_eq!(json!(told), json!([null, 2, "load", "scripts/main.luau", line]));
        start_a_real_zone(&control).await;
    }
}

#[tokio::test]
async fn no_zone_starts_before_the_node_has_the_game() {
    let control = Control::start();
    control.refuse(BUNDLE, Code::Unavailable);
    let _node = Running::start(&control).await;
    order_a_start(&control).await;
    control.hears(BUNDLE, 2).await;
    assert_eq!(control.heard("/api/zones/servers/register"), [Value::Null; 0]);
    control.publish_game(2, "");
    // Control repeats its order in every heartbeat.
    control.answer(HEARTBEAT, json!({"start": ["w1_1_0"], "gone": [], "drain": false, "game_revision": 2}));
    control.hears("/api/zones/servers/register", 1).await;
}

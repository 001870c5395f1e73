//! Holds the link to `fixtures/link-v1.json`. Envelopes embed bodies of the HTTP API, where a new field is
//! harmless, and here it moves every byte after it.

use hexshard_zone::Envelope;
use serde_json::{Value, json};

use super::VERSION;
use super::batch::{append, split_first};

fn messages() -> Vec<Value> {
    let body =
        json!({ "position": [1000, 32_000, -3000], "velocity": [1, -2, 3], "yaw": 16_384, "grounded": true });
    let character = json!({
        "version": 2, "faction": 1, "properties": { "16": { "number": 5 } }, "ride": { "vehicle": 9, "seat": 1 },
    });
    let inventory = json!({ "version": 4, "items": { "9": 200 } });
    let ask = json!({ "player_id": "p7", "epoch": 31, "session": 77, "id": 5 });
    let deed = |work: Value| json!({ "Deed": { "deed": { "ask": ask, "again": true, "over_rate": false, "work": work }, "attempt": 2 } });
    let ghost = json!({
        "entity": 14, "epoch": 31, "pose": { "x": 100, "y": 3200, "z": -300, "yaw": 64 }, "is_new": true,
        "description": { "entity": 14, "kind": 0, "parent": 9, "properties": [[0, { "text": "Ada" }]] },
    });
    let state = json!({
        "zone_id": "w1_1_0", "body": body, "health": 80, "group": 3, "game": { "rank": 2 },
        "home": { "zone_id": "w1_0_0", "body": body }, "character": character,
    });
    let player = json!({
        "player_id": "p7", "epoch": 32, "name": "Ada", "muted": false, "state": state, "inventory": inventory,
        "rights": { "is_owner": false, "can_build": true, "can_moderate": false },
        "mail": [{ "id": "m3", "to": { "player": "p7" }, "mail": { "mute": { "muted": true } } }],
    });
    let progress = json!({
        "session": 77, "last_input": 301, "last_passing_request": 4, "unkeyed": { "highest": 4, "bits": 5 },
        "credit_us": 50_000, "swing_cooldown_ticks": 2, "warps": 1,
    });
    let thing = json!({
        "id": 9, "kind": 2, "crossings": 1, "body": body, "health": 40, "owner": "p7", "cargo": { "200": 6 },
        "goal": { "position": [0, 32_000, 0], "speed_mm_s": 4000 }, "character": character, "game": { "fuel": 2 },
    });
    let refusal = json!({ "error": "cell_occupied", "message": "there is a block there already" });
    vec![
        json!({ "Start": [{ "chunk": [1, 0, -1], "version": 3, "edits": [1, 2, 3] }] }),
        json!("Restart"),
        json!("Stop"),
        json!({ "Ghosts": { "watching": true, "ghosts": [ghost] } }),
        json!({ "Left": { "entity": 14, "epoch": 31 } }),
        json!({ "Edits": [{ "chunk": [1, 0, -1], "version": 4, "cells": [[[33, 2, -3], 9]] }] }),
        json!({ "Show": { "at": [1000, 32_000, -3000], "near_only": true, "frame": [1, 17] } }),
        json!({ "Strike": { "attacker": 14, "from": [1000, 32_000, -3000], "yaw": 16_384, "target": 16 } }),
        deed(json!({ "Build": { "cell": [33, 2, -3], "block": 9 } })),
        deed(json!({ "Give": { "to": "p8", "item": 9, "count": 3 } })),
        json!({ "Verdict": { "ask": ask, "attempt": 2, "refusal": refusal, "inventory": inventory } }),
        json!({ "Arrive": { "player": player, "progress": progress } }),
        json!({ "Thing": ["m4", thing] }),
    ]
}

/// Kinds that the version's first nodes do not know, and skip.
fn added_messages() -> Vec<Value> {
    let (from, at) = ([1000, 33_620, -3000], [41_000, 33_000, -3000]);
    let attacker = json!({
        "id": 14, "kind": 0, "name": "Ada", "position": from, "health": 80, "faction": 1, "owner": "p7", "vehicle": 9,
    });
    let hit = json!({
        "attacker": 14, "victim": 16, "cause": { "Weapon": 300 }, "from": from, "at": at, "damage": 40, "knockback_mm_s": 5000,
    });
    let injury =
        |injury: Value| json!({ "Injury": { "injury": injury, "attacker": attacker, "tries_left": 59 } });
    let relayed = json!([
        injury(json!({ "Hit": hit })),
        injury(json!({ "Hurt": { "victim": 16, "amount": -5 } })),
        { "Projectile": {
            "id": 70_000, "kind": 1, "position": at, "velocity_mm_s": [20_000, -300, 0], "age_ticks": 40, "attacker": attacker,
        } },
        { "Explosion": { "projectile": 1, "at": at, "attacker": null, "judged": [16], "is_passed_on": true, "hexes_left": [{ "q": 1, "r": -1 }] } },
        { "BlockDamage": { "cell": [33, 2, -3], "damage": 40, "attacker": attacker } },
    ]);
    let ask = json!({ "player_id": "p7", "epoch": 31, "session": 77, "id": 5 });
    let deed = |work: Value| json!({ "Deed": { "deed": { "ask": ask, "again": false, "over_rate": false, "work": work }, "attempt": 0 } });
    vec![
        json!({ "InCombat": { "player": { "player_id": "p7", "epoch": 32 }, "left_ms": 9000 } }),
        json!({ "Relay": { "oldest": 3, "first": 4, "items": relayed } }),
        json!({ "RelayTaken": { "next": 9 } }),
        deed(json!({ "Dig": { "cell": [33, 2, -3], "block": 121 } })),
        deed(json!({ "Open": { "cell": [33, 2, -3], "open": true } })),
    ]
}

fn envelope(message: &Value) -> serde_json::Result<Envelope> {
    let from = json!({ "server_id": "s1", "epoch": 30, "zone_id": "w1_0_0", "link_url": "ws://127.0.0.1:7701/border" });
    serde_json::from_value(json!({ "to": "s2", "from": from, "number": 300, "message": message }))
}

#[test]
fn envelopes_keep_their_golden_bytes() {
    hold_to(&format!("link-v{VERSION}.json"), &messages());
    hold_to(&format!("link-v{VERSION}-added.json"), &added_messages());
}

fn hold_to(file: &str, messages: &[Value]) {
    let line = |message: &Value| {
        let bytes = append(&envelope(message).unwrap(), Vec::new());
        let (read, rest) = split_first(&bytes).unwrap();
        assert_eq!((append(&read.unwrap(), Vec::new()), rest.len()), (bytes.clone(), 0));
        let hex: String = bytes.iter().map(|byte| format!("{byte:02x}")).collect();
        format!("  {}", json!({ "bytes": hex, "message": message }))
    };
    let text = format!("[\n{}\n]\n", Vec::from_iter(messages.iter().map(line)).join(",\n"));
    let path = format!("{}/../../fixtures/{file}", env!("CARGO_MANIFEST_DIR"));
    if std::env::var_os("UPDATE_FIXTURES").is_some() {
        std::fs::write(&path, &text).unwrap();
    }
    let parsed = |text: &str| serde_json::from_str::<Value>(text).unwrap();
    let stored = std::fs::read_to_string(&path).expect("a new version needs a run with UPDATE_FIXTURES=1");
    assert_eq!(parsed(&stored), parsed(&text), "the link has changed, so it needs a new version");
}

#[test]
fn every_kind_of_message_has_a_golden_envelope() {
    // Serde's complaint lists the kinds, each in backticks.
    let complaint = envelope(&json!("Unheard")).unwrap_err().to_string();
    let kinds = Vec::from_iter(complaint.split('`').skip(3).step_by(2));
    assert!(kinds.contains(&"Start"), "{complaint}");
    let golden = [messages(), added_messages()].concat();
    for kind in kinds {
        assert!(golden.iter().any(|message| *message == kind || message.get(kind).is_some()), "{kind}");
    }
}

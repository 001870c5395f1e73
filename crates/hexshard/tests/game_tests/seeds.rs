//! Random play finds what copies items or breaks a game's invariants, and its seed replays that.

use crate::studio::{PRELUDE, Printed, Studio};

#[test]
fn a_copying_bug_that_is_planted_in_frontier_is_found_and_replayed() {
    const SEARCH: &str = "test game owned --seeds 4 --seconds 30";
    let studio = Studio::with_copy_of("games/frontier");
    studio.exits(0, SEARCH).has(&["seed 4: ", " 0 failed"]);

    let (script, sound) =
        (studio.read("scripts/facilities.luau"), "factory:move(\"supplies\", supplies, player)");
    let line = 1 + script.lines().position(|line| line.contains(sound)).unwrap();
    studio.write("scripts/facilities.luau", script.replace(sound, "player:give(\"supplies\", supplies)"));
    let found = studio.exits(1, SEARCH);
    found.has(&[
        "FAILED seed",
        &format!("scripts/facilities.luau:{line}: on.interact made "),
        "supplies from nothing",
    ]);

    let replay = found.0.lines().find_map(|line| line.trim().strip_prefix("replay: hexshard ")).unwrap();
    // The last lines of the log, and the failure.
    let story = found.0.split_once("FAILED seed").unwrap().1.split_once('\n').unwrap().1;
    studio.exits(1, replay).has(&["FAILED seed", story.split_once("replay: ").unwrap().0]);
}

/// A game with the command `/go`, and tests that begin with one player who has 3 credits.
fn with_command(script: &str) -> Studio {
    let studio = Studio::with(&format!("local on = hexshard.on\n{script}"), "");
    studio.write("game.toml", studio.read("game.toml") + "[commands.go]\nlabel = 'Go'\n");
    studio
}

fn play(studio: &Studio, declarations: &str, code: i32) -> Printed {
    let setup = "test.setup('one', function() test.world() test.player('Ann', { credits = 3 }) end)
        test.action('go', function(player) player:command('go') end)";
    studio.write("tests/coin.luau", format!("{PRELUDE}{declarations}\n{setup}"));
    studio.exits(code, "test game --seed 1 --seconds 5")
}

#[test]
fn what_a_script_makes_needs_a_source_that_allows_it() {
    let studio =
        with_command("function on.message(player) player:take('brick', 1) player:give('gold', 4) end");
    play(&studio, "", 1).has(&[
        "scripts/main.luau:3: on.message made 4 gold",
        "test.source(\"gold\", { hook = \"message\" })",
    ]);
    play(&studio, "test.source('gold', { hook = 'timer' }) test.source('gold', { most = 3 })", 1)
        .has(&["one is for on.timer; one allows at most 3"]);
    play(&studio, "test.source('gold', { costs = { brick = 0.5 } })", 1)
        .has(&["one costs 2 brick, and the hook used up 1"]);
    play(&studio, "test.source('gold', { script = 'main', costs = { brick = 0.25 } })", 0);
}

#[test]
fn what_is_bought_needs_its_charge_granted_and_a_payment_needs_a_source() {
    let shop = |result: &str| {
        with_command(&format!(
            "function on.message(player)
                player:set('orders', (player:get('orders') or 0) + 1)
                player:charge(`order/{{player:get('orders')}}`, 2)
            end
            function on.result(result) {result} end"
        ))
    };
    let source = "test.source('gold', { costs = { credits = 2 } })";
    play(&shop("if result.ok then result.player:give('gold', 1) end"), source, 0);
    play(&shop("result.player:give('gold', 1)"), source, 1)
        .has(&["one costs 2 credits, and the hook used up 0"]);
    let bounty = with_command("function on.message(player) hexshard.world.pay('bounty', player.id, 50) end");
    play(&bounty, "", 1).has(&["on.message made 50 credits from nothing"]);
}

#[test]
fn a_broken_invariant_names_itself_and_its_line() {
    let studio =
        with_command("function on.message(player) player:set('steps', (player:get('steps') or 0) + 1) end");
    let invariant = "test.invariant('few steps', function() assert((test.players()[1]:get('steps') or 0) < 3, 'too many') end)";
    play(&studio, invariant, 1).has(&[
        "tests/coin.luau:2: the invariant \"few steps\" is broken: too many",
        "replay: hexshard test game --seed 1 --seconds 5",
    ]);
}

#[test]
fn seeds_that_pass_say_what_they_never_reached() {
    let idle = "test.source('gold')";
    let shut = with_command("function on.message() hexshard.refuse('the shop is shut') end");
    play(&shut, idle, 0).has(&[
        "missed /go was never accepted: the shop is shut",
        "missed source 1 of gold was never used",
        "missed the action \"go\" never finished: Ann's /go was refused",
    ]);
    let open = with_command("function on.message(player) player:give('gold', 1) end");
    let Printed(printed) = play(&open, "test.source('gold')", 0);
    assert!(!printed.contains("missed"), "{printed}");
    open.write("tests/one.luau", format!("{PRELUDE}test.case('nothing', function() end)"));
    open.exits(0, "test game").has(&["the invariants and sources were not checked"]);
}

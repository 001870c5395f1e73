//! What a failure prints, and tests that are wrong or never end.

use crate::studio::{PRELUDE, Printed, Studio};

#[test]
fn a_failure_has_its_file_line_and_values_and_the_other_tests_run() {
    let studio = Studio::with(
        "",
        r#"local checks = require("./more/checks")
        test.case("counts <&> \"all\"", function()
            checks.has_planks(test.player("Ann"), 3)
        end)
        test.case("passes", function() end)
        test.case("is refused", function()
            test.player("Ann"):build({ x = 0, z = 0 }, "brick")
        end)
        test.case("is not refused", function()
            test.refused(function() test.player("Ann"):say("hi") end)
        end)
        test.case("misspells", function()
            test.player("Ann"):cuont("planks")
        end)
        test.case("names no item", function()
            pcall(function() test.player("Ann"):count("plank") end)
        end)
        test.case("plans a crash that never comes", function()
            test.crash("after_commit")
        end)"#,
    );
    let helper = "return { has_planks = function(player, count)
        test.equal(player:items(), { brick = 200, planks = count })
    end }";
    studio.write("tests/more/checks.luau", format!("{PRELUDE}{helper}"));
    studio.exits(1, "test game --junit game/results.xml").has(&[
        "FAILED counts",
        "tests/more/checks.luau:3: expected 3 at .planks, and got 200",
        "got:      { brick = 200, planks = 200 }",
        "from tests/coin.luau:4",
        "ok     passes",
        "tests/coin.luau:8: Ann's building of brick at 0,32,0 was refused (too_far)",
        "tests/coin.luau:11: expected a refusal, and it was accepted",
        "tests/coin.luau:14: a player has no `cuont`: did you mean count?",
        "tests/coin.luau:17: the game has no item named \"plank\": did you mean planks?",
        "tests/coin.luau:19: the test has ended, and the commit at which it planned a crash never came",
        "1 passed and 6 failed",
    ]);
    Printed(studio.read("results.xml")).has(&[
        r#"<testsuites name="game" tests="7" failures="6""#,
        r#"<testsuite name="tests/coin.luau" tests="7" failures="6""#,
        r#"<testcase name="counts &lt;&amp;&gt; &quot;all&quot;" classname="tests/coin.luau""#,
        r#"<failure message="expected 3 at .planks, and got 200" type="failure">tests/more/checks.luau:3: "#,
        r#"<testcase name="passes""#,
        "</testsuites>",
    ]);
    studio.exits(0, "test game PASSES").has(&["1 passed and 0 failed"]);
    studio.exits(1, "test game nothing").has(&["none of the 7 tests has \"nothing\""]);
}

#[test]
fn a_scripts_own_fault_fails_the_test_even_if_it_expects_a_refusal() {
    let studio = Studio::with(
        r#"function hexshard.on.message(player, name)
            print("asked for", name)
            if name == "spin" then
                while true do end
            end
            player:give("planks", player:get("nothing") + 1)
        end"#,
        r#"test.case("throws", function()
            test.refused(function() test.player("Ann"):send("throw") end)
        end)
        test.case("spins", function()
            test.player("Ann"):send("spin")
        end)"#,
    );
    studio.exits(1, "test game").has(&[
        "scripts/main.luau:3 prints in hex 0,0: asked for throw",
        "scripts/main.luau:7: attempt to perform arithmetic (add) on nil and number (in on.message)",
        "during tests/coin.luau:3",
        "scripts/main.luau:5: the script ran for over 20ms",
        "during tests/coin.luau:6",
    ]);
}

#[test]
fn a_test_that_never_ends_is_ended() {
    let studio = Studio::with(
        "",
        r#"test.case("loops", function()
            while true do pcall(test.now) end
        end)
        test.case("waits for ever", function()
            test.limit(20)
            test.player("Ann")
            while true do pcall(test.wait, 1) end
        end)
        test.case("waits too long at once", function()
            test.player("Ann")
            test.wait(86400)
        end)
        test.case("waits in vain", function()
            test.wait_until(function() return false end, 5)
        end)
        test.case("recurses", function()
            local function again() return 1 + again() end
            again()
        end)
        test.case("hoards", function()
            local hoard = {}
            while true do table.insert(hoard, buffer.create(1e8)) end
        end)
        test.case("still runs", function() end)"#,
    );
    studio.exits(1, "test game").has(&[
        "tests/coin.luau:3: the test runs on and on while no game time passes",
        "tests/coin.luau:8: the test needs over 20 s of game time",
        "tests/coin.luau:12: the test needs over 7200 s of game time",
        "tests/coin.luau:15: waited 5 s of game time, and it is still not so",
        "tests/coin.luau:18: stack overflow",
        "not enough memory",
        "ok     still runs",
    ]);
}

#[test]
fn tests_that_cannot_load_and_a_game_with_none_fail() {
    let studio = Studio::with("", "test.case(\"open\", function()");
    studio.write("tests/old.lua", "");
    studio.exits(1, "test game").has(&[
        "tests/coin.luau:2: Expected 'end'",
        "tests/old.lua: would never run",
        "2 mistakes",
    ]);

    std::fs::remove_file(studio.path("tests/old.lua")).unwrap();
    studio.write("tests/coin.luau", format!("{PRELUDE}test.player(\"Ann\")"));
    studio.write("tests/source.luau", format!("{PRELUDE}test.source(\"brick\", {{ hook = \"timr\" }})"));
    studio.exits(1, "test game").has(&[
        "tests/coin.luau:2: `player` works only inside a case",
        "tests/source.luau:2: there is no hook \"timr\": did you mean timer?",
    ]);

    std::fs::remove_dir_all(studio.path("tests")).unwrap();
    studio.exits(1, "test game").has(&["game has no tests"]);
}

#[test]
fn a_case_that_compares_nothing_fails_and_tests_that_do_not_load_still_leave_a_report() {
    let cases = "test.case('a', function() test.equal(nil) end) test.case('b', function() return 1 == 2 end)";
    let studio = Studio::with("", cases);
    studio.exits(1, "test game").has(&[
        "`equal` needs two values",
        "the case returned false",
        "0 passed and 2 failed",
    ]);
    studio.write("tests/coin.luau", "local = 1");
    studio.exits(1, "test game --junit game/results.xml");
    Printed(studio.read("results.xml")).has(&[
        r#"tests="1" failures="1""#,
        "tests/coin.luau:1",
        "</testsuites>",
    ]);
}

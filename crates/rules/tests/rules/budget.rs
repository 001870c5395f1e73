//! Nothing that a script calls keeps its thread past the budget. Left alone, most of these calls take minutes.

use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use hexshard_protocol::api::{GameBundle, ScriptFault};
use hexshard_rules::{Budget, Program};
use hexshard_zone::Subject;
use serde_json::{Value as Json, json};

/// Unoptimised, Luau needs ten times this to set up the largest inputs.
const TIME: Duration = Duration::from_millis(200);
/// For hooks that must finish.
const AMPLE: Duration = Duration::from_secs(10);
/// Makes a hook that is never stopped fail its test.
const HUNG: Duration = Duration::from_secs(30);

/// Runs `setup` as the scripts load, on line 1, and `body` as a hook, from line 3.
fn run(time: Duration, setup: &str, body: &str) -> Result<Json, ScriptFault> {
    let setup = setup.replace('\n', " ");
    let main = format!("{setup}\nrequire('@hexshard').on.migrate = function()\n{body}\nend");
    let bundle = GameBundle { scripts: [("scripts/main.luau".into(), main)].into(), ..GameBundle::default() };
    let mut budget = Budget::default();
    budget.time = time;
    let (sender, outcome) = mpsc::channel();
    thread::spawn(move || {
        let mut rules = Program::compile(&bundle, budget).and_then(|program| program.start(budget)).unwrap();
        sender.send(rules.migrate(Subject::Player, Json::Null, 1))
    });
    outcome.recv_timeout(HUNG).expect("the hook ends")
}

#[track_caller]
fn assert_stopped(setup: &str, call: &str) {
    let fault = run(TIME, setup, &format!("{call}\nreturn true")).expect_err(call);
    assert!(fault.message.starts_with("the script ran for over 200ms"), "{call}: {fault:?}");
    assert_eq!((fault.file.as_str(), fault.line), ("scripts/main.luau", 3), "{call}");
}

/// Long to parse, though it is only 1.
const NUMERAL: &str = "local numeral = string.rep('0', 4e6) .. '1'";
/// Built-in functions take as long to search it as if it were full.
const HOLLOW: &str = "local hollow = table.create(1e6)";

#[test]
fn moving_a_vast_range_is_stopped() {
    assert_stopped("", "table.move({}, 1, 2e9, 2)");
    assert_stopped("", "table.move({}, '1', '2e9', -5, {})");
}

#[test]
fn a_move_that_rehashes_a_long_list_at_every_step_is_stopped() {
    assert_stopped("local list = table.create(5e5, 0) list.name = 1", "table.move({}, 1, 9e5, 1e7, list)");
}

#[test]
fn a_plain_search_takes_linear_time() {
    let setup = "local part = string.rep('a', 4e6) .. 'b' local text = string.rep('a', 2e6) .. part";
    let body = "return { text:find(part), (string.find(text, part, 2, true)) }";
    assert_eq!(run(AMPLE, setup, body).unwrap(), json!([2_000_001, 2_000_001]));
}

#[test]
fn splitting_at_a_long_separator_takes_linear_time() {
    let setup = "local part = string.rep('a', 3e6) .. 'b' local text = string.rep('a', 3e6) .. part .. 'end'";
    let body = "local pieces = text:split(part) return { #pieces, #pieces[1], pieces[2] }";
    assert_eq!(run(AMPLE, setup, body).unwrap(), json!([2, 3_000_000, "end"]));
}

#[test]
fn a_pattern_that_repeats_a_long_set_is_stopped() {
    let setup = "local text, set = string.rep('a', 1e6), '[' .. string.rep('b', 1e5) .. 'a]'";
    for call in [
        "text:find(set .. '*')",
        "text:match('%b[]?' .. set .. '+$', 1) text:match('(' .. set .. '+)')",
        "for _ in text:gmatch('%[?' .. set .. '+') do end",
        "text:gsub('%f[a]' .. set .. '*', '')",
    ] {
        assert_stopped(setup, call);
    }
}

#[test]
fn sorting_long_strings_is_stopped() {
    let setup = "local long = string.rep('a', 4e6) local list = table.create(5e4, long .. 'b')
        table.move(table.create(5e4, long .. 'c'), 1, 5e4, #list + 1, list)";
    assert_stopped(setup, "table.sort(list)");
}

#[test]
fn a_built_in_function_as_a_comparator_is_stopped() {
    assert_stopped(
        &format!("{HOLLOW} local list = table.create(1e5, hollow)"),
        "table.sort(list, table.clear)",
    );
}

#[test]
fn a_built_in_function_as_a_callback_is_stopped() {
    let setup = "local list = table.create(1e5, string.rep('0', 4e6) .. '99')";
    assert_stopped(setup, "table.foreach(list, string.byte)");
    assert_stopped(setup, "table.foreachi(list, string.byte)");
}

#[test]
fn a_built_in_function_as_a_metamethod_is_stopped() {
    let setup = format!(
        "{HOLLOW} local meta = {{ __eq = table.clear, __lt = table.clear, __tostring = table.maxn, __metatable = {{}} }}
        local list = table.create(1e5, setmetatable(hollow, meta))"
    );
    assert_stopped(&setup, "table.sort(list)");
    assert_stopped(&setup, "string.format(string.rep('%*', #list), table.unpack(list))");
    assert_stopped(
        &format!("{setup} local list = table.create(1e5, setmetatable({{}}, meta))"),
        "table.find(list, hollow)",
    );
}

#[test]
fn parsing_a_long_numeral_for_each_of_many_arguments_is_stopped() {
    let setup = format!("{NUMERAL} local list = table.create(1e5, numeral)");
    for function in [
        "math.max",
        "math.min",
        "bit32.band",
        "bit32.bor",
        "bit32.bxor",
        "bit32.btest",
        "string.char",
        "utf8.char",
    ] {
        assert_stopped(&setup, &format!("{function}(table.unpack(list))"));
    }
    assert_stopped(&setup, "string.format(string.rep('%d', #list), table.unpack(list))");
    assert_stopped(&setup, "string.pack(string.rep('b', #list), table.unpack(list))");
}

#[test]
fn a_row_of_calls_that_luau_would_inline_is_stopped() {
    assert_stopped(NUMERAL, &"_ = tonumber(numeral) ".repeat(20_000));
}

#[test]
fn a_hook_that_ends_after_its_time_has_overrun() {
    // Operators alone, so that the first look at the clock comes as the hook returns.
    let body = format!("{} return true", "_ = numeral + 1 ".repeat(20));
    let fault =
        run(Duration::from_millis(5), "local numeral = string.rep('0', 1e6) .. '1'", &body).unwrap_err();
    assert!(fault.message.starts_with("the script ran for over 5ms"), "{fault:?}");
}

#[test]
fn a_table_that_is_saved_many_times_over_is_searched_once() {
    let saved = run(AMPLE, HOLLOW, "return table.create(15000, hollow)").unwrap();
    assert_eq!(saved, Json::from(vec![json!({}); 15_000]));
}

#[test]
fn a_table_that_is_saved_many_times_over_counts_each_time() {
    let too_large = "too large or too deep";
    let fault = run(AMPLE, "", "return table.create(100, { string.rep('a', 1000) })").unwrap_err();
    assert!(fault.message.contains(too_large), "{fault:?}");
    let setup = "local function nest(it, depth) for _ = 1, depth do it = { it } end return it end
        local shared = nest(1, 20)";
    assert!(run(AMPLE, setup, "return { shared, shared, nest(shared, 11) }").is_ok());
    let fault = run(AMPLE, setup, "return { shared, shared, nest(shared, 12) }").unwrap_err();
    assert!(fault.message.contains(too_large), "{fault:?}");
}

#[test]
fn print_looks_only_at_the_values_that_it_shows() {
    let setup = "local values = table.create(32, 'a')
        values[33] = setmetatable({}, { __tostring = function() error('too far') end })";
    assert_eq!(run(AMPLE, setup, "print(table.unpack(values)) return true").unwrap(), true);
}

#[test]
fn a_path_that_no_script_could_have_is_refused() {
    let fault = run(AMPLE, "", "require('.' .. string.rep('/', 8e6))").unwrap_err();
    assert_eq!((fault.line, fault.message.as_str()), (3, "`require` takes a path of up to 1024 bytes"));
}

#[test]
fn a_built_in_function_that_fails_is_reported_at_the_line_that_called_it() {
    let fault = run(AMPLE, "", "local _ = ('text'):find({})").unwrap_err();
    assert_eq!((fault.file.as_str(), fault.line), ("scripts/main.luau", 3));
    assert_eq!(fault.message, "invalid argument #2 to 'find' (string expected, got table)");
}

#[test]
fn built_in_functions_give_what_they_give_in_plain_luau() {
    let calls = include_str!("builtin_calls.luau");
    let plain: Vec<String> = mlua::Lua::new().load(calls).set_name("=calls.luau").eval().unwrap();
    let sandboxed: Vec<String> = serde_json::from_value(run(AMPLE, "", calls).unwrap()).unwrap();
    assert!(plain.len() > 400 && plain.len() == sandboxed.len(), "{} and {}", plain.len(), sandboxed.len());
    for (place, (plain, sandboxed)) in plain.iter().zip(&sandboxed).enumerate() {
        assert_eq!(sandboxed, plain, "call {place}");
    }
}

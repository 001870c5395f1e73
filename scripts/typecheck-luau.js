#!/usr/bin/env node
// Type-checks every Luau file but the project's own tests with luau-analyze, in strict mode.
import { spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, relative, resolve } from "node:path";
import { luauFiles } from "./luau-files.js";

// These are older than this check, and do not pass it. The list may only shrink.
const EXEMPT = [
  "crates/rules/luau/builtins.luau",
  "games/frontier/scripts/hauling.luau",
  "sdks/roblox/src/Body.luau",
  "sdks/roblox/src/Travel.luau",
];

const TUTORIALS = ["docs/tutorial.md", "docs/tutorial-shop.md"];

// The analyser has no definitions of Roblox's API. In the Roblox module these names may be used, and go unchecked.
const ROBLOX_NAME =
  /^TypeError: Unknown (global '(CFrame|Instance|Vector3|game|task|warn)'|type '(BasePart|Player|Secret|Vector3)')/;

// Lines of a game's script, each with the error that it must cause.
const MISTAKES = [
  ['hexshard.hex.notise("hello")', /Key 'notise' not found/],
  ['hexshard.hex.after("soon", "bell")', /'number', but got 'string'/],
  ['function hexshard.on.join(player) player:heal("fully") end', /'number', but got 'string'/],
  ["function hexshard.on.awake() end", /Cannot add property 'awake'/],
];

/** The errors and warnings in these files, and in all that they require. */
function analyze(files) {
  // A required file is known by its absolute path, and would be checked twice if given by another.
  const paths = files.map((file) => resolve(file));
  const { error, status, stdout, stderr } = spawnSync(
    ".tools/luau/bin/luau-analyze",
    ["--mode=strict", "--formatter=plain", ...paths],
    { encoding: "utf8" },
  );
  if (error) throw new Error(`cannot run luau-analyze (${error.code}): run scripts/install-luau-analyze`);
  // With this formatter, a mistake in a script does not change the exit status.
  if (status !== 0 || stderr) throw new Error(`luau-analyze has failed:\n${stderr}${stdout}`);
  const reports = stdout.split(/^(?=.+:\d+:\d+-\d+: \(W0\) )/m).filter(Boolean);
  return reports.map((report) => {
    const parts = report.match(/^(.+?):(\d+):\d+-\d+: \(W0\) (.*)/s);
    if (!parts) throw new Error(`luau-analyze has printed something unexpected:\n${report}`);
    return { file: relative(".", parts[1]), line: Number(parts[2]), message: parts[3].trimEnd() };
  });
}

function findingsIn(files) {
  const isRobloxName = ({ file, message }) => file.startsWith("sdks/roblox/") && ROBLOX_NAME.test(message);
  return analyze(files).filter((finding) => !isRobloxName(finding));
}

/** The findings in one script of a game, which is put in a copy of games/. */
function findingsInScript(source) {
  const copy = realpathSync(mkdtempSync(join(tmpdir(), "hexshard-luau-")));
  try {
    for (const path of ["games/.luaurc", "crates/rules/luau", "crates/tester/luau"])
      cpSync(path, join(copy, path), { recursive: true });
    const script = join(copy, "games/script.luau");
    writeFileSync(script, source);
    return findingsIn([script]);
  } finally {
    rmSync(copy, { recursive: true });
  }
}

/** The mistakes that go unnoticed, as all would if `@hexshard` were untyped. */
function unnoticedMistakes() {
  const isNoticed = ([line, expected]) =>
    findingsInScript(`local hexshard = require("@hexshard")\n${line}\n`).some(({ message }) =>
      expected.test(message),
    );
  return MISTAKES.filter((mistake) => !isNoticed(mistake)).map(([line]) => line);
}

/** A tutorial's blocks that open with one fence make one file. */
function tutorialFailures(page, fence) {
  const blocks = readFileSync(page, "utf8").split(`\`\`\`${fence}\n`).slice(1);
  if (blocks.length === 0) return [`${page}: it has no block of ${fence}`];
  return findingsInScript(blocks.map((block) => block.split("```")[0]).join("")).map(
    ({ line, message }) => `${page}: line ${line} of its ${fence}: ${message}`,
  );
}

process.chdir(resolve(import.meta.dirname, ".."));
const sources = luauFiles().filter((file) => file.startsWith("games/") || !/(^|\/)tests\//.test(file));
const findings = findingsIn(sources);
const failures = [
  ...findings
    .filter(({ file }) => !EXEMPT.includes(file))
    .map(({ file, line, message }) => `${file}:${line}: ${message}`),
  ...EXEMPT.filter((file) => !findings.some((finding) => finding.file === file)).map(
    (file) => `${file}: it passes or is gone; take it out of EXEMPT in scripts/typecheck-luau.js`,
  ),
  ...TUTORIALS.flatMap((page) => ["luau", "luau test"].flatMap((fence) => tutorialFailures(page, fence))),
  ...unnoticedMistakes().map((line) => `the type check does not notice this mistake: ${line}`),
];

if (failures.length > 0) {
  console.error(failures.join("\n"));
  process.exit(1);
}
console.log(`${sources.length - EXEMPT.length} Luau files are type-checked; ${EXEMPT.length} are exempt`);

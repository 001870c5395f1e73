#!/usr/bin/env node
// Checks that every Luau file is strict, formatted as StyLua has it, and clean under selene. With --write it formats.
import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { Config, formatCode, LuaVersion, OutputVerification } from "@johnnymorganz/stylua";
import { luauFiles } from "./luau-files.js";

process.chdir(resolve(import.meta.dirname, ".."));
const files = luauFiles();

function fail(message) {
  console.error(message);
  process.exitCode = 1;
}

function formatted(source) {
  const config = Object.assign(Config.new(), { syntax: LuaVersion.Luau, column_width: 110 });
  return formatCode(source, config, undefined, OutputVerification.None);
}

for (const file of files) {
  const source = readFileSync(file, "utf8");
  if (!source.startsWith("--!strict\n")) fail(`${file}: the first line must be --!strict`);
  try {
    // StyLua can need a second pass to settle.
    const tidy = formatted(formatted(source));
    if (tidy === source) continue;
    if (process.argv.includes("--write")) writeFileSync(file, tidy);
    else fail(`${file}: it is not formatted; run scripts/check-luau.js --write`);
  } catch (error) {
    fail(`${file}: ${error}`);
  }
}

// Roblox has globals that a game's scripts lack, so its folder has a selene.toml of its own.
const folderOf = (file) => (file.startsWith("sdks/roblox/") ? "sdks/roblox" : ".");
const env = { ...process.env, PATH: `${process.env.PATH}:${resolve(".tools/selene/bin")}` };
for (const cwd of new Set(files.map(folderOf))) {
  const paths = files.filter((file) => folderOf(file) === cwd).map((file) => resolve(file));
  const { status, error } = spawnSync("selene", ["--quiet", "--no-summary", ...paths], {
    cwd,
    env,
    stdio: "inherit",
  });
  if (status !== 0)
    fail(error ? "selene is missing: run scripts/install-services" : `selene has failed in ${cwd}`);
}
console.log(`${files.length} Luau files`);

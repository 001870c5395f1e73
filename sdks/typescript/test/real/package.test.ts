import { execFile } from "node:child_process";
import { mkdtemp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { Cluster } from "../../../../testing/cluster.js";

const run = promisify(execFile);
const ROOT = fileURLToPath(new URL("../../../..", import.meta.url));

test("the packed SDK, installed in an empty folder, runs the documented example", async () => {
  const manual = await readFile(join(ROOT, "docs/typescript-sdk.md"), "utf8");
  const example = /```js\n(.*?)```/s.exec(manual)![1];
  expect(example.trimEnd().split("\n").length).toBeLessThan(30);

  const folder = await mkdtemp(join(tmpdir(), "hexshard-example-"));
  onTestFinished(() => rm(folder, { recursive: true }));
  await run("npm", ["pack", "--workspace", "@hexshard/sdk", "--pack-destination", folder], { cwd: ROOT });
  const [tarball] = await readdir(folder);
  await run("npm", ["install", "--prefix", folder, "--prefer-offline", "--no-audit", `./${tarball}`], {
    cwd: folder,
  });
  await writeFile(join(folder, "example.mjs"), example);

  const cluster = await Cluster.serve();
  onTestFinished(() => cluster.stop());
  const { stdout, stderr } = await run("node", ["example.mjs", cluster.url], {
    cwd: folder,
    timeout: 120_000,
  });
  expect({ stdout, stderr }).toEqual({ stdout: "Ada: Heading east\nCrossed into hex 1,0\n", stderr: "" });
}, 300_000);

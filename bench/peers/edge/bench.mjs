// usage: node bench.mjs workerd|node|node-tuned [seconds]
import fs from "node:fs";
import zlib from "node:zlib";
import { fork, execFile } from "node:child_process";
import { promisify } from "node:util";
import Database from "better-sqlite3";
import { sign } from "hono/jwt";
import { SECRET } from "./app.mjs";
const which = process.argv[2],
  SECS = +(process.argv[3] ?? 8),
  now = (Date.now() / 1000) | 0;
function seed(path) {
  // 1,000 zones x 100 members x 8 servers; zone 1 holds a 500x8x500 slab = 2,000,000 blocks
  const d = new Database(path);
  if (!d.prepare("SELECT 1 FROM sqlite_master WHERE name='zone_blocks'").get())
    d.exec(`BEGIN;
    CREATE TABLE zones(id INTEGER PRIMARY KEY, owner_id TEXT, is_public INT);
    CREATE TABLE zone_members(zone_id INT, player_id TEXT, can_build INT, can_moderate INT, banned INT, PRIMARY KEY(zone_id, player_id)) WITHOUT ROWID;
    CREATE TABLE zone_servers(id INTEGER PRIMARY KEY, zone_id INT, host TEXT, port INT, player_count INT, max_players INT, last_heartbeat INT);
    CREATE INDEX by_zone ON zone_servers(zone_id, player_count);
    CREATE TABLE zone_blocks(zone_id INT, chunk_x INT, chunk_y INT, chunk_z INT, x INT, y INT, z INT, block_type INT, placed_by INT, PRIMARY KEY(zone_id, chunk_x, chunk_y, chunk_z, x, y, z)) WITHOUT ROWID;
    CREATE TEMP TABLE n AS WITH RECURSIVE c(i) AS (SELECT 0 UNION ALL SELECT i+1 FROM c WHERE i < 999) SELECT i FROM c;
    INSERT INTO zones SELECT i+1, 'p0', 0 FROM n;
    INSERT INTO zone_members SELECT a.i+1, 'p'||b.i, 1, 0, 0 FROM n a, n b WHERE b.i < 100;
    INSERT INTO zone_servers SELECT NULL, a.i+1, '127.0.0.1', 7000+b.i, (a.i*7+b.i*13)%90, 100, 0 FROM n a, n b WHERE b.i < 8;
    INSERT INTO zone_blocks SELECT 1, x.i/32, 0, z.i/32, x.i, y.i, z.i, 1+(random()&7), random()&63 FROM (SELECT i FROM n WHERE i<500) x, (SELECT i FROM n WHERE i<8) y, (SELECT i FROM n WHERE i<500) z ORDER BY 2,4,5,6,7;
    COMMIT;`);
  d.prepare("UPDATE zone_servers SET last_heartbeat = CASE WHEN port = 7007 THEN 0 ELSE ? END").run(
    now + 600,
  );
  const r = {
    rows: d.prepare("SELECT count(*) c FROM zone_blocks").get().c,
    blockTableMB: +(
      d.prepare("SELECT sum(pgsize) s FROM dbstat WHERE name='zone_blocks'").get().s / 1e6
    ).toFixed(1),
  };
  d.close();
  return { ...r, dbMB: +(fs.statSync(path).size / 1e6).toFixed(1) };
}
const toks = [];
for (let i = 0; i < 1000; i++)
  toks.push(await sign({ sub: "p" + (i % 100), exp: now + 3600 }, SECRET, "HS256"));
fs.writeFileSync("tokens.txt", toks.join("\n") + "\n");
let pid, url, stop, info;
if (which.startsWith("node")) {
  info = seed("edge.sqlite");
  const p = fork("node-server.mjs", [which]);
  await new Promise((r) => p.once("message", r));
  pid = p.pid;
  url = "http://127.0.0.1:25682";
  stop = () => p.kill();
} else {
  const { Miniflare, convertV4MiniflareOptions } = await import("miniflare"),
    { build } = await import("esbuild");
  const script = (await build({ entryPoints: ["worker.mjs"], bundle: true, format: "esm", write: false }))
    .outputFiles[0].text;
  const start = () =>
    new Miniflare({
      ...convertV4MiniflareOptions({
        name: "edge",
        host: "127.0.0.1",
        port: 25680,
        cf: false,
        logRequests: false,
        telemetry: { enabled: false },
        modules: true,
        script,
        compatibilityDate: "2026-01-01",
        d1Databases: { DB: "edge" },
        resourcePersistencePath: "state",
        unsafeDirectSockets: [{ host: "127.0.0.1", port: 25681 }],
      }),
      cf: false,
      enableDevRegistry: false,
    }); // direct socket: skips miniflare's dev entry worker
  let mf = start();
  await (await mf.getD1Database("DB")).prepare("SELECT 1").all();
  await mf.dispose();
  info = seed(
    "state/" + fs.readdirSync("state", { recursive: true }).find((f) => /d1.*[0-9a-f]{64}\.sqlite$/i.test(f)),
  );
  mf = start();
  await mf.ready;
  url = "http://127.0.0.1:25681";
  stop = () => mf.dispose();
  pid = fs.readdirSync("/proc").find((p) => {
    try {
      const s = fs.readFileSync(`/proc/${p}/stat`, "utf8");
      return /^\d+$/.test(p) && s.includes("(workerd)") && +s.split(") ")[1].split(" ")[1] === process.pid;
    } catch {
      return false;
    }
  });
}
try {
  const get = (p) =>
    fetch(url + p, { headers: { authorization: "Bearer " + toks[0], "accept-encoding": "identity" } });
  const j = await get("/api/zones/1/join"),
    body = Buffer.from(await (await get("/api/zones/1/blocks?chunk_x=7&chunk_y=0&chunk_z=7")).arrayBuffer());
  console.log(
    JSON.stringify({
      which,
      ...info,
      join: j.status,
      noToken: (await fetch(url + "/api/zones/1/join")).status,
      chunkBlocks: JSON.parse(body).blocks.length,
      chunkBytes: body.length,
      chunkGzip: zlib.gzipSync(body).length,
    }),
  );
  const cpu = () => {
    const f = fs.readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ");
    return (+f[11] + +f[12]) * 10;
  };
  const wrk = async (k, c, s) =>
    JSON.parse(
      (
        await promisify(execFile)("wrk", [
          "-t1",
          `-c${c}`,
          `-d${s}s`,
          "--timeout",
          "10s",
          "-s",
          "load.lua",
          url,
          "--",
          k,
        ])
      ).stdout.split("RESULT ")[1],
    );
  for (const [k, c] of [
    ["join", 32],
    ["blocks", 4],
  ]) {
    await wrk(k, c, k === "join" ? 15 : 4);
    await new Promise((r) => setTimeout(r, 500));
    for (let rep = 0; rep < 3; rep++) {
      const a = cpu(),
        r = await wrk(k, c, SECS),
        ms = cpu() - a;
      console.log(
        JSON.stringify({
          which,
          k,
          conns: c,
          reqPerSec: Math.round((r.n / r.us) * 1e6),
          cpuMsPerReq: +(ms / r.n).toFixed(3),
          corePct: Math.round((ms / r.us) * 1e5),
          p50ms: r.p50 / 1e3,
          p99ms: r.p99 / 1e3,
          errors: r.errors,
          rssMiB: Math.round(/VmRSS:\s+(\d+)/.exec(fs.readFileSync(`/proc/${pid}/status`, "utf8"))[1] / 1024),
          load: fs.readFileSync("/proc/loadavg", "utf8").split(" ")[0],
        }),
      );
      await new Promise((r) => setTimeout(r, 300));
    }
  }
} finally {
  await stop();
}
process.exit();

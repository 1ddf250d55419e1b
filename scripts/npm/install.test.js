// Installs the packages that scripts/release has left in dist/npm, offline in an empty folder, and uses them.
"use strict";

const assert = require("node:assert/strict");
const { execFileSync, spawn, spawnSync } = require("node:child_process");
const { once } = require("node:events");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { test } = require("node:test");
const { name } = require("./package.json");
const { version } = require("../../dist/metadata.json");

const timeout = 120_000;
const carrier = `${name}-${process.platform}-${process.arch}`;

const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "keyql-npm-"));
process.on("exit", () => fs.rmSync(scratch, { recursive: true }));

// install returns the command keyql of a new project that has these packages.
function install(...packages) {
  const project = fs.mkdtempSync(path.join(scratch, "project-"));
  const tarballs = packages.map((name) =>
    path.join(__dirname, "../../dist/npm", `${name.replace("@", "").replace("/", "-")}-${version}.tgz`),
  );
  const flags = ["--offline", "--ignore-scripts", "--no-audit", "--cache", path.join(project, "cache")];
  execFileSync("npm", ["install", "--prefix", project, ...flags, ...tarballs]);
  return path.join(project, "node_modules/.bin/keyql");
}

const keyql = install(name, carrier);
const run = (args, input) => spawnSync(keyql, args, { input, encoding: "utf8", timeout });

test("--version gives the release's version", () => {
  assert.equal(run(["--version"]).stdout, `keyql v${version}\n`);
});

test("a hunt finds that only the first page is read", () => {
  const suite = `
    const reply = await fetch(process.env.AWS_ENDPOINT_URL, {
      method: "POST",
      headers: {
        Authorization: "AWS4-HMAC-SHA256 Credential=keyql, SignedHeaders=host, Signature=0",
        "Content-Type": "application/x-amz-json-1.0",
        "X-Amz-Target": "DynamoDB_20120810.Scan",
      },
      body: JSON.stringify({ TableName: "songs" }),
    });
    process.exitCode = (await reply.json()).Count === 3 ? 0 : 1;`;
  const schema = "CREATE TABLE songs (id NUMBER PARTITION KEY); INSERT INTO songs VALUES (1), (2), (3)";
  const hunt = run(["hunt", "--format", "jsonl", "-c", schema, "--", "node", "--input-type=module", "-e", suite]);
  assert.equal(hunt.status, 1, hunt.stderr);
  const { code, table, operation } = JSON.parse(hunt.stdout);
  assert.deepEqual([code, table, operation], ["short_page", "songs", "Scan"]);
});

test("arguments, streams and the exit status pass unchanged", () => {
  const program = ["sh", "-c", 'cat; printf "[%s]" "$@" >&2; exit 7', "sh", "", "a b", "$HOME *"];
  const { status, stdout, stderr } = run(["serve", "--port", "0", "--", ...program], "typed");
  assert.equal(status, 7);
  assert.equal(stdout, "typed");
  assert.match(stderr, /\[\]\[a b\]\[\$HOME \*\]$/);
});

for (const signal of ["SIGINT", "SIGHUP", "SIGTERM"]) {
  test(`${signal} stops a server, which ends in good order`, { timeout }, async (t) => {
    const server = spawn(keyql, ["serve", "--port", "0", "--finally", "SELECT 6 * 7 AS n"], { detached: true });
    t.signal.addEventListener("abort", () => server.exitCode === 0 || process.kill(-server.pid, "SIGKILL"));
    const output = server.stdout.toArray();
    await once(server.stderr, "data");
    server.kill(signal);
    assert.deepEqual(await once(server, "exit"), [0, null]);
    assert.match((await output).join(""), /42/);
  });
}

test("a signal that ends keyql ends the launcher", () => {
  assert.equal(run(["serve", "--port", "0", "--", "sh", "-c", "kill -KILL $PPID"]).signal, "SIGKILL");
});

test("the launcher alone names the package that it lacks", () => {
  const { status, stderr } = spawnSync(install(name), ["--version"], { encoding: "utf8", timeout });
  assert.equal(status, 127);
  assert.ok(stderr.startsWith(`keyql: ${carrier}, which has the program for this machine, is not installed`), stderr);
});

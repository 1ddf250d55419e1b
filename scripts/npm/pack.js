// Packs each binary that GoReleaser has left in dist/ for npm, and a launcher that depends on them all.
// GoReleaser's open-source edition makes no npm packages.
"use strict";

const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");
const launcher = require("./package.json");
const artifacts = require("../../dist/artifacts.json");
const { version } = require("../../dist/metadata.json");

const root = path.join(__dirname, "../..");
const destination = path.join(root, "dist/npm");

// Where Node.js and Go differ.
const nodeNames = { windows: "win32", amd64: "x64" };

function pack(manifest, file) {
  const folder = fs.mkdtempSync(path.join(root, "dist/package-"));
  fs.writeFileSync(path.join(folder, "package.json"), JSON.stringify(manifest, null, 2) + "\n");
  fs.copyFileSync(file, path.join(folder, path.basename(file)));
  execFileSync("npm", ["pack", "--loglevel=error", "--pack-destination", destination], {
    cwd: folder,
    stdio: "inherit",
  });
  fs.rmSync(folder, { recursive: true });
}

fs.mkdirSync(destination);
const optionalDependencies = {};
for (const binary of artifacts.filter((artifact) => artifact.type === "Binary")) {
  const [os, cpu] = [binary.goos, binary.goarch].map((name) => nodeNames[name] ?? name);
  const manifest = {
    name: `${launcher.name}-${os}-${cpu}`,
    version,
    description: `The program that ${launcher.name} runs on ${os}-${cpu}`,
    repository: launcher.repository,
    os: [os],
    cpu: [cpu],
    preferUnplugged: true, // Yarn would otherwise keep it in a zip file, where it cannot run
  };
  pack(manifest, path.join(root, binary.path));
  optionalDependencies[manifest.name] = version;
}
pack({ ...launcher, version, optionalDependencies }, path.join(__dirname, launcher.bin.keyql));

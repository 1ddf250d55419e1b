#!/usr/bin/env node
// Runs the keyql that npm has installed for this platform, and stands in for it until it ends.
"use strict";

const { spawn } = require("node:child_process");
const { constants } = require("node:os");
const { isatty } = require("node:tty");
const { name, optionalDependencies } = require("./package.json");

// Exit statuses as in a shell, so that none is taken for a hunt's result.
const notRunnable = 126;
const notFound = 127;
const signalled = 128; // plus the signal's number

const windows = process.platform === "win32";

function fail(status, message, hint) {
  console.error(`keyql: ${message}\nhint: ${hint}`);
  process.exit(status);
}

function findBinary() {
  const platform = `${process.platform}-${process.arch}`;
  const carrier = `${name}-${platform}`;
  if (!(carrier in optionalDependencies)) {
    fail(notFound, `there is no package for ${platform}`, "build keyql from its source, with Go");
  }
  try {
    return require.resolve(`${carrier}/${windows ? "keyql.exe" : "keyql"}`);
  } catch {
    fail(
      notFound,
      `${carrier}, which has the program for this machine, is not installed`,
      `install ${name} again on this machine, with its optional dependencies: npm install --include=optional`,
    );
  }
}

// A terminal sends its keys' signals to keyql itself, and a second one would cut keyql's clean-up short.
// So does a Windows console with all its signals, and there kill leaves no time to clean up.
function reachesBoth(signal) {
  return windows || (["SIGINT", "SIGQUIT"].includes(signal) && [0, 1, 2].some(isatty));
}

const binary = findBinary();
const signals = windows ? ["SIGINT", "SIGBREAK", "SIGHUP"] : ["SIGINT", "SIGQUIT", "SIGHUP", "SIGTERM"];
for (const signal of signals) {
  process.on(signal, () => {
    if (!reachesBoth(signal)) {
      keyql.kill(signal);
    }
  });
}

const keyql = spawn(binary, process.argv.slice(2), { stdio: "inherit" });
keyql.on("error", (error) => fail(notRunnable, `cannot run ${binary}: ${error.code}`, `install ${name} again`));
keyql.on("exit", (status, signal) => {
  process.exitCode = status ?? signalled + constants.signals[signal];
  if (signal) {
    process.removeAllListeners(signal);
    process.kill(process.pid, signal);
  }
});

// @ts-check
// Node.js loads this through NODE_OPTIONS. It logs what a hook's own code does.
// trace/log.rs describes the records.
"use strict";

const fs = require("node:fs");
const path = require("node:path");

/** @typedef {[file: string, line: number]} Place */

const MAX_RECORDS = 20_000;
const MAX_LOCATED = 5_000;
const ROOTS = (process.env.HOOKPROOF_ROOTS ?? "").split(":");
const INPUTS = (process.env.HOOKPROOF_INPUTS ?? "").toLowerCase().split("\x1f").filter(Boolean);
const EVENT_KEYS = (process.env.HOOKPROOF_EVENT_KEYS ?? "").split(" ");
const { includes, startsWith } = String.prototype;
const { existsSync, readFileSync, writeSync } = fs;

/** @type {Set<string>} */
const logged = new Set();
let logFile = -1;
let located = 0;
let isLogging = false;

/** @param {string} name A path or a file URL. @returns {string} */
function fileOf(name) {
  return startsWith.call(name, "file://") ? decodeURIComponent(name.slice("file://".length)) : name;
}

/** @param {string} file @returns {boolean} */
function isOwn(file) {
  if (file === "[eval]" || file === "[stdin]") return true;
  return !includes.call(file, "/node_modules/") && ROOTS.some((root) => startsWith.call(file, `${root}/`));
}

/** @returns {Place | undefined} The hook's own line, if that called the watched function. */
function caller() {
  if (++located > MAX_LOCATED) return undefined;
  const { prepareStackTrace } = Error;
  Error.prepareStackTrace = (_, sites) => sites;
  const sites = /** @type {NodeJS.CallSite[]} */ (/** @type {unknown} */ (new Error().stack));
  Error.prepareStackTrace = prepareStackTrace;
  const site = sites.find((site) => site.getFileName() && site.getFileName() !== __filename);
  const file = fileOf(site?.getFileName() ?? "");
  return isOwn(file) ? [file, site?.getLineNumber() ?? 0] : undefined;
}

/** @param {string} kind @param {Place | undefined} place @param {unknown[]} fields */
function log(kind, place, ...fields) {
  if (!place || logged.size > MAX_RECORDS) return;
  const record = [kind, ...place, ...fields.map((field) => String(field).slice(0, 2000))].join("\x1f");
  if (logged.has(record)) return;
  logged.add(record);
  writeSync(logFile, `\x1e${record}${logged.size > MAX_RECORDS ? "\x1ecut" : ""}`);
}

/**
 * Has `note` told of each call of `holder[name]`, with its result or its error.
 * @param {any} holder
 * @param {string} name
 * @param {(self: any, args: any[], result: any, error?: any) => void} note
 */
function watch(holder, name, note) {
  /** @type {typeof note} */
  function noteOnce(self, args, result, error) {
    if (isLogging) return;
    isLogging = true;
    try {
      note(self, args, result, error);
    } finally {
      isLogging = false;
    }
  }
  holder[name] = new Proxy(holder[name], {
    apply(real, self, args) {
      let result;
      try {
        result = Reflect.apply(real, self, args);
      } catch (error) {
        noteOnce(self, args, undefined, error);
        throw error;
      }
      noteOnce(self, args, result);
      return result;
    },
  });
}

/** @param {string} how @param {unknown} subject @param {unknown} pattern @param {boolean} holds */
function logTest(how, subject, pattern, holds) {
  if (typeof subject !== "string" || typeof pattern !== "string" || subject.length < 2) return;
  const text = subject.slice(0, 4000).toLowerCase();
  if (INPUTS.some((known) => includes.call(known, text) || includes.call(text, known))) {
    log("test", caller(), how, subject, pattern, Number(holds));
  }
}

function watchTests() {
  for (const [name, how] of [["includes", "contains"], ["startsWith", "starts"], ["endsWith", "ends"]]) {
    watch(String.prototype, name, (self, [pattern], holds) => logTest(how, self, pattern, holds));
  }
  watch(String.prototype, "indexOf", (self, [pattern], at) => logTest("contains", self, pattern, at >= 0));
  watch(RegExp.prototype, "test", (self, [text], holds) => logTest("regex", text, self.source, holds));
  for (const name of ["match", "matchAll"]) {
    watch(String.prototype, name, (self, [regex], found) => logTest("regex", self, regex?.source, found !== null));
  }
  watch(Array.prototype, "includes", (self, [text], holds) => {
    for (const item of Array.prototype.slice.call(self, 0, 8)) logTest("equals", text, item, holds);
  });
}

/** @param {any} value @param {string} prefix @returns {any} */
function watchedFields(value, prefix) {
  if (value === null || typeof value !== "object" || Array.isArray(value)) return value;
  return new Proxy(value, {
    get(target, key) {
      if (typeof key !== "string" || key === "then" || key === "toJSON") return target[key];
      log("field", caller(), prefix + key, Number(key in target));
      return watchedFields(target[key], `${prefix}${key}.`);
    },
  });
}

function watchEvent() {
  const { parse } = JSON;
  JSON.parse = (text, reviver) => {
    const value = parse(text, reviver);
    const isEvent = value instanceof Object && EVENT_KEYS.every((key) => key in value);
    return isEvent ? watchedFields(value, "") : value;
  };
  process.env = new Proxy(process.env, {
    get(target, name) {
      if (typeof name === "string" && !(name in target)) log("unset", caller(), name);
      return Reflect.get(target, name);
    },
    set: (target, name, value) => Reflect.set(target, name, value),
  });
}

function watchFiles() {
  const uses = { existsSync: "seeks", statSync: "seeks", accessSync: "seeks", readFileSync: "reads", readdirSync: "lists" };
  for (const [name, use] of Object.entries(uses)) {
    /** @type {(self: unknown, args: unknown[], result: any) => void} */
    const note = (_, [file], result) => {
      if (file === 0) log("stdin", caller(), result?.length ?? 0);
      if (typeof file === "string") log("file", caller(), path.resolve(file), use, Number(existsSync(file)));
    };
    watch(fs, name, note);
    const promised = name.slice(0, -"Sync".length);
    if (promised in fs.promises) watch(fs.promises, promised, note);
  }
}

function watchChildren() {
  const children = require("node:child_process");
  for (const name of ["exec", "execFile", "spawn", "execSync", "execFileSync", "spawnSync"]) {
    watch(children, name, (_, [program, args, options], result, error) => {
      const given = [program, ...(Array.isArray(args) ? args : [])];
      const isLine = name === "exec" || name === "execSync" || (options ?? args)?.shell;
      const words = isLine ? ["sh", "-c", given.join(" ")] : given;
      const status = error ? error.status : name === "spawnSync" ? result.status : 0;
      log("starts", caller(), ...words);
      if (name.endsWith("Sync") && typeof status === "number") {
        log("ran", caller(), status, "other", "", error?.stderr ?? "", ...words);
      }
    });
  }
  const { exit } = process;
  process.exit = (code) => {
    log("exit", caller(), code ?? process.exitCode ?? 0);
    return exit.call(process, code ?? process.exitCode);
  };
}

/** @param {string} file @param {import("node:inspector").Profiler.FunctionCoverage[]} functions */
function logCoverage(file, functions) {
  const ranges = functions.flatMap((it) => it.ranges);
  const skipped = ranges.filter((range) => range.count === 0);
  log("branches", [file, 0], skipped.length, skipped.reduce((sum, range) => sum + range.startOffset, 0));
  if (!existsSync(file)) return;
  const text = readFileSync(file, "utf8");
  const ran = new Uint8Array(text.length);
  // An inner range comes after the range that holds it, and overrides it.
  for (const range of ranges) ran.fill(Math.min(range.count, 1), range.startOffset, range.endOffset);
  let start = 0;
  for (const [index, line] of text.split("\n").entries()) {
    const code = line.trimStart();
    if (code.length > 3 && ran[start + line.length - code.length]) log("covered", [file, index + 1]);
    start += line.length + 1;
  }
}

function watchExecution() {
  const session = new (require("node:inspector").Session)();
  /** @type {Map<string, string>} */
  const files = new Map();
  session.connect();
  session.on("Debugger.scriptParsed", ({ params }) => files.set(params.scriptId, fileOf(params.url)));
  session.on("Debugger.paused", ({ params }) => {
    const frame = params.callFrames.slice(0, 6).find((it) => isOwn(files.get(it.location.scriptId) ?? ""));
    const error = /** @type {{className?: string, description?: string} | undefined} */ (params.data);
    if (!frame || !error?.className) return;
    const message = (error.description ?? "").split("\n")[0].replace(/^\w*Error: /, "");
    const file = files.get(frame.location.scriptId) ?? "";
    log("error", [file, frame.location.lineNumber + 1], error.className, message);
  });
  session.post("Debugger.enable");
  session.post("Debugger.setPauseOnExceptions", { state: "all" });
  session.post("Profiler.enable");
  session.post("Profiler.startPreciseCoverage", { callCount: false, detailed: true });
  process.on("exit", () => {
    isLogging = true;
    session.post("Profiler.takePreciseCoverage", (_, coverage) => {
      for (const { url, functions } of coverage?.result ?? []) {
        if (isOwn(fileOf(url))) logCoverage(fileOf(url), functions);
      }
    });
    session.disconnect();
  });
}

const program = process.argv[1];
if (!program || !path.isAbsolute(program) || isOwn(program)) {
  logFile = fs.openSync(`${process.env.HOOKPROOF_PROBES}/log`, "a");
  watchExecution();
  watchChildren();
  watchFiles();
  watchEvent();
  watchTests();
}

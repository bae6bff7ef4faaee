// @ts-check
// Lets Node.js run a hook that was written for Bun or tsx, as far as hooks commonly use them.
"use strict";

const fs = require("node:fs");
const { pathToFileURL } = require("node:url");

/** @param {string | number} file */
function readable(file) {
  return {
    exists: async () => typeof file === "number" || fs.existsSync(file),
    text: async () => fs.readFileSync(file, "utf8"),
    json: async () => JSON.parse(fs.readFileSync(file, "utf8")),
    stream: () => process.stdin,
  };
}

/** @param {string} file @param {string} text */
async function write(file, text) {
  fs.writeFileSync(file, text);
}

Object.assign(globalThis, {
  Bun: { argv: process.argv, env: process.env, stdin: readable(0), file: readable, write },
});

// The check lays a copy without types beside each TypeScript file.
if (/\.m?ts$/.test(process.argv[1] ?? "")) {
  const loader = `
    import { existsSync, readFileSync } from "node:fs";
    export function resolve(name, context, next) {
      const names = [name, name + ".ts", name.replace(/\\.js$/, ".ts"), name + "/index.ts"];
      const typed = name.startsWith(".") && names.map((it) => new URL(it, context.parentURL))
        .find((url) => /\\.m?ts$/.test(url.href) && existsSync(url));
      return typed ? { url: typed.href, shortCircuit: true } : next(name, context);
    }
    export function load(url, context, next) {
      if (!/\\.m?ts$/.test(url)) return next(url, context);
      return { format: "module", source: readFileSync(new URL(url + ".untyped")), shortCircuit: true };
    }`;
  const { createRequire, register } = require("node:module");
  register(`data:text/javascript,${encodeURIComponent(loader)}`);
  const url = pathToFileURL(process.argv[1]);
  Object.assign(globalThis, { require: createRequire(url) });
  require("node:module").runMain = () => import(url.href);
}

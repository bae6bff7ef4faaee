// @ts-check
// Runs `true` under @anthropic-ai/sandbox-runtime, used as a library, once for each line on stdin.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";

/** @type {[string, string]} */
const [installation, secrets] = [process.argv[2], process.argv[3]];
const { SandboxManager } = await import(
  `${installation}/node_modules/@anthropic-ai/sandbox-runtime/dist/index.js`
);

await SandboxManager.initialize({
  bwrapPath: process.env.HOOKPROOF_BWRAP,
  network: { allowedDomains: [], deniedDomains: [] },
  filesystem: { denyRead: [secrets], allowWrite: ["."], denyWrite: [] },
});
for await (const _ of createInterface({ input: process.stdin })) {
  /** @type {string} */
  const wrapped = await SandboxManager.wrapWithSandbox("true");
  const [code] = await once(spawn(wrapped, { shell: true }), "close");
  SandboxManager.cleanupAfterCommand();
  console.log(code);
}
await SandboxManager.reset();

// Connects two peers with the official SDK, lets one wake the other, and prints what was seen.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const [command, store] = process.argv.slice(2);
setTimeout(() => process.exit(1), 60_000).unref();

async function connect(name, capabilities) {
  const client = new Client({ name, version: "1.0.0" }, { capabilities });
  const args = ["mcp", "--name", name, "--store", store];
  await client.connect(new StdioClientTransport({ command, args }));
  return client;
}

const alice = await connect("alice", {});
const bob = await connect("bob", { experimental: { "claude/channel": {} } });
const woken = new Promise((resolve) => {
  bob.fallbackNotificationHandler = async (notification) => resolve(notification);
});
await alice.callTool({ name: "send", arguments: { to: "bob", text: "wake up" } });

const seen = {
  experimental: bob.getServerCapabilities().experimental,
  tools: (await bob.listTools()).tools.map((tool) => tool.name).sort(),
  wake: await woken,
  inbox: (await bob.callTool({ name: "inbox" })).content[0].text,
};
await Promise.all([alice.close(), bob.close()]);
console.log(JSON.stringify(seen));

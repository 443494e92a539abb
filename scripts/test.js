import { ensureInstalled } from "./install.js";
import { ensureBuilt } from "./parts.js";
import { run } from "./run.js";

const CONTROL_PLANE = ["etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler", "kubectl"];

const SUITES = {
  unit: { command: "vitest run --project unit" },
  alerts: { command: "promtool test rules deploy/alerts.test.yaml", onPath: "promtool" },
  built: { command: "vitest run --project built", build: true },
  "control-plane": {
    command: "vitest run --project control-plane",
    build: true,
    tools: [...CONTROL_PLANE, "helm", "prometheus"],
  },
  browser: { command: "playwright test", build: true, tools: [...CONTROL_PLANE, "oauth2-proxy"], browser: true },
};

/** What the suite lacks on this machine, and how to get it. */
async function lackOf({ tools = [], browser, onPath }) {
  const { default: which } = await import("which");
  if (onPath && !which.sync(onPath, { nothrow: true })) return `It needs ${onPath}: put it on PATH.`;
  const { tsImport } = await import("tsx/esm/api");
  const { findBrowser, findTool } = await tsImport("../sandbox/tools.ts", import.meta.url);
  if (browser && !findBrowser()) return "It needs Chromium: put it on PATH, or name it in $SLUICE_BROWSER.";
  try {
    for (const tool of tools) await findTool(tool);
  } catch (error) {
    return error.message;
  }
}

async function outcomeOf(suite) {
  const lack = await lackOf(suite);
  if (lack) return { ok: process.env.CI !== "true", text: `left out. ${lack}` };
  if (suite.build) await ensureBuilt();
  const began = Date.now();
  const ok = run(suite.command);
  return { ok, text: `${ok ? "passed" : "FAILED"} in ${Math.round((Date.now() - began) / 1000)} s` };
}

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(SUITES);
if (!names.every((name) => Object.hasOwn(SUITES, name))) {
  console.error(`Usage: npm test [-- ${Object.keys(SUITES).join("|")}]`);
  process.exit(1);
}

ensureInstalled();
const outcomes = [];
for (const name of names) outcomes.push({ name, ...(await outcomeOf(SUITES[name])) });
console.log(`\n${outcomes.map(({ name, text }) => `${name.padEnd(14)} ${text}`).join("\n")}`);
if (outcomes.some(({ ok }) => !ok)) {
  console.error(process.env.CI === "true" ? "With CI=true, every suite has to run and pass." : "A suite failed.");
  process.exitCode = 1;
}

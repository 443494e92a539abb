import { execa } from "execa";
import { expect, test } from "vitest";
import { serveRuns } from "@/lib/operations/serve";
import { budget, deployment, nodes } from "@/test/builders";
import type { Match } from "../support/fault-proxy";
import { EVICTION, NODE_PATCH, useFaultyCluster } from "../support/faulty-cluster";
import { printed, runSluice, temporaryFolder } from "../support/sluice";

const world = useFaultyCluster();

const SHOP = [
  nodes("a", "b"),
  deployment("web", ["a", "a", "b"]),
  budget("web", { maxUnavailable: 1 }),
  deployment("api", ["a"]),
];

function drain(dataDir: string) {
  return runSluice(["drain", "a", "--surge", "--kubeconfig", world.proxy.kubeconfig, "--data-dir", dataDir]);
}

/** A server on the same data directory picks the run up by itself. */
async function expectRecovery(dataDir: string, { serve = true } = {}): Promise<void> {
  const operator = await world.operator({ dataDir });
  const [{ id }] = operator.scope.sluice.runs.journal.find({ server: world.proxy.url, context: "", limit: 1 });
  if (serve) serveRuns(operator.scope.sluice);
  expect(await operator.end(id)).toMatchObject({ state: "succeeded" });
  await world.expectDrained("a", operator.events(id));
  expect([world.observer.lowestReady("web"), world.observer.lowestReady("api")]).toEqual([2, 1]);
}

const isRelease = ({ line, body }): boolean => NODE_PATCH.test(line) && !body.includes("wasCordoned");
const SURGE = /^PATCH .*\/deployments\/api/;

test.each<[NodeJS.Signals, string, Match, "before" | "after"]>([
  ["SIGKILL", "as its cordon is lost", NODE_PATCH, "before"],
  ["SIGKILL", "once it has cordoned", NODE_PATCH, "after"],
  ["SIGKILL", "as its surge is lost", SURGE, "before"],
  ["SIGKILL", "once it has surged", SURGE, "after"],
  ["SIGKILL", "once it has evicted", EVICTION, "after"],
  ["SIGTERM", "once it has evicted", EVICTION, "after"],
  ["SIGKILL", "as it confirms that the node is empty", /^GET .*fieldSelector=spec/, "before"],
  ["SIGKILL", "once it has released the node", isRelease, "after"],
])("a drain that gets %s %s is finished after a restart", async (signal, _, step, moment) => {
  await world.load(SHOP);
  const dataDir = temporaryFolder();
  const cli = drain(dataDir);
  const kill = () => (cli.kill(signal), cli);
  world.proxy.on(step, { times: 1, [moment]: kill, lose: moment === "before" ? "request" : "reply" });
  expect((await cli).exitCode).not.toBe(0);
  await expectRecovery(dataDir);
});

// A limit on file size fails writes as a full disk does, and can be lifted again.
test.runIf(process.platform === "linux")("no step is taken while the journal cannot grow", async () => {
  await world.load(SHOP);
  const dataDir = temporaryFolder();
  const cli = drain(dataDir);
  const limitFiles = (bytes: string) => execa("prlimit", [`--pid=${cli.pid}`, `--fsize=${bytes}:`]);
  world.proxy.on(NODE_PATCH, { times: 1, before: () => limitFiles("1") });
  await printed(cli, /No step is taken, since none could be recorded/);
  expect(world.proxy.matching(({ line }) => EVICTION.test(line) || SURGE.test(line))).toEqual([]);
  await limitFiles("unlimited");
  expect((await cli).exitCode).toBe(0);
  await expectRecovery(dataDir, { serve: false });
});

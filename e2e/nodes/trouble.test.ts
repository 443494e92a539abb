import { expect, onTestFinished, test } from "vitest";
import { conditionOf } from "@/lib/sample/manifest";
import { NODES, PODS } from "@/sandbox/paths";
import { appOf, isServing } from "@/sandbox/pods";
import { application, serviceFor } from "@/sandbox/real/application";
import { until } from "@/sandbox/until";
import { budget, daemonSet, deployment, statefulSet } from "@/test/builders";
import { useRealCluster } from "../support/real-cluster";
import { printed, runSluice, temporaryFolder } from "../support/sluice";

const cluster = useRealCluster({ leaseMs: 3000, nodeGraceSeconds: 15 });

/** Each has a data directory of its own, unless it names one. */
const sluice = (...args: string[]) => runSluice(args, { env: cluster.env });
const nodeOf = (name: string) => cluster.api.get(`${NODES}/${name}`);
const podsOf = async (app: string) => (await cluster.api.list(PODS)).filter((pod) => appOf(pod) === app);
const untilMissed = (name: string) =>
  until(`Kubernetes to miss ${name}`, async () => conditionOf(await nodeOf(name), "Ready")?.status === "Unknown");

async function marksOn(name: string): Promise<string[]> {
  const { metadata, spec } = await nodeOf(name);
  const taints = ((spec?.taints ?? []) as { key: string }[]).map(({ key }) => key);
  const marks = [...Object.keys(metadata.annotations ?? {}), ...taints].filter((key) =>
    /^sluice\/|out-of-service/.test(key),
  );
  return [...(spec?.unschedulable ? ["cordon"] : []), ...marks].sort();
}

test("a member whose node has lost its power runs elsewhere, and the node returns once it is healthy", async () => {
  await cluster.load(
    statefulSet("db", ["a", "b"], application()),
    budget("db", { maxUnavailable: 0 }),
    daemonSet("agent", application()),
  );
  await cluster.node("a").powerOff();
  await untilMissed("a");

  const drain = await sluice("drain", "a", "--powered-off");
  expect(drain.exitCode, `${drain.stdout}${drain.stderr}`).toBe(0);
  expect((await podsOf("db")).map((pod) => isServing(pod) && pod.spec?.nodeName !== "a")).toEqual([true, true]);

  const early = await sluice("uncordon", "a", "--node-timeout", "1s");
  expect(early).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("a is not Ready") });
  expect(await marksOn("a")).toEqual([
    "cordon",
    "node.kubernetes.io/out-of-service",
    "sluice/before-drain",
    "sluice/cordon",
  ]);

  const uncordon = sluice("uncordon", "a");
  await printed(uncordon, /Waiting/);
  await cluster.node("a").powerOn();
  expect((await uncordon).exitCode).toBe(0);
  expect([await marksOn("a"), (await podsOf("agent")).map(isServing)]).toEqual([[], [true, true, true]]);
});

test("a node whose kubelet runs is not off, and one whose kubelet has stopped still writes, as the warning says", async () => {
  const script = "while true; do echo >>/machine/writes; sleep 0.2; done";
  await cluster.load(statefulSet("db", ["a"], application({ script, graceSeconds: 1 })));
  const refused = await sluice("drain", "a", "--powered-off", "--yes");
  expect(refused).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("its kubelet is renewing its Lease") });
  expect(await marksOn("a")).toEqual([]);

  await cluster.node("a").stopKubelet();
  await untilMissed("a");
  const preview = await sluice("preview", "a");
  const text = String(preview.stdout).replace(/\s+/g, " ");
  expect([preview.exitCode, text]).toEqual([
    3,
    expect.stringMatching(/a has been unreachable since.*the containers run on/),
  ]);
  const writes = async () => Number((await cluster.node("a").run("wc -l </var/lib/machine/writes")).stdout);
  const before = await writes();
  await until("another write", async () => (await writes()) > before);
});

test("a deadline is met beside a roll that waits in a maintenance, and no request fails", async () => {
  await cluster.load(
    deployment("web", ["b", "b"], application({ preStopSeconds: 3, graceSeconds: 10 })),
    serviceFor("web"),
  );
  const traffic = await cluster.traffic(["web"]);
  const shared = ["--data-dir", temporaryFolder()];
  const roll = sluice("roll", "a", "b", "--keep-order", "--yes", ...shared);
  onTestFinished(() => void roll.kill("SIGKILL"));
  await printed(roll, /a is ready for maintenance/);

  const urgent = await sluice("drain", "b", "--deadline", "2m", ...shared);
  expect(urgent.exitCode, `${urgent.stdout}${urgent.stderr}`).toBe(0);
  expect((await podsOf("web")).map((pod) => isServing(pod) && pod.spec?.nodeName)).toEqual(["c", "c"]);
  expect([roll.exitCode, (await traffic.stop()).web.failures]).toEqual([null, []]);
});

import { describe, expect, test } from "vitest";
import type { RunView } from "@/lib/api/runs";
import type { Manifest } from "@/lib/sample/manifest";
import { endedStatus } from "@/sandbox/pod-statuses";
import { until } from "@/sandbox/until";
import { daemonSet, deployment, nodes } from "@/test/builders";
import { useFaultyCluster } from "../support/faulty-cluster";
import { jobTemplate } from "../support/job-template";
import { printed, runSluice, temporaryFolder } from "../support/sluice";

const world = useFaultyCluster();

const JOBS = "/apis/batch/v1/namespaces/default/jobs";
const CREATION = new RegExp(`^POST ${JOBS}$`);
const ROLL = "roll a b --keep-order --yes --job-from default/patch";

/** Its template asks for all that would run a maintenance twice, or remove it unread. */
async function terminal() {
  const { api } = world.sandbox;
  await world.load(nodes("a", "b", "c"), deployment("web", ["a", "c"]), daemonSet("agent"));
  const eager = { backoffLimit: 6, parallelism: 2, completions: 2, ttlSecondsAfterFinished: 0 };
  const limits = { successfulJobsHistoryLimit: 0, failedJobsHistoryLimit: 0 };
  await api.apply(jobTemplate("patch", { spec: { restartPolicy: "OnFailure" } }, limits, eager));
  const flags = ["--kubeconfig", world.proxy.kubeconfig, "--data-dir", temporaryFolder()];
  const sluice = (line: string) => runSluice([...line.split(" "), ...flags]);
  const podsOn = (node: string) =>
    api.list(`/api/v1/namespaces/default/pods?labelSelector=sluice/role&fieldSelector=spec.nodeName=${node}`);
  const running = (node: string) =>
    until(`a Job on ${node}`, async () => (await podsOn(node)).find(({ status }) => status?.phase === "Running"));
  return {
    sluice,
    running,
    podsOn,
    jobs: async () => (await api.list(JOBS)).map(({ metadata }) => metadata.name),
    run: async (): Promise<RunView> => JSON.parse((await sluice("list -o json")).stdout).drains.at(-1),
    async exit(node: string, exitCode: number): Promise<Manifest> {
      const pod = await running(node);
      const path = `/api/v1/namespaces/default/pods/${pod.metadata.name}/status`;
      return api.patch(path, { status: endedStatus(pod, exitCode) });
    },
  };
}

const cordons = () => Promise.all(["a", "b"].map(async (name) => (await world.node(name)).cordoned));
const created = () => world.proxy.matching(CREATION).filter(({ status }) => status === 201).length;

test("a failed Job pauses the roll and keeps any other from starting, and a retry makes a new one", async () => {
  const { sluice, exit, jobs, run, podsOn } = await terminal();
  const first = sluice(ROLL);
  await exit("a", 3);
  const [name] = await jobs();
  const { exitCode, stderr } = await first;
  expect([exitCode, await cordons()]).toEqual([1, [true, false]]);
  expect(stderr).toContain(`failed (exit status 3). Its log: "kubectl logs --namespace default job/${name}`);
  const { id } = await run();
  expect((await sluice("roll c --yes")).stderr).toContain(`Roll ${id} is paused on a`);
  expect((await sluice("roll b --yes")).stderr).toContain("That run is paused on a. Job default/");
  expect([await jobs(), (await podsOn("a")).length]).toEqual([[name], 1]);

  await sluice(`maintenance retry ${id} a`);
  const second = sluice(`resume ${id}`);
  await exit("a", 0);
  await exit("b", 0);
  expect((await second).exitCode).toBe(0);
  expect([await cordons(), await jobs(), created()]).toEqual([[false, false], [], 3]);
});

test("a roll that was queued behind one whose Job then fails begins no node", async () => {
  const { sluice, exit, running } = await terminal();
  const first = sluice("roll a --yes --job-from default/patch");
  await running("a");
  const second = sluice("roll b --yes --job-from default/patch");
  await printed(second, /Queued behind/);
  await exit("a", 1);
  await first;
  expect((await second).stderr).toContain("is paused on a");
  expect([await cordons(), created()]).toEqual([[true, false], 1]);
});

test("a Job that dies with its node, or of the shutdown just before, is a reboot", async () => {
  const { sluice, exit, running, run } = await terminal();
  const cli = sluice(ROLL);
  await running("a");
  await world.sandbox.reboot("a");
  const stopped = printed(cli, /was stopped/);
  await exit("b", 143);
  await stopped;
  await world.sandbox.reboot("b");
  expect((await cli).exitCode).toBe(0);
  const rebooted = { rebooted: true, job: { status: "rebooted", removed: true } };
  expect([(await run()).nodes, created()]).toMatchObject([[rebooted, rebooted], 2]);
});

describe("killed while it creates the Job", () => {
  async function killed(when: "before" | "after") {
    const tools = await terminal();
    const cli = tools.sluice("roll a --yes --job-from default/patch");
    world.proxy.on(CREATION, { times: 1, [when]: () => new Promise(() => cli.kill("SIGKILL")) });
    await cli;
    return { ...tools, id: (await tools.run()).id };
  }

  test.each(["before", "after"] as const)("%s the API server has it, there is one", async (when) => {
    const { sluice, exit, id } = await killed(when);
    const cli = sluice(`resume ${id}`);
    await exit("a", 0);
    expect([(await cli).exitCode, created()]).toEqual([0, 1]);
  });

  test("one that has run and was deleted meanwhile is not made again", async () => {
    const { sluice, exit, jobs, id } = await killed("after");
    await exit("a", 0);
    await world.sandbox.api.delete(`${JOBS}/${await jobs()}?propagationPolicy=Background`);
    for (const _ of [1, 2]) expect((await sluice(`resume ${id}`)).stderr).toContain("its result is unknown");
    expect([created(), await cordons()]).toEqual([1, [true, false]]);
  });
});

test("a Job that outlasts its time is left running, on a node that cancelling leaves cordoned", async () => {
  const { sluice, running, run, jobs } = await terminal();
  expect((await sluice(`${ROLL} --maintenance-timeout 2s`)).stderr).toContain("has not ended within 2");
  await running("a");
  const { id } = await run();
  expect((await sluice(`resume ${id} --exec true`)).stderr).toContain("leave out --exec");
  expect((await sluice(`cancel ${id}`)).stdout).toContain("may yet reboot its node");
  expect([(await jobs()).length, await cordons()]).toEqual([1, [true, false]]);
});

test("what cannot work is refused before any cordon", async () => {
  const { sluice } = await terminal();
  await world.sandbox.api.apply(jobTemplate("nightly", {}, { suspend: false }));
  const refusals = {
    "--job-from default/none": "There is no CronJob default/none",
    "--job-from default/nightly": "is not suspended",
    "--job-from patch": "with its namespace",
    "--job-from default/patch --exec true": "not both",
  };
  for (const [flags, cause] of Object.entries(refusals))
    expect(await sluice(`roll a --yes ${flags}`)).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining(cause),
    });
  expect([await cordons(), created()]).toEqual([[false, false], 0]);
});

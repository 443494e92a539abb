import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { actOnNode } from "@/lib/operations/steer";
import { daemonSet, deployment, nodes } from "@/test/builders";
import { useFaultyCluster } from "../support/faulty-cluster";
import { printed, runSluice, temporaryFolder } from "../support/sluice";

const world = useFaultyCluster();

const PATIENTLY = { timeout: 60_000 };

/** A CLI whose --exec notes each call, and ends with the status that the test gives it. */
async function terminal() {
  await world.load(nodes("a", "b", "c"), deployment("web", ["a", "c"]), daemonSet("agent"));
  const folder = temporaryFolder();
  const [calls, verdict] = [join(folder, "calls"), join(folder, "verdict")];
  const exec = `echo $NODE >> ${calls}; until test -s ${verdict} || ! test -d ${folder}; do sleep 0.1; done; exit $(cat ${verdict})`;
  const sluice = (line: string, env = {}) =>
    runSluice(
      [
        ...line.split(" "),
        "--kubeconfig",
        world.proxy.kubeconfig,
        "--data-dir",
        folder,
        ...(/^(roll|resume)/.test(line) ? ["--yes", "--exec", exec] : []),
      ],
      { env },
    );
  const called = () => (existsSync(calls) ? readFileSync(calls, "utf8").trim().split("\n") : []);
  const endWith = (status: number) => writeFileSync(verdict, String(status));
  onTestFinished(() => endWith(1));
  return {
    sluice,
    called,
    endWith,
    async begin(line: string) {
      const cli = sluice(line);
      await expect.poll(called, PATIENTLY).toEqual(["a"]);
      const [{ id }] = JSON.parse((await sluice("list -o json")).stdout).drains;
      return { cli, id };
    },
  };
}

const cordons = () => Promise.all(["a", "b"].map(async (name) => (await world.node(name)).cordoned));

test("a node that its command has powered off stays cordoned though it reads Ready, and across a kill", async () => {
  const { sluice, called, endWith, begin } = await terminal();
  const { cli, id } = await begin("roll a b --keep-order --node-timeout 3s");
  await world.sandbox.powerOff("a");
  endWith(0);
  await printed(cli, /a is returning/);
  cli.kill("SIGKILL");
  await cli;
  expect(await sluice(`resume ${id}`)).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("Lease") });
  expect([await cordons(), called()]).toEqual([[true, false], ["a"]]);
  expect((await sluice(`cancel ${id}`)).stdout).toContain("Still cordoned: a.");
});

test("the command of a CLI that was killed is waited for or refused, and never run beside itself", async () => {
  const { sluice, called, endWith, begin } = await terminal();
  const { cli, id } = await begin("roll a");
  cli.kill("SIGKILL");
  await cli;
  const elsewhere = await sluice(`resume ${id}`, { TMPDIR: temporaryFolder() });
  expect(elsewhere).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("may still run") });

  const here = sluice(`resume ${id}`);
  await printed(here, /Waiting for the command/);
  endWith(3);
  expect(await here).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("exited with status 3") });
  expect([await cordons(), called()]).toEqual([[true, false], ["a"]]);
  endWith(0);
  expect([(await sluice(`resume ${id}`)).exitCode, called()]).toEqual([0, ["a", "a"]]);
});

test("a command that is slow pauses the roll, and once it has succeeded no resume repeats it", async () => {
  const { sluice, called, endWith } = await terminal();
  const cli = sluice("roll a --until-reboot --maintenance-timeout 1s");
  await printed(cli, /Waiting for the command to end/);
  endWith(0);
  const [, id] = (await cli).stderr.match(/sluice resume (\w+)/)!;
  const resumed = sluice(`resume ${id}`);
  await printed(resumed, /Resumed/);
  await world.sandbox.reboot("a");
  expect([(await resumed).exitCode, called()]).toEqual([0, ["a"]]);
  expect(JSON.parse((await sluice(`show ${id} -o json`)).stdout).nodes).toMatchObject([
    { rebooted: true, exec: { exitStatus: 0 } },
  ]);
});

test("a node that was uncordoned and filled in its maintenance is drained again before the command", async () => {
  const { sluice, called, endWith, begin } = await terminal();
  const { cli, id } = await begin("roll a");
  endWith(1);
  await cli;
  await world.sandbox.kubectl("uncordon", "a");
  await world.sandbox.load(deployment("newcomer", ["a", "a"]));
  expect((await sluice(`resume ${id}`)).stderr).toContain("Someone else uncordoned a");
  endWith(0);
  const { exitCode, stdout } = await sluice(`resume ${id} -o json`);
  const types = stdout.split("\n").map((line) => JSON.parse(line).type);
  const story = [
    "drain-restarted",
    "reviewed",
    "node-cordoned",
    "pod-gone",
    "pod-gone",
    "node-empty",
    "maintenance-attended",
  ];
  expect([exitCode, types.filter((type) => story.includes(type)), called()]).toEqual([0, story, ["a", "a"]]);
});

test("where Leases may not be listed the run says so, and takes a kubelet's next report", async () => {
  await world.load(nodes("a", "b"));
  world.proxy.on(/^GET .*\/leases/, { answer: { status: 403, body: "forbidden" } });
  const operator = await world.operator();
  const id = await operator.start(["a"], { roll: true });
  await operator.until(id, ({ nodes: [a] }) => a.phase === "maintenance");
  await actOnNode(operator.scope, id, "a", "done");
  await operator.until(id, ({ message }) => message.includes("may not list leases"));
  await expect
    .poll(() => world.proxy.matching(/^GET \/api\/v1\/nodes\?fieldSelector/).length, PATIENTLY)
    .toBeGreaterThan(1);
  const report = { status: { conditions: [{ type: "Ready", lastHeartbeatTime: "2001-01-01T00:00:00Z" }] } };
  await world.sandbox.kubectl("patch", "node", "a", "--subresource=status", "-p", JSON.stringify(report));
  expect(await operator.end(id)).toMatchObject({ state: "succeeded", nodes: [{ rebooted: false }] });
});

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { printed, runSluice, temporaryFolder } from "@/e2e/support/sluice";
import { checkSchema, previewSchema } from "@/lib/api/preview";
import { runEventSchema } from "@/lib/api/runs";
import { deployment, nodes, snapshotOf } from "@/test/builders";
import { fileWith, kubeconfigFor, snapshotFile } from "./fixtures";

const snapshot = snapshotFile();
const rehearse = (line: string, ...more: string[]) => runSluice([...line.split(" "), ...more, "--snapshot", snapshot]);
const eventsIn = (stdout: string) => stdout.split("\n").map((line) => runEventSchema.parse(JSON.parse(line)));

test.concurrent.each([
  ["safe", 0],
  ["risky", 2],
  ["blocked", 3],
])("a %s preview exits with %i", async (verdict, code) => {
  const [json, text] = await Promise.all([rehearse(`preview node/${verdict} -o json`), rehearse(`preview ${verdict}`)]);
  expect([json.exitCode, text.exitCode, json.stderr]).toEqual([code, code, ""]);
  expect(previewSchema.parse(JSON.parse(json.stdout)).verdict).toBe(verdict);
  expect(text.stdout).toMatch(new RegExp(`^${verdict.toUpperCase()}  `));
});

test.concurrent("a dry run is a preview, and a preview can be Markdown", async () => {
  const { exitCode, stdout } = await rehearse(
    "drain risky --dry-run=server --ignore-daemonsets --chunk-size=0 -o=json",
  );
  expect([exitCode, JSON.parse(stdout).verdict]).toEqual([2, "risky"]);
  expect((await rehearse("preview risky -o markdown")).stdout).toMatch(/^### Risk: default\/only/m);
});

test.concurrent("check gives every node's verdict, and exits with the worst", async () => {
  const all = await rehearse("check -o json");
  const verdicts = checkSchema.parse(JSON.parse(all.stdout)).nodes.map(({ name, verdict }) => [name, verdict]);
  expect(all.exitCode).toBe(3);
  expect(Object.fromEntries(verdicts)).toMatchObject({ safe: "safe", risky: "risky", blocked: "blocked" });
  const spare = await rehearse("check -l role=spare");
  expect([spare.exitCode, spare.stdout]).toEqual([0, expect.stringContaining("2 safe, 0 risky, 0 blocked")]);
});

test.concurrent.each([
  ["drain risky", "--yes"],
  ["drain bare --yes", "needs --force"],
])("%s is refused where nobody can be asked", async (line, wayOut) => {
  const folder = temporaryFolder();
  const { exitCode, stderr } = await rehearse(line, "--data-dir", folder);
  expect([exitCode, stderr.split("\n").at(-1)]).toEqual([1, expect.stringContaining(wayOut)]);
  expect(JSON.parse((await rehearse("list -o json --data-dir", folder)).stdout)).toEqual({ drains: [] });
});

test.concurrent("a drain prints its events one a line, and is in the history", async () => {
  const folder = temporaryFolder();
  const { exitCode, stdout } = await rehearse("drain risky --yes --reason kernel -o json --data-dir", folder);
  const events = eventsIn(stdout);
  expect(exitCode).toBe(0);
  expect(events.map(({ id }) => id)).toEqual(events.map((_event, index) => index + 1));
  expect(events.at(-1)).toMatchObject({ type: "ended", state: "succeeded" });

  const [, id] = (await rehearse("list --data-dir", folder)).stdout.match(/^(\S+) +drain +succeeded .*kernel$/m)!;
  expect((await rehearse(`show ${id} --data-dir`, folder)).stdout).toMatch(
    /^default\/only-\S+ +moves to \S+ +moves to /m,
  );
});

test.concurrent("a drain that runs out of time fails, and says why on stderr", async () => {
  const { exitCode, stderr } = await rehearse("drain blocked --yes --timeout 500ms");
  expect([exitCode, stderr]).toEqual([1, expect.stringMatching(/FAILED.*Still cordoned: blocked/)]);
});

test.concurrent("--exec runs once for each node, and its output stays out of the events", async () => {
  const log = join(temporaryFolder(), "log");
  const { exitCode, stdout, stderr } = await rehearse(
    "roll empty-2 empty-1 --keep-order -o json --exec",
    `echo "$NODE" >> '${log}'; echo patched`,
  );
  expect([exitCode, eventsIn(stdout).at(-1)?.state]).toEqual([0, "succeeded"]);
  expect(readFileSync(log, "utf8")).toBe("empty-2\nempty-1\n");
  expect(stderr).toMatch(/^patched$/m);
  expect(stdout).not.toContain("echo");
});

test.concurrent("a failing --exec pauses the roll with that node cordoned", async () => {
  const { exitCode, stderr } = await rehearse("roll --zone west --keep-order --exec", "exit 7");
  expect(exitCode).toBe(1);
  expect(stderr).toMatch(/PAUSED.*status 7.*\nStill cordoned: empty-1\.\n[^]*sluice resume \S+ --exec 'exit 7'/);
});

test.concurrent("SIGTERM also stops the whole of a running --exec", async () => {
  const roll = rehearse(
    "roll empty-1 --exec",
    `sh -c 'trap "echo stopped >&2; exit 1" TERM; echo began; sleep 100 & wait'; true`,
  );
  await printed(roll, /began/);
  roll.kill("SIGTERM");
  const { exitCode, stderr } = await roll;
  expect([exitCode, stderr]).toEqual([1, expect.stringContaining("Still cordoned: empty-1.")]);
  expect(stderr).toMatch(/^stopped$/m);
});

test.concurrent.each([
  [["preview", "safe"], /kubeconfig/],
  [["preview", "--snapshot", snapshot], /No node is chosen/],
  [["preview", "absent", "--snapshot", snapshot], /absent/],
  [["drain", "safe", "-l", "role=spare", "--snapshot", snapshot], /one or the other/],
  [["drain", "-l", "role=none", "--snapshot", snapshot], /No node matches role=none/],
  [["drain", "safe", "--timeout", "90"], /--timeout.*90s/],
  [["drian", "safe"], /unknown command 'drian'.*drain/],
  [["roll", "safe", "--window", "never", "--window-length", "1h", "--snapshot", snapshot], /never/],
  [["show", "absent", "--snapshot", snapshot], /absent/],
  [["serve", "--port=0", "--snapshot", fileWith('{"items": [{', "cut.json")], /cut\.json/],
  [["serve", "--port=0", "--kubeconfig", join(temporaryFolder(), "absent")], /absent/],
  [["serve", "--port=0", "--kubeconfig", kubeconfigFor("https://127.0.0.1"), "--context", "other"], /other/],
  [["serve", "--port=70000"], /65535/],
  [["serve", "--host", "0.0.0.0"], /--allowed-host/],
])("bad input %# gets one line on stderr", async (args, cause) => {
  const { exitCode, stdout, stderr } = await runSluice(args);
  expect([exitCode, stdout]).toEqual([1, ""]);
  expect(stderr).toMatch(/^error: .*$/);
  expect(stderr).toMatch(cause);
});

test.concurrent("escape sequences from the cluster are shown, not obeyed", async () => {
  const labels = { owner: "\x1b]0;title\x07\x9b2J\nSAFE  all is well" };
  const file = fileWith(snapshotOf(nodes("a", "b"), deployment("only", ["a"], { labels })));
  for (const output of [[], ["-o", "json"], ["-o", "markdown"]]) {
    const { stdout } = await runSluice(["preview", "a", "--snapshot", file, "--owner-label", "owner", ...output]);
    expect(stdout).toContain("title");
    expect(stdout).not.toMatch(/(?!\n)\p{Cc}|^SAFE/mu);
  }
});

test.concurrent("a long result arrives whole, and a reader may leave early", async () => {
  const apps = Array.from({ length: 100 }, (_app, index) =>
    deployment(`app-${index}`, ["a"], { cpu: "1m", memory: "1Mi" }),
  );
  const args = ["preview", "a", "-o", "json", "--snapshot", fileWith(snapshotOf(nodes("a", "b"), apps))];
  const whole = await runSluice(args);
  expect(whole.stdout.length).toBeGreaterThan(2 ** 17);
  expect(JSON.parse(whole.stdout).pods).toHaveLength(100);
  const cut = runSluice(args);
  cut.stdout.destroy();
  expect(await cut).toMatchObject({ exitCode: 2, stderr: "" });
});

test.concurrent("only serve loads Next", async () => {
  const { stderr } = await runSluice(["drain", "empty-1", "--snapshot", snapshot], {
    env: { NODE_DEBUG: "module,esm" },
  });
  expect(stderr).toContain("dist/cli/main.js");
  expect(stderr).not.toMatch(/node_modules\/(next|react)\//);
});

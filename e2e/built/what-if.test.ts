import { execa } from "execa";
import { dump } from "js-yaml";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { BIN, isolatedEnv, runSluice, serveSluice, type ServedSluice } from "@/e2e/support/sluice";
import { budget, deployment } from "@/test/builders";
import { fileWith, snapshotFile } from "./fixtures";

const snapshot = snapshotFile();
let server: ServedSluice;

beforeAll(async () => void (server = await serveSluice(["--snapshot", snapshot])));
afterAll(() => server.stop());

describe.concurrent.each(["here", "through a server"])("%s", (where) => {
  const cluster = () => (where === "here" ? ["--snapshot", snapshot] : ["--server", server.url]);
  const sluice = (line: string, ...more: string[]) =>
    runSluice([...line.split(" "), ...more, ...cluster()], { env: { SLUICE_TOKEN: server.token } });

  test("a chart's output on stdin is supposed, in the namespace that -n names", async ({ expect }) => {
    const chart = [deployment("new", Array(6).fill("")), budget("new", { maxUnavailable: 0 })];
    const input = chart
      .map((one) => `---\n# Source: chart\n${dump(one, { skipInvalid: true })}`)
      .join("")
      .replaceAll("  namespace: default\n", "");
    const args = [BIN, "check", "empty-1", "--apply", "-", "-n", "shop", "--add-node", "safe=1", ...cluster()];
    const env = { ...isolatedEnv(), SLUICE_TOKEN: server.token };
    const { exitCode, stdout } = await execa(process.execPath, args, { input, env, extendEnv: false, reject: false });
    expect([exitCode, stdout]).toEqual([3, expect.stringMatching(/^WHAT-IF[^]*Creates Deployment shop\/new/)]);
  });

  test("a saved plan is shown as it was, and a choice of nodes may come to nothing", async ({ expect }) => {
    const plan = fileWith((await sluice("preview --roll empty-2 empty-1 -o json")).stdout);
    const [ticket, altered, none, wrong, all] = await Promise.all([
      runSluice(["preview", "--plan", plan, "-o", "markdown"]),
      runSluice(["preview", "--plan", plan, "--surge"]),
      sluice("roll --condition RebootRequired --ignore-not-found"),
      sluice("roll --condition RebootRequired"),
      sluice("preview --all -o json"),
    ]);
    expect([ticket.exitCode, ticket.stdout]).toEqual([0, expect.stringContaining("roll empty-2 empty-1 --keep-order")]);
    expect(altered.stderr).toContain("leave out --surge");
    expect([none.exitCode, wrong.exitCode]).toEqual([0, 1]);
    expect(JSON.parse(all.stdout).nodes).toHaveLength(6);
  });

  test("only what was accepted runs, and only on its own cluster", async ({ expect }) => {
    const plan = JSON.parse((await sluice("preview risky -o json")).stdout);
    const refusals = await Promise.all([
      sluice("drain risky --accept stranded"),
      sluice("drain --plan", fileWith({ ...plan, findings: [] })),
      sluice("drain --plan", fileWith({ ...plan, cluster: { uid: "other", context: "other" } })),
    ]);
    expect(refusals.map(({ exitCode, stderr }) => [exitCode, stderr])).toEqual([
      [1, expect.stringContaining(`--accept ${plan.findings[0].id}`)],
      [1, expect.stringContaining("New since the plan was made")],
      [1, expect.stringContaining("another cluster")],
    ]);
    expect((await sluice("drain --plan", fileWith(plan))).exitCode).toBe(0);
  });
});

test("no run takes a what-if", async () => {
  const body = JSON.stringify({ nodes: ["safe"], assume: { lose: true } });
  expect((await server.fetch("/api/drains", { method: "POST", body })).status).toBe(400);
});

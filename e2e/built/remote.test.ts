import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import getPort from "get-port";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import {
  BIN,
  isolatedEnv,
  printed,
  runSluice,
  serveSluice,
  temporaryFolder,
  type ServedSluice,
} from "@/e2e/support/sluice";
import type { RunView } from "@/lib/api/runs";
import { snapshotFile } from "./fixtures";

const PATIENTLY = { timeout: 60_000, interval: 250 };
const snapshot = snapshotFile();

class Shared {
  readonly dataDir = temporaryFolder();
  server!: ServedSluice;

  async start(...args: string[]): Promise<this> {
    this.server = await serveSluice(["--snapshot", snapshot, "--data-dir", this.dataDir, ...args]);
    return this;
  }

  cli(args: string[], env = {}) {
    return runSluice(args, { env: { SLUICE_SERVER: this.server.url, SLUICE_TOKEN: this.server.token, ...env } });
  }

  async post(body: object): Promise<string> {
    return (await (await this.server.fetch("/api/drains", { method: "POST", body: JSON.stringify(body) })).json()).id;
  }

  run = async (id: string): Promise<RunView> => (await this.server.fetch(`/api/drains/${id}`)).json();
  metrics = async (): Promise<string> => (await this.server.fetch("/api/metrics")).text();
}

describe.concurrent("a client that is killed", () => {
  test("leaves its node cordoned and unattended, and the next runs the command once for each node", async ({
    expect,
    onTestFinished,
  }) => {
    const shared = await new Shared().start();
    onTestFinished(() => shared.server.stop());
    const id = await shared.post({ nodes: ["empty-1", "empty-2"], options: { roll: true, order: "given" } });
    // The command ends once its output has no reader.
    const first = shared.cli(["resume", id, "--exec", "while echo at $NODE; do sleep 1; done"]);
    await printed(first, /at empty-1/);
    const calls = join(temporaryFolder(), "calls");
    const second = shared.cli(["resume", id, "--exec", `echo $NODE >> ${calls}`]);
    await printed(second, /Another client/);
    second.kill();
    expect(await second).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("already") });

    first.kill("SIGKILL");
    await expect.poll(async () => (await shared.run(id)).message, PATIENTLY).toContain("unattended");
    expect((await shared.run(id)).nodes[0]).toMatchObject({ phase: "maintenance", cordoned: true });
    expect(await shared.metrics()).toContain(`sluice_run_unattended_nodes{run="${id}"} 1`);
    expect(existsSync(calls)).toBe(false);

    const resume = () => shared.cli(["resume", id, "--exec", `echo $NODE >> ${calls}`]);
    expect(await resume()).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("exited with status 141") });
    expect(existsSync(calls)).toBe(false);
    expect(await resume()).toMatchObject({ exitCode: 0 });
    expect(readFileSync(calls, "utf8")).toBe("empty-1\nempty-2\n");
  });
});

describe.concurrent("through a server", () => {
  const shared = new Shared();
  beforeAll(() => shared.start().then(() => {}));
  afterAll(() => shared.server.stop());
  const inTurn = test.sequential;

  inTurn.each([
    ["preview risky"],
    ["preview --zone west --roll -o json"],
    ["check -o markdown"],
    ["preview absent"],
    ["drain risky"],
    ["drain bare --yes"],
  ])("%s prints and exits as it does here", async (line) => {
    const args = line.split(" ");
    const [there, here] = await Promise.all([shared.cli(args), runSluice([...args, "--snapshot", snapshot])]);
    // A command to run next names where it has to go.
    const moved = (text: string) => text.replace(/--snapshot \S+ --data-dir \S+/g, `--server ${shared.server.url}`);
    const untimed = (text: string) => text.replace(/Checked at \S+/, "Checked at TIME");
    expect([there.exitCode, untimed(there.stdout), there.stderr]).toEqual([
      here.exitCode,
      untimed(moved(here.stdout)),
      here.stderr,
    ]);
  });

  inTurn("a drain with --yes runs there, and leaves nothing here", async () => {
    const dataDir = temporaryFolder();
    const { exitCode, stdout } = await shared.cli(["drain", "risky", "--yes", "-o", "json", "--data-dir", dataDir]);
    const events = stdout.split("\n").map((line) => JSON.parse(line));
    expect([exitCode, events.at(-1).state, readdirSync(dataDir)]).toEqual([0, "succeeded", []]);
    expect(events.map(({ id }) => id)).toEqual(events.map((_, index) => index + 1));
    expect((await shared.cli(["show", events[0].plan.id])).stdout).toContain("SUCCEEDED");
  });

  inTurn("a failed command pauses the roll, and the ways on name the server", async () => {
    const { exitCode, stderr } = await shared.cli([
      "roll",
      "empty-1",
      "--yes",
      "--keep-output",
      "--exec",
      "echo no disk; exit 7",
    ]);
    expect([exitCode, stderr]).toEqual([1, expect.stringContaining("status 7")]);
    const [, id = ""] = stderr.match(new RegExp(`sluice cancel (\\w+) --server ${shared.server.url}`)) ?? [];
    expect((await shared.cli(["show", id])).stdout).toMatch(/command: exited with 7\n +no disk/);
    const metrics = await shared.metrics();
    expect(metrics).toMatch(/^sluice_runs\{state="running"\} 0\nsluice_runs\{state="paused"\} 1$/m);
    expect(metrics).toContain('sluice_run_nodes{phase="failed"} 1');
    expect(metrics).toContain(`sluice_run_idle_seconds{run="${id}",state="paused"}`);
    expect((await shared.cli(["list", "--active", "--by", "rehearsal"])).stdout).toContain(id);
    expect((await shared.cli(["cancel", "--by", "rehearsal"])).stderr).toContain("give --yes");
    expect((await shared.cli(["cancel", "--by", "rehearsal", "--yes", "--keep-cordoned"])).stdout).toMatch(
      /CANCELLED.*Still cordoned: empty-1/,
    );
  });

  inTurn("a wrong token, address or option is named", async () => {
    const closed = `http://127.0.0.1:${await getPort({ host: "127.0.0.1" })}`;
    const results = await Promise.all([
      shared.cli(["list"], { SLUICE_TOKEN: "wrong" }),
      shared.cli(["list", "--server", closed]),
      shared.cli(["list", "--server", shared.server.loginUrl]),
      shared.cli(["drain", "safe", "--snapshot", snapshot]),
    ]);
    expect(results.map(({ exitCode, stderr }) => [exitCode, stderr])).toEqual(
      ["does not accept the token", "no answer from the server", "takes an address", "leave out --snapshot"].map(
        (cause) => [1, expect.stringContaining(cause)],
      ),
    );
  });

  inTurn("bash completes the server's node names", async () => {
    const line = "sluice drain em";
    const script = `sluice() { node ${BIN} "$@"; }; source <(sluice completion bash); COMP_LINE='${line}' COMP_POINT=${line.length}; _sluice; echo "\${COMPREPLY[@]}"`;
    const env = { ...isolatedEnv(), SLUICE_SERVER: shared.server.url, SLUICE_TOKEN: shared.server.token };
    expect((await execa("bash", ["-c", script], { env, extendEnv: false })).stdout).toBe("empty-1 empty-2");
  });

  inTurn(
    "a backup opens whole, --keep-history removes what has ended, and the log names each run",
    async ({ expect, onTestFinished }) => {
      const restored = new Shared();
      const file = join(restored.dataDir, "rehearsals.db");
      const { drains } = JSON.parse((await shared.cli(["list", "-o", "json"])).stdout);
      expect((await shared.cli(["backup", file])).exitCode).toBe(0);
      expect((await shared.cli(["backup", file])).stderr).toContain("exists already");
      const listed = await runSluice(["list", "-o", "json", "--snapshot", snapshot, "--data-dir", restored.dataDir]);
      expect(JSON.parse(listed.stdout).drains.map(({ id }: RunView) => id)).toEqual(
        drains.map(({ id }: RunView) => id),
      );
      expect(drains).toHaveLength(2);

      await restored.start("--keep-history", "1s");
      onTestFinished(() => restored.server.stop());
      await expect
        .poll(async () => (await restored.server.fetch("/api/drains")).json(), PATIENTLY)
        .toEqual({ drains: [] });

      await shared.server.stop();
      const log = (await shared.server.process).stderr.split("\n").map((line) => JSON.parse(line));
      expect(log.filter(({ run }) => run === drains[0].id).map(({ msg }) => msg)).toEqual([
        "run started",
        "run paused",
        "run ended",
      ]);
    },
  );
});

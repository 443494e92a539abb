import { stripVTControlCharacters } from "node:util";
import { execa } from "execa";
import { expect, test } from "vitest";
import { BIN, isolatedEnv, temporaryFolder } from "@/e2e/support/sluice";
import { shellLine } from "@/lib/api/command";
import { snapshotFile } from "./fixtures";

const snapshot = snapshotFile();

/** Runs the CLI on a pseudo-terminal, and types each answer once its question has appeared. */
async function converse(args: string[], ...dialogue: [question: string, answer: string][]) {
  const command = [process.execPath, BIN, ...args, "--snapshot", snapshot];
  const line = `stty cols 120 rows 40; exec ${shellLine(...command)}`;
  const flags = process.platform === "darwin" ? ["-q", "/dev/null", "sh", "-c", line] : ["-qec", line, "/dev/null"];
  const env = { ...isolatedEnv(), TERM: "xterm", SHELL: "/bin/sh" };
  const session = execa("script", flags, { env, extendEnv: false, reject: false });
  let unread = "";
  session.stdout.on("data", (chunk: Buffer) => {
    unread += chunk.toString();
    if (!dialogue[0] || !unread.includes(dialogue[0][0])) return;
    unread = "";
    session.stdin.write(dialogue.shift()![1]);
  });
  const { exitCode, stdout } = await session;
  expect(dialogue, stdout).toEqual([]);
  return { exitCode, screen: stripVTControlCharacters(stdout), raw: stdout };
}

test.concurrent("a risk is asked about, and anything but yes changes nothing", async () => {
  const no = await converse(["drain", "risky"], ["[y/N]", "\n"]);
  expect([no.exitCode, no.screen]).toEqual([1, expect.stringMatching(/RISKY[^]*Nothing was changed/)]);
  const yes = await converse(["drain", "risky"], ["[y/N]", "y\n"]);
  expect([yes.exitCode, yes.screen]).toEqual([0, expect.stringContaining("SUCCEEDED")]);
  expect(yes.raw).toContain("\x1b[2K");
});

test.concurrent("Ctrl-C pauses, and says what stays cordoned and how to go on", async () => {
  const { exitCode, screen } = await converse(["drain", "blocked", "--yes"], ["is stuck", "\x03"]);
  expect(exitCode).toBe(1);
  expect(screen).toMatch(/PAUSED[^]*Still cordoned: blocked\.[^]*sluice resume[^]*sluice cancel/);
});

test.concurrent("a roll waits for Enter at each node, and one typed ahead does not count", async () => {
  const { exitCode, screen } = await converse(
    ["roll", "empty-1", "empty-2", "--keep-order"],
    ["", "\n"],
    ["empty-1 is ready for maintenance. Press Enter", "\n"],
    ["empty-2 is ready for maintenance. Press Enter", "\x03"],
  );
  expect([exitCode, screen]).toEqual([1, expect.stringContaining("Still cordoned: empty-2.")]);
});

test.concurrent("failed maintenance can be retried, or its node skipped", async () => {
  const failsOnce = `test "$NODE" = empty-1 && ! mkdir ${shellLine(temporaryFolder())}/tried 2>/dev/null`;
  const { exitCode, screen } = await converse(
    ["roll", "empty-1", "empty-2", "--keep-order", "--exec", failsOnce],
    ["Which?", "r\n"],
    ["Which?", "s\n"],
  );
  expect(screen.match(/Running the command for [\w-]+/g)?.map((line) => line.slice(-7))).toEqual([
    "empty-1",
    "empty-1",
    "empty-2",
  ]);
  expect([exitCode, screen]).toEqual([2, expect.stringContaining("Still cordoned: empty-2.")]);
});

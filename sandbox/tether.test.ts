import { existsSync, mkdtempSync, readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { tether } from "./tether";
import { until } from "./until";

test("a program and its folder go when their parent is killed", async () => {
  const folder = mkdtempSync(path.join(tmpdir(), "sluice-tether-"));
  const script = `
    import { tether, tetherFolder } from "./sandbox/tether.ts";
    tetherFolder(process.argv[1]);
    tether("/bin/sh", ["-c", "echo $$ > pid; exec /bin/sleep 600"], process.argv[1]);`;
  const parent = execa("node", ["--import=tsx", "--input-type=module", "-e", script, folder], { reject: false });
  const pid = await until(
    "the program",
    () => existsSync(`${folder}/pid`) && readFileSync(`${folder}/pid`, "utf8").trim(),
  );
  const isRunning = async () =>
    /^\s*[^Z\s]/.test((await execa("ps", ["-o", "stat=", "-p", pid], { reject: false })).stdout);
  expect(await isRunning()).toBe(true);

  parent.kill("SIGKILL");
  await expect.poll(isRunning, { timeout: 30_000 }).toBe(false);
  await expect.poll(() => existsSync(folder), { timeout: 30_000 }).toBe(false);
});

test("a program that ends by itself is reported with its log", async () => {
  const program = tether("/bin/sh", ["-c", "echo port in use >&2; exit 1"], tmpdir());
  await expect(until("its end", () => program.assertRunning())).rejects.toThrow("port in use");
});

import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { findBrowser, findTool } from "./tools";

let folder: string;
beforeEach(() => {
  folder = mkdtempSync(path.join(tmpdir(), "sluice-tools-"));
  vi.spyOn(console, "error").mockReturnValue();
});
afterEach(() => rmSync(folder, { recursive: true }));

function program(file: string, script = ""): string {
  const full = path.join(folder, file);
  mkdirSync(path.dirname(full), { recursive: true });
  writeFileSync(full, `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  return full;
}

const findKubectl = (env = {}) => findTool("kubectl", { PATH: `${folder}/path`, ...env }, `${folder}/cache`);

test("the setting comes before PATH, and PATH before the cache", async () => {
  program("cache/bin/kubectl");
  const onPath = program("path/kubectl", "echo Client Version: v1.34.1");
  const chosen = program("chosen/kubectl");
  expect(await findKubectl()).toBe(onPath);
  expect(await findKubectl({ SLUICE_TOOLS: `${folder}/chosen` })).toBe(chosen);
});

test("another version on PATH is passed over", async () => {
  program("path/kubectl", "echo Client Version: v1.29.0");
  expect(program("cache/bin/kubectl")).toBe(await findKubectl());
});

test("a missing tool is added to the cache from conda-forge alone, keeping what is there", async () => {
  program("path/conda", `echo "$@" > ${folder}/asked`);
  mkdirSync(`${folder}/cache/conda-meta`, { recursive: true });
  expect(await findKubectl()).toBe(`${folder}/cache/bin/kubectl`);
  expect(readFileSync(`${folder}/asked`, "utf8")).toMatch(
    /^install .*--override-channels --channel conda-forge kubernetes-client=1\.34$/m,
  );
});

test("without an installer, one sentence says how to get the tool", async () => {
  await expect(findKubectl()).rejects.toThrow(
    "The sandbox needs kubectl: install micromamba, which fetches it, or put conda-forge's kubernetes-client=1.34 on PATH or in the folder $SLUICE_TOOLS.",
  );
});

test("a failed install gives the installer's reason", async () => {
  program("path/micromamba", "echo 'Download error' >&2; exit 1");
  await expect(findKubectl()).rejects.toThrow("micromamba could not install kubectl (Download error)");
});

test("a browser comes from the setting, else from PATH", () => {
  const PATH = `${folder}/path`;
  expect(findBrowser({ PATH })).toBeUndefined();
  const chrome = program("path/google-chrome");
  expect(findBrowser({ PATH })).toBe(chrome);
  expect(findBrowser({ PATH, SLUICE_BROWSER: "/opt/chrome" })).toBe("/opt/chrome");
});

import { mkdtempSync, rmSync } from "node:fs";
import { devNull, tmpdir } from "node:os";
import { join } from "node:path";
import { execa, type ResultPromise } from "execa";

export const BIN = join(import.meta.dirname, "../../bin/sluice.js");

interface Launch {
  /** An undefined value takes the variable away. */
  env?: Record<string, string | undefined>;
  /** Another copy of the program, such as an installed one. */
  bin?: string;
  cwd?: string;
}

export type SluiceProcess = ResultPromise<{ reject: false; stdin: "ignore" }>;

let scratch: string | undefined;

/** A new folder that goes when the process ends. */
export function temporaryFolder(): string {
  if (!scratch) {
    const folder = (scratch = mkdtempSync(join(tmpdir(), "sluice-test-")));
    process.once("exit", () => rmSync(folder, { recursive: true, force: true }));
  }
  return mkdtempSync(join(scratch, "folder-"));
}

/** The developer's own cluster, history and settings are out of reach unless a test names its own. */
export const isolatedEnv = (): Record<string, string | undefined> => ({
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^(SLUICE_|POD_|FORCE_COLOR)/.test(name))),
  KUBECONFIG: devNull,
  KUBERNETES_SERVICE_HOST: undefined,
  SLUICE_DATA_DIR: temporaryFolder(),
});

/** The built CLI. Awaiting it gives `exitCode`, `stdout` and `stderr`, and never rejects. */
export function runSluice(args: string[], { env, bin = BIN, cwd }: Launch = {}): SluiceProcess {
  return execa(process.execPath, [bin, ...args], {
    cwd,
    env: { ...isolatedEnv(), ...env },
    extendEnv: false,
    reject: false,
    stdin: "ignore",
  });
}

/** Resolves with the first match in what the process prints from now on. */
export function printed(child: SluiceProcess, pattern: RegExp): Promise<RegExpMatchArray> {
  return new Promise((resolve, reject) => {
    let text = "";
    const read = (chunk: Buffer): void => {
      const match = (text += chunk.toString()).match(pattern);
      if (!match) return;
      for (const stream of [child.stdout, child.stderr]) stream.off("data", read);
      resolve(match);
    };
    for (const stream of [child.stdout, child.stderr]) stream.on("data", read);
    void child.then(() => reject(new Error(`Sluice ended without printing ${pattern}:\n${text}`)));
  });
}

export interface ServedSluice {
  /** Without a slash at the end. */
  url: string;
  /** Opening it signs a browser in. */
  loginUrl: string;
  token: string;
  /** Sends the token, unless `init` has an Authorization header of its own. */
  fetch(path: string, init?: RequestInit): Promise<Response>;
  process: SluiceProcess;
  stop(): Promise<void>;
}

/** Resolves once the server answers, which may be before its cluster does. The port is free unless `args` name one. */
export async function serveSluice(args: string[] = [], launch: Launch = {}): Promise<ServedSluice> {
  const token = launch.env?.SLUICE_TOKEN ?? crypto.randomUUID();
  const port = args.some((arg) => /^--port(=|$)/.test(arg)) ? [] : ["--port=0"];
  const child = runSluice(["serve", ...port, ...args], { ...launch, env: { SLUICE_TOKEN: token, ...launch.env } });
  const [, loginUrl = ""] = await printed(child, /Sluice is at (\S+)\n/);
  const url = new URL(loginUrl).origin;
  await fetch(`${url}/api/healthz`);
  return {
    url,
    loginUrl,
    token,
    process: child,
    fetch(path, init = {}) {
      const headers = new Headers(init.headers);
      if (!headers.has("authorization")) headers.set("authorization", `Bearer ${token}`);
      return fetch(url + path, { ...init, headers });
    },
    async stop() {
      child.kill();
      await child;
    },
  };
}

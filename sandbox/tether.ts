import { spawn } from "node:child_process";
import { once } from "node:events";

/** Kills its own process group once standard input closes, which happens however the parent ends. */
const TETHER = 'exec 3<&0; (read _ <&3; kill -KILL 0) >/dev/null 2>&1 & exec "$@"';
const KEPT_LOG_CHARACTERS = 2000;

export interface Tethered {
  pid: number;
  /** Throws, with the end of its log, if it has ended. */
  assertRunning(): void;
  stop(): Promise<void>;
}

/** Starts a program that cannot outlive this process, even when this process is killed. */
export function tether(
  file: string,
  flags: readonly string[],
  cwd: string,
  variables: Record<string, string> = {},
): Tethered {
  // An empty environment keeps proxies and kubeconfigs away from it.
  const env = { GOGC: "200", ...variables } as Partial<NodeJS.ProcessEnv> as NodeJS.ProcessEnv;
  const child = spawn("/bin/sh", ["-c", TETHER, "sh", file, ...flags], {
    cwd,
    detached: true,
    env,
    stdio: ["pipe", "ignore", "pipe"],
  });
  let log = "";
  let running = true;
  child.stderr.setEncoding("utf8").on("data", (text: string) => (log = (log + text).slice(-KEPT_LOG_CHARACTERS)));
  const closed = once(child, "close").then(() => (running = false));
  return {
    pid: child.pid as number,
    assertRunning() {
      if (!running) throw new Error(`${file} ended:\n${log}`);
    },
    async stop() {
      child.stdin.destroy();
      await closed;
    },
  };
}

/** Removes a folder when the returned function is called or this process ends. */
export function tetherFolder(folder: string): () => Promise<unknown> {
  // The second try is for files that a dying program wrote during the first.
  const script = 'read _; rm -rf "$0" || { sleep 1; rm -rf "$0"; }';
  const child = spawn("/bin/sh", ["-c", script, folder], { detached: true, stdio: ["pipe", "ignore", "ignore"] });
  const closed = once(child, "close");
  return () => {
    child.stdin.destroy();
    return closed;
  };
}

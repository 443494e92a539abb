import { spawn } from "node:child_process";
import { once } from "node:events";
import path from "node:path";
import type { Api } from "../api";
import type { Network } from "./network";

export interface Tally {
  sent: number;
  /** `cause` is an error code, an HTTP status or "timeout". */
  failures: { at: string; cause: string }[];
  /** The longest time in which every request failed. */
  longestSilenceSeconds: number;
}

export interface Traffic {
  /** Waits for the requests that are under way, and returns the tally of each Service. */
  stop(): Promise<Record<string, Tally>>;
}

const TIMEOUT_MS = 10_000;
const PATIENCE_MS = 90_000;

/** `services` are NAME or NAMESPACE/NAME. Returns once all answer, and their requests are being counted. */
export async function startTraffic(
  { api, network }: { api: Api; network: Network },
  services: readonly string[],
  perSecond: number,
): Promise<Traffic> {
  const addresses: Record<string, unknown> = {};
  for (const service of services) {
    const [name, namespace = "default"] = service.split("/").reverse();
    addresses[service] = (await api.get(`/api/v1/namespaces/${namespace}/services/${name}`)).spec?.clusterIP;
  }
  const [file, ...flags] = network.enter;
  const order = JSON.stringify({ addresses, perSecond, timeoutMs: TIMEOUT_MS });
  const sender = spawn(file, [...flags, process.execPath, path.join(import.meta.dirname, "requests.js"), order], {
    stdio: ["ignore", "ignore", "inherit", "ipc"],
  });
  const answer = (): Promise<unknown[]> => once(sender, "message", { signal: AbortSignal.timeout(PATIENCE_MS) });
  await answer().catch(() => {
    sender.kill();
    throw new Error(`Gave up waiting for ${services.join(", ")} to answer`);
  });
  let tallies: Promise<Record<string, Tally>> | undefined;
  const stop = async (): Promise<Record<string, Tally>> => {
    sender.send("stop");
    const [result] = await answer().finally(() => sender.kill());
    return result as Record<string, Tally>;
  };
  return { stop: () => (tallies ??= stop()) };
}

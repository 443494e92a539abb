import { once } from "node:events";
import { setFlagsFromString } from "node:v8";
import { SluiceError } from "@/lib/api/errors";
import { openSluice } from "@/lib/operations/open";
import { serveRuns } from "@/lib/operations/serve";
import { randomSecret } from "@/lib/server/guards/credentials";
import type { Access } from "@/lib/server/guards/guard";
import { isLoopback, parseHost } from "@/lib/server/guards/hosts";
import { isShared, teamIdentity, type TeamSettings } from "@/lib/server/identity/identify";
import { startServer } from "@/lib/server/server";
import { settingsFrom, type ClusterFlags } from "./flags/cluster";
import { createLog, logRuns, logStrayOutput } from "./log";
import { stopSignal } from "./signals";
import { print } from "./terminal/output";
import { bold, dim } from "./terminal/text";

export interface ServeFlags extends ClusterFlags, Omit<TeamSettings, "proxySecret"> {
  port: number;
  host: string;
  allowedHost?: string[];
  readOnly?: boolean;
  logLevel: string;
  printUrl: boolean;
  keepHistory?: number;
  dev?: boolean;
}

export async function runServer(flags: ServeFlags): Promise<void> {
  // On a large machine V8 lets garbage grow to several times what is alive, and a busy cluster makes it without end.
  setFlagsFromString("--heap-growing-percent=20");
  const { host, port, readOnly = false, dev = false } = flags;
  const allowedHosts = allowedHostsFrom(flags);
  const team = { ...flags, proxySecret: process.env.SLUICE_PROXY_SECRET };
  const shared = isShared(team);
  const log = createLog(flags.logLevel);
  const sluice = await openSluice({
    ...settingsFrom(flags),
    readOnly,
    allowSample: !shared,
    keepHistorySeconds: flags.keepHistory,
    log,
  });
  logRuns(sluice, log);
  if (!dev) logStrayOutput(log);
  try {
    const access: Access = {
      // A Secret made with `echo` ends in a line break, which no header can carry.
      token: process.env.SLUICE_TOKEN?.trim() || (shared ? undefined : randomSecret()),
      // The log of a shared instance has other readers.
      code: shared || sluice.sample ? undefined : randomSecret(),
      open: sluice.sample,
      allowedHosts,
      identify: teamIdentity(sluice, team),
    };
    const stopped = once(stopSignal(), "abort");
    const server = await startServer(sluice, { host, port, access, dev, log });
    // Only now, so that a port in use resumes no run.
    serveRuns(sluice);
    log.info({ url: new URL(server.url).origin }, "listening");
    if (flags.printUrl) print([["Sluice is at ", bold(server.url)]]);
    if (flags.printUrl && sluice.sample)
      print([dim("There is no kubeconfig, so it shows a built-in sample. Drains are rehearsals.")]);

    await Promise.race([stopped, server.prepared.then(() => stopped)]);
    log.info("shutting down");
    await server.close();
  } finally {
    await sluice.close();
  }
}

function allowedHostsFrom({ host, allowedHost = [] }: ServeFlags): URL[] {
  if (!isLoopback(host) && !allowedHost.length) {
    throw new SluiceError(
      "invalid",
      `Listening on ${host} opens Sluice to the network; say which names it is called by with --allowed-host.`,
    );
  }
  return allowedHost.map((name) => {
    const parsed = parseHost(name);
    if (parsed) return parsed;
    throw new SluiceError(
      "invalid",
      `--allowed-host takes a name such as sluice.example.com, and "${name}" is not one.`,
    );
  });
}

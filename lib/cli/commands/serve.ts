import { Option, type Command } from "commander";
import { addLocalCommand } from "../command";
import { notifyOptions, predictionOptions } from "../flags/cluster";
import { filled, inGroup, integer, list, longSeconds, toggle, valued } from "../flags/values";
import type { ServeFlags } from "../run-server";

const HELP = `
Environment:
  SLUICE_TOKEN             the API's bearer token; random per launch unless set
  SLUICE_PROXY_SECRET      shared with oauth2-proxy; turns on logins through it
  POD_NAMESPACE, POD_NAME  Sluice's own pod, which a drain evicts last

With neither a kubeconfig nor in-cluster credentials, the dashboard shows a built-in sample.`;

export function addServe(program: Command): void {
  addLocalCommand(program, "serve", "start the dashboard and the HTTP API (the default)", [
    valued("--port <number>", "0 picks a free one", integer(0, 65535)).default(3000).env("SLUICE_LISTEN_PORT"),
    valued("--host <address>", "the address to listen on", filled).default("127.0.0.1").env("SLUICE_LISTEN_HOST"),
    valued("--allowed-host <names>", "names that Sluice is called by; needed beyond loopback", list).env(
      "SLUICE_ALLOWED_HOSTS",
    ),
    toggle("--read-only", "refuse every change").env("SLUICE_READ_ONLY"),
    new Option("--log-level <level>", "for the JSON log on stderr")
      .choices(["debug", "info", "warn", "error", "silent"])
      .default("info")
      .env("SLUICE_LOG_LEVEL"),
    toggle("--print-url", "with false, the JSON log is all that is printed").default(true),
    valued(
      "--keep-history <duration>",
      "remove runs that ended longer ago, such as 400d (default: keep all)",
      longSeconds,
    ).env("SLUICE_KEEP_HISTORY"),
    toggle("--dev", "compile the dashboard as it changes").hideHelp(),
    ...inGroup("For a team (see docs/security.md):", [
      toggle("--kubernetes-tokens", "accept the cluster's own bearer tokens").env("SLUICE_KUBERNETES_TOKENS"),
      new Option("--oidc-username-claim <claim>", "as the API server's (default: sub)"),
      new Option("--oidc-username-prefix <text>", "as the API server's"),
      new Option("--oidc-groups-claim <claim>", "as the API server's"),
      new Option("--oidc-groups-prefix <text>", "as the API server's"),
    ]),
    ...notifyOptions(),
    ...predictionOptions(),
  ])
    .addHelpText("after", HELP)
    .action(async (flags: ServeFlags) => {
      // Loaded only now, so that the other commands start fast.
      const { runServer } = await import("../run-server");
      await runServer(flags);
    });
}

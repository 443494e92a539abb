import { Option } from "commander";
import { SluiceError } from "@/lib/api/errors";
import type { Settings } from "@/lib/operations/sluice";
import { each, inGroup, valued } from "./values";

export interface GateFlags {
  prometheusUrl?: string;
  gate?: string[];
}

export const gateOptions = (): Option[] =>
  inGroup("The cluster's alarms:", [
    new Option("--prometheus-url <url>", "no node begins while a gate returns a series, or cannot be asked").env(
      "SLUICE_PROMETHEUS_URL",
    ),
    valued("--gate <promql>", "repeatable (default: critical alerts that are firing)", each).env("SLUICE_GATE"),
  ]);

export function prometheusFrom({ prometheusUrl: url, gate: gates }: GateFlags): Settings["prometheus"] {
  if (!url && gates) throw new SluiceError("invalid", "--gate needs a Prometheus to ask: give --prometheus-url too.");
  // The value is not repeated, since it may hold a password.
  if (url && !/^https?:$/.test(URL.parse(url)?.protocol ?? ""))
    throw new SluiceError(
      "invalid",
      "The value of --prometheus-url is not a URL; give one that begins with http:// or https://.",
    );
  return url ? { url, gates } : undefined;
}

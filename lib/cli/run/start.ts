import { FLAGS } from "@/lib/api/command";
import { count } from "@/lib/api/common";
import { isSluiceError } from "@/lib/api/errors";
import type { Finding, Preview } from "@/lib/api/preview";
import type { DrainRequest } from "@/lib/api/runs";
import { pastStartWarning } from "@/lib/api/schedule";
import type { Client } from "../client/client";
import { clusterOf } from "../command";
import { tell, warn } from "../terminal/output";
import { isInteractive, refused, requireConsent } from "../terminal/prompt";
import { during, progressOf } from "../terminal/status-line";
import { previewLines } from "../views/preview";

export const idsOf = (findings: Finding[]): string[] => findings.map(({ id }) => id);

/** Starts the run once every risk and blocker is accepted, and returns its id. */
export async function startAccepted(
  client: Client,
  request: DrainRequest,
  yes: boolean,
  stop: AbortSignal,
): Promise<string> {
  const warning = pastStartWarning(request.schedule, Date.now());
  if (warning) warn(warning);
  if (warning && !yes && isInteractive()) await requireConsent("start now", stop);
  const accept: string[] = [];
  const manner = { acceptsAll: yes, onProgress: progressOf("Planning the roll") };
  for (;;) {
    if (stop.aborted) throw refused("Interrupted");
    try {
      return (await during("Previewing", () => client.startRun({ ...request, accept }, manner))).id;
    } catch (error) {
      if (!isSluiceError(error) || error.code !== "unaccepted") throw error;
      const preview = error.details.preview as Preview;
      await agreeTo(preview, clusterOf(client), stop);
      accept.push(...idsOf(preview.findings));
    }
  }
}

async function agreeTo(preview: Preview, cluster: string, stop: AbortSignal): Promise<void> {
  const needed = preview.findings.filter(({ acceptable }) => !acceptable);
  tell([...previewLines(preview, cluster), ""]);
  if (needed.length) {
    const flags = new Set(needed.flatMap(({ option }) => (option ? FLAGS[option] : [])));
    if (flags.size === 0) throw refused("This has a blocker that cannot be accepted");
    throw refused(`This needs ${[...flags].join(" and ")}, which --yes does not stand in for`);
  }
  const findings = count(preview.findings.filter(({ severity }) => severity !== "info").length, "finding");
  await requireConsent(`accept ${findings} and ${preview.options.roll ? "roll" : "drain"} on ${cluster}`, stop);
}

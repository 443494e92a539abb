import type { Json, Manifest } from "./manifest";

/** Annotations that say how a described cluster starts and behaves. `materialize` and the sandbox both obey them. */
export const SCRIPT = {
  /** On a workload: the node of each replica, in order. An empty entry leaves that replica unscheduled. */
  startOn: "scenario/start-on",
  /** On a workload: positions in `start-on` of the replicas that fall sick once all runs. Their replacements are well. */
  unready: "scenario/unready",
  /** On any object: a JSON merge patch that is applied once all runs. */
  later: "scenario/later",
  /** On a claim: it is deleted once all runs, and lasts for as long as a pod uses it. */
  deleted: "scenario/deleted",
  /** On a pod: the volumes whose contents matter, or "none". Only a benchmark's oracle reads it. */
  data: "scenario/data",
  /** On a node: its kubelet does nothing more. */
  dead: "scenario/dead",
  neverReady: "scenario/never-ready",
  crashLoop: "scenario/crash-loop",
  /** On a pod: it gets to this phase and stays in it. */
  phase: "scenario/phase",
  startMs: "scenario/start-ms",
  stopMs: "scenario/stop-ms",
} as const;

export const scripted = (object: Pick<Manifest, "metadata">, what: keyof typeof SCRIPT): string | undefined =>
  object.metadata.annotations?.[SCRIPT[what]];

export const startNodes = (workload: Manifest): string[] => scripted(workload, "startOn")?.split(",") ?? [];

export const sickReplicas = (workload: Manifest): number[] =>
  scripted(workload, "unready")?.split(",").map(Number) ?? [];

export const laterPatch = (object: Manifest): Json | undefined => {
  const patch = scripted(object, "later");
  return patch === undefined ? undefined : (JSON.parse(patch) as Json);
};

/** The annotations for these settings, less those that are absent, false or empty. */
export function script(settings: {
  [K in keyof typeof SCRIPT]?: string | number | boolean | readonly (string | number)[];
}): Record<string, string> {
  const given = Object.entries(settings).filter(
    ([, value]) => value !== undefined && value !== false && !(Array.isArray(value) && value.length === 0),
  );
  return Object.fromEntries(given.map(([what, value]) => [SCRIPT[what as keyof typeof SCRIPT], String(value)]));
}

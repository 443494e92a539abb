import { z } from "zod";
import { storedId } from "./acceptance";
import { decoded } from "./decode";
import { SluiceError } from "./errors";
import { nodeNamesSchema, optionsSchema, type Options } from "./options";
import { parse } from "./parse";
import { findingSchema, previewSchema, type Preview } from "./preview";

export const LARGEST_PLAN_MIB = 64;

/** The part of a preview that a run is started from. The rest is there for whoever reviews it. */
const planSchema = z.object({
  verdict: previewSchema.shape.verdict,
  cluster: previewSchema.shape.cluster.unwrap(),
  nodes: nodeNamesSchema,
  options: optionsSchema,
  findings: z.array(findingSchema.pick({ id: true, severity: true, size: true, pods: true })),
  roll: z.object({ steps: z.array(z.object({ nodes: nodeNamesSchema })) }).optional(),
  whatIf: z.unknown().optional(),
});

export interface PlannedRun {
  cluster: { uid: string; context: string };
  nodes: string[];
  options: Options;
  accept: string[];
  steps?: string[][];
}

function jsonOf(file: Uint8Array, what: string): unknown {
  try {
    return JSON.parse(decoded(file));
  } catch {
    throw new SluiceError(
      "invalid",
      `${what} is cut short or is not JSON: write it again with sluice preview -o json.`,
    );
  }
}

/** The first plans had no `consents`. */
const savedSchema = previewSchema.extend({ consents: previewSchema.shape.consents.default([]) });

/** The whole plan, to be read again. `what` names it in errors. */
export const savedPreview = (file: Uint8Array, what: string): Preview => parse(savedSchema, jsonOf(file, what), what);

export function parsePlan(file: Uint8Array, what: string): PlannedRun {
  const { cluster, nodes, options, findings, roll, whatIf } = parse(planSchema, jsonOf(file, what), what);
  if (whatIf)
    throw new SluiceError(
      "invalid",
      `${what} is a what-if, and no run starts from one: make the change, then preview again.`,
    );
  return {
    cluster,
    nodes,
    // The order that was reviewed is the one that runs.
    options: options.roll ? { ...options, order: "given" } : options,
    accept: findings.flatMap((finding) => (finding.severity === "info" ? [] : storedId(finding))),
    steps: roll?.steps.map(({ nodes }) => nodes),
  };
}

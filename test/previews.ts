import { optionsSchema, type OptionsInput } from "@/lib/api/options";
import type { CheckEntry, Finding, Preview } from "@/lib/api/preview";
import type { Refusal } from "@/lib/api/steps";
import type { ClusterState } from "@/lib/cluster/state";
import { checkNodes } from "@/lib/preview/check";
import { previewWork } from "@/lib/preview/preview";
import type { PreviewConfig } from "@/lib/preview/scenario";
import { NOW, podsOf } from "./builders";
import { finish } from "./finish";

/** Of node `a`, unless `nodes` says otherwise. */
export function preview(
  state: ClusterState,
  { nodes = ["a"], ...options }: OptionsInput & { nodes?: string[] } = {},
  config: Partial<PreviewConfig> = {},
): Preview {
  return finish(previewWork(state, { nodes, options: optionsSchema.parse(options) }, { now: NOW, ...config }));
}

export const checkWith = (state: ClusterState, nodes: string[], options: OptionsInput): CheckEntry =>
  finish(checkNodes(state, nodes.join(), { nodes, options: optionsSchema.parse(options) }, { now: NOW }));

export const check = (state: ClusterState, ...nodes: string[]): CheckEntry => checkWith(state, nodes, {});

/** Each finding as "severity code". */
export const codes = ({ findings }: { findings: Finding[] }): string[] =>
  findings.map(({ severity, code }) => `${severity} ${code}`);

export const outcomes = ({ pods }: Preview): string[] => pods.map(({ outcome }) => outcome).sort();

export function finding({ findings }: Preview, code: string): Finding {
  const found = findings.find((one) => one.code === code);
  if (!found) throw new Error(`There is no finding ${code} among: ${codes({ findings }).join(", ")}`);
  return found;
}

/** A dry run that gave this answer for every pod of an app. */
export const refusing = (state: ClusterState, app: string, refusal: Refusal): Partial<PreviewConfig> => ({
  refusals: { nodes: new Map(), pods: new Map(podsOf(state, app).map(({ uid }) => [uid, refusal])) },
});

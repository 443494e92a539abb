import { createWriteStream } from "node:fs";
import path from "node:path";
import { finished } from "node:stream/promises";
import type { Preview, PreviewRequest } from "@/lib/api/preview";
import type { Scope } from "@/lib/operations/caller";
import { previewDrain } from "@/lib/operations/previews";
import { openSluice } from "@/lib/operations/open";
import type { Settings } from "@/lib/operations/sluice";
import { writeClusterSnapshot } from "@/lib/operations/snapshot";
import type { Sandbox } from "@/sandbox/sandbox";
import { likeKubectl, resultOf, type Result } from "@/test/scenarios/scenario";

export interface Prediction {
  preview: Preview;
  result: Result;
}

/** Each question gets a Sluice of its own, whose cache is therefore current. */
async function withSluice<T>(settings: Settings, work: (scope: Scope) => Promise<T>): Promise<T> {
  const sluice = await openSluice(settings);
  try {
    return await work({ sluice, caller: { kind: "owner" } });
  } finally {
    await sluice.close();
  }
}

/** Previews on a cluster or on a snapshot. Given only nodes, it previews what kubectl would do to them. */
export const predict = (source: Settings, asked?: string[] | PreviewRequest, fixes = false): Promise<Prediction> =>
  withSluice(source, async (scope) => {
    const preview = await previewDrain(scope, asked && "nodes" in asked ? asked : likeKubectl(asked), { fixes });
    return { preview, result: resultOf(preview, (await scope.sluice.cluster()).state) };
  });

/** Returns the file's path. */
export async function takeSnapshot({ kubeconfig, folder }: Sandbox): Promise<string> {
  const file = path.join(folder, "snapshot.json");
  const out = createWriteStream(file);
  await withSluice({ kubeconfig }, (scope) => writeClusterSnapshot(scope, out));
  await finished(out.end());
  return file;
}

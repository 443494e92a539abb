import { listed } from "@/lib/api/common";
import type { ClusterState } from "@/lib/cluster/state";
import { Collector } from "./collector";
import { Flaw } from "./format";
import type { KubernetesObject } from "./lists";
import { naming, readObjects, type Progress } from "./read-objects";

/** Reads what `sluice snapshot`, kubectl or a support tool wrote: files, folders, or `-` for stdin. */
export async function readSnapshot(paths: string | readonly string[], onProgress?: Progress): Promise<ClusterState> {
  const source = { paths: [paths].flat(), what: "The snapshot", flag: "--snapshot" };
  const collector = new Collector();
  await readObjects(source, collector, onProgress);
  return naming(source, listed(source.paths), () => collector.finish());
}

/** The objects in files of the same forms, whole and of every kind, in order. */
export async function readManifests(paths: readonly string[], flag: string): Promise<KubernetesObject[]> {
  const objects: KubernetesObject[] = [];
  for (const path of paths) {
    const source = { paths: [path], what: "The manifest", flag };
    const before = objects.length;
    await readObjects(source, { object: (object) => objects.push(object) });
    await naming(source, path, () => {
      if (objects.length === before) throw new Flaw("holds no Kubernetes object");
    });
  }
  return objects;
}

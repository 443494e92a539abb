import type { Manifest } from "@/lib/sample/manifest";

export const PODS = "/api/v1/pods";
export const NODES = "/api/v1/nodes";
export const CLAIMS = "/api/v1/persistentvolumeclaims";
export const VOLUMES = "/api/v1/persistentvolumes";

type Named = Pick<Manifest, "apiVersion" | "kind" | "metadata">;

export function collectionOf({ apiVersion, kind, metadata: { namespace } }: Named): string {
  const plural = `${kind.toLowerCase().replace(/s$/, "se").replace(/y$/, "ie")}s`;
  const group = apiVersion.includes("/") ? `/apis/${apiVersion}` : `/api/${apiVersion}`;
  return `${group}${namespace ? `/namespaces/${namespace}` : ""}/${plural}`;
}

export const pathOf = (object: Named): string => `${collectionOf(object)}/${object.metadata.name}`;

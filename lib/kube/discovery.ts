import { z } from "zod";
import type { Connection } from "./connection";
import { versionPath } from "./list";
import type { Resource } from "./objects/resource";
import { groupOf } from "./objects/resources";

const resourceList = z.object({
  kind: z.literal("APIResourceList"),
  resources: z.array(z.object({ name: z.string() })).nullable(),
});
const groupList = z.object({
  kind: z.literal("APIGroupList"),
  groups: z.array(z.object({ versions: z.array(z.object({ groupVersion: z.string() })) })).nullable(),
});

/**
 * Whether a 404 for a kind means that the cluster does not have it. A gateway that has lost its backend answers 404 too.
 * `wasServed`: the kind has answered before, so nothing but discovery is believed.
 */
export async function isNotServed(
  connection: Connection,
  { apiVersion, plural }: Resource,
  { wasServed, signal }: { wasServed: boolean; signal?: AbortSignal },
): Promise<boolean> {
  const get = async (path: string): Promise<unknown> =>
    (await connection.request({ path, signal, patient: true, skipsQueue: true })).body;

  const version = resourceList.safeParse(await get(versionPath(apiVersion))).data;
  if (version) return !version.resources?.some(({ name }) => name === plural);
  const all = groupOf(apiVersion) ? groupList.safeParse(await get("/apis")).data : undefined;
  if (all) return !all.groups?.some(({ versions }) => versions.some(({ groupVersion }) => groupVersion === apiVersion));
  // Some proxies pass lists on but not discovery.
  return !wasServed && z.object({ items: z.array(z.unknown()) }).safeParse(await get("/api/v1/nodes?limit=1")).success;
}

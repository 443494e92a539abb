import type { Kind, OwnerRef, Pod } from "@/lib/cluster/objects";
import type { Connection } from "./connection";
import { customOwnerOf, CustomOwners, operatorResourcesFor } from "./custom-owners";
import { listPages } from "./list";
import { convert, trim } from "./objects/convert";
import { scales } from "./objects/custom";
import { pods } from "./objects/pods";
import type { Resource } from "./objects/resource";
import { httpStatusOf } from "./status-error";

/** The operators' resources and the scales that a snapshot's pods call for. */
export class SnapshotExtras {
  readonly forbidden: Kind[] = [];
  private readonly resources = new Set<Resource>();
  private readonly owners = new Map<string, { namespace: string; owner: OwnerRef }>();

  notePod(raw: unknown): void {
    // Its spec is most of the cost of converting it.
    const { metadata, spec } = raw as { metadata?: unknown; spec?: { restartPolicy?: unknown } };
    const pod = convert(pods, { metadata, spec: { restartPolicy: spec?.restartPolicy } }) as Pod;
    const owner = customOwnerOf(pod);
    if (owner) this.owners.set(owner.uid, { namespace: pod.namespace, owner });
    for (const resource of operatorResourcesFor(pod)) this.resources.add(resource);
  }

  async read(connection: Connection): Promise<object[]> {
    const custom = new CustomOwners(connection);
    const read = await Promise.all([...this.owners.values()].map((one) => custom.scaleOf(one.namespace, one.owner)));
    const objects = read.flatMap((scale) => (scale ? [trim(scales, scale)] : []));
    for (const resource of this.resources) {
      const served = await custom.asServed(resource);
      if (!served) continue;
      try {
        for await (const { items } of listPages(connection, served, {}))
          objects.push(...items.map((item) => trim(resource, item)));
      } catch (error) {
        if (httpStatusOf(error) !== 404) this.forbidden.push(resource.kind);
      }
    }
    return objects;
  }
}

import type { PreviewRequest } from "@/lib/api/preview";
import { podsOn } from "@/lib/cluster/pods";
import type { ClusterState } from "@/lib/cluster/state";
import type { Connection } from "@/lib/kube/connection";
import { isAllowed } from "@/lib/kube/reviews";
import { ownRefusal, RIGHTS } from "./rights";
import type { Settings } from "./sluice";

/** By namespace, why Sluice's own credentials may not surge the pods on these nodes. */
export async function surgeDenials(
  connection: Connection,
  state: ClusterState,
  { nodes }: Pick<PreviewRequest, "nodes">,
  settings: Settings,
): Promise<Map<string, string>> {
  // Where the cluster will not say, nothing is known to be denied. The start asks again.
  const may = (namespace?: string): Promise<boolean> =>
    isAllowed(connection, RIGHTS.surge(namespace)).catch(() => true);
  const denials = new Map<string, string>();
  if (await may()) return denials;
  const namespaces = new Set(nodes.flatMap((node) => podsOn(state, node)).map(({ namespace }) => namespace));
  await Promise.all(
    [...namespaces].map(async (namespace) => {
      if (await may(namespace)) return;
      denials.set(namespace, await ownRefusal(connection, RIGHTS.surge(namespace), settings));
    }),
  );
  return denials;
}

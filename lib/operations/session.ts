import type { Session } from "@/lib/api/nodes";
import type { Access } from "@/lib/kube/reviews";
import type { Scope } from "./caller";
import { denial, nameOf, RIGHTS } from "./rights";

/** Answers without the cache, so that a page can say where it is and offer another context while this one is down. */
export async function getSession(scope: Scope): Promise<Session> {
  const { clusters } = scope.sluice;
  const connection = clusters.connection(scope.context);
  // Where the cluster cannot be asked, nothing is known to be denied. The action itself asks again.
  const ask = (right: Access): Promise<string | null> => denial(scope, [right], [right]).catch(() => null);
  const [user, cordon, surge, remove] = await Promise.all([
    nameOf(scope),
    ask(RIGHTS.patchNode()),
    ask(RIGHTS.surge()),
    ask(RIGHTS.delete()),
  ]);
  return {
    context: scope.context ?? clusters.current,
    contexts: clusters.contexts,
    server: connection?.server ?? null,
    rehearsal: !connection,
    user,
    denied: { cordon, drain: cordon, surge, delete: remove },
  };
}

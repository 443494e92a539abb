import { SluiceError } from "@/lib/api/errors";
import type { Session } from "@/lib/api/nodes";
import type { Access } from "@/lib/kube/reviews";
import type { Scope } from "./caller";
import { denial, nameOf, RIGHTS } from "./rights";

/**
 * What is denied is about these nodes and namespaces, else about all.
 * Answers without the cache, so that a page can say where it is and offer another context while this one is down.
 */
export async function getSession(
  scope: Scope,
  about: { nodes?: string[]; namespaces?: string[] } = {},
): Promise<Session> {
  const { clusters } = scope.sluice;
  const connection = clusters.connection(scope.context);
  // Where the cluster cannot be asked, nothing is known to be denied. The action itself asks again.
  const ask = (right: (name?: string) => Access, names: string[] = []): Promise<string | null> => {
    const rights = names.length > 0 ? names.map((name) => right(name)) : [right()];
    return denial(scope, rights, rights).catch(() => null);
  };
  const [user, cordon, surge, remove] = await Promise.all([
    nameOf(scope),
    ask(RIGHTS.patchNode, about.nodes),
    ask(RIGHTS.surge, about.namespaces),
    ask(RIGHTS.delete, about.namespaces),
  ]);
  return {
    context: scope.context ?? clusters.current,
    contexts: clusters.contexts,
    server: connection?.server ?? null,
    rehearsal: !connection,
    user,
    canSignOut: scope.caller.kind === "person" && scope.caller.login !== undefined,
    denied: { cordon, drain: cordon, surge, delete: remove },
  };
}

export function signOut({ sluice, caller }: Scope): void {
  const login = caller.kind === "person" ? caller.login : undefined;
  if (!login)
    throw new SluiceError(
      "invalid",
      "Only a login at the proxy can be signed out of; a token ends where it was issued.",
    );
  const { journal } = sluice.runs;
  journal.write(() => journal.signOuts.add(login));
}

import { useQuery, type UseQueryResult } from "@tanstack/react-query";
import { hasCode, send } from "@/components/api/http";
import { useApi } from "@/components/api/use-api";
import type { Session } from "@/lib/api/nodes";

const REFRESH_MS = 60_000;
const RETRY_MS = 2000;
/** The most nodes or namespaces that the server is asked about one by one. */
const MOST_NAMES = 100;

type Right = keyof Session["denied"];

/** What an action touches. */
interface About {
  nodes?: readonly string[];
  namespaces?: readonly string[];
}

function useSessionQuery({ nodes, namespaces }: About = {}, enabled = true): UseQueryResult<Session> {
  const api = useApi();
  const params = { nodes: nodes?.join(), namespaces: namespaces?.join() };
  return useQuery({
    queryKey: ["session", api.context, params],
    queryFn: ({ signal }) => api.get<Session>("/api/session", params, signal),
    enabled,
    staleTime: REFRESH_MS,
    refetchInterval: ({ state }) => (state.error && !hasCode(state.error, "invalid") ? RETRY_MS : false),
    refetchOnWindowFocus: ({ state }) => !state.error,
    retryOnMount: false,
  });
}

export const useSession = (): Session | undefined => useSessionQuery().data;

/** The server's refusal, where it has no context of the name in view. */
export function useUnknownContext(): Error | undefined {
  const { error } = useSessionQuery();
  return hasCode(error, "invalid") ? error : undefined;
}

/** The contexts to choose from. They are known even where the one in view is not among them. */
export function useContexts(): string[] {
  const session = useSession();
  const { data } = useQuery({
    queryKey: ["contexts"],
    queryFn: async ({ signal }) => (await send("/api/session", { signal })).json() as Promise<Session>,
    enabled: useUnknownContext() !== undefined,
  });
  return (session ?? data)?.contexts ?? [];
}

/** Why the person may not do this, or null. A right that they lack at large, they may have for just these. */
export function useDenial(rights: Right | Right[], about: About): string | null {
  const denialIn = ({ denied }: Session): string | null =>
    [rights]
      .flat()
      .map((right) => denied[right])
      .find(Boolean) ?? null;
  const session = useSession();
  const atLarge = session ? denialIn(session) : "Your rights are not known yet.";
  const asks = Boolean(session && atLarge) && Object.values(about).every(({ length }) => length <= MOST_NAMES);
  const { data } = useSessionQuery(about, asks);
  return asks && data ? denialIn(data) : atLarge;
}

export function useClusterName(): string {
  const { context } = useApi();
  return useSession()?.context ?? context ?? "…";
}

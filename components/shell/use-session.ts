import { useQuery } from "@tanstack/react-query";
import { useApi } from "@/components/api/use-api";
import type { Session } from "@/lib/api/nodes";

const REFRESH_MS = 60_000;
const RETRY_MS = 2000;

export function useSession(): Session | undefined {
  const api = useApi();
  return useQuery({
    queryKey: ["session", api.context],
    queryFn: ({ signal }) => api.get<Session>("/api/session", {}, signal),
    staleTime: REFRESH_MS,
    refetchInterval: ({ state }) => (state.error ? RETRY_MS : false),
    retryOnMount: false,
  }).data;
}

/** Why the person may not do this, or null. */
export function useDenial(right: keyof Session["denied"]): string | null {
  const session = useSession();
  return session ? session.denied[right] : "Your rights are not known yet.";
}

export function useClusterName(): string {
  const { context } = useApi();
  return useSession()?.context ?? context ?? "…";
}

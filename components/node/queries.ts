import { useQuery, type UseQueryResult } from "@tanstack/react-query";
import { isPassing } from "@/components/api/http";
import { nodePath } from "@/components/api/paths";
import { useApi } from "@/components/api/use-api";
import type { NodeDetail, NodeEvents } from "@/lib/api/nodes";

const REFRESH_MS = 2000;
/** Events are not in the server's cache, so each look costs the API server a list. */
const EVENTS_REFRESH_MS = 15_000;

export function useNodeDetail(name: string): UseQueryResult<NodeDetail> {
  const api = useApi();
  return useQuery({
    queryKey: ["polled", "node", api.context, name],
    queryFn: ({ signal }) => api.get<NodeDetail>(`/api${nodePath(name)}/detail`, {}, signal),
    refetchInterval: ({ state }) => (state.data !== undefined || isPassing(state.error)) && REFRESH_MS,
    gcTime: 0,
  });
}

export function useNodeEvents(name: string): UseQueryResult<NodeEvents> {
  const api = useApi();
  return useQuery({
    queryKey: ["polled", "events", api.context, name],
    queryFn: ({ signal }) => api.get<NodeEvents>(`/api${nodePath(name)}/events`, {}, signal),
    refetchInterval: EVENTS_REFRESH_MS,
    gcTime: 0,
  });
}

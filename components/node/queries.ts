import { useQuery, type UseQueryResult } from "@tanstack/react-query";
import { nodePath } from "@/components/api/paths";
import { useApi } from "@/components/api/use-api";
import type { NodeDetail } from "@/lib/api/nodes";

const REFRESH_MS = 2000;

export function useNodeDetail(name: string): UseQueryResult<NodeDetail> {
  const api = useApi();
  return useQuery({
    queryKey: ["polled", "node", api.context, name],
    queryFn: ({ signal }) => api.get<NodeDetail>(`/api${nodePath(name)}/detail`, {}, signal),
    refetchInterval: ({ state }) => state.data !== undefined && REFRESH_MS,
    gcTime: 0,
  });
}

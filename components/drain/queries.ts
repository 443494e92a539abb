import { keepPreviousData, useQuery, type UseQueryResult } from "@tanstack/react-query";
import { useMemo } from "react";
import { runPath } from "@/components/api/paths";
import { useApi } from "@/components/api/use-api";
import { useLiveQuery, type Live } from "@/components/api/use-live-query";
import { hasEnded, type RunSummary, type RunView } from "@/lib/api/runs";
import { applyRunPatch } from "./apply-patch";

const REFRESH_MS = 2000;

type RunFilter = { search?: string; node?: string; active?: true; limit?: number };

/** Polled, not streamed: a hidden tab needs active runs for its title, and must not hold a connection for them. */
export function useRuns(filter: RunFilter): UseQueryResult<RunSummary[]> {
  const api = useApi();
  return useQuery({
    queryKey: ["polled", "runs", api.context, filter],
    queryFn: async ({ signal }) => (await api.get<{ drains: RunSummary[] }>("/api/drains", filter, signal)).drains,
    placeholderData: filter.search === undefined ? undefined : keepPreviousData,
    refetchInterval: REFRESH_MS,
    refetchIntervalInBackground: filter.active,
    staleTime: filter.active && REFRESH_MS,
  });
}

/** Those that have begun come before those that are queued. */
export function useActiveRuns(): RunSummary[] {
  const { data } = useRuns({ active: true });
  return useMemo(
    () => data?.toSorted((a, b) => Number(a.state === "queued") - Number(b.state === "queued")) ?? [],
    [data],
  );
}

export const useRun = (id: string): Live<RunView> =>
  useLiveQuery({ path: `/api${runPath(id)}/live`, apply: applyRunPatch, isFinal: (run) => hasEnded(run.state) });

/** Posts to a route below the run's, such as `["pods", uid, "skip"]`. */
export function useSteer(id: string): (route: string[], body?: object) => Promise<void> {
  const api = useApi();
  return (route, body) => api.post(`/api${runPath(id)}/${route.map(encodeURIComponent).join("/")}`, body);
}

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useMemo } from "react";
import { nodePath } from "@/components/api/paths";
import { useApi } from "@/components/api/use-api";
import { type Live, useLiveQuery } from "@/components/api/use-live-query";
import { useActiveRuns } from "@/components/drain/queries";
import { useDebounced } from "@/components/ui/use-debounced";
import type { NodesReply } from "@/lib/api/nodes";
import type { NodePhase } from "@/lib/api/runs";
import { applyNodesPatch } from "./apply-patch";

const SELECTOR_REFRESH_MS = 5000;

export const useNodes = (): Live<NodesReply> => useLiveQuery({ path: "/api/nodes/stream", apply: applyNodesPatch });

/** Why what is on screen may be out of date, and since when. */
export function useStaleness(): { title: string; reason: string; since: number } | undefined {
  const { value, error, lostAt } = useNodes();
  if (value && error && lostAt) {
    return { title: "Connection to Sluice lost.", reason: error.message, since: value.stale ? value.syncedAt : lostAt };
  }
  return value?.stale
    ? { title: "The cluster is out of reach.", reason: value.staleReason ?? "", since: value.syncedAt }
    : undefined;
}

/** The nodes that a label selector picks. The server reads it, so it means what it does on the command line. */
export function useSelectorMatches(typed: string): { names?: ReadonlySet<string>; error: Error | null } {
  const api = useApi();
  const selector = useDebounced(typed.trim());
  const { data, error } = useQuery({
    queryKey: ["select", api.context, selector],
    queryFn: ({ signal }) => api.get<{ nodes: string[] }>("/api/nodes/select", { selector }, signal),
    enabled: selector !== "",
    placeholderData: keepPreviousData,
    refetchInterval: ({ state }) => state.data !== undefined && SELECTOR_REFRESH_MS,
  });
  // Until the server has answered, a selector picks nothing: all nodes would be the dangerous guess.
  const names = useMemo(() => (selector === "" ? undefined : new Set(data?.nodes)), [selector, data]);
  return { names, error };
}

export type Phases = ReadonlyMap<string, NodePhase>;

/** The nodes that a run is working on now. */
export function usePhases(): Phases {
  const runs = useActiveRuns();
  return useMemo(() => {
    const nodes = runs.flatMap((run) => run.nodes);
    const busy = nodes.filter(({ phase }) => ["draining", "maintenance", "returning"].includes(phase));
    return new Map(busy.map(({ name, phase }) => [name, phase]));
  }, [runs]);
}

/** Changes nodes one by one, and stops at the first refusal. */
export function useChangeNodes(): (change: "cordon" | "uncordon", names: string[], body?: object) => Promise<void> {
  const api = useApi();
  return async (change, names, body) => {
    for (const name of names) await api.post(`/api${nodePath(name)}/${change}`, body);
  };
}

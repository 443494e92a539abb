import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useMemo } from "react";
import { hasCode, isPassing } from "@/components/api/http";
import { useApi } from "@/components/api/use-api";
import { useLiveQuery, type Live } from "@/components/api/use-live-query";
import { useActiveRuns } from "@/components/drain/queries";
import { isInProgress, phaseLook } from "@/components/drain/run-looks";
import type { Look } from "@/components/ui/look";
import { useDebounced } from "@/components/ui/use-debounced";
import type { NodesPatch, NodesReply } from "@/lib/api/nodes";
import type { NodePhase } from "@/lib/api/runs";
import { applyNodesPatch } from "./apply-patch";

const SELECTOR_REFRESH_MS = 5000;
const SELECTOR_RETRY_MS = 1000;

export function useNodes(): Live<NodesReply> {
  const { shows } = useApi();
  return useLiveQuery({
    path: "/api/nodes/stream",
    apply(reply: NodesReply | undefined, patch: NodesPatch) {
      shows(patch.cluster);
      return applyNodesPatch(reply, patch);
    },
  });
}

interface Staleness {
  title: string;
  reason: string;
  since: number;
  /** Waiting will not mend it. */
  needsReload?: boolean;
}

function lossOf(error: Error): Pick<Staleness, "title" | "needsReload"> {
  if (hasCode(error, "unauthenticated")) return { title: "You are signed out.", needsReload: true };
  return isPassing(error)
    ? { title: "Connection to Sluice lost." }
    : { title: "This tab is no longer live.", needsReload: true };
}

/** Why what is on screen may be out of date, and since when. */
export function useStaleness(): Staleness | undefined {
  const { value, error, lostAt } = useNodes();
  if (value && error && lostAt) {
    return { ...lossOf(error), reason: error.message, since: value.stale ? value.syncedAt : lostAt };
  }
  return value?.stale
    ? { title: "The cluster is out of reach.", reason: value.staleReason ?? "", since: value.syncedAt }
    : undefined;
}

export interface SelectorMatches {
  names?: ReadonlySet<string>;
  /** The server has not said yet which nodes it picks. */
  isPending: boolean;
  error: Error | null;
}

/** The nodes that a label selector picks. The server reads it, so it means what it does on the command line. */
export function useSelectorMatches(typed: string): SelectorMatches {
  const api = useApi();
  const selector = useDebounced(typed.trim());
  const { data, failureReason, isLoading, isPlaceholderData } = useQuery({
    queryKey: ["select", api.context, selector],
    queryFn: ({ signal }) => api.get<{ nodes: string[] }>("/api/nodes/select", { selector }, signal),
    enabled: selector !== "",
    placeholderData: keepPreviousData,
    retry: (_, error) => isPassing(error),
    retryDelay: SELECTOR_RETRY_MS,
    refetchInterval: ({ state }) => state.data !== undefined && SELECTOR_REFRESH_MS,
  });
  // Until the server has answered, a selector picks nothing: all nodes would be the dangerous guess.
  const isUnanswered = isPlaceholderData && failureReason !== null;
  const answer = isUnanswered ? undefined : data;
  const names = useMemo(() => (selector === "" ? undefined : new Set(answer?.nodes)), [selector, answer]);
  return { names, isPending: isLoading || isUnanswered, error: failureReason };
}

export type Phases = ReadonlyMap<string, { phase: NodePhase; look: Look }>;

/** The nodes that a run is working on now. */
export function usePhases(): Phases {
  const runs = useActiveRuns();
  return useMemo(
    () =>
      new Map(
        runs.flatMap((run) =>
          run.nodes.filter(isInProgress).map(({ name, phase }) => [name, { phase, look: phaseLook(run, phase) }]),
        ),
      ),
    [runs],
  );
}

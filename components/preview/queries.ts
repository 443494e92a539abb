import { useEffect, useMemo, useRef, useState } from "react";
import { keepPreviousData, skipToken, useQuery, useQueryClient, type UseQueryResult } from "@tanstack/react-query";
import { isPassing, type Params, randomKey, withParams, RETRY_MS } from "@/components/api/http";
import { useApi } from "@/components/api/use-api";
import { useLiveQuery } from "@/components/api/use-live-query";
import { causeIdOf } from "@/lib/api/acceptance";
import type { PlanProgress, Preview } from "@/lib/api/preview";
import { withNeededConsents } from "./consents";
import type { Request } from "./use-request";

/** A preview costs the API server a dry run for each pod, so neither time nor a window's focus calls for another. */
const ON_REQUEST = { staleTime: Infinity, gcTime: 0 };
const PROGRESS_MS = 500;

export interface PreviewState {
  /** With the latest fixes, which may be those of an earlier answer. */
  preview?: Preview;
  /** With its own fixes or with none. */
  exact?: Preview;
  /** `outdated`: it answers the request before this one. `checking` and `unchecked` lack the server's dry run. */
  stage: "outdated" | "checking" | "unchecked" | "final";
  /** `behind`: the cluster has changed, and the next answer is on its way. */
  following?: "live" | "behind" | "lost";
  /** Set until the fixes for this very answer are there. */
  fixes?: "trying" | Error;
  /** Answers of one series differ only because the cluster did. */
  series: string;
  /** Of a roll that is being planned. */
  progress?: PlanProgress;
  error: Error | null;
  madeAt: number;
  refresh: () => void;
  /** Takes a newer answer that came another way. */
  replace: (preview: Preview) => void;
}

function usePlanProgress(track: string | undefined): PlanProgress | undefined {
  const api = useApi();
  const { data } = useQuery({
    queryKey: ["preview", "progress", track],
    queryFn: ({ signal }) => api.get<{ progress: PlanProgress | null }>("/api/previews/progress", { track }, signal),
    enabled: track !== undefined,
    refetchInterval: PROGRESS_MS,
    gcTime: 0,
  });
  return data?.progress ?? undefined;
}

/**
 * Asks again whenever `version` changes, and not at all without one. A request under way is let finish first, or a busy
 * cluster would never get an answer.
 */
function useFollowing(
  queryKey: unknown[],
  version: string | number | undefined,
  ask: (signal: AbortSignal) => Promise<Preview>,
): UseQueryResult<Preview> {
  const asked = useRef(version);
  const query = useQuery({
    queryKey,
    queryFn: ({ signal }) => {
      asked.current = version;
      return ask(signal);
    },
    enabled: version !== undefined,
    refetchInterval: ({ state }) => isPassing(state.error) && RETRY_MS,
    ...ON_REQUEST,
  });
  const { isFetching, refetch } = query;
  useEffect(() => {
    if (version !== undefined && !isFetching && asked.current !== version) void refetch({ cancelRefetch: false });
  }, [version, isFetching, refetch]);
  return query;
}

/** A finding's command waits for its fixes, since a tried one may take its place. */
function withFixes(preview: Preview, advised: Preview | undefined): Preview {
  if (preview.verdict === "safe") return preview;
  const known = new Map(advised?.findings.map((finding) => [causeIdOf(finding.id), finding]));
  const findings = preview.findings.map((finding) => {
    const { command, fixes } = known.get(causeIdOf(finding.id)) ?? {};
    return { ...finding, command, fixes };
  });
  return { ...preview, findings, needs: advised?.needs, wayToSafe: advised?.wayToSafe };
}

/**
 * The simulated answer at once, then the one with the API server's check, then its fixes. The last two are asked for
 * again whenever the server says that what the preview rests on has changed.
 */
export function usePreview(request: Request): PreviewState {
  const api = useApi();
  const client = useQueryClient();
  const [track, setTrack] = useState<string>();
  function ask(params: Params, signal: AbortSignal): Promise<Preview> {
    const name = request.options.roll ? randomKey() : undefined;
    setTrack(name);
    return api.post(withParams("/api/previews", { ...params, fixes: false, track: name }), request, signal);
  }
  const changes = useLiveQuery({
    path: withParams("/api/previews/changes", {
      nodes: request.nodes.toSorted().join(),
      options: JSON.stringify(request.options),
    }),
    apply: (_: string | undefined, { basis }: { basis: string }) => basis,
  });
  // The check waits for the first digest, so that no change can fall between the two.
  const basis = changes.value ?? changes.error?.name;
  // A roll's plan takes far longer than its check, so its first answer has that too, and serves until the digest changes.
  const { roll } = request.options;
  const planned = useRef<{ basis?: string; preview: Preview }>(undefined);
  const simulated = useQuery({
    queryKey: ["preview", "simulated", api.context, request],
    queryFn: async ({ signal }) => {
      const preview = await ask(roll ? {} : { serverCheck: false }, signal);
      planned.current = roll ? { basis, preview } : undefined;
      return preview;
    },
    enabled: !roll || basis !== undefined,
    placeholderData: keepPreviousData,
    refetchInterval: ({ state }) => isPassing(state.error) && RETRY_MS,
    ...ON_REQUEST,
  });
  const isCurrent = simulated.isSuccess && !simulated.isFetching && !simulated.isPlaceholderData;
  const keyOf = (step: string): unknown[] => ["preview", step, api.context, request, simulated.dataUpdatedAt];
  const checked = useFollowing(keyOf("checked"), isCurrent ? basis : undefined, async (signal) => {
    const first = planned.current;
    planned.current = undefined;
    return first && first.basis === basis ? first.preview : ask({}, signal);
  });
  const latest = simulated.isError ? undefined : (checked.data ?? simulated.data);
  const answer = useMemo(() => latest && withNeededConsents(latest), [latest]);
  const wantsFixes = isCurrent && checked.isSuccess && checked.data.verdict !== "safe";
  const advised = useFollowing(keyOf("fixes"), wantsFixes ? checked.dataUpdatedAt : undefined, (signal) =>
    api.post("/api/previews/fixes", request, signal),
  );
  const hasFixes = !advised.isFetching && advised.dataUpdatedAt >= checked.dataUpdatedAt && advised.isSuccess;
  const preview = useMemo(() => answer && withFixes(answer, advised.data), [answer, advised.data]);

  const isChecked = answer?.serverCheck !== "not-asked";
  const stage = !isCurrent ? "outdated" : checked.isError ? "unchecked" : isChecked ? "final" : "checking";
  return {
    preview,
    exact: hasFixes ? preview : answer,
    stage,
    following: checked.data && (changes.error ? "lost" : checked.isFetching ? "behind" : "live"),
    fixes: hasFixes || answer?.verdict === "safe" ? undefined : (advised.error ?? checked.error ?? "trying"),
    series: `${simulated.dataUpdatedAt} ${checked.data !== undefined}`,
    progress: usePlanProgress(stage !== "final" && (simulated.isFetching || checked.isFetching) ? track : undefined),
    error: simulated.error ?? checked.error,
    madeAt: Math.max(simulated.dataUpdatedAt, checked.dataUpdatedAt),
    refresh: () => void client.invalidateQueries({ queryKey: ["preview", "simulated"] }),
    // One that was made without a consent that it needs would show the lack, and not the harm.
    replace: (newer) =>
      void (newer.consents.every(({ option }) => newer.options[option])
        ? client.setQueryData(keyOf("checked"), newer)
        : checked.refetch()),
  };
}

const SHOWN = ["preview", "shown"];

/** Hands the page's answer to its dialog, which is held apart from the page. */
export function useShare(preview: Preview): void {
  const client = useQueryClient();
  useEffect(() => void client.setQueryData(SHOWN, preview), [client, preview]);
  useShared();
}

export const useShared = (): Preview | undefined =>
  useQuery<Preview>({ queryKey: SHOWN, queryFn: skipToken, structuralSharing: false, gcTime: 0 }).data;

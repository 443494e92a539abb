import { keepPreviousData, useMutation, type UseMutationResult, useQuery, useQueryClient } from "@tanstack/react-query";
import { useRouter } from "next/navigation";
import { useState } from "react";
import { hasCode, withParams } from "@/components/api/http";
import { runPath } from "@/components/api/paths";
import { useApi } from "@/components/api/use-api";
import type { PlanProgress, Preview } from "@/lib/api/preview";
import type { DrainRequest } from "@/lib/api/runs";
import type { Request } from "./use-request";

/** A preview costs the API server a dry run for each pod, so it is made only on request, and never reused. */
const ON_REQUEST = { staleTime: Infinity, gcTime: 0 };

export interface PreviewState {
  preview?: Preview;
  /** `outdated`: it answers the request before this one. `checking` and `unchecked` lack the server's dry run. */
  stage: "outdated" | "checking" | "unchecked" | "final";
  /** Of a roll that is being planned. */
  progress?: PlanProgress;
  error: Error | null;
  madeAt: number;
  refresh: () => void;
}

const PROGRESS_MS = 500;

/** Not `randomUUID`, which a page lacks when it is served without TLS. */
const newTrack = (): string => crypto.getRandomValues(new Uint32Array(4)).join("-");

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

/** The simulated answer at once, then the one that includes the API server's check. */
export function usePreview(request: Request): PreviewState {
  const api = useApi();
  const client = useQueryClient();
  const [track, setTrack] = useState<string>();
  function ask(serverCheck: boolean, signal: AbortSignal): Promise<Preview> {
    const name = request.options.roll ? newTrack() : undefined;
    setTrack(name);
    return api.post(
      withParams("/api/previews", { serverCheck: serverCheck ? undefined : "false", track: name }),
      request,
      signal,
    );
  }
  const simulated = useQuery({
    queryKey: ["preview", "simulated", api.context, request],
    queryFn: ({ signal }) => ask(false, signal),
    placeholderData: keepPreviousData,
    ...ON_REQUEST,
  });
  const isCurrent = simulated.isSuccess && !simulated.isFetching;
  const needsCheck = simulated.data?.serverCheck === "not-asked";
  const checked = useQuery({
    queryKey: ["preview", "checked", api.context, request, simulated.dataUpdatedAt],
    queryFn: ({ signal }) => ask(true, signal),
    enabled: isCurrent && needsCheck,
    ...ON_REQUEST,
  });
  const isFinal = !needsCheck || checked.isSuccess;
  const progress = usePlanProgress(simulated.isFetching || checked.isFetching ? track : undefined);
  return {
    progress,
    preview: simulated.isError ? undefined : (checked.data ?? simulated.data),
    stage: !isCurrent ? "outdated" : isFinal ? "final" : checked.isError ? "unchecked" : "checking",
    error: simulated.error ?? checked.error,
    madeAt: simulated.dataUpdatedAt,
    refresh: () => void client.invalidateQueries({ queryKey: ["preview", "simulated"] }),
  };
}

/** Starts the run and opens its page. If the server found something new, its preview replaces the one on screen. */
export function useStartRun(request: Request): UseMutationResult<{ id: string }, Error, DrainRequest> {
  const api = useApi();
  const client = useQueryClient();
  const router = useRouter();
  return useMutation({
    mutationFn: (body) => api.post<{ id: string }>("/api/drains", body),
    onSuccess: ({ id }) => {
      void client.invalidateQueries({ queryKey: ["polled"] });
      router.push(api.url(runPath(id)));
    },
    onError: (error) => {
      if (!hasCode(error, "unaccepted")) return;
      client.setQueryData(["preview", "simulated", api.context, request], error.details.preview);
    },
  });
}

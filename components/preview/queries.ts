import { keepPreviousData, useMutation, type UseMutationResult, useQuery, useQueryClient } from "@tanstack/react-query";
import { useRouter } from "next/navigation";
import { hasCode } from "@/components/api/http";
import { runPath } from "@/components/api/paths";
import { useApi } from "@/components/api/use-api";
import type { Preview } from "@/lib/api/preview";
import type { DrainRequest } from "@/lib/api/runs";
import type { Request } from "./use-request";

/** A preview costs the API server a dry run for each pod, so it is made only on request, and never reused. */
const ON_REQUEST = { staleTime: Infinity, gcTime: 0 };

export interface PreviewState {
  preview?: Preview;
  /** `outdated`: it answers the request before this one. `checking` and `unchecked` lack the server's dry run. */
  stage: "outdated" | "checking" | "unchecked" | "final";
  error: Error | null;
  madeAt: number;
  refresh: () => void;
}

/** The simulated answer at once, then the one that includes the API server's check. */
export function usePreview(request: Request): PreviewState {
  const api = useApi();
  const client = useQueryClient();
  const simulated = useQuery({
    queryKey: ["preview", "simulated", api.context, request],
    queryFn: ({ signal }) => api.post<Preview>("/api/previews?serverCheck=false", request, signal),
    placeholderData: keepPreviousData,
    ...ON_REQUEST,
  });
  const isCurrent = simulated.isSuccess && !simulated.isFetching;
  const needsCheck = simulated.data?.serverCheck === "not-asked";
  const checked = useQuery({
    queryKey: ["preview", "checked", api.context, request, simulated.dataUpdatedAt],
    queryFn: ({ signal }) => api.post<Preview>("/api/previews", request, signal),
    enabled: isCurrent && needsCheck,
    ...ON_REQUEST,
  });
  const isFinal = !needsCheck || checked.isSuccess;
  return {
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

import { useRouter } from "next/navigation";
import { randomKey } from "@/components/api/http";
import { runPath } from "@/components/api/paths";
import { useApi } from "@/components/api/use-api";
import type { DrainRequest, Started } from "@/lib/api/runs";

/**
 * Starts a run and opens its page. A stop tells the server to call the start off, and the start's own answer is still
 * waited for: a request that was merely dropped could be carried out unseen.
 */
export function useStart(): (request: DrainRequest, stop: AbortSignal) => Promise<void> {
  const api = useApi();
  const router = useRouter();
  return async (request, stop) => {
    const key = randomKey();
    // Should this fail, the run is cancelled below.
    const callOff = (): void => void api.post("/api/drains/call-off", { key }).catch(() => undefined);
    stop.addEventListener("abort", callOff);
    const { id } = await api
      .post<Started>("/api/drains", { ...request, key })
      .finally(() => stop.removeEventListener("abort", callOff));
    // It came too late. The run's page shows what was done by then, and has its own Cancel if this one fails.
    if (stop.aborted) await api.post(`/api${runPath(id)}/cancel`).catch(() => undefined);
    router.push(api.url(runPath(id)));
  };
}

import { useState } from "react";
import { useRouter } from "next/navigation";
import { isUnanswered, noAnswer, randomKey } from "@/components/api/http";
import { runPath } from "@/components/api/paths";
import { useApi } from "@/components/api/use-api";
import type { CalledOff, DrainRequest, Started } from "@/lib/api/runs";

const ASK_AGAIN_MS = 2000;

interface Starting {
  start: (request: DrainRequest, stop: AbortSignal) => Promise<void>;
  /** While it is `sent` or `unanswered`, a new run on these nodes may be this very one. */
  status: "unsent" | "sent" | "unanswered";
}

/**
 * Starts a run and opens its page. A stop tells the server to call the start off, and the start's own answer is still
 * waited for: a request that was merely dropped could be carried out unseen.
 */
export function useStart(): Starting {
  const api = useApi();
  const router = useRouter();
  const [status, setStatus] = useState<Starting["status"]>("unsent");
  const callOff = (key: string): Promise<CalledOff | undefined> =>
    api.post<CalledOff>("/api/drains/call-off", { key }).catch(() => undefined);

  /** Asks what became of a start whose reply was lost, until the server says or the person stops. */
  async function lookUp(key: string, stop: AbortSignal): Promise<Started> {
    setStatus("unanswered");
    do {
      const found = await callOff(key);
      if (found?.id) return { id: found.id };
      if (found) throw new Error("The connection to Sluice was lost, and no run has started. Try again.");
      await new Promise((resolve) => setTimeout(resolve, ASK_AGAIN_MS));
    } while (!stop.aborted);
    throw noAnswer(
      "Sluice does not answer. If the run has started, it is on the History page, where you can cancel it.",
    );
  }

  async function start(request: DrainRequest, stop: AbortSignal): Promise<void> {
    const key = randomKey();
    // Should this fail, the run is cancelled below.
    const onStop = (): void => void callOff(key);
    stop.addEventListener("abort", onStop);
    setStatus("sent");
    try {
      const { id } = await api
        .post<Started>("/api/drains", { ...request, key })
        .catch((error: Error) => (isUnanswered(error) ? lookUp(key, stop) : Promise.reject(error)));
      // It came too late. The run's page shows what was done by then, and has its own Cancel if this one fails.
      if (stop.aborted) await api.post(`/api${runPath(id)}/cancel`).catch(() => undefined);
      router.push(api.url(runPath(id)));
    } catch (error) {
      setStatus(isUnanswered(error) ? "unanswered" : "unsent");
      throw error;
    } finally {
      stop.removeEventListener("abort", onStop);
    }
  }
  return { start, status };
}

import { useQuery } from "@tanstack/react-query";
import { isPassing, noAnswer } from "./http";
import { readStream } from "./read-stream";
import { useApi } from "./use-api";

const RECONNECT_MS = 1000;

export interface Live<Value> {
  value?: Value;
  /** Why there is no stream now. `value` is then as it was at `lostAt`. */
  error?: Error;
  lostAt?: number;
}

interface Source<Value, Patch> {
  path: string;
  apply: (value: Value | undefined, patch: Patch) => Value;
  /** Whether the server has nothing more to send. */
  isFinal?: (value: Value) => boolean;
}

/** A query that a stream of patches keeps current. All its users share one connection, which closes with the last. */
export function useLiveQuery<Value, Patch>({ path, apply, isFinal }: Source<Value, Patch>): Live<Value> {
  const api = useApi();
  const { data } = useQuery<Live<Value>>({
    queryKey: ["live", api.url(path)],
    queryFn: async ({ client, queryKey, signal }) => {
      const current = (): Live<Value> => client.getQueryData<Live<Value>>(queryKey) ?? {};
      try {
        await readStream(api.route(path), signal, (message) =>
          client.setQueryData(queryKey, { value: apply(current().value, JSON.parse(message) as Patch) }),
        );
        const { value } = current();
        if (value && isFinal?.(value)) return { value };
        throw noAnswer();
      } catch (error) {
        if (!signal.aborted && !document.hidden) {
          client.setQueryData(queryKey, { lostAt: Date.now(), ...current(), error });
        }
        throw error;
      }
    },
    // Retries wait for the tab to be visible, which is what reopens a hidden tab's stream.
    retry: (_, error) => isPassing(error),
    retryDelay: RECONNECT_MS,
    refetchOnMount: false,
    refetchOnWindowFocus: false,
    structuralSharing: false,
    gcTime: 0,
  });
  return data ?? {};
}

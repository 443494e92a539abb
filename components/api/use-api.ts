import { useSearchParams } from "next/navigation";
import { type Params, send, withParams } from "./http";

interface Api {
  /** Null for the server's default. Part of every query key. */
  context: string | null;
  /** A route or page of the cluster in view. */
  url: (path: string, params?: Params) => string;
  get: <Reply>(path: string, params: Params, signal: AbortSignal) => Promise<Reply>;
  post: <Reply = void>(path: string, body?: object, signal?: AbortSignal) => Promise<Reply>;
}

export function useApi(): Api {
  const context = useSearchParams().get("context");
  const url: Api["url"] = (path, params) => withParams(path, { ...params, context });
  return {
    context,
    url,
    get: async <Reply>(path: string, params: Params, signal: AbortSignal) =>
      (await send(url(path, params), { signal })).json() as Promise<Reply>,
    post: async <Reply>(path: string, body = {}, signal?: AbortSignal) => {
      const headers = { "content-type": "application/json" };
      const response = await send(url(path), { method: "POST", headers, body: JSON.stringify(body), signal });
      return (response.status === 204 ? undefined : await response.json()) as Reply;
    },
  };
}

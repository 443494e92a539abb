import { createContext, use } from "react";
import { useSearchParams } from "next/navigation";
import { noAnswer, send, withParams, type Params } from "./http";

/** What a tab holds on to, whatever a restarted server has come to call its default. */
interface Tab {
  defaultContext: string | null;
  /** By context, the UID of the cluster that the tab has shown under that name. */
  clusters: Map<string | null, string>;
}

export const newTab = (defaultContext: string | null): Tab => ({ defaultContext, clusters: new Map() });

export const TabContext = createContext(newTab(null));

interface Api {
  /** Null in a rehearsal. Part of every query key. */
  context: string | null;
  /** An address that names the context in view, for links. */
  url: (path: string, params?: Params) => string;
  /** An address that only the very cluster in view answers. */
  route: (path: string, params?: Params) => string;
  /** Notes which cluster is in view. The first stands until the page is loaded again. */
  shows: (cluster: string) => void;
  get: <Reply>(path: string, params: Params, signal: AbortSignal) => Promise<Reply>;
  post: <Reply = void>(path: string, body?: object, signal?: AbortSignal) => Promise<Reply>;
}

/** Every link and request is made here, so none can reach another cluster than the one on screen. */
export function useApi(): Api {
  const { defaultContext, clusters } = use(TabContext);
  const context = useSearchParams().get("context") || defaultContext;
  const url: Api["url"] = (path, params) => withParams(path, { ...params, context });
  const route: Api["route"] = (path, params) => url(path, { ...params, cluster: clusters.get(context) });
  return {
    context,
    url,
    route,
    shows: (cluster) => void clusters.set(context, clusters.get(context) ?? cluster),
    get: async <Reply>(path: string, params: Params, signal: AbortSignal) =>
      (await send(route(path, params), { signal })).json() as Promise<Reply>,
    post: async <Reply>(path: string, body = {}, signal?: AbortSignal) => {
      const headers = { "content-type": "application/json" };
      const response = await send(route(path), { method: "POST", headers, body: JSON.stringify(body), signal });
      return (
        response.status === 204 ? undefined : await response.json().catch(() => Promise.reject(noAnswer()))
      ) as Reply;
    },
  };
}

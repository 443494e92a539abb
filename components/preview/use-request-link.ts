import { useApi } from "@/components/api/use-api";
import { type Options, optionsSchema } from "@/lib/api/options";
import { useRequest } from "./use-request";

const DEFAULTS = optionsSchema.parse({});

/** The page's link as of the last edit, which the address bar shows only a moment later. It names its context. */
export function useRequestLink(): () => string {
  const [{ nodes, options }] = useRequest();
  const { context } = useApi();
  return () => {
    const url = new URL(location.href);
    url.searchParams.set("nodes", nodes.join());
    for (const name of Object.keys(optionsSchema.shape) as (keyof Options)[]) {
      const value = options[name] ?? DEFAULTS[name];
      if (value === DEFAULTS[name]) url.searchParams.delete(name);
      else url.searchParams.set(name, String(value));
    }
    if (context) url.searchParams.set("context", context);
    return url.href;
  };
}

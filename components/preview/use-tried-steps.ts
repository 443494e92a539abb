import { skipToken, useQuery, useQueryClient } from "@tanstack/react-query";
import { merge } from "@/components/api/merge";
import { useApi } from "@/components/api/use-api";
import { fixKey } from "@/lib/api/finding-groups";
import type { FixStep } from "@/lib/api/what-if";
import { useAssume } from "./use-assume";

interface TriedSteps {
  /** Those whose manifests the page supposes now. */
  supposed: FixStep[];
  remember: (steps: FixStep[]) => void;
}

/** The fixes behind a what-if. They are kept in the tab, so that no link can put a command before its reader. */
export function useTriedSteps(): TriedSteps {
  const client = useQueryClient();
  const queryKey = ["tried", useApi().context];
  const { data: tried = [] } = useQuery<FixStep[]>({ queryKey, queryFn: skipToken, gcTime: Infinity });
  const [assume] = useAssume();
  const manifests = new Set(assume?.apply?.map((manifest) => JSON.stringify(manifest)));
  return {
    supposed: tried.filter((step) => step.assume?.apply?.every((manifest) => manifests.has(JSON.stringify(manifest)))),
    remember: (steps) => void client.setQueryData(queryKey, merge(tried, steps, fixKey)),
  };
}

import { useEffect } from "react";
import { useQueryClient } from "@tanstack/react-query";
import { useNodes } from "@/components/nodes/queries";

/** Whatever has failed on a page is asked for again when the cluster is back in reach, or its nodes are others. */
export function useRecovery(): void {
  const client = useQueryClient();
  const { value, error } = useNodes();
  const nodes = value && !value.stale && !error ? value.nodes.map(({ name }) => name).join() : undefined;
  useEffect(() => {
    if (nodes === undefined) return;
    void client.refetchQueries({ type: "active", predicate: ({ state }) => state.status === "error" });
  }, [client, nodes]);
}

import { z } from "zod";
import { listPages } from "@/lib/kube/list";
import { nodes } from "@/lib/kube/objects/nodes";
import type { Scope } from "./caller";
import { selectNodes } from "./nodes";
import { authorizeReading } from "./rights";

const named = z.object({ metadata: z.object({ name: z.string() }) });

/** Without filling the cache, which on a large cluster takes too long for a shell's completion. */
export async function nodeNames(scope: Scope): Promise<string[]> {
  const connection = scope.sluice.connection(scope.context);
  if (!connection) return selectNodes(scope, {});
  await authorizeReading(scope);
  const names: string[] = [];
  for await (const { items } of listPages(connection, nodes, {})) {
    names.push(...items.map((item) => named.parse(item).metadata.name));
  }
  return names;
}

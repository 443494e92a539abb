import type { Writable } from "node:stream";
import { SluiceError } from "@/lib/api/errors";
import { writeSnapshot } from "@/lib/kube/snapshot/write";
import type { Scope } from "./caller";
import { authorizeReading } from "./rights";

export async function writeClusterSnapshot(scope: Scope, out: Writable): Promise<void> {
  await authorizeReading(scope);
  const connection = scope.sluice.connection(scope.context);
  if (!connection) throw new SluiceError("invalid", "A snapshot is taken of a live cluster: leave --snapshot out.");
  await writeSnapshot(connection, out, { chunkSize: scope.sluice.settings.chunkSize });
}

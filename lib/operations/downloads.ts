import { once } from "node:events";
import { PassThrough, type Readable } from "node:stream";
import type { Scope } from "./caller";
import { authorizeReading, authorizeSnapshot } from "./rights";
import { writeClusterSnapshot } from "./snapshot";

export async function readSnapshot(scope: Scope): Promise<Readable> {
  await authorizeSnapshot(scope);
  const text = new PassThrough();
  writeClusterSnapshot(scope, text).then(
    () => text.end(),
    (error: Error) => text.destroy(error),
  );
  // A failure before the first byte can still be answered with its cause.
  await once(text, "readable");
  return text;
}

/** The journal holds the runs of every context, so it takes the right to read in each. */
export async function readBackup(scope: Scope): Promise<Readable> {
  const { clusters } = scope.sluice;
  if (scope.caller.kind === "person")
    for (const context of clusters.contexts) await authorizeReading({ ...scope, context });
  return scope.sluice.copyOfJournal();
}

import { SluiceError } from "@/lib/api/errors";
import type { CalledOff } from "@/lib/api/runs";
import { memo } from "@/lib/cluster/memo";
import type { Scope } from "./caller";
import { authorizeReading } from "./rights";
import type { Sluice } from "./sluice";

/** A call-off can overtake its start on a slow link, so the latest are remembered. */
const MOST_REMEMBERED = 1000;

const starts = memo<Sluice, Map<string, AbortController>>(() => new Map());

function controllerOf(sluice: Sluice, key: string): AbortController {
  const known = starts(sluice);
  const controller = known.get(key) ?? new AbortController();
  known.set(key, controller);
  const [oldest = key] = known.keys();
  if (known.size > MOST_REMEMBERED) known.delete(oldest);
  return controller;
}

/** Fires once the start of this key is called off. */
export const calledOff = (sluice: Sluice, key: string): AbortSignal => controllerOf(sluice, key).signal;

/** Keeps a start from creating its run. If it has done so already, this names that run, so it also settles a start whose reply was lost. */
export async function callOffStart(scope: Scope, key: string): Promise<CalledOff> {
  await authorizeReading(scope);
  controllerOf(scope.sluice, key).abort(new SluiceError("conflict", "Stopped before it began. Nothing was changed."));
  return { id: scope.sluice.runs.journal.startedUnder(key)?.id ?? null };
}

import { AsyncLocalStorage } from "node:async_hooks";
import type { ServerResponse } from "node:http";
import type { Logger } from "pino";
import type { Registry } from "prom-client";
import type { Caller } from "@/lib/operations/caller";
import type { Sluice } from "@/lib/operations/sluice";
import type { Slots } from "../limits";

/** What all requests to one server share. */
export interface ServerContext {
  sluice: Sluice;
  log: Logger;
  metrics: Registry;
  streams: Slots;
  previews: Slots;
  /** Fires when the server begins to shut down. */
  closing: AbortSignal;
  /** Calls `work` in the async context that the server began in. */
  detached<T>(work: () => T): T;
}

interface RequestContext {
  server: ServerContext;
  caller: Caller;
  response: ServerResponse;
}

const KEY: unique symbol = Symbol.for("sluice.request");
const shared = globalThis as { [KEY]?: AsyncLocalStorage<RequestContext> };

/** Set only for a request that has passed the guards. Global, since Next gives the routes their own copy of a module. */
export const requestContext = (shared[KEY] ??= new AsyncLocalStorage());

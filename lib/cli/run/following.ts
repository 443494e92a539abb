import type { Client } from "../client/client";
import type { Hint } from "./hints";

/** A run that this terminal attends to. */
export interface Following {
  client: Client;
  id: string;
  json: boolean;
  /** The maintenance of each node. It lives only here, so nothing can replay it. */
  exec?: string;
  /** The history keeps its last lines. */
  keepOutput?: boolean;
  hint: Hint;
  /** Its reason is the signal's name. */
  stop: AbortSignal;
}

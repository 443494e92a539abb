import type { Scope } from "@/lib/operations/caller";
import * as cordon from "@/lib/operations/cordon";
import * as history from "@/lib/operations/history";
import * as nodes from "@/lib/operations/nodes";
import * as previews from "@/lib/operations/previews";
import * as session from "@/lib/operations/session";
import * as startRun from "@/lib/operations/start-run";
import * as steer from "@/lib/operations/steer";
import { openApiDocument } from "./openapi";

export const services = {
  ...cordon,
  ...history,
  ...nodes,
  ...previews,
  ...session,
  ...startRun,
  ...steer,
  openApiDocument,
};

/** What a route may call. Handed over, not imported, so that the process holds one copy of each. */
export type Services = typeof services & { metrics(scope: Scope): Promise<Response> };

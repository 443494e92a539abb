import { z } from "zod";
import {
  cordonRequestSchema,
  nodeDetailSchema,
  nodesPatchSchema,
  nodesReplySchema,
  sessionSchema,
} from "@/lib/api/nodes";
import { planProgressSchema, previewRequestSchema, previewSchema } from "@/lib/api/preview";
import {
  drainRequestSchema,
  nodeActionSchema,
  resumeRequestSchema,
  runEventSchema,
  runPatchSchema,
  runSummarySchema,
  runViewSchema,
  wayOutSchema,
} from "@/lib/api/runs";

export interface Endpoint {
  summary: string;
  /** A probe needs no credentials. Both a probe and a scrape may call Sluice by its IP address. */
  access?: "probe" | "scrape";
  /** Refused under --read-only. */
  changes?: true;
  /** Counts towards the limit on concurrent previews. */
  previews?: true;
  query?: z.ZodRawShape;
  body?: z.ZodType;
  status?: 201;
  /** The reply is one of these three; with none, it is `{ "ok": true }`. */
  reply?: z.ZodType;
  events?: z.ZodType;
  media?: string[];
}

const text = z.string().optional();
const track = z
  .string()
  .min(1)
  .max(64)
  .describe("A random name, under which the progress of planning a roll can be asked for.");

export const PATH_PARAMETERS = {
  name: z.string().describe("A node's name."),
  id: z.string().describe("A run's id."),
  uid: z.string().describe("A pod's UID."),
  action: nodeActionSchema,
  wayOut: wayOutSchema,
};

/** Strict, so that a misspelt `context` cannot send a request to the default cluster. */
export const querySchemaOf = ({ query }: Endpoint): z.ZodObject<{ context: typeof text }> =>
  z.strictObject({ context: text.describe("A context of the kubeconfig, else the one Sluice began with."), ...query });

/** The whole API. The guards, the parsing and the OpenAPI document all follow from this table. */
export const ENDPOINTS = {
  "GET /api/healthz": { summary: "Whether Sluice is alive", access: "probe" },
  "GET /api/readyz": { summary: "Whether the default cluster's cache is filled", access: "probe" },
  "GET /api/metrics": { summary: "Prometheus metrics", access: "scrape", media: ["text/plain"] },
  "GET /api/openapi.json": { summary: "This document", reply: z.looseObject({}) },
  "GET /api/session": { summary: "The cluster, the caller and what the caller may do", reply: sessionSchema },

  "GET /api/nodes": { summary: "List the nodes", reply: nodesReplySchema },
  "GET /api/nodes/stream": { summary: "Follow the nodes", events: nodesPatchSchema },
  "GET /api/nodes/select": {
    summary: "Name the nodes that match every given filter",
    query: { selector: text, pool: text, zone: text, kubeletVersion: text, kernelVersion: text },
    reply: z.object({ nodes: z.array(z.string()) }),
  },
  "GET /api/nodes/{name}/detail": { summary: "A node with its pods, conditions and taints", reply: nodeDetailSchema },
  "POST /api/nodes/{name}/cordon": { summary: "Cordon a node", changes: true, body: cordonRequestSchema },
  "POST /api/nodes/{name}/uncordon": { summary: "Uncordon a node", changes: true },

  "POST /api/previews": {
    summary: "Say what a drain would do, changing nothing",
    previews: true,
    query: {
      serverCheck: z.stringbool().optional().describe("With false, the API server's dry run is left out."),
      track: track.optional(),
    },
    body: previewRequestSchema,
    reply: previewSchema,
  },
  "GET /api/previews/progress": {
    summary: "How many of a roll's nodes are planned, while its preview is being made",
    query: { track },
    reply: z.object({ progress: planProgressSchema.nullable() }),
  },

  "POST /api/drains": {
    summary: "Start a drain or a roll",
    changes: true,
    previews: true,
    body: drainRequestSchema,
    status: 201,
    reply: z.object({ id: z.string() }),
  },
  "GET /api/drains": {
    summary: "List runs, newest first",
    query: {
      search: text,
      node: text,
      active: z.stringbool().optional(),
      limit: z.coerce.number().int().positive().optional(),
    },
    reply: z.object({ drains: z.array(runSummarySchema) }),
  },
  "GET /api/drains/{id}": { summary: "A run with its pods and workloads", reply: runViewSchema },
  "GET /api/drains/{id}/events": {
    summary: "A run's events, from the start or after Last-Event-ID, until it ends",
    events: runEventSchema,
  },
  "GET /api/drains/{id}/live": { summary: "Follow a run's state until it ends", events: runPatchSchema },
  "GET /api/drains/{id}/export": {
    summary: "A run's record as a file",
    query: { format: z.enum(["json", "markdown"]).default("json") },
    media: ["application/json", "text/markdown"],
  },
  "POST /api/drains/{id}/pause": { summary: "Stop evicting; nodes stay cordoned", changes: true },
  "POST /api/drains/{id}/resume": { summary: "Go on with a run", changes: true, body: resumeRequestSchema },
  "POST /api/drains/{id}/cancel": { summary: "End a run and uncordon the nodes that it cordoned", changes: true },
  "POST /api/drains/{id}/nodes/{name}/{action}": { summary: "End, retry or skip a node's maintenance", changes: true },
  "POST /api/drains/{id}/pods/{uid}/{wayOut}": { summary: "Take a stuck pod's way out", changes: true },
} satisfies Record<string, Endpoint>;

export type EndpointKey = keyof typeof ENDPOINTS;

export const endpointList = Object.entries<Endpoint>(ENDPOINTS).map(([key, endpoint]) => {
  const [method = "", path = ""] = key.split(" ");
  return { ...endpoint, key, method, path };
});
export type ListedEndpoint = (typeof endpointList)[number];

export const isPathParameter = (name: string): name is keyof typeof PATH_PARAMETERS => name in PATH_PARAMETERS;

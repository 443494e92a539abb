import { z } from "zod";

/** What a route takes and gives. Its parsing, its limits and its entry in the OpenAPI document follow from this. */
export interface Endpoint {
  summary: string;
  /** Without this, a POST is refused under --read-only. */
  changesNothing?: true;
  /** Counts towards the limit on concurrent previews. */
  previews?: true;
  /** Path parameters other than those that name a node, a run or a pod. A path with another value is not found. */
  params?: z.ZodRawShape;
  query?: z.ZodRawShape;
  body?: z.ZodType;
  status?: 201;
  /** The reply is one of these three; with none, it is `{ "ok": true }`. */
  reply?: z.ZodType;
  events?: z.ZodType;
  media?: string[];
}

/** By the names of the bracketed folders under app/api. */
export const pathParameters = z.object({
  name: z.string().describe("A node's name."),
  id: z.string().describe("A run's id."),
  uid: z.string().describe("A pod's UID."),
});

const context = z.string().optional().describe("A context of the kubeconfig, else the one Sluice began with.");

const cluster = z.string().optional().describe("The UID that the context's cluster must have.");

/** Strict, so that a misspelt `context` cannot send a request to the default cluster. */
export const querySchemaOf = ({ query }: Endpoint): z.ZodObject<{ context: typeof context; cluster: typeof cluster }> =>
  z.strictObject({ context, cluster, ...query });

export const trackSchema = z
  .string()
  .min(1)
  .max(64)
  .describe("A random name, under which the progress of planning a roll can be asked for.");

/** Every action answers at least this. */
export const okSchema = z.object({ ok: z.literal(true) });
export const OK = { ok: true } as const;

import { z } from "zod";
import { SluiceError } from "@/lib/api/errors";
import { parse } from "@/lib/api/parse";
import type { Scope } from "@/lib/operations/caller";
import { OK, querySchemaOf, type Endpoint, type pathParameters } from "./endpoint";
import { errorReply, noSuchRoute } from "./error-reply";
import { eventStream } from "./event-stream";
import { lastEventIdSchema, queryOf, readJson } from "./input";
import { jsonReply, longReply } from "./replies";
import { requestContext, type ServerContext } from "./request-context";

type Parsed<Shape> = Shape extends z.ZodRawShape ? z.infer<z.ZodObject<Shape>> : never;

interface Input<Spec> {
  scope: Scope;
  params: z.infer<typeof pathParameters> & (Spec extends { params: infer Shape } ? Parsed<Shape> : unknown);
  query: Spec extends { query: infer Shape } ? Parsed<Shape> : unknown;
  body: Spec extends { body: infer Schema } ? z.infer<Schema> : unknown;
  /** Fires when the caller has left. */
  signal: AbortSignal;
  lastEventId: number;
  server: ServerContext;
}

type Reply<Spec> = Spec extends { reply: infer Schema }
  ? z.infer<Schema>
  : Spec extends { events: infer Schema }
    ? AsyncIterable<z.infer<Schema>>
    : Spec extends { media: string[] }
      ? Response
      : unknown;

export interface Route {
  (request: Request, segment: { params: Promise<unknown> }): Promise<Response>;
  endpoint: Endpoint;
}

/** A Next route handler that parses the request as `endpoint` says, calls `handler`, and encodes its result or error. */
export function route<Spec extends Endpoint>(
  endpoint: Spec,
  handler: (input: Input<Spec>) => Reply<Spec> | Promise<Reply<Spec>>,
): Route {
  const paramsSchema = z.looseObject({ ...endpoint.params });
  const querySchema = querySchemaOf(endpoint);

  async function answer(request: Request, segment: { params: Promise<unknown> }): Promise<Response> {
    const guarded = requestContext.getStore();
    if (!guarded) throw new Error("The API works only behind Sluice's own server: start it with `sluice serve`.");
    const { server, caller, response } = guarded;
    const { sluice, log } = server;
    const closed = new AbortController();
    const { signal } = closed;
    if (response.closed) closed.abort();
    response.once("close", () => closed.abort());
    try {
      const params = paramsSchema.safeParse((await segment.params) ?? {}).data;
      if (!params) throw noSuchRoute();
      if (request.method === "POST" && !endpoint.changesNothing && sluice.settings.readOnly) {
        throw new SluiceError("forbidden", "Sluice was started with --read-only; start it without to make changes.");
      }
      const url = new URL(request.url);
      const { context, cluster, ...query } = parse(querySchema, queryOf(url), "The request's query");
      const body = parse(endpoint.body ?? z.strictObject({}), await readJson(request.body), "The request's body");
      const lastEventId = parse(lastEventIdSchema, request.headers.get("last-event-id"), "Last-Event-ID");
      const input = { scope: { sluice, caller, context, cluster }, params, query, body, signal, lastEventId, server };

      signal.throwIfAborted();
      if (endpoint.events) signal.addEventListener("abort", server.streams.take());
      const release = endpoint.previews && server.previews.take();
      // A run outlives the request that starts it, so it must not inherit Next's context of that request.
      const result = await server.detached(async () => handler(input as Input<Spec>)).finally(release);

      if (endpoint.media) return result as Response;
      if (endpoint.previews) return longReply(result, endpoint.status);
      if (!endpoint.events) return jsonReply(response, endpoint.reply ? result : OK, { status: endpoint.status });
      // A stream is cut, never ended, since a clean end would tell its reader that the run is over.
      server.closing.addEventListener("abort", () => response.destroy(), { signal });
      if (caller.kind === "person" && caller.login) {
        const expiry = setTimeout(() => response.destroy(), Math.min(caller.login.expiresAt - Date.now(), 2 ** 31 - 1));
        signal.addEventListener("abort", () => clearTimeout(expiry));
      }
      response.removeHeader("cache-control");
      return eventStream(result as AsyncIterable<object>, (error) => {
        if (!signal.aborted) log.warn({ err: error, path: url.pathname }, "stream failed");
        response.destroy();
      });
    } catch (error) {
      if (signal.aborted) return new Response(null, { status: 499 });
      const { body, ...init } = errorReply(error, log);
      return jsonReply(response, body, init);
    }
  }
  return Object.assign(answer, { endpoint });
}

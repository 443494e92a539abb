import { randomUUID } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import type { Logger } from "pino";
import { z } from "zod";
import { parse } from "@/lib/api/parse";
import type { Caller } from "@/lib/operations/caller";
import type { Sluice } from "@/lib/operations/sluice";
import { MAX_CONCURRENT_PREVIEWS, MAX_OPEN_STREAMS, Slots } from "../limits";
import { metricsOf } from "../metrics";
import { querySchemaOf, type EndpointKey } from "./endpoints";
import { errorReply, noSuchRoute } from "./error-reply";
import { eventStream } from "./event-stream";
import { lastEventIdSchema, queryOf, readJson } from "./input";
import { longReply } from "./long-reply";
import type { Match } from "./match";
import type { Handler } from "./route";
import { services, type Services } from "./services";

const TICKET_HEADER = "x-sluice-ticket";

interface Admitted extends Match {
  caller: Caller;
  url: URL;
  response: ServerResponse;
  signal: AbortSignal;
}

/** Carries a request that has passed the guards through Next to its route, and the route's result back. */
export class Gateway {
  private readonly admitted = new Map<string, Admitted>();
  private readonly streams = new Slots(MAX_OPEN_STREAMS, "open streams");
  private readonly previews = new Slots(MAX_CONCURRENT_PREVIEWS, "previews at once");
  private readonly services: Services;

  constructor(
    private readonly sluice: Sluice,
    private readonly log: Logger,
  ) {
    this.services = { ...services, metrics: metricsOf(sluice, this.streams) };
  }

  admit(request: IncomingMessage, entry: Omit<Admitted, "signal">): void {
    if (entry.response.closed) return;
    const ticket = randomUUID();
    const closed = new AbortController();
    request.headers[TICKET_HEADER] = ticket;
    this.admitted.set(ticket, { ...entry, signal: closed.signal });
    entry.response.once("close", () => {
      this.admitted.delete(ticket);
      closed.abort();
    });
  }

  /** Cuts them, since a clean end would tell a reader that its run is over. */
  dropStreams(): void {
    for (const { endpoint, response } of this.admitted.values()) if (endpoint.events) response.destroy();
  }

  async answer<Key extends EndpointKey>(key: Key, request: Request, handler: Handler<Key>): Promise<Response> {
    const admitted = this.admitted.get(request.headers.get(TICKET_HEADER) ?? "");
    try {
      if (admitted?.endpoint.key !== key) throw noSuchRoute();
      return await this.call(admitted, request, handler);
    } catch (error) {
      if (admitted?.signal.aborted) return new Response(null, { status: 499 });
      const { body, ...init } = errorReply(error, this.log);
      return Response.json(body, init);
    }
  }

  private async call<Key extends EndpointKey>(
    { endpoint, params, caller, url, response, signal }: Admitted,
    request: Request,
    handler: Handler<Key>,
  ): Promise<Response> {
    const { context, ...query } = parse(querySchemaOf(endpoint), queryOf(url), "The request's query");
    const body = parse(endpoint.body ?? z.strictObject({}), await readJson(request.body), "The request's body");
    const lastEventId = parse(lastEventIdSchema, request.headers.get("last-event-id"), "Last-Event-ID");
    signal.throwIfAborted();
    if (endpoint.events) signal.addEventListener("abort", this.streams.take());
    const release = endpoint.previews && this.previews.take();

    const call = { scope: { sluice: this.sluice, caller, context }, params, query, body, signal, lastEventId };
    const run = async (): Promise<unknown> => handler(call as Parameters<Handler<Key>>[0], this.services);
    const result = await run().finally(release);

    if (endpoint.media) return result as Response;
    if (endpoint.previews) return longReply(result, endpoint.status);
    if (!endpoint.events) return Response.json(endpoint.reply ? result : { ok: true }, { status: endpoint.status });
    return eventStream(result as AsyncIterable<object>, (error) => {
      if (!signal.aborted) this.log.warn({ err: error, route: endpoint.key }, "stream failed");
      response.destroy();
    });
  }
}

import { once } from "node:events";
import { readFileSync } from "node:fs";
import type { IncomingHttpHeaders, IncomingMessage, ServerResponse } from "node:http";
import { Agent, createServer, request, type Server } from "node:https";
import type { AddressInfo } from "node:net";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import type { Sandbox } from "@/sandbox/sandbox";

export interface ProxiedRequest {
  /** Such as "POST /api/v1/namespaces/default/pods/db-0/eviction?dryRun=All". A watch's method is "WATCH". */
  line: string;
  headers: IncomingHttpHeaders;
  body: string;
  at: number;
  /** What the API server or a rule answered, even where the reply was then lost. */
  status?: number;
}

/** A pattern is tested against the request's `line`. */
export type Match = RegExp | ((request: ProxiedRequest) => boolean);

export interface Fault {
  /** How many requests it applies to. All, unless given. */
  times?: number;
  delayMs?: number;
  /** The request waits for this. A promise that never settles holds it for good. */
  before?: (request: ProxiedRequest) => unknown;
  /** The API server never sees the request. An object is sent as JSON. */
  answer?: { status: number; body?: string | object; headers?: Record<string, string> };
  /** The connection breaks, before the API server has the request or after it has acted on it. */
  lose?: "request" | "reply";
  /** The reply waits for this. */
  after?: (request: ProxiedRequest) => unknown;
}

/** An `answer` in the API server's own form. */
export const failure = (status: number, message: string, fields?: object): NonNullable<Fault["answer"]> => ({
  status,
  body: { kind: "Status", apiVersion: "v1", status: "Failure", code: status, message, ...fields },
});

const applies = (match: Match, request: ProxiedRequest): boolean =>
  match instanceof RegExp ? match.test(request.line) : match(request);

/** Stands between a client and the sandbox's API server, on loopback. It logs requests and breaks them on demand. */
export class FaultProxy {
  readonly requests: ProxiedRequest[] = [];
  url = "";
  /** The administrator's, through this proxy. For others: `sandbox.kubeconfigFor(identity, proxy.url)`. */
  kubeconfig = "";
  private readonly rules = new Set<Fault & { match: Match }>();
  private readonly watches = new Map<ServerResponse, { request: ProxiedRequest; stalled: boolean }>();
  private lag = { ms: 0, match: /./ as Match };
  private readonly agent = new Agent({ keepAlive: true });
  private readonly server: Server;

  private constructor(private readonly sandbox: Sandbox) {
    const tls = { cert: readFileSync(sandbox.tlsFiles.cert), key: readFileSync(sandbox.tlsFiles.key) };
    this.server = createServer(tls, (incoming, reply) => this.serve(incoming, reply).catch(() => reply.destroy()));
  }

  static async start(sandbox: Sandbox): Promise<FaultProxy> {
    const proxy = new FaultProxy(sandbox);
    await once(proxy.server.listen(0, "127.0.0.1"), "listening");
    proxy.url = `https://127.0.0.1:${(proxy.server.address() as AddressInfo).port}`;
    proxy.kubeconfig = sandbox.kubeconfigFor({ token: sandbox.token }, proxy.url);
    return proxy;
  }

  matching(match: Match): ProxiedRequest[] {
    return this.requests.filter((request) => applies(match, request));
  }

  /** The first rule that matches a request applies to it. Returns the way to lift the rule. */
  on(match: Match, fault: Fault): () => void {
    const rule = { ...fault, match };
    this.rules.add(rule);
    return () => this.rules.delete(rule);
  }

  /** Breaks the connections of open watches. */
  dropWatches(match: Match = /./): void {
    for (const [reply] of this.openWatches(match)) reply.destroy();
  }

  /** Open watches stay connected and say nothing more. New ones work. */
  stallWatches(match: Match = /./): void {
    for (const [, watch] of this.openWatches(match)) watch.stalled = true;
  }

  /** Ends open watches as the API server does when their resource version is too old. */
  expireWatches(match: Match = /./): void {
    const { body } = failure(410, "too old resource version", { reason: "Expired" });
    for (const [reply, watch] of this.openWatches(match)) {
      watch.stalled = true;
      reply.end(`${JSON.stringify({ type: "ERROR", object: body })}\n`);
    }
  }

  /** From now on each event arrives this late, and in order. */
  lagWatches(ms: number, match: Match = /./): void {
    this.lag = { ms, match };
  }

  /** Lifts every rule and the lag, and forgets the requests. */
  reset(): void {
    this.rules.clear();
    this.lagWatches(0);
    this.requests.length = 0;
  }

  async stop(): Promise<void> {
    this.server.close().closeAllConnections();
    this.agent.destroy();
    await once(this.server, "close");
  }

  private openWatches(match: Match) {
    return [...this.watches].filter(([reply, { request }]) => !reply.writableEnded && applies(match, request));
  }

  private async serve(incoming: IncomingMessage, reply: ServerResponse): Promise<void> {
    const { method, url = "", headers } = incoming;
    const isWatch = /[?&]watch=(true|1)/.test(url);
    const line = `${isWatch ? "WATCH" : method} ${url}`;
    const logged: ProxiedRequest = { line, headers, body: await text(incoming), at: Date.now() };
    this.requests.push(logged);
    const fault: Fault = [...this.rules].find((rule) => rule.times !== 0 && applies(rule.match, logged)) ?? {};
    if (fault.times) fault.times -= 1;

    if (fault.delayMs) await sleep(fault.delayMs);
    await fault.before?.(logged);
    if (fault.lose === "request") return void reply.destroy();
    if (fault.answer) {
      const { status, body = "" } = fault.answer;
      const [type, content] =
        typeof body === "string" ? ["text/plain", body] : ["application/json", JSON.stringify(body)];
      logged.status = status;
      return void reply.writeHead(status, { "content-type": type, ...fault.answer.headers }).end(content);
    }

    const upstream = await new Promise<IncomingMessage>((resolve, reject) => {
      const sent = isWatch ? { ...headers, "accept-encoding": "identity" } : headers;
      const options = { method, headers: sent, ca: this.sandbox.ca, agent: this.agent };
      request(this.sandbox.url + url, options, resolve)
        .on("error", reject)
        .end(logged.body);
    });
    logged.status = upstream.statusCode ?? 502;
    reply.on("close", () => upstream.complete || upstream.destroy());
    await fault.after?.(logged);
    if (fault.lose === "reply" || reply.destroyed) return void (upstream.destroy(), reply.destroy());
    reply.writeHead(logged.status, upstream.headers).flushHeaders();
    await (isWatch ? this.relay(logged, upstream, reply) : pipeline(upstream, reply));
  }

  private async relay(request: ProxiedRequest, upstream: IncomingMessage, reply: ServerResponse): Promise<void> {
    const watch = { request, stalled: false };
    this.watches.set(reply, watch);
    reply.on("close", () => this.watches.delete(reply));
    let delivered: Promise<unknown> = Promise.resolve();
    for await (const event of createInterface({ input: upstream })) {
      const due = applies(this.lag.match, request) && this.lag.ms > 0 && sleep(this.lag.ms);
      delivered = Promise.all([delivered, due]).then(() => watch.stalled || reply.write(`${event}\n`));
    }
    await delivered;
    if (!watch.stalled) reply.end();
  }
}

import type { IncomingMessage } from "node:http";
import { Agent, request } from "node:https";
import { buffer, text } from "node:stream/consumers";
import type { Json, Manifest } from "@/lib/sample/manifest";
import { collectionOf, pathOf } from "./paths";
import { Watch, type Listener } from "./watch";

export class ApiError extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

/** For `.catch`: lets these statuses pass. */
export const ignoring =
  (...statuses: number[]) =>
  (error: unknown): undefined => {
    if (!(error instanceof ApiError && statuses.includes(error.status))) throw error;
  };

/** Admission has refused the request. */
export const isDenial = (error: unknown): boolean => error instanceof ApiError && error.message.includes("denied");

export interface Credentials {
  url: string;
  /** PEM. */
  ca: string;
  token: string;
}

/** A path, or an object that stands for its own. */
type Target = string | Manifest;

const pathTo = (target: Target): string => (typeof target === "string" ? target : pathOf(target));

/** The sandbox's own client. It shares no code with Sluice's, so that it can judge it. */
export class Api {
  // The API server closes a connection that has been idle for 90 s, which could cross with a request.
  private readonly agent = new Agent({ keepAlive: true, maxSockets: 32, timeout: 60_000 });
  private readonly watches = new Set<Watch>();

  constructor(private readonly credentials: Credentials) {}

  get<T = Manifest>(target: Target): Promise<T> {
    return this.send("GET", pathTo(target));
  }

  /** The object in the encoding that the API server stores. */
  async protobuf(target: Target): Promise<Buffer> {
    const headers = { accept: "application/vnd.kubernetes.protobuf" };
    return buffer(await this.open("GET", pathTo(target), { agent: this.agent, headers }));
  }

  async list(path: string): Promise<Manifest[]> {
    return (await this.listing(path)).items;
  }

  /** The items of a list name neither their kind nor their version, so this adds them. */
  async listing(path: string): Promise<{ items: Manifest[]; version: string }> {
    const list = await this.get<Manifest & { items?: Manifest[] }>(path);
    const type = { apiVersion: list.apiVersion, kind: list.kind.replace(/List$/, "") };
    // Kubernetes 1.30 leaves them out of an empty list of policies.
    const { items = [] } = list;
    return { items: items.map((item) => ({ ...item, ...type })), version: list.metadata.resourceVersion ?? "" };
  }

  /** `path` is needed for a subresource only. */
  create(object: Manifest, path = collectionOf(object)): Promise<Manifest> {
    return this.send("POST", path, object);
  }

  patch(target: Target, patch: Json, type: "merge" | "strategic-merge" = "merge"): Promise<Manifest> {
    return this.send("PATCH", pathTo(target), patch, `application/${type}-patch+json`);
  }

  /** Creates the object or updates it. */
  apply(object: Manifest): Promise<Manifest> {
    const path = `${pathOf(object)}?fieldManager=sandbox&force=true`;
    return this.send("PATCH", path, object, "application/apply-patch+yaml");
  }

  async delete(target: Target, options: Json = {}): Promise<void> {
    await this.send("DELETE", pathTo(target), options);
  }

  /** A copy of a collection that keeps itself current. Resolves once it is filled. */
  async watch(path: string, listener?: Listener): Promise<Watch> {
    const watch = new Watch(this, path, listener);
    this.watches.add(watch);
    await watch.start();
    return watch;
  }

  /** A long reply, on a connection of its own. */
  stream(path: string, signal: AbortSignal): Promise<IncomingMessage> {
    return this.open("GET", path, { signal, agent: false });
  }

  close(): void {
    for (const watch of this.watches) watch.stop();
    this.agent.destroy();
  }

  private async send<T>(method: string, path: string, json?: Json, type = "application/json"): Promise<T> {
    const reply = await this.open(method, path, { agent: this.agent }, json && { type, content: JSON.stringify(json) });
    const body = await text(reply);
    return (reply.headers["content-type"] === "application/json" ? JSON.parse(body) : body) as T;
  }

  private async open(
    method: string,
    path: string,
    options: { agent: Agent | false; signal?: AbortSignal; headers?: Record<string, string> },
    body?: { type: string; content: string },
  ): Promise<IncomingMessage> {
    const { url, ca, token } = this.credentials;
    const headers = {
      ...options.headers,
      authorization: `Bearer ${token}`,
      ...(body && { "content-type": body.type, "content-length": Buffer.byteLength(body.content) }),
    };
    const reply = await new Promise<IncomingMessage>((resolve, reject) =>
      request(url + path, { ...options, method, ca, headers }, resolve)
        .on("error", reject)
        .end(body?.content),
    );
    const status = reply.statusCode ?? 0;
    if (status >= 300) throw new ApiError(status, `${method} ${path}: ${await text(reply)}`);
    return reply;
  }
}

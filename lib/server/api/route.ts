import type { z } from "zod";
import type { Scope } from "@/lib/operations/caller";
import type { ENDPOINTS, EndpointKey, PATH_PARAMETERS } from "./endpoints";
import type { Services } from "./services";

// Next bundles this file into every route, so it imports nothing but types. The work is done in the server's bundle.

type Parameter = keyof typeof PATH_PARAMETERS;
type ParamsOf<Key> = {
  [Name in Parameter as Key extends `${string}{${Name}}${string}` ? Name : never]: z.infer<
    (typeof PATH_PARAMETERS)[Name]
  >;
};

interface Call<Key extends EndpointKey, Spec = (typeof ENDPOINTS)[Key]> {
  scope: Scope;
  params: ParamsOf<Key>;
  query: Spec extends { query: infer Shape extends z.ZodRawShape } ? z.infer<z.ZodObject<Shape>> : unknown;
  body: Spec extends { body: infer Schema } ? z.infer<Schema> : unknown;
  /** Fires when the caller has left. */
  signal: AbortSignal;
  lastEventId: number;
}

type Reply<Spec> = Spec extends { reply: infer Schema }
  ? z.infer<Schema>
  : Spec extends { events: infer Schema }
    ? AsyncIterable<z.infer<Schema>>
    : Spec extends { media: string[] }
      ? Response
      : unknown;

export type Handler<Key extends EndpointKey> = (
  call: Call<Key>,
  services: Services,
) => Reply<(typeof ENDPOINTS)[Key]> | Promise<Reply<(typeof ENDPOINTS)[Key]>>;

export type Answer = <Key extends EndpointKey>(key: Key, request: Request, handler: Handler<Key>) => Promise<Response>;

const ANSWER: unique symbol = Symbol.for("sluice.answer");

/** Next gives each route its own copy of a module, so the server and the routes meet on the global object. */
const shared = globalThis as { [ANSWER]?: Answer };

export function answerRoutesWith(answer: Answer): void {
  shared[ANSWER] = answer;
}

/** A route's handler runs only for a request that has passed the guards. */
export const route =
  <Key extends EndpointKey>(key: Key, handler: Handler<Key>) =>
  (request: Request): Promise<Response> => {
    const answer = shared[ANSWER];
    if (!answer) throw new Error("The API works only behind Sluice's own server: start it with `sluice serve`.");
    return answer(key, request, handler);
  };

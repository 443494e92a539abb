import type { ServerResponse } from "node:http";
import { Readable } from "node:stream";
import { setImmediate as yieldIfBusy } from "node:timers/promises";
import { stringifyChunked } from "@discoveryjs/json-ext";

interface Head {
  status?: number;
  headers?: Record<string, string>;
}

/** Without a length Next compresses even the shortest reply, and it drops the one that a `Response` gives. */
export function jsonReply(outgoing: ServerResponse, value: unknown, { status, headers }: Head): Response {
  const body = Buffer.from(JSON.stringify(value));
  outgoing.setHeader("content-length", body.length);
  return new Response(body, { status, headers: { ...headers, "content-type": "application/json" } });
}

/** JSON in pieces, with turns of the event loop in between: the plan of a large roll is megabytes long. */
export function longReply(value: unknown, status?: number): Response {
  async function* pieces(): AsyncGenerator<Uint8Array> {
    for (const piece of stringifyChunked(value, { highWaterMark: 2 ** 17 })) {
      yield Buffer.from(piece);
      await yieldIfBusy();
    }
  }
  const body = Readable.toWeb(Readable.from(pieces())) as ReadableStream<Uint8Array>;
  return new Response(body, { status, headers: { "content-type": "application/json" } });
}

export const download = (bytes: Readable, type: string, name: string): Response =>
  new Response(Readable.toWeb(bytes) as ReadableStream<Uint8Array>, {
    headers: { "content-type": type, "content-disposition": `attachment; filename="${name}"` },
  });

import { z } from "zod";
import { messageOf, SluiceError } from "@/lib/api/errors";
import { MAX_BODY_BYTES } from "../limits";

export const bodyTooLarge = (): SluiceError =>
  new SluiceError("too-large", `The request's body is over the limit of ${MAX_BODY_BYTES / 2 ** 20} MiB.`);

/** No body counts as `{}`. */
export async function readJson(body: ReadableStream<Uint8Array> | null): Promise<unknown> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  // The rest of a body that is too large is discarded, not cut off: a client that cannot finish may never read the reply.
  await new Promise<void>((resolve, reject) => {
    const write = (chunk: Uint8Array): void => {
      size += chunk.length;
      if (size > MAX_BODY_BYTES) reject(bodyTooLarge());
      else chunks.push(chunk);
    };
    (body?.pipeTo(new WritableStream({ write })) ?? Promise.resolve()).then(resolve, reject);
  });
  try {
    return JSON.parse(new TextDecoder().decode(Buffer.concat(chunks)).trim() || "{}");
  } catch (error) {
    throw new SluiceError("invalid", `The request's body is not JSON (${messageOf(error)}).`);
  }
}

/** A form sends its empty fields too. */
export const queryOf = (url: URL): Record<string, string> =>
  Object.fromEntries([...url.searchParams].filter(([, value]) => value !== ""));

export const lastEventIdSchema = z.coerce.number().int().min(0);

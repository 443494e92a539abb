import type { Writable } from "node:stream";
import { pipeline } from "node:stream/promises";
import type { Connection } from "../connection";
import { isNotServed } from "../discovery";
import { isEssential, listPages } from "../list";
import { trim } from "../objects/convert";
import { pods } from "../objects/pods";
import { RESOURCES } from "../objects/resources";
import { httpStatusOf } from "../status-error";
import { FORMAT_VERSION, type Contents } from "./format";
import { SnapshotExtras } from "../snapshot-extras";

async function* snapshotText(connection: Connection, chunkSize?: number): AsyncGenerator<string> {
  const contents: Contents = { version: FORMAT_VERSION, listed: [], forbidden: [] };
  let unwritten = '{"apiVersion":"v1","kind":"List","items":[';
  let separator = "\n";
  const extras = new SnapshotExtras();
  for (const resource of RESOURCES.filter(({ transient }) => !transient)) {
    let hasBegun = false;
    try {
      for await (const { items } of listPages(connection, resource, { chunkSize })) {
        hasBegun = true;
        for (const item of items) {
          unwritten += separator + JSON.stringify(trim(resource, item));
          separator = ",\n";
          if (resource === pods) extras.notePod(item);
        }
        yield unwritten;
        unwritten = "";
      }
      contents.listed.push(resource.kind);
    } catch (error) {
      const status = httpStatusOf(error);
      if (hasBegun || isEssential(resource)) throw error;
      if (status !== 403 && !(status === 404 && (await isNotServed(connection, resource, { wasServed: false }))))
        throw error;
      (status === 403 ? contents.forbidden : contents.listed).push(resource.kind);
    }
  }
  for (const object of await extras.read(connection)) yield separator + JSON.stringify(object);
  contents.forbidden.push(...extras.forbidden);
  yield `\n],"sluice":${JSON.stringify(contents)}}\n`;
}

/** The cluster as a Kubernetes List of the kept fields, one object a line. It leaves `out` open. */
export async function writeSnapshot(
  connection: Connection,
  out: Writable,
  { chunkSize }: { chunkSize?: number } = {},
): Promise<void> {
  // Nodes come first, so without this a missing right on pods would leave half a file.
  await listPages(connection, pods, { chunkSize: 1 }).next();
  await pipeline(snapshotText(connection, chunkSize), out, { end: false });
}

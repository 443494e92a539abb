import { createWriteStream } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import type { Manifest } from "@/lib/sample/manifest";
import type { Sandbox } from "@/sandbox/sandbox";

/** Writes a List with one object a line. */
export async function storeInFile(path: string, objects: Iterable<Manifest>): Promise<void> {
  function* lines(): Generator<string> {
    let before = '{"apiVersion":"v1","kind":"List","items":[\n';
    for (const object of objects) {
      yield before + JSON.stringify(object);
      before = ",\n";
    }
    yield "\n]}\n";
  }
  await pipeline(lines, createWriteStream(path, { highWaterMark: 2 ** 20 }));
}

const OPERATIONS_PER_TRANSACTION = 128;
const ETCD_FOLDERS: Readonly<Record<string, string>> = { Node: "minions", Service: "services/specs" };

function putOf({ kind, metadata }: Manifest, value: Buffer): object {
  const folder = ETCD_FOLDERS[kind] ?? `${kind.toLowerCase()}s`;
  const key = ["/registry", folder, metadata.namespace, metadata.name].filter(Boolean).join("/");
  return { requestPut: { key: btoa(key), value: value.toString("base64") } };
}

function commit(sandbox: Sandbox, success: object[]): Promise<void> {
  return new Promise((resolve, reject) => {
    const options = { socketPath: join(sandbox.folder, "etcd:1"), path: "/v3/kv/txn", method: "POST" };
    request(options, (reply) => {
      text(reply).then((body) => (reply.statusCode === 200 ? resolve() : reject(new Error(`etcd: ${body}`))), reject);
    })
      .on("error", reject)
      .end(JSON.stringify({ success }));
  });
}

function* transactionsOf(objects: Iterable<Manifest>): Generator<Manifest[]> {
  const batch: Manifest[] = [];
  for (const object of objects) if (batch.push(object) === OPERATIONS_PER_TRANSACTION) yield batch.splice(0);
  yield batch;
}

/** Writes straight into the sandbox's etcd: through the API server, 30,000 running pods take minutes to create. */
export async function storeInSandbox(sandbox: Sandbox, objects: Iterable<Manifest>): Promise<void> {
  for (const batch of transactionsOf(objects))
    await commit(
      sandbox,
      batch.map((object) => putOf(object, Buffer.from(JSON.stringify(object)))),
    );
}

/** A real cluster's etcd holds protobuf, which the API server reads much faster than JSON. */
export async function rewriteAsProtobuf(sandbox: Sandbox, stored: Iterable<Manifest>): Promise<void> {
  for (const batch of transactionsOf(stored))
    await commit(
      sandbox,
      await Promise.all(batch.map(async (object) => putOf(object, await sandbox.api.protobuf(object)))),
    );
}

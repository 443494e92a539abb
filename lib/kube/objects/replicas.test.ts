import { expect, test } from "vitest";
import { merged, type Json } from "@/lib/sample/manifest";
import { sampleObjects } from "@/lib/sample/sample";
import { deployment, nodes, NOW, snapshotOf } from "@/test/builders";
import { convert } from "./convert";
import { listConverter } from "./replicas";
import { resourceFor } from "./resources";

function expectSameAsOneByOne(objects: { kind: string }[]): void {
  const convertNext = listConverter();
  for (const raw of objects) {
    const resource = resourceFor(raw);
    if (resource) expect(convertNext(resource, raw)).toStrictEqual(convert(resource, raw));
  }
}

test("the sample converts as it does one object at a time", () => expectSameAsOneByOne(sampleObjects(NOW)));

const pod = snapshotOf(nodes("a"), deployment("web", ["a"])).items.find(({ kind }) => kind === "Pod")!;
const resized = { containerStatuses: [{ name: "main", resources: { requests: { cpu: "3" } } }] };

test.each<[Json, Json]>([
  [{ spec: { nodeName: "a" } }, { spec: { nodeName: "b" } }],
  [{ spec: { nodeSelector: { nodeName: "a" } } }, { spec: { nodeSelector: { nodeName: "b" } } }],
  [{ spec: { nodeSelector: {} } }, { spec: { nodeSelector: { pool: "b" } } }],
  [{ spec: { tolerations: [] } }, { spec: { tolerations: [{ operator: "Exists" }] } }],
  [{}, { spec: { priority: 5 } }],
  [{}, { status: resized }],
  [{}, { status: { extendedResourceClaimStatus: {} } }],
])("neighbours that differ stay different (%#)", (one, other) => {
  expectSameAsOneByOne([one, other, one, one].map((patch) => merged(pod, patch)));
});

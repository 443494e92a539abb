import { expect, test } from "vitest";
import { readSnapshot } from "@/lib/kube/snapshot/read";
import { deployment, nodes, snapshotOf, statefulSet } from "@/test/builders";
import { folderWith } from "@/test/files";
import { finding, preview } from "@/test/previews";

const previewOf = async (file: object) => preview(await readSnapshot(folderWith({ file })("file")));

test("kubectl's list of nodes alone is a risk, and a hand-written one is complete", async () => {
  const written = snapshotOf(nodes("a", "b"));
  const listed = await previewOf({ ...written, metadata: { resourceVersion: "" } });
  expect(finding(listed, "partial-snapshot")).toMatchObject({
    severity: "risk",
    command: expect.stringContaining("-A"),
  });
  expect((await previewOf(written)).verdict).toBe("safe");
});

test.each([
  ["Deployment", deployment, "4500m", "risk"],
  ["StatefulSet", statefulSet, "4500m", "risk"],
  ["Deployment", deployment, "200m", "info"],
])("a %s's template that was edited in the file is not passed over", async (kind, build, cpu, severity) => {
  const file = JSON.parse(JSON.stringify(snapshotOf(nodes("a", "b"), build("web", ["a", "b"]))));
  expect((await previewOf(file)).findings.map(({ code }) => code)).not.toContain("template-differs");
  file.items.find((item) => item.kind === kind).spec.template.spec.containers[0].resources.requests.cpu = cpu;
  expect(finding(await previewOf(file), "template-differs")).toMatchObject({
    severity,
    remedy: expect.stringContaining("--apply"),
  });
});

import { once } from "node:events";
import { readFileSync } from "node:fs";
import type { IncomingMessage, ServerResponse } from "node:http";
import { createServer } from "node:https";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { merged, type Manifest } from "@/lib/sample/manifest";
import type { Sandbox } from "@/sandbox/sandbox";
import { webhook } from "@/test/builders";

export const MESHED = { "istio-injection": "enabled" };

const MOUNTS = {
  "workload-socket": "/var/run/secrets/workload-spiffe-uds",
  "workload-certs": "/var/run/secrets/workload-spiffe-credentials",
  "istio-envoy": "/etc/istio/proxy",
  "istio-data": "/var/lib/istio/data",
};

function injection({ spec }: Manifest): object[] {
  const container = (name: string) => ({
    name,
    image: "example.invalid/proxy:1",
    resources: { requests: { cpu: "100m" } },
  });
  const volumeMounts = Object.entries(MOUNTS).map(([name, mountPath]) => ({ name, mountPath }));
  const volumes = Object.keys(MOUNTS).map((name) => ({
    name,
    emptyDir: name === "istio-envoy" ? { medium: "Memory" } : {},
  }));
  return [
    { op: "add", path: "/spec/containers/-", value: { ...container("istio-proxy"), volumeMounts } },
    {
      op: "add",
      path: "/spec/initContainers",
      value: [...((spec?.initContainers ?? []) as object[]), container("istio-init")],
    },
    { op: "add", path: "/spec/volumes", value: [...(spec?.volumes ?? []), ...volumes] },
    { op: "add", path: "/metadata/labels/security.istio.io~1tlsMode", value: "istio" },
  ];
}

/** A real mutating webhook on loopback, which adds a sidecar as Istio's does. Returns the way to stop it. */
export async function startInjector(sandbox: Sandbox): Promise<() => void> {
  const { cert, key } = sandbox.tlsFiles;
  const server = createServer({ cert: readFileSync(cert), key: readFileSync(key) }, (...call) => void admit(...call));
  async function admit(incoming: IncomingMessage, reply: ServerResponse): Promise<void> {
    const { request, ...type } = (await json(incoming)) as { request: { uid: string; object: Manifest } };
    const patch = Buffer.from(JSON.stringify(injection(request.object))).toString("base64");
    const response = { uid: request.uid, allowed: true, patchType: "JSONPatch", patch };
    reply.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify({ ...type, response }));
  }
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `https://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const clientConfig = { url, caBundle: Buffer.from(sandbox.ca).toString("base64") };
  const configuration = webhook("injector", ["pods"], { clientConfig, namespaceSelector: { matchLabels: MESHED } });
  await sandbox.load(merged(configuration, { kind: "MutatingWebhookConfiguration" }));
  return () => server.close().closeAllConnections();
}

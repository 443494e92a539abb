import { createWriteStream, readFileSync, writeFileSync } from "node:fs";
import { delimiter } from "node:path";
import { finished } from "node:stream/promises";
import type { TLSSocket } from "node:tls";
import { execa } from "execa";
import { afterAll, afterEach, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { failure, FaultProxy } from "@/e2e/support/fault-proxy";
import { mockServer, socksProxy, tunnelProxy } from "@/e2e/support/mock-server";
import type { Step } from "@/lib/api/steps";
import { byKey } from "@/lib/cluster/objects";
import { loadKubeconfig } from "@/lib/kube/config/load";
import type { Connection } from "@/lib/kube/connection";
import { dryRun } from "@/lib/kube/dry-run";
import { recordNodeEvent } from "@/lib/kube/node-events";
import { RESOURCES } from "@/lib/kube/objects/resources";
import { isAllowed, reviewToken, whoAmI } from "@/lib/kube/reviews";
import { sendStep } from "@/lib/kube/send-step";
import { readSnapshot } from "@/lib/kube/snapshot/read";
import { writeSnapshot } from "@/lib/kube/snapshot/write";
import { WatchCache } from "@/lib/kube/watch-cache";
import { startSandbox, type Sandbox } from "@/sandbox/sandbox";
import { findTool } from "@/sandbox/tools";
import { until } from "@/sandbox/until";
import * as build from "@/test/builders";
import { folderWith, kubeconfigOf } from "@/test/files";

const { budget, deployment, object, pod, podOf } = build;
const SECRET = "hunter2-do-not-keep";
const RBAC = "rbac.authorization.k8s.io/v1";

let sandbox: Sandbox;
let proxy: FaultProxy;
let admin: Connection;
let live: WatchCache;

const tls = () => ({ cert: readFileSync(sandbox.tlsFiles.cert), key: readFileSync(sandbox.tlsFiles.key) });
const trusting = (server = sandbox.url) => ({ server, "certificate-authority": sandbox.tlsFiles.cert });

async function connect(path: string): Promise<Connection> {
  const connection = (await loadKubeconfig({ path }))!.connect();
  onTestFinished(() => connection.close());
  return connection;
}

async function watched(path: string, options?: Parameters<typeof WatchCache.start>[1]): Promise<WatchCache> {
  const cache = await WatchCache.start(await connect(path), options);
  onTestFinished(() => cache.stop());
  return cache;
}

const reader = (user: string, resources: string[], verbs = ["list", "watch"]) => [
  object([RBAC, "ClusterRole"], user, { rules: [{ apiGroups: ["*"], resources, verbs }] }),
  object([RBAC, "ClusterRoleBinding"], user, {
    roleRef: { kind: "ClusterRole", name: user },
    subjects: [{ kind: "User", name: user }],
  }),
];

beforeAll(async () => {
  sandbox = await startSandbox();
  proxy = await FaultProxy.start(sandbox);
  const secretive = {
    annotations: { note: SECRET },
    container: { env: [{ name: "PASSWORD", value: SECRET }], command: [SECRET] },
    spec: { imagePullSecrets: [{ name: SECRET }] },
  };
  await sandbox.load(
    build.nodes("a", "b", "c"),
    deployment("guarded", ["a"], secretive),
    budget("guarded", { minAvailable: 1 }),
    deployment("doubled", ["a"]),
    budget("doubled", { minAvailable: 0 }),
    budget("doubled", { minAvailable: 0 }, { name: "doubled-again" }),
    deployment("spare", ["b", "b"]),
    budget("spare", { maxUnavailable: 1 }),
    build.statefulSet("db", ["b"], secretive),
    build.daemonSet("agent", secretive),
    build.job("report", ["b"], secretive),
    pod("bare", "c"),
    pod("finished", "c", { phase: "Succeeded" }),
    pod("lingering", "b", { namespace: "closing", patch: { metadata: { finalizers: ["example.com/hold"] } } }),
    reader("viewer", ["nodes", "pods"]),
    reader("viewer-of-nodes", ["nodes"]),
  );
  admin = (await loadKubeconfig({ path: sandbox.kubeconfig }))!.connect();
  live = await WatchCache.start(admin);
});
afterEach(() => proxy.reset());
afterAll(async () => {
  live?.stop();
  admin?.close();
  await proxy?.stop();
  await sandbox?.stop();
});

describe("a kubeconfig leads to the same server and user as with kubectl", () => {
  const plugin = (script: string) => `#!/bin/sh\n${script}\n`;
  const credential = (status: object) =>
    JSON.stringify({ apiVersion: "client.authentication.k8s.io/v1", kind: "ExecCredential", status });
  const exec = { apiVersion: "client.authentication.k8s.io/v1", interactiveMode: "Never", command: "./login" };

  /** What a server sees of one request from each client. */
  async function seenFrom(files: (url: string) => Record<string, string | object>, list = ["config"], secure = true) {
    const seen: object[] = [];
    const server = await mockServer(
      ({ url, request: { headersDistinct, socket } }) => {
        const headers = Object.entries(headersDistinct).filter(([name]) => /^(authorization|impersonate)/.test(name));
        const { servername, getPeerCertificate } = socket as TLSSocket;
        const certificate = getPeerCertificate?.call(socket, false).fingerprint;
        seen.push({ path: url.pathname, servername, certificate, ...Object.fromEntries(headers) });
        return {};
      },
      secure ? { ...tls(), requestCert: true, rejectUnauthorized: false } : undefined,
    );
    const path = folderWith(files(server.url));
    const env = { KUBECONFIG: list.map(path).join(delimiter), HOME: path("home"), PATH: process.env.PATH };
    // Unlike `get --raw`, `version` keeps the server's path prefix.
    await execa(await findTool("kubectl"), ["version"], { env, extendEnv: false, reject: false });
    const connection = (await loadKubeconfig({ env }))!.connect();
    await connection.request({ path: "/version" }).finally(() => connection.close());
    expect(seen).toHaveLength(2);
    expect(seen[1]).toEqual(seen[0]);
    return seen[0];
  }

  test("across files the first definition wins, and paths start at its own file", async () => {
    const files = (url: string) => ({
      blank: "",
      "one/config": {
        "current-context": "prod",
        users: [{ name: "admin", user: { tokenFile: "token" } }],
        clusters: [{ name: "unused" }],
      },
      "one/token": "first\n",
      "two/config": {
        "current-context": "other",
        clusters: [{ name: "main", cluster: { server: `${url}/k8s/prod/`, "certificate-authority": "../ca.crt" } }],
        users: [{ name: "admin", user: { token: "second", as: "viewer" } }],
        contexts: [{ name: "prod", context: { cluster: "main", user: "admin" } }],
      },
      "two/token": "wrong",
      "ca.crt": sandbox.ca,
      "three/config": {
        clusters: [{ name: "main", cluster: trusting(`${url}/wrong`) }],
        contexts: ["prod", "other"].map((name) => ({ name, context: { cluster: "main" } })),
      },
    });
    const seen = await seenFrom(files, ["missing", "blank", "one/config", "two/config", "three/config"]);
    expect(seen).toMatchObject({ path: "/k8s/prod/version", authorization: ["Bearer first"] });
  });

  test.each<[string, () => object, object]>([
    ["a password", () => ({ username: "admin", password: "pä:ss" }), { authorization: ["Basic YWRtaW46cMOkOnNz"] }],
    [
      "a token beside a token file",
      () => ({ token: "inline", tokenFile: "token" }),
      { authorization: ["Bearer filed"] },
    ],
    ["a plugin", () => ({ exec }), { authorization: ["Bearer from-plugin"] }],
    ["a token beside a plugin", () => ({ exec, token: "inline" }), { authorization: ["Bearer inline"] }],
    [
      "a client certificate",
      () => ({ "client-certificate": sandbox.tlsFiles.cert, "client-key-data": tls().key.toString("base64") }),
      { certificate: expect.any(String) },
    ],
    ["a plugin's certificate", () => ({ exec: { ...exec, command: "./issue" } }), { certificate: expect.any(String) }],
    [
      "impersonation",
      () => ({ token: "t", as: "viewér", "as-uid": "7", "as-groups": ["a,b", "c"], "as-user-extra": { "x/y": ["z"] } }),
      { "impersonate-group": ["a,b", "c"], "impersonate-extra-x%2fy": ["z"] },
    ],
  ])("%s", async (_, user, expected) => {
    const files = (url: string) => ({
      config: kubeconfigOf({ ...trusting(url), "tls-server-name": "kubernetes" }, user()),
      token: "filed",
      login: plugin(`echo '${credential({ token: "from-plugin" })}'`),
      issue: plugin(`cat "$(dirname "$0")/issued"`),
      issued: credential({ clientCertificateData: `${tls().cert}`, clientKeyData: `${tls().key}` }),
    });
    expect(await seenFrom(files)).toMatchObject({ servername: "kubernetes", ...expected });
  });

  test("a plugin is told the same about the cluster", async () => {
    const script = `echo '${credential({ token: "@" })}' | sed "s|@|$(printf %s "$KUBERNETES_EXEC_INFO$1$REGION" | tr -d "\\n" | cksum)|"`;
    const user = { exec: { ...exec, args: ["x"], env: [{ name: "REGION", value: "east" }], provideClusterInfo: true } };
    const extensions = [{ name: "client.authentication.k8s.io/exec", extension: { audience: "prod" } }];
    await seenFrom((url) => ({ config: kubeconfigOf({ ...trusting(url), extensions }, user), login: plugin(script) }));
  });

  test("no credential goes over plain http", async () => {
    const seen = await seenFrom((server) => ({ config: kubeconfigOf({ server }, { token: "t" }) }), ["config"], false);
    expect(seen).not.toHaveProperty("authorization");
  });

  test("proxy-url is used, with its password", async () => {
    const { host, tunnels } = await tunnelProxy();
    const cluster = { "proxy-url": `http://viewer:p%40ss@${host}` };
    await seenFrom((url) => ({ config: kubeconfigOf({ ...trusting(url), ...cluster }, { token: "t" }) }));
    const basic = `Basic ${btoa("viewer:p@ss")}`;
    expect(tunnels.map(({ headers }) => headers["proxy-authorization"])).toEqual([basic, basic]);
  });

  test("a SOCKS proxy is used", async () => {
    const { host, ports } = await socksProxy();
    await seenFrom((url) => ({
      config: kubeconfigOf({ ...trusting(url), "proxy-url": `socks5://${host}` }, { token: "t" }),
    }));
    expect(ports).toHaveLength(2);
  });

  test("a plain http server is reached through its proxy", async () => {
    const files = (url: string) => ({
      config: kubeconfigOf({ server: "http://127.0.0.1:1/prefix", "proxy-url": url }),
    });
    expect(await seenFrom(files, ["config"], false)).toMatchObject({ path: "/prefix/version" });
  });
});

describe("connecting", () => {
  const start = async (cluster: object, user: object) =>
    WatchCache.start(await connect(folderWith({ config: kubeconfigOf(cluster, user) })("config")));

  test("in a pod, the service account is used", async () => {
    const path = folderWith({ token: sandbox.token, "ca.crt": sandbox.ca });
    const { hostname, port } = new URL(sandbox.url);
    const env = { HOME: path(""), KUBERNETES_SERVICE_HOST: hostname, KUBERNETES_SERVICE_PORT: port };
    const connection = (await loadKubeconfig({ env, serviceAccountDir: path("") }))!.connect();
    expect(await whoAmI(connection).finally(() => connection.close())).toBe("admin");
  });

  test("after a 401 a new login in the kubeconfig is taken up, unless it is for another cluster", async () => {
    const path = folderWith({ config: kubeconfigOf(trusting(), { token: "expired" }) })("config");
    const connection = await connect(path);
    const logIn = (server: string) =>
      writeFileSync(path, JSON.stringify(kubeconfigOf(trusting(server), { token: sandbox.token })));
    logIn(proxy.url);
    expect(await whoAmI(connection)).toBeUndefined();
    logIn(sandbox.url);
    expect(await whoAmI(connection)).toBe("admin");
  });

  test("each failure to start names its cause", async () => {
    const { token } = sandbox;
    await expect(start(trusting(), { token: SECRET })).rejects.toMatchObject({
      code: "cluster-login",
      message: expect.not.stringContaining(SECRET),
    });
    await expect(start({ server: sandbox.url }, { token })).rejects.toThrow(/certificate of .* is not trusted/);
    await expect(start({ ...trusting(), "tls-server-name": "other" }, { token })).rejects.toThrow(/is not trusted/);
    await expect(start(trusting(), { token, as: "viewer-of-nodes" })).rejects.toThrow(/may not list pods/);
    const refusing = { ...trusting(), "proxy-url": `http://${(await tunnelProxy(403)).host}` };
    await expect(start(refusing, { token })).rejects.toThrow(/the proxy answered 403/);
  });

  test("reviews say who someone is and what they may do", async () => {
    const listPods = { verb: "list", group: "", resource: "pods" };
    const evict = { ...listPods, verb: "create", subresource: "eviction", namespace: "default" };
    const viewer = { name: "viewer", groups: [] };
    expect(await reviewToken(admin, sandbox.token)).toMatchObject({ name: "admin" });
    expect(await reviewToken(admin, "wrong")).toBeUndefined();
    expect(await isAllowed(admin, evict)).toBe(true);
    expect([await isAllowed(admin, listPods, viewer), await isAllowed(admin, evict, viewer)]).toEqual([true, false]);
  });
});

describe("the cache and snapshots", () => {
  async function snapshotAs(kubeconfig: string): Promise<string> {
    const file = folderWith({})("snapshot.json");
    const out = createWriteStream(file);
    await writeSnapshot(await connect(kubeconfig), out, { chunkSize: 3 });
    await finished(out.end());
    return file;
  }

  test("a snapshot, from Sluice or from kubectl, holds what the cache holds, and no secret", async () => {
    const contents = (state: WatchCache["state"]) =>
      // A budget's or node's version may move on between two reads.
      RESOURCES.flatMap(({ kind }) => state.all(kind).toSorted(byKey)).map((one) => ({ ...one, resourceVersion: "" }));
    const own = await snapshotAs(sandbox.kubeconfig);
    const kinds = RESOURCES.flatMap(({ kind, plural }) => (kind === "NodePool" ? [] : plural)).join();
    const yaml = `${(await sandbox.kubectl("get", kinds, "-A", "-o", "yaml")).stdout}`;
    expect(yaml).toContain(SECRET);
    expect(readFileSync(own, "utf8") + JSON.stringify(contents(live.state))).not.toContain(SECRET);

    const state = await readSnapshot(own);
    expect(state.gaps.size).toBe(0);
    expect(state.all("ControllerRevision").map(({ template }) => template?.labels.app)).toEqual(["agent", "db"]);
    expect(contents(state)).toEqual(contents(live.state));
    expect(contents(await readSnapshot(folderWith({ yaml })("yaml")))).toEqual(contents(live.state));
  });

  test("kinds that may not be listed are gaps, in the cache and in its snapshot", async () => {
    const kubeconfig = sandbox.kubeconfigFor({ user: "viewer" });
    const { state, health } = await watched(kubeconfig);
    expect(health.stale).toBe(false);
    expect(state.gaps.get("PodDisruptionBudget")).toBe("forbidden");
    expect(state.gaps.size).toBe(RESOURCES.length - 2);
    expect((await readSnapshot(await snapshotAs(kubeconfig))).gaps).toEqual(state.gaps);
  });

  test.each(["dropWatches", "expireWatches", "stallWatches"] as const)("it recovers from %s", async (fault) => {
    const timing = { shortWatchSeconds: 2, graceMs: 2000 };
    const cache = await watched(proxy.kubeconfig, fault === "stallWatches" ? { timing } : { chunkSize: 2 });
    const staleness: boolean[] = [];
    cache.onHealth(({ stale }) => staleness.push(stale));
    proxy[fault](/nodes/);
    await sandbox.api.patch("/api/v1/nodes/c", { metadata: { labels: { fault } } });
    await until("the change", () => cache.state.get("Node", "c")?.labels.fault === fault && !cache.health.stale);
    expect([staleness[0], staleness.at(-1)]).toEqual([true, false]);
  });
});

describe("steps", () => {
  const send = (step: Step, connection = admin) => sendStep(connection, step, new AbortController().signal);
  const evict = (app: string, connection = admin) =>
    send({ action: "evict", pod: podOf(live.state, app), repeat: false }, connection);
  const trial = async (app: string) => {
    const target = podOf(live.state, app);
    return (await dryRun(admin, { nodes: [], pods: [target] })).pods.get(target.uid);
  };
  const restartOf = (app: string) => ({
    pod: podOf(live.state, app),
    deployment: live.state.get("Deployment", `default/${app}`)!,
  });
  const restartedAt = async (app: string) =>
    (await sandbox.api.get(`/apis/apps/v1/namespaces/default/deployments/${app}`)).spec?.template?.metadata
      .annotations?.["kubectl.kubernetes.io/restartedAt"];

  test("a dry run changes nothing, and tells budgets from rights", async () => {
    const pods = ["guarded", "doubled", "spare", "bare"].map((app) => podOf(live.state, app));
    const causes = async (connection: Connection, disableEviction: boolean) => {
      const refusals = await dryRun(connection, { nodes: ["a"], pods, disableEviction });
      return [refusals.nodes.get("a"), ...pods.map(({ uid }) => refusals.pods.get(uid))].map(
        (one) => one?.cause ?? "-",
      );
    };
    expect(await causes(admin, false)).toEqual(["-", "budget", "budgets-overlap", "-", "-"]);
    expect(await causes(admin, true)).toEqual(Array(5).fill("-"));
    const viewer = await connect(sandbox.kubeconfigFor({ user: "viewer" }));
    expect(await causes(viewer, false)).toEqual(Array(5).fill("forbidden"));

    const { state } = await watched(sandbox.kubeconfig);
    expect(state.get("Node", "a")?.unschedulable).toBe(false);
    expect(pods.map(({ key }) => state.get("Pod", key))).toEqual(pods);
  });

  test("a budget's refusal gives its name and numbers", async () => {
    const message = expect.stringContaining("guarded needs 1 healthy pods and has 1");
    expect(await evict("guarded")).toEqual({ outcome: "refused", cause: "budget", message });
  });

  test("a terminating namespace and a bad login are told apart", async () => {
    await sandbox.api.delete("/api/v1/namespaces/closing");
    await until("the refusal", async () => (await trial("lingering"))?.cause === "namespace-terminating");
    const stranger = await connect(sandbox.kubeconfigFor({ token: "wrong" }));
    expect(await evict("bare", stranger)).toMatchObject({ cause: "unauthenticated" });
  });

  test("a policy's refusal stops a surge", async () => {
    for (const part of build.evictionPolicy("keep", "kept by policy", "!request.name.startsWith('doubled')")) {
      await sandbox.api.create(part);
    }
    await until("the policy", async () => (await trial("doubled"))?.cause === "admission");
    const result = await send({ action: "surge", ...restartOf("doubled"), restartedAt: "now" });
    expect(result).toMatchObject({ cause: "admission", message: expect.stringContaining("kept by policy") });
    expect(await restartedAt("doubled")).toBeUndefined();
  });

  test("a webhook is admission, even when it talks like a budget or is down", async () => {
    let isDown = false;
    const hook = await mockServer(({ body }, response) => {
      const { apiVersion, kind, request } = JSON.parse(body);
      const status = { code: 429, message: "would violate the pod's disruption budget" };
      return isDown ? response.destroy() : { apiVersion, kind, response: { uid: request.uid, allowed: false, status } };
    }, tls());
    const clientConfig = { url: hook.url, caBundle: btoa(sandbox.ca) };
    const created = await sandbox.api.create(build.webhook("gate", ["pods/eviction"], { clientConfig }));
    onTestFinished(async () => {
      await sandbox.api.delete(created);
      await until("the webhook to go", async () => !(await trial("bare")));
    });
    expect(await until("the webhook", () => trial("bare"))).toMatchObject({ cause: "admission" });
    expect(JSON.parse(hook.received[0]!.body).request.dryRun).toBe(true);
    isDown = true;
    expect(await evict("bare")).toMatchObject({
      cause: "admission",
      message: expect.stringContaining("failed calling"),
    });
  });

  test("a surge goes past a budget and can be undone, on that very Deployment alone", async () => {
    const restart = restartOf("guarded");
    const namesake = { ...restart, deployment: { ...restart.deployment, uid: "other" } };
    expect(await send({ action: "surge", ...namesake, restartedAt: "now" })).toMatchObject({ cause: "rejected" });
    expect(await send({ action: "restore", ...namesake, restartedAt: "now" })).toEqual({ outcome: "gone" });
    expect(await restartedAt("guarded")).toBeUndefined();
    expect(await send({ action: "surge", ...restart, restartedAt: "now" })).toEqual({ outcome: "done" });
    expect(await restartedAt("guarded")).toBe("now");
    expect(await send({ action: "restore", ...restart, restartedAt: null })).toEqual({ outcome: "done" });
    expect(await restartedAt("guarded")).toBeUndefined();
  });

  test("a namesake is left alone, and only the API server can say that a pod is gone", async () => {
    const db = podOf(live.state, "db");
    for (const action of ["evict", "delete"] as const) {
      for (const repeat of [false, true]) {
        expect(await send({ action, pod: { key: db.key, uid: "earlier" }, repeat })).toEqual({ outcome: "gone" });
        expect(await send({ action, pod: { key: "default/no", uid: "no" }, repeat })).toEqual({ outcome: "gone" });
      }
    }
    const proxied = await connect(proxy.kubeconfig);
    proxy.on(/eviction/, { times: 1, answer: { status: 404, body: "404 page not found" } });
    proxy.on(/eviction/, { times: 1, answer: failure(404, "no such route", { reason: "NotFound" }) });
    proxy.on(/eviction/, { times: 1, answer: { status: 429, body: "Too many", headers: { "retry-after": "3" } } });
    proxy.on(/eviction/, { times: 1, lose: "request" });
    expect(await evict("db", proxied)).toMatchObject({ cause: "rejected" });
    expect(await evict("db", proxied)).toMatchObject({ cause: "rejected" });
    expect(await evict("db", proxied)).toMatchObject({ cause: "throttled", retryAfterSeconds: 3 });
    expect(await evict("db", proxied)).toMatchObject({ cause: "uncertain" });
    expect((await sandbox.api.get("/api/v1/namespaces/default/pods/db-0")).metadata.deletionTimestamp).toBeUndefined();
  });

  test("a node is cordoned with its note, confirmed empty, and given back", async () => {
    const note = { by: "admin", reason: 'new "kernel"', at: "2025-06-02T09:00:00Z" };
    const patch = (unschedulable: boolean, resourceVersion = live.state.get("Node", "c")!.resourceVersion) =>
      send({ action: "patch-node", node: "c", resourceVersion, unschedulable, note: unschedulable ? note : null });
    const settle = (unschedulable: boolean) =>
      until("the patch", async () => (await patch(unschedulable)).outcome === "done");
    const cached = (unschedulable: boolean) =>
      until("the node", () => live.state.all("Node").find((n) => n.name === "c" && n.unschedulable === unschedulable));
    expect(await patch(true, "1")).toMatchObject({ cause: "conflict" });
    await settle(true);
    const node = await cached(true);
    expect(JSON.parse(node.annotations["sluice/cordon"]!)).toEqual(note);

    const confirm = (staying: string[]) => send({ action: "confirm-empty", node: "c", staying });
    const bare = podOf(live.state, "bare");
    expect(await confirm([])).toMatchObject({ cause: "conflict", message: expect.stringContaining("default/bare") });
    // The surge above may have put a pod here.
    const guarded = (await sandbox.api.list("/api/v1/pods?labelSelector=app%3Dguarded")).map((p) => p.metadata.uid!);
    expect(await confirm([bare.uid, ...guarded])).toEqual({ outcome: "done" });
    expect(await evict("bare")).toEqual({ outcome: "done" });
    await until("the node to be empty", async () => (await confirm(guarded)).outcome === "done");

    await recordNodeEvent(admin, node, { reason: "DrainFinished", message: "all is well" });
    expect((await sandbox.kubectl("describe", "node", "c")).stdout).toMatch(/DrainFinished.*all is well/);
    await settle(false);
    expect((await cached(false)).annotations).toEqual({});
  });
});

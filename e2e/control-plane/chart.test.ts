import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import getPort from "get-port";
import { loadAll } from "js-yaml";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { script, tokenOf, untilAllowed } from "@/e2e/support/accounts";
import type { Containers } from "@/e2e/support/containers";
import { Observer } from "@/e2e/support/observer";
import { CHART, helm, NAMESPACE, Release, secret } from "@/e2e/support/release";
import { TokenIssuer } from "@/e2e/support/token-issuer";
import type { Preview } from "@/lib/api/preview";
import { hasEnded, type RunView } from "@/lib/api/runs";
import { OPERATOR_RESOURCES } from "@/lib/kube/objects/custom";
import { groupOf, RESOURCES } from "@/lib/kube/objects/resources";
import { subjectOf } from "@/lib/server/identity/claims";
import { ignoring } from "@/sandbox/api";
import { NODES, PODS } from "@/sandbox/paths";
import { startSandbox, type Sandbox } from "@/sandbox/sandbox";
import { until } from "@/sandbox/until";
import { budget, deployment, HOSTNAME, namespace, node, object } from "@/test/builders";

describe("the templates", () => {
  const rights = async (values = {}): Promise<string[]> => {
    const objects = loadAll(await helm(["template", "sluice", CHART, "--set", "rbac.userRoles=false"], values)).filter(
      Boolean,
    ) as {
      rules?: Record<string, string[]>[];
    }[];
    const rules: Record<string, string[]>[] = objects.flatMap((object) => object?.rules ?? []);
    return rules.flatMap(({ apiGroups, resources, verbs }) =>
      resources!.flatMap((resource) => verbs!.map((verb) => `${verb} ${apiGroups}/${resource}`)),
    );
  };

  test("the rights are those that a preview takes, and each option adds only its own", async () => {
    const toRead = (resources: typeof RESOURCES): string[] =>
      resources.flatMap(({ apiVersion, plural }) =>
        ["list", "watch"].map((verb) => `${verb} ${groupOf(apiVersion)}/${plural}`),
      );
    const reading = [...new Set([...toRead(RESOURCES), "list /events", "watch /events", "get /configmaps"])];
    const least = await rights({ readOnly: true });
    const reviews = ["create authorization.k8s.io/subjectaccessreviews", "create authentication.k8s.io/tokenreviews"];
    const dryRun = ["patch /nodes", "create /pods/eviction"];
    expect(least.toSorted()).toEqual(
      [...reading, "list admissionregistration.k8s.io/validatingadmissionpolicies", ...reviews, ...dryRun].toSorted(),
    );
    const usual = await rights();
    const beyond = (some: string[], base: string[]): string[] => some.filter((right) => !base.includes(right));
    expect(beyond(usual, least)).toEqual([
      "get /pods",
      "get /serviceaccounts",
      "list coordination.k8s.io/leases",
      "create /events",
    ]);
    expect(beyond(await rights({ rbac: { surge: true } }), usual)).toEqual(["patch apps/deployments"]);
    expect(beyond(await rights({ rbac: { budgetBypass: true } }), usual)).toEqual(["delete /pods"]);
    const jobs = { namespace: "maintenance" };
    const forJobs = ["create batch/jobs", "delete batch/jobs", "get batch/cronjobs", "list batch/cronjobs"];
    expect(beyond(await rights({ jobs }), usual).sort()).toEqual(forJobs);
    expect(beyond(await rights({ jobs, policy: { enabled: true } }), usual).sort()).toEqual(forJobs);
    const operators = [
      "cloudnativepg",
      "elastic",
      "jobset",
      "kubevirt",
      "leaderworkerset",
      "longhorn",
      "openkruise",
      "rook",
      "strimzi",
      "zalando",
    ];
    expect(beyond(await rights({ rbac: { operators } }), usual).sort()).toEqual(toRead(OPERATOR_RESOURCES).sort());
  });

  test.each([
    [{ replicas: 2 }, "replicas"],
    [{ rbac: { surge: "false" } }, "surge"],
    [{ login: { enabled: true } }, "issuerUrl"],
    [{ kubernetesTokens: false }, "Nobody could sign in"],
    [{ ingress: { enabled: true } }, "set login.enabled too"],
    [{ policy: { enabled: true } }, "set jobs.namespace"],
    [{ jobs: { namespace: "x" }, policy: { enabled: true, surge: true } }, "set rbac.surge too"],
    [{ readOnly: true, rbac: { surge: true } }, "no use for rbac.surge"],
  ])("%j is refused", (values, cause) =>
    expect(helm(["template", "sluice", CHART], values)).rejects.toMatchObject({
      stderr: expect.stringContaining(cause),
    }),
  );
});

describe("installed", () => {
  const notifications: string[] = [];
  const webhook = createServer(async (request, response) => {
    notifications.push(await text(request));
    response.end();
  });
  const account = { kind: "User", name: `system:serviceaccount:${NAMESPACE}:sluice` } as const;
  let issuer: TokenIssuer;
  let sandbox: Sandbox;
  let release: Release;
  let sluice: Containers;
  let admin: string;

  async function ask<Reply>(path: string, body?: object): Promise<Reply> {
    const reply = await sluice.call(admin, path, body);
    if (!reply.ok) throw new Error(`${path}: ${await reply.text()}\n${sluice.log.slice(-1000)}`);
    return reply.json();
  }

  const preview = (name: string, options = {}) => ask<Preview>("/api/previews", { nodes: [name], options });
  const codesOf = ({ findings }: Preview): string[] => findings.map(({ code }) => code);

  async function start(name: string, options = {}): Promise<Response> {
    const accept = (await preview(name, options)).findings.map(({ id }) => id);
    return sluice.call(admin, "/api/drains", { nodes: [name], options, accept });
  }

  const endOf = (id: string): Promise<RunView> =>
    until("the run's end", () => ask<RunView>(`/api/drains/${id}`).then((run) => hasEnded(run.state) && run));
  const drain = async (name: string, options = {}) => endOf((await (await start(name, options)).json()).id);

  beforeAll(async () => {
    issuer = new TokenIssuer(await getPort({ host: "127.0.0.1" }));
    const groups = ["--oidc-groups-claim=groups", "--oidc-groups-prefix=oidc:"];
    sandbox = await startSandbox({ apiServerFlags: [...issuer.apiServerFlags, ...groups] });
    await issuer.listen(sandbox);
    const port = await getPort({ host: "127.0.0.1" });
    await once(webhook.listen(port, "127.0.0.1"), "listening");
    await sandbox.load(
      ["home", "spare"].map((name) => node(name, { labels: { tools: "true" }, unschedulable: name === "spare" })),
      ["a", "b", "c"].map((name) => node(name)),
      deployment("web", ["a", "b"]),
      deployment("single", ["b"]),
      deployment("held", ["c"]),
      budget("held", { minAvailable: 1 }),
      deployment("neighbour", ["home", "home"], { stopMs: 500 }),
    );
    release = await Release.install(
      sandbox,
      {
        // The pod lingers until the test has stopped its process.
        podAnnotations: { "scenario/stop-ms": "60000" },
        nodeSelector: { tools: "true" },
        notifications: { secret: "webhook" },
        logLevel: "debug",
      },
      secret("webhook", { url: `http://127.0.0.1:${port}/${crypto.randomUUID()}` }),
    );
    admin = await script(sandbox, "admin", "read", "cordon", "evict", "delete", "surge");
    sluice = await release.start();
    await sandbox.api.patch(`${NODES}/spare`, { spec: { unschedulable: null } });
  });

  afterAll(async () => {
    webhook.close();
    issuer.stop();
    await sluice?.stop();
    await sandbox?.stop();
  });

  test("the namespace that admitted its pod refuses an ordinary one", async () => {
    expect((await release.pod()).spec?.nodeName).toBe("home");
    const { stderr } = await sandbox.kubectl("run", "plain", "--image=plain", "--namespace", NAMESPACE);
    expect(stderr).toContain('violates PodSecurity "restricted');
  });

  test("the API server accepts what every option renders", async () => {
    const provider = { issuerUrl: "https://login.example", clientId: "1", secret: "login", caConfigMap: "authority" };
    const values = {
      login: { enabled: true, url: "https://sluice.example/", image: { repository: "oauth2-proxy" }, ...provider },
      ingress: { enabled: true, className: "edge", tlsSecret: "tls", annotations: { timeout: "300" } },
      networkPolicy: { webFrom: [{ namespaceSelector: {} }], egress: [{ ports: [{ port: 443 }] }] },
      persistence: { storageClass: "fast" },
      podSecurityContext: { runAsUser: null, runAsGroup: null, fsGroup: null },
      podLabels: { team: "1" },
      podAnnotations: { scrape: "true" },
      extraEnv: [{ name: "TZ", value: "UTC" }],
      imagePullSecrets: [{ name: "pull" }],
      tolerations: [{ key: "tools", operator: "Exists" }],
      priorityClassName: "system-cluster-critical",
      ownerLabel: "team",
      schedulerNames: ["packing"],
      listenAddress: "::",
    };
    const file = join(sandbox.folder, "rendered.yaml");
    writeFileSync(file, await helm(["template", "other", CHART], values));
    const { stdout, stderr } = await sandbox.kubectl("create", "--dry-run=server", "--filename", file);
    expect(stderr).toBe("");
    expect(stdout).toContain("ingress.networking.k8s.io/other-sluice created");
  });

  test("a token has its own account's rights, and nobody has Sluice's", async () => {
    const [stranger, viewer] = [await script(sandbox, "stranger"), await script(sandbox, "viewer", "read")];
    const statuses = (token: string): Promise<number[]> =>
      Promise.all(
        [["/api/metrics"], ["/api/nodes"], ["/api/nodes/a/uncordon", {}] as const].map(
          async ([path, body]) => (await sluice.call(token, path, body)).status,
        ),
      );
    expect(await statuses(admin)).toEqual([200, 200, 200]);
    expect(await statuses(viewer)).toEqual([200, 200, 403]);
    expect(await statuses(stranger)).toEqual([403, 403, 403]);
    for (const wrong of ["", "undefined", admin.slice(0, -8)]) expect(await statuses(wrong)).toEqual([401, 401, 401]);
    const lines = sluice.log
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    expect(lines).toContainEqual(expect.objectContaining({ msg: "listening", url: sluice.url("api") }));
  });

  test("its account suffices to preview without a gap, to drain, and to tell of it", async () => {
    expect(await preview("a")).toMatchObject({
      verdict: "safe",
      serverCheck: "done",
      findings: [{ code: "admission-not-asked" }],
    });
    expect(await drain("a")).toMatchObject({ state: "succeeded", by: "system:serviceaccount:default:admin" });
    const events = "/api/v1/namespaces/default/events?fieldSelector=source=sluice";
    await until("an event on the node", async () => (await sandbox.api.list(events)).length);
    await until("a notification", () => notifications.some((body) => body.includes("succeeded")));
  });

  test("a scheduled run does not start once its service account has been deleted", async () => {
    const token = await script(sandbox, "leaver", "read", "cordon", "evict");
    const schedule = { startAt: new Date(Date.now() + 3000).toISOString() };
    const accept = (await preview("c")).findings.map(({ id }) => id);
    const { id } = await (await sluice.call(token, "/api/drains", { nodes: ["c"], accept, schedule })).json();
    await sandbox.kubectl("delete", "serviceaccount", "leaver");
    const paused = await until("a pause", () =>
      ask<RunView>(`/api/drains/${id}`).then((run) => run.state === "paused" && run),
    );
    expect(paused.message).toContain("leaver has been deleted");
    expect((await sandbox.api.get(`${NODES}/c`)).spec?.unschedulable).toBeUndefined();
    await ask(`/api/drains/${id}/cancel`, {});
    await endOf(id);
  });

  test("only with rbac.surge may it surge", async () => {
    const [blocker] = (await preview("b", { surge: true })).findings;
    expect(blocker).toMatchObject({ code: "surge-forbidden", remedy: expect.stringContaining("rbac.surge") });
    const refused = await start("b", { surge: true });
    expect(refused.status).toBe(403);
    expect((await refused.json()).error.message).toContain(`${NAMESPACE}:sluice may not patch deployments`);

    await release.upgrade({ rbac: { surge: true } });
    await untilAllowed(sandbox, account, "surge");
    const observer = await Observer.start(sandbox);
    expect(await drain("b", { surge: true })).toMatchObject({ state: "succeeded" });
    await observer.catchUp();
    observer.stop();
    expect(observer.lowestReady("single")).toBe(1);
  });

  test("only with rbac.budgetBypass may it delete a pod that its budget holds", async () => {
    const { verdict, findings } = await preview("c", { disableEviction: true });
    expect([verdict, findings[0]?.message]).toEqual(["blocked", expect.stringContaining("cannot delete resource")]);
    expect((await start("c", { disableEviction: true })).status).toBe(403);

    await release.upgrade({ rbac: { budgetBypass: true } });
    await untilAllowed(sandbox, account, "delete");
    expect(await drain("c", { disableEviction: true })).toMatchObject({ state: "succeeded" });
    expect(await sandbox.api.list(`${PODS}?fieldSelector=spec.nodeName=c`)).toEqual([]);
  });

  test("the example Jobs are offered to those who may create them, and refused to others", async () => {
    await sandbox.api.apply(namespace("maintenance"));
    await release.upgrade({
      jobs: { namespace: "maintenance", exampleImage: "busybox" },
      policy: { enabled: true, schedule: "0 0 31 2 *" },
    });
    const policy = await tokenOf(sandbox, NAMESPACE, "sluice-policy");
    const offered = async (token: string) => (await (await sluice.call(token, "/api/job-templates")).json()).templates;
    await expect.poll(() => offered(policy)).toEqual(["maintenance/apt-upgrade", "maintenance/reboot"]);
    expect(await offered(admin)).toEqual([]);

    const request = { nodes: ["a"], options: { roll: true, jobFrom: "maintenance/reboot" }, unattended: true };
    const refused = await sluice.call(admin, "/api/drains", request);
    const cause = "admin may not create jobs in namespace maintenance";
    expect([refused.status, await refused.text()]).toEqual([403, expect.stringContaining(cause)]);
    await expect.poll(() => notifications.find((each) => each.includes(cause))).toContain('"state":"refused"');
  });

  test("it leaves its own node last, and its next pod finishes the run", async () => {
    const own = await release.pod();
    const { metadata } = own;
    expect(codesOf(await preview("home"))).toContain("own-pod");
    const observer = await Observer.start(sandbox);
    const { id } = await (await start("home")).json();
    await until("its eviction", () => observer.removed.some(({ uid }) => uid === metadata.uid));
    const first = sluice;
    await first.stop();
    // As its kubelet would, now that the container has ended.
    await sandbox.api.delete(own, { gracePeriodSeconds: 0 }).catch(ignoring(404));
    expect(observer.removed.at(-1)?.uid).toBe(metadata.uid);

    sluice = await release.start();
    expect(await endOf(id)).toMatchObject({ state: "succeeded" });
    expect(await (await sluice.call(admin, `/api/drains/${id}/events`)).text()).toContain('"type":"interrupted"');
    expect((await release.pod()).spec?.nodeName).toBe("spare");
    observer.stop();
    for (const credential of [admin, ...first.credentials]) expect(first.written).not.toContain(credential);
  });

  test("the preview says when its volume cannot follow it", async () => {
    const onlyHere = { matchExpressions: [{ key: HOSTNAME, operator: "In", values: ["spare"] }] };
    const nodeAffinity = { required: { nodeSelectorTerms: [onlyHere] } };
    await sandbox.api.patch("/api/v1/persistentvolumes/sluice", { spec: { nodeAffinity } });
    await ask("/api/nodes/home/uncordon", {});
    await expect
      .poll(async () => (await preview("spare")).findings.find(({ code }) => code === "own-pod-stranded")?.message, {
        timeout: 60_000,
      })
      .toContain("Its volume, which holds the journal");
  });

  test("an ID token names the same user and groups to Sluice as to the API server", async () => {
    const reviewed = async (claims: object) => {
      const spec = { token: issuer.sign(claims) };
      const { status } = await sandbox.api.create(object(["authentication.k8s.io/v1", "TokenReview"], "", { spec }));
      return status?.authenticated ? (status.user as { username: string; groups: string[] }) : undefined;
    };
    await until("the API server to find its issuer", () => reviewed({ sub: "admin" }));
    for (const groups of [undefined, null, [], "one", ["cn=a,ou=b", "système", "system:masters"]]) {
      const claims = { iss: issuer.url, sub: "é 1", groups };
      const user = await reviewed(claims);
      expect(subjectOf(claims, { oidcGroupsClaim: "groups", oidcGroupsPrefix: "oidc:" })).toEqual({
        name: user?.username,
        groups: user?.groups,
      });
    }
  });
});

import { randomBytes } from "node:crypto";
import { expect, type Browser, type BrowserContext } from "@playwright/test";
import getPort from "get-port";
import { grant, script } from "@/e2e/support/accounts";
import type { Containers } from "@/e2e/support/containers";
import { startLoginProvider, type LoginProvider } from "@/e2e/support/login-provider";
import { Release, secret } from "@/e2e/support/release";
import { ANNOTATIONS } from "@/lib/cluster/annotations";
import { NODES } from "@/sandbox/paths";
import type { Sandbox } from "@/sandbox/sandbox";
import { deployment, node, nodes } from "@/test/builders";
import { appsOn, isCordoned } from "./cluster";
import { test, watchForProblems } from "./fixtures";
import { Dashboard } from "./pages/dashboard";

const ADMIN = { email: "admin@example.com", email_verified: true, groups: ["admins"] };
const ACCOUNTS = {
  admin: ADMIN,
  // Groups that would be the admins' if a comma split them or a prefix were left out.
  viewer: { email: "viewer@example.com", groups: ["cn=viewers,admins", "system:masters"] },
  shop: { email: "shop@example.com", groups: ["shop"] },
  guest: { email: "guest@example.com" },
};
const FORGED = {
  "x-sluice-proxy-secret": "a guess at the secret",
  "x-sluice-id-token": `e30.${Buffer.from(JSON.stringify(ADMIN)).toString("base64url")}.`,
  "x-forwarded-email": ADMIN.email,
  "x-forwarded-user": ADMIN.email,
  "x-forwarded-groups": "admins",
};

let sandbox: Sandbox;
let provider: LoginProvider;
let sluice: Containers;
let contexts: BrowserContext[] = [];

const group = (name: string) => ({ kind: "Group", name: `oidc:${name}` }) as const;

test.describe.configure({ mode: "serial" });

test.beforeAll(async ({ controlPlane }) => {
  sandbox = controlPlane;
  await sandbox.reset();
  // Each app can move only to the node "spare", so that no test disturbs another's nodes.
  const pinned = (pool: string) => ({ spec: { nodeSelector: { [pool]: "true" } } });
  await sandbox.load(
    ["a", "b"].map((name) => node(name, { labels: { [name]: "true" } })),
    node("spare", { labels: { a: "true", b: "true", tools: "true" } }),
    nodes("first", "second"),
    deployment("web", ["a", "spare"], pinned("a")),
    deployment("cart", ["b", "spare"], { ...pinned("b"), namespace: "shop" }),
  );
  for (const right of ["read", "cordon", "evict"] as const) await grant(sandbox, group("admins"), right);
  await grant(sandbox, group("cn=viewers,admins"), "read");
  await grant(sandbox, group("shop"), "read");
  await grant(sandbox, group("shop"), "evict", "shop");

  const web = await getPort({ host: "127.0.0.1" });
  const url = `http://127.0.0.1:${web}`;
  provider = await startLoginProvider(`${url}/oauth2/callback`, ACCOUNTS);
  const { issuerUrl, clientId, clientSecret } = provider;
  const claims = { usernameClaim: "email", groupsClaim: "groups", groupsPrefix: "oidc:" };
  const image = { repository: "oauth2-proxy" };
  const release = await Release.install(
    sandbox,
    {
      login: { enabled: true, url, issuerUrl, clientId, secret: "login", image, ...claims },
      ports: { web },
      nodeSelector: { tools: "true" },
      logLevel: "debug",
    },
    secret("login", {
      "client-secret": clientSecret,
      "cookie-secret": randomBytes(16).toString("hex"),
      "proxy-secret": randomBytes(16).toString("hex"),
    }),
  );
  sluice = await release.start();
});

test.afterEach(async () => {
  await Promise.all(contexts.map((context) => context.close()));
  contexts = [];
});

test.afterAll(async () => {
  await sluice?.stop();
  provider?.stop();
});

async function signIn(browser: Browser, account: keyof typeof ACCOUNTS, path = "/") {
  const context = await browser.newContext({ baseURL: sluice.url("web") });
  contexts.push(context);
  const problems = await watchForProblems(context);
  const page = await context.newPage();
  await page.goto(path);
  await page.getByLabel("Account").fill(account);
  await page.getByRole("button", { name: "Sign in" }).click();
  const ui = new Dashboard(page);
  await expect(ui.header).toBeVisible();
  return { ui, context, problems, api: context.request };
}

test("an admin follows a link through the login and drains, under their own name", async ({ browser }) => {
  const { ui, context, problems } = await signIn(browser, "admin", "/preview?nodes=a");
  await ui.preview.startRun("Bad disk");
  await expect(ui.run.state).toHaveText("Succeeded");
  expect(await appsOn(sandbox, "a")).toEqual([]);
  const { metadata } = await sandbox.api.get(`${NODES}/a`);
  expect(JSON.parse(metadata.annotations![ANNOTATIONS.cordon]!)).toMatchObject({ by: ADMIN.email });
  await ui.goTo("History");
  await expect(ui.main.getByRole("row").filter({ hasText: "Bad disk" })).toContainText(ADMIN.email);
  expect(problems).toEqual([]);

  const session = (await context.cookies()).find(({ name }) => name === "_oauth2_proxy");
  expect(session).toMatchObject({ httpOnly: true, sameSite: "Lax" });
  // Every JSON Web Token begins with these letters.
  expect(sluice.written).not.toMatch(/eyJ[\w-]+\.[\w-]+\./);
  for (const credential of [session!.value, ...sluice.credentials]) expect(sluice.written).not.toContain(credential);
});

test("a viewer sees previews, and changes nothing, whatever headers they add", async ({ browser }) => {
  const { ui, api } = await signIn(browser, "viewer", "/preview?nodes=b");
  await expect(ui.preview.verdict).toHaveText("Safe");
  await expect(ui.preview.start).toBeDisabled();
  for (const headers of [{}, FORGED]) {
    const reply = await api.post("/api/nodes/b/cordon", { headers });
    expect([reply.status(), (await reply.json()).error.message]).toEqual([
      403,
      expect.stringContaining("viewer@example.com may not patch nodes b"),
    ]);
  }
  expect(await isCordoned(sandbox, "b")).toBe(false);
});

test("a login without rights shows nothing of the cluster", async ({ browser }) => {
  const { ui, api } = await signIn(browser, "guest");
  await expect(ui.main.getByRole("alert")).toContainText("guest@example.com may not list nodes");
  const { paths } = await (await api.get("/api/openapi.json")).json();
  const open = /^\/api\/(healthz|readyz|openapi\.json|session(\/sign-out)?)$/;
  const bodies: Record<string, object> = {
    "/api/previews": { nodes: ["b"] },
    "/api/previews/fixes": { nodes: ["b"] },
    "/api/drains": { nodes: ["b"] },
    "/api/drains/call-off": { key: "any-key-1" },
    "/api/drains/b/nodes/b/begin": { holder: "any", attempt: crypto.randomUUID() },
    "/api/drains/b/nodes/b/exec": { exitStatus: 0 },
    "/api/drains/b/attendant": { holder: "any" },
  };
  const queries: Record<string, Record<string, string>> = {
    "/api/previews/progress": { track: "any" },
    "/api/previews/changes": { nodes: "b" },
  };
  for (const [template, methods] of Object.entries<object>(paths).filter(([path]) => !open.test(path))) {
    const path = template.replace(/{(action|wayOut)}/, "skip").replace(/{\w+}/g, "b");
    for (const method of Object.keys(methods)) {
      const params = queries[path];
      const reply = await api.fetch(path, { method, params, data: method === "post" ? bodies[path] : undefined });
      expect([method, path, reply.status()]).toEqual([method, path, 403]);
    }
  }
});

test("forged headers sign nobody in, at the proxy or past it; a Kubernetes token does", async () => {
  for (const port of ["web", "api"]) {
    expect((await fetch(`${sluice.url(port)}/api/nodes`, { headers: FORGED })).status).toBe(401);
  }
  const headers = { authorization: `Bearer ${await script(sandbox, "robot")}` };
  for (const port of ["web", "api"]) {
    const session = await fetch(`${sluice.url(port)}/api/session`, { headers });
    expect(await session.json()).toMatchObject({ user: "system:serviceaccount:default:robot" });
  }
});

test("signing out ends the login for a copy of its cookie too, and the next login works", async ({ browser }) => {
  const { ui, context } = await signIn(browser, "admin");
  const cookie = (await context.cookies()).map(({ name, value }) => `${name}=${value}`).join("; ");
  const withCopy = async () => (await fetch(`${sluice.url("web")}/api/nodes`, { headers: { cookie } })).status;
  expect(await withCopy()).toBe(200);
  await ui.header.getByRole("button", { name: "Sign out" }).click();
  await expect(ui.page).toHaveURL(/signed-out/);
  expect(await withCopy()).toBe(401);
  expect((await (await signIn(browser, "admin")).api.get("/api/nodes")).status()).toBe(200);
});

test("a user of one namespace drains only its pods, and a roll stops when a right is withdrawn", async ({
  browser,
}) => {
  const cordoning = await grant(sandbox, group("shop"), "cordon");
  const { ui, api } = await signIn(browser, "shop");
  const refused = await api.post("/api/drains", { data: { nodes: ["spare"] } });
  expect([refused.status(), (await refused.json()).error.message]).toEqual([
    403,
    expect.stringMatching(/shop@example.com may not create pods\/eviction in namespace (default|ops)/),
  ]);
  expect(await isCordoned(sandbox, "spare")).toBe(false);

  const roll = { nodes: ["b", "second"], options: { roll: true, order: "given" } };
  const { id } = await (await api.post("/api/drains", { data: roll })).json();
  await ui.page.goto(`/drains/${id}`);
  await expect(ui.run.step("b")).toContainText("Maintenance");
  expect(await appsOn(sandbox, "b")).toEqual([]);

  await sandbox.api.delete(cordoning);
  const admin = await signIn(browser, "admin");
  await expect.poll(async () => (await api.post("/api/nodes/first/uncordon")).status()).toBe(403);
  expect((await admin.api.post(`/api/drains/${id}/nodes/b/done`)).status()).toBe(200);
  await ui.page.bringToFront();
  await expect(ui.run.state).toHaveText("Paused");
  await expect(ui.run.card).toContainText("shop@example.com may not patch nodes second");
  expect(await isCordoned(sandbox, "second")).toBe(false);
  expect((await api.post(`/api/drains/${id}/resume`)).status()).toBe(403);

  // Whoever resumes it has the rights, so it goes on under theirs.
  expect((await admin.api.post(`/api/drains/${id}/resume`)).status()).toBe(200);
  await expect(ui.run.step("second")).toContainText("Maintenance");
});

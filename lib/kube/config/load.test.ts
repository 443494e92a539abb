import { delimiter } from "node:path";
import { expect, test } from "vitest";
import { mockServer, send } from "@/e2e/support/mock-server";
import { folderWith, kubeconfigOf } from "@/test/files";
import { WatchCache } from "../watch-cache";
import { loadKubeconfig } from "./load";

const server = "https://127.0.0.1:1";
const IN_POD = { KUBERNETES_SERVICE_HOST: "::1", KUBERNETES_SERVICE_PORT: "1" };
const ACCOUNT = { token: "t", "ca.crt": "-----BEGIN CERTIFICATE-----" };

test("--kubeconfig goes before KUBECONFIG, that before the home folder, and that before the pod's account", async () => {
  const named = (name: string) => kubeconfigOf({ server }, {}, name);
  const path = folderWith({ flag: named("flag"), env: named("env"), ".kube/config": named("home"), ...ACCOUNT });
  const current = async (env: object, flag?: string) =>
    (await loadKubeconfig({ path: flag, env: { HOME: path(""), ...env }, serviceAccountDir: path("") }))?.current;
  expect(await current({ KUBECONFIG: path("env") }, path("flag"))).toBe("flag");
  expect(await current({ KUBECONFIG: ["", path("env"), path("flag")].join(delimiter) })).toBe("env");
  expect(await current(IN_POD)).toBe("home");
  expect(await current({ ...IN_POD, KUBECONFIG: path("missing") })).toBe("in-cluster");
  expect(await current({ ...IN_POD, KUBECONFIG: path("missing"), SLUICE_CLUSTER_NAME: "prod" })).toBe("prod");
  expect(await current({ KUBECONFIG: path("missing") })).toBeUndefined();
  await expect(current(IN_POD, path("missing"))).rejects.toThrow(/missing does not exist/);
});

const YAML = `# saved
current-context: 2024-01-01
base: &base {server: "${server}/prefix/", insecure-skip-tls-verify: yes}
clusters:
  - name: 7
    cluster: {<<: *base}
contexts:
  - {name: 2024-01-01, context: {cluster: 7, user: nobody}}
users: null
`;

test.each([
  ["as written", YAML],
  ["with a byte-order mark and CRLF", `\uFEFF${YAML.replaceAll("\n", "\r\n")}`],
  ["in UTF-16", Buffer.from(`\uFEFF${YAML}`, "utf16le")],
  ["before a second document", `${YAML}---\ncurrent-context: other\n`],
  ["with a repeated key", `current-context: other\n${YAML}`],
])("a kubeconfig is read %s", async (_, config) => {
  const kubeconfig = await loadKubeconfig({ path: folderWith({ config })("config"), env: {} });
  expect(kubeconfig?.connect()).toMatchObject({ context: "2024-01-01", server: `${server}/prefix` });
});

const valid = kubeconfigOf({ server });

test.each<[string | object, RegExp]>([
  ['users:\n- name: a\n  user: {token: "secret\n', /is not valid YAML at line/],
  ["users: *secret", /alias/],
  ["secret", /does not list clusters/],
  [{ users: [{ user: { token: ["secret"] } }] }, /bad users\[0\].user.token/],
  [{ ...valid, users: [{ name: "a" }, { name: "a" }] }, /defines the user "a" twice/],
  [{ ...valid, "current-context": "" }, /no current context: choose one with --context \(it has test\)/],
  [{ ...valid, "current-context": "gone" }, /no context "gone"/],
  [{ ...valid, clusters: [] }, /no cluster "test"/],
  [kubeconfigOf({}), /no http or https server/],
  [kubeconfigOf({ server, "certificate-authority": "lost.crt" }), /lost.crt, which cannot be read/],
  [kubeconfigOf({ server, "certificate-authority": "ca.crt", "insecure-skip-tls-verify": true }), /both/],
  [kubeconfigOf({ server }, { "client-certificate-data": btoa("secret") }), /not in PEM form/],
  [kubeconfigOf({ server }, { token: "secret", username: "a" }), /both a token and a password/],
  [kubeconfigOf({ server }, { "as-groups": ["a"] }), /impersonate/],
  [kubeconfigOf({ server }, { "auth-provider": { name: "gcp" } }), /exec plugin has replaced/],
])("a broken kubeconfig is an error that quotes no credential, even in a pod (%#)", async (config, problem) => {
  const path = folderWith({ config, ...ACCOUNT });
  const sources = { env: { ...IN_POD, KUBECONFIG: path("config") }, serviceAccountDir: path("") };
  const refusal = expect(loadKubeconfig(sources).then((kubeconfig) => kubeconfig?.connect())).rejects;
  await refusal.toThrow(problem);
  await refusal.toMatchObject({ code: "invalid", message: expect.not.stringContaining("secret") });
});

const connect = async (config: object) =>
  (await loadKubeconfig({ path: folderWith({ config })("config"), env: {} }))!.connect();

test("a context whose user is missing says so when the server refuses it", async () => {
  const { url } = await mockServer((_, response) => send(response, 403, "anonymous may not"));
  const connection = await connect({ ...kubeconfigOf({ server: url }), users: [] });
  await expect(WatchCache.start(connection).finally(() => connection.close())).rejects.toThrow(
    'names the user "test", which the kubeconfig does not define',
  );
});

test.each([[[]], [[{}]]])("a kubeconfig with the contexts %j says that it has none", async (contexts) => {
  await expect(connect({ contexts })).rejects.toThrow("has no contexts: add one");
});

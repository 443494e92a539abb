import { readFileSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { mockServer, send } from "@/e2e/support/mock-server";
import { folderWith, kubeconfigOf } from "@/test/files";
import { credentialSource } from "./credentials";
import { readKubeconfigFile } from "./file";

async function sourceOf(user: object, files: Record<string, string> = {}) {
  const path = folderWith({ config: kubeconfigOf({}, user), ...files });
  const { users, clusters } = (await readKubeconfigFile(path("config")))!;
  const source = credentialSource(users[0]!, clusters[0]!, { PATH: process.env.PATH });
  return { path, obtain: (signal = new AbortController().signal) => source(signal) };
}

const exec = { apiVersion: "client.authentication.k8s.io/v1", command: "./login", interactiveMode: "Never" };
const plugin = (script: string, fields = {}) =>
  sourceOf({ exec: { ...exec, ...fields } }, { login: `#!/bin/sh\n${script}` });

test("a rotated token file is read again", async () => {
  const { path, obtain } = await sourceOf({ tokenFile: "token" }, { token: "old\n" });
  writeFileSync(path("token"), "new\n");
  expect(await obtain()).toMatchObject({ authorization: "Bearer new" });
});

test("a plugin's token lasts until its expiry", async () => {
  const expirationTimestamp = "2030-01-01T00:00:00+01:00";
  const { obtain } = await plugin(`echo '${JSON.stringify({ status: { token: "t", expirationTimestamp } })}'`);
  expect(await obtain()).toEqual({ authorization: "Bearer t", expiresAt: Date.parse(expirationTimestamp) });
});

test.each([
  ["exit 3", {}, /failed with status 3/],
  ["echo secret", {}, /printed no ExecCredential/],
  [`echo '{"status":{"clientKeyData":"secret"}}'`, {}, /printed no ExecCredential/],
  ["", { command: "./absent", installHint: "Run\n  make login." }, /was not found: Run make login\.$/],
  ["", { interactiveMode: "Always" }, /needs a terminal/],
])("a failing plugin gets one sentence without its output (%#)", async (script, fields, problem) => {
  const refusal = expect((await plugin(script, { args: ["secret"], ...fields })).obtain()).rejects;
  await refusal.toThrow(problem);
  await refusal.toMatchObject({ code: "cluster-login", message: expect.not.stringContaining("secret") });
});

test("closing ends a plugin that hangs", async () => {
  const { obtain } = await plugin("exec sleep 600");
  await expect(obtain(AbortSignal.timeout(20))).rejects.toMatchObject({ code: "cluster-login" });
});

const idToken = (exp: number): string => `head.${Buffer.from(JSON.stringify({ exp })).toString("base64url")}.signature`;

test("an expired OIDC token is renewed once, and the new ones are saved for kubectl", async () => {
  const fresh = idToken(Date.now() / 1000 + 3600);
  const provider = await mockServer(({ method, body }, response) => {
    if (method === "GET") return { token_endpoint: `${provider.url}/token` };
    const form = new URLSearchParams(body);
    const isValid = form.get("refresh_token") === "first" && form.get("client_secret") === "s";
    return isValid ? { id_token: fresh, refresh_token: "second" } : send(response, 400, { error: "invalid_grant" });
  });
  const config = { "idp-issuer-url": provider.url, "client-id": "c", "client-secret": "s", "id-token": idToken(1) };
  const user = (token: string) => ({
    "auth-provider": { name: "oidc", config: { ...config, "refresh-token": token } },
  });

  const { path, obtain } = await sourceOf(user("first"));
  expect(await obtain()).toMatchObject({ authorization: `Bearer ${fresh}` });
  const requests = provider.received.length;
  await obtain();
  expect(provider.received).toHaveLength(requests);
  const saved = JSON.parse(readFileSync(path("config"), "utf8")).users[0].user["auth-provider"].config;
  expect(saved).toEqual({ ...config, "id-token": fresh, "refresh-token": "second" });

  await expect((await sourceOf(user("revoked"))).obtain()).rejects.toThrow(/could not be renewed: log in again/);
});

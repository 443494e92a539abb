import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { folderWith, kubeconfigOf } from "@/test/files";
import { credentialSource } from "./credentials";
import { readKubeconfigFile } from "./file";

const exec = { apiVersion: "client.authentication.k8s.io/v1", command: "login", interactiveMode: "Never" };
const allowlist = (entry: string) => `credentialPluginPolicy: Allowlist\ncredentialPluginAllowlist: [{${entry}}]`;

test.each<[string, object, RegExp | undefined]>([
  ["aliases: []", {}, undefined],
  ["credentialPluginPolicy: AllowAll", {}, undefined],
  ["credentialPluginPolicy: DenyAll", {}, /login is not allowed by the credentialPluginPolicy DenyAll in \S+kuberc/],
  ["credentialPluginPolicy: DenyAll", { KUBERC: "off" }, undefined],
  [allowlist("command: login"), {}, undefined],
  [allowlist("name: BIN/login"), {}, undefined],
  [allowlist("command: other"), {}, /not allowed/],
  [allowlist("command: /elsewhere/login"), {}, /not allowed/],
  ["credentialPluginPolicy: denyall", {}, /has a bad credentialPluginPolicy/],
  ["credentialPluginPolicy: [", {}, /is not valid YAML/],
])("a kuberc of %j with %j decides whether the plugin runs", async (kuberc, env, refusal) => {
  const bin = folderWith({ login: `#!/bin/sh\n: > "$0.ran"\necho '{"status":{"token":"t"}}'` });
  const home = folderWith({ config: kubeconfigOf({}, { exec }), ".kube/kuberc": kuberc.replace("BIN", bin("")) });
  const { users, clusters } = (await readKubeconfigFile(home("config")))!;
  const source = credentialSource(users[0]!, clusters[0]!, { HOME: home(""), PATH: bin(""), ...env });
  const obtained = source(new AbortController().signal);
  if (refusal) await expect(obtained).rejects.toThrow(refusal);
  else expect(await obtained).toMatchObject({ authorization: "Bearer t" });
  expect(existsSync(bin("login.ran"))).toBe(!refusal);
});

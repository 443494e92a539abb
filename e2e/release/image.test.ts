import { chownSync, readdirSync, statSync, writeFileSync, chmodSync } from "node:fs";
import { join } from "node:path";
import type { V1PodSpec } from "@kubernetes/client-node";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { startSandbox } from "@/sandbox/sandbox";
import { until } from "@/sandbox/until";
import { deployment, HOSTNAME, nodes } from "@/test/builders";
import { script, tokenOf } from "../support/accounts";
import { NAMESPACE, Release } from "../support/release";
import { runSluice, temporaryFolder } from "../support/sluice";
import { makeBaseImage } from "./base-image";

const ROOT = join(import.meta.dirname, "../..");
const IMAGE = "localhost/sluice:test";
/** The default, crun, refuses a machine that mounts both versions of cgroups. */
const RUNTIME = "--runtime=runc";

async function buildImage(): Promise<void> {
  const base = process.env.SLUICE_BASE_IMAGE ?? (await makeBaseImage("localhost/sluice-base:test"));
  const cache = (await execa`npm config get cache`).stdout;
  const flags = ["--network=host", `--volume=${cache}:/root/.npm`, `--build-arg=BASE=${base}`, `--tag=${IMAGE}`];
  await execa("buildah", ["build", RUNTIME, ...flags, ROOT]);
}

test("the image, run as the chart runs it, serves its pages and drains a node", async () => {
  await buildImage();
  const sandbox = await startSandbox();
  onTestFinished(sandbox.stop);
  await sandbox.load(nodes("home", "a", "b"), deployment("web", ["a", "b"]));
  const release = await Release.install(sandbox, { nodeSelector: { [HOSTNAME]: "home" } });
  const { securityContext, serviceAccountName, containers } = (await release.pod()).spec as V1PodSpec;
  const [{ args = [], ports = [], securityContext: confined }] = containers;
  const { runAsUser = 0, runAsGroup = 0 } = securityContext!;

  const account = temporaryFolder();
  const files = {
    token: await tokenOf(sandbox, NAMESPACE, serviceAccountName!),
    "ca.crt": sandbox.ca,
    namespace: NAMESPACE,
  };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(account, name), text);
  chmodSync(account, 0o755);
  chownSync(release.volume, runAsUser, runAsGroup);
  const { hostname, port } = new URL(sandbox.url);
  const container = execa(
    "podman",
    [
      ...[RUNTIME, "run", "--rm", "--pull=never", "--network=host", `--user=${runAsUser}:${runAsGroup}`],
      // By default podman asks for more than a machine may allow.
      ...["--ulimit=nofile=4096:4096", "--ulimit=nproc=4096:4096"],
      ...[`--read-only=${confined!.readOnlyRootFilesystem}`, "--read-only-tmpfs=false"],
      ...[`--cap-drop=${confined!.capabilities!.drop}`, "--security-opt=no-new-privileges"],
      ...[`--volume=${release.volume}:/data`, `--volume=${account}:/var/run/secrets/kubernetes.io/serviceaccount:ro`],
      ...["--http-proxy=false", `--env=KUBERNETES_SERVICE_HOST=${hostname}`, `--env=KUBERNETES_SERVICE_PORT=${port}`],
      ...[IMAGE, ...args],
    ],
    { reject: false, all: true },
  );
  onTestFinished(() => void container.kill());
  const url = `http://127.0.0.1:${ports[0].containerPort}`;
  await until("the container to be ready", async () => {
    if (container.exitCode !== null) throw new Error((await container).all);
    return (await fetch(`${url}/api/readyz`).catch(() => undefined))?.ok;
  });

  const token = await script(sandbox, "ci", "read", "cordon", "evict");
  const get = (path: string) => fetch(url + path, { headers: { authorization: `Bearer ${token}` } });
  const asset = (await (await get("/")).text()).match(/\/_next\/static\/[^"\\]+/)![0];
  for (const path of ["/history", "/nodes/a", "/icon.svg", asset])
    expect([path, (await get(path)).status]).toEqual([path, 200]);
  const drained = await runSluice(["drain", "a", "--server", url], { env: { SLUICE_TOKEN: token } });
  expect([drained.stderr, drained.exitCode]).toEqual(["", 0]);
  expect(await sandbox.api.list("/api/v1/pods?fieldSelector=spec.nodeName=a")).toEqual([]);

  container.kill();
  const { exitCode, all } = await container;
  expect(exitCode).toBe(0);
  expect(all.split("\n").map((line) => JSON.parse(line).level)).not.toContain("error");
  const data = join(release.volume, "sluice");
  const owners = [".", ...readdirSync(data)].map((file) => statSync(join(data, file)));
  expect(owners.filter(({ mode, uid }) => mode & 0o077 || uid !== runAsUser)).toEqual([]);
});

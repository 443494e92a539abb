/** Performs the Dockerfile's steps in folders, with no container engine. The existing build stands for its build stage. */
import { chmodSync, chownSync, cpSync, mkdirSync, readdirSync, readFileSync, renameSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { printed, temporaryFolder } from "@/e2e/support/sluice";
import { snapshotFile } from "./fixtures";

const ROOT = join(import.meta.dirname, "../..");
const IS_ROOT = process.getuid?.() === 0;

interface Image {
  root: string;
  workdir: string;
  env: Record<string, string>;
  user: { uid?: number; gid?: number };
  command: string[];
}

const linesOf = (file: string): string[] =>
  readFileSync(join(ROOT, file), "utf8")
    .split("\n")
    .filter((line) => line && !line.startsWith("#"));

/** Where this copy of the image has the paths that the text names. */
const within = ({ root }: Image, text: string): string => text.replace(/(?<=^| )\//g, `${root}/`);

function copy(image: Image, words: string[], stages: Map<string, Image>): void {
  const from = words[0]?.match(/^--from=(.*)/)?.[1];
  const [target = "", ...sources] = words.slice(from ? 1 : 0).reverse();
  for (const source of sources) {
    if (!from) expect(linesOf(".dockerignore")).toContain(`!${source}`);
    const destination = join(image.workdir, target, target.endsWith("/") ? basename(source) : "");
    const stage = stages.get(from ?? "");
    const filter = (path: string): boolean => !/\.next\/(cache|dev)$/.test(path);
    if (stage) renameSync(within(stage, source), destination);
    else cpSync(join(ROOT, source.replace("/app/", "")), destination, { recursive: true, filter });
  }
}

async function perform(image: Image, line: string, stages: Map<string, Image>): Promise<void> {
  const [instruction, ...words] = line.split(" ");
  const rest = words.join(" ");
  switch (instruction) {
    case "WORKDIR":
      return void mkdirSync((image.workdir = within(image, rest)));
    case "COPY":
      return copy(image, words, stages);
    case "RUN": {
      // Only root can give a file away.
      const command = within(image, IS_ROOT ? rest : rest.replace(/ -[og] \d+/g, ""));
      return void (await execa(command, {
        shell: true,
        cwd: image.workdir,
        env: { npm_config_prefer_offline: "true" },
      }));
    }
    case "ENV":
      return void (image.env[rest.split("=")[0]!] = within(image, rest.split("=")[1]!));
    case "USER":
      [image.user.uid, image.user.gid] = rest.split(":").map(Number);
      return;
    case "ENTRYPOINT":
    case "CMD":
      return void image.command.push(...JSON.parse(rest).map((word: string) => within(image, word)));
    default:
      expect(instruction).toBe("EXPOSE");
  }
}

async function buildImage(): Promise<Image> {
  const stages = new Map<string, Image>();
  for (const stage of linesOf("Dockerfile").join("\n").split("\nFROM ").slice(1)) {
    const [from = "", ...lines] = stage.split("\n");
    const name = from.split(" AS ")[1] ?? "runtime";
    if (name === "build") continue;
    const image: Image = { root: temporaryFolder(), workdir: "", env: {}, user: {}, command: [] };
    stages.set(name, image);
    for (const line of lines) await perform(image, line, stages);
  }
  return stages.get("runtime")!;
}

test("the image serves and drains as its user, with nothing writable but /data", { timeout: 600_000 }, async () => {
  const image = await buildImage();
  const { root, workdir, env, user, command } = image;
  expect(user.uid).toBeGreaterThan(0);
  const snapshot = join(root, "data/cluster.json");
  cpSync(snapshotFile(), snapshot);
  if (IS_ROOT) chownSync(snapshot, user.uid!, user.gid!);
  chmodSync(dirname(root), 0o711);
  chmodSync(root, 0o555);
  await execa`chmod -R a-w ${workdir}`;

  const child = execa(process.execPath, [...command.slice(1), "--port=0", "--snapshot", snapshot], {
    ...(IS_ROOT && user),
    cwd: workdir,
    env: { ...env, HOME: root, TMPDIR: root, SLUICE_TOKEN: "token" },
    extendEnv: false,
    reject: false,
    stdin: "ignore",
  });
  onTestFinished(async () => {
    child.kill();
    await execa`chmod -R u+w ${root}`;
  });
  const [, url] = await printed(child, /Sluice is at (http:[^?]+)\//);
  const call = (path: string, init?: RequestInit): Promise<Response> =>
    fetch(url + path, { ...init, headers: { authorization: "Bearer token" } });

  const page = await (await call("/")).text();
  for (const path of ["/history", "/nodes/safe", "/icon.svg", page.match(/\/_next\/static\/[^"\\]+/)![0]]) {
    expect([path, (await call(path)).status]).toEqual([path, 200]);
  }
  const { id } = await (await call("/api/drains", { method: "POST", body: '{"nodes":["safe"]}' })).json();
  expect(await (await call(`/api/drains/${id}/events`)).text()).toContain('"state":"succeeded"');

  const data = env.SLUICE_DATA_DIR!;
  const modes = [".", ...readdirSync(data)].map((file) => statSync(join(data, file)).mode & 0o777);
  expect(modes).toEqual([0o700, 0o600, 0o600, 0o600]);
  child.kill();
  const { exitCode, stderr } = await child;
  expect(exitCode).toBe(0);
  expect(stderr).not.toMatch(/EACCES|EROFS|"error"/);
});

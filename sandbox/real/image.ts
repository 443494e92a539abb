import { createHash } from "node:crypto";
import { copyFile, cp, mkdir, readFile, symlink, writeFile } from "node:fs/promises";
import path from "node:path";
import { execa } from "execa";

/** BusyBox and the scripts in `image/`. It is the pods' sandbox too, so a node needs no registry. */
export const IMAGE = "sandbox.invalid/application:1";

/** Writes the image as `docker save` would, and returns the file. */
export async function buildImage(folder: string, busybox: string): Promise<string> {
  const cwd = path.join(folder, "image");
  const bin = path.join(cwd, "root/bin");
  await cp(path.join(import.meta.dirname, "image"), bin, { recursive: true });
  await mkdir(path.join(cwd, "root/tmp"));
  await copyFile(busybox, path.join(bin, "busybox"));
  const { stdout: applets } = await execa(busybox, ["--list"], { lines: true });
  await Promise.all(applets.filter((name) => name !== "busybox").map((name) => symlink("busybox", `${bin}/${name}`)));
  await execa("tar", ["-cf", "layer.tar", "-C", "root", "."], { cwd });
  const digest = createHash("sha256")
    .update(await readFile(path.join(cwd, "layer.tar")))
    .digest("hex");
  const config = {
    os: "linux",
    architecture: process.arch === "x64" ? "amd64" : process.arch,
    config: { Env: ["PATH=/bin"], Cmd: ["sleep", "1000d"] },
    rootfs: { type: "layers", diff_ids: [`sha256:${digest}`] },
  };
  const manifest = [{ Config: "config.json", RepoTags: [IMAGE], Layers: ["layer.tar"] }];
  await writeFile(path.join(cwd, "config.json"), JSON.stringify(config));
  await writeFile(path.join(cwd, "manifest.json"), JSON.stringify(manifest));
  await execa("tar", ["-cf", "image.tar", "manifest.json", "config.json", "layer.tar"], { cwd });
  return path.join(cwd, "image.tar");
}

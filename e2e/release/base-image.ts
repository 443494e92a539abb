import { cpSync, mkdirSync, realpathSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { execa } from "execa";
import which from "which";
import { temporaryFolder } from "../support/sluice";

/** What the Dockerfile's steps run, beside npm. */
const PROGRAMS = ["node", "sh", "env", "rm", "install"];
/** Native modules load these, though Node itself may not. */
const ALSO_LOADED = ["libdl.so.2", "libpthread.so.0", "librt.so.1", "libutil.so.1"];

/** Stands in for Node's image where no registry can be reached: this machine's Node and npm, which stays offline. */
export async function makeBaseImage(tag: string): Promise<string> {
  const context = temporaryFolder();
  const root = join(context, "root");
  const copy = (from: string, to = from): void => cpSync(realpathSync(from), join(root, to), { recursive: true });
  for (const program of PROGRAMS) {
    const path = await which(program);
    copy(path, `/usr/bin/${program}`);
    for (const library of (await execa`ldd ${path}`).stdout.match(/\/\S+/g) ?? []) {
      copy(library);
      if (/\/libc\.so/.test(library)) for (const name of ALSO_LOADED) copy(join(dirname(library), name));
    }
  }
  copy(join(realpathSync(await which("npm")), "../.."), "/usr/lib/npm");
  symlinkSync("../lib/npm/bin/npm-cli.js", join(root, "usr/bin/npm"));
  symlinkSync("usr/bin", join(root, "bin"));
  for (const folder of ["root", "tmp", "etc"]) mkdirSync(join(root, folder));
  writeFileSync(join(root, "etc/passwd"), "root:x:0:0::/root:/bin/sh\n");
  const registry = (await execa`npm config get registry`).stdout;
  writeFileSync(join(root, "root/.npmrc"), `offline=true\nregistry=${registry}\n`);
  writeFileSync(join(context, "Dockerfile"), "FROM scratch\nCOPY root /\nENV PATH=/usr/bin\n");
  await execa`buildah build --tag ${tag} ${context}`;
  return tag;
}

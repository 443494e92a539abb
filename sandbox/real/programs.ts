import { existsSync } from "node:fs";
import { mkdir, mkdtemp, readdir, rename, rm, symlink } from "node:fs/promises";
import path from "node:path";
import { execa } from "execa";
import which from "which";
import { SluiceError } from "@/lib/api/errors";
import { CACHE } from "../tools";

const PACKAGES = [
  ...["containerd", "runc", "containernetworking-plugins", "busybox-static"],
  ...["iproute2", "iptables", "conntrack"],
];
const PREFIX = `${CACHE}-nodes`;

/** A node's programs, and the environment in which they find each other. */
export interface Programs {
  busybox: string;
  env: Record<string, string>;
}

/** Throws, and says why, unless this process may make the namespaces that nodes run in. */
export async function assertCanRunNodes(): Promise<void> {
  const refuse = (why: string): never => {
    throw new SluiceError("forbidden", `Real nodes cannot run here: ${why}.`);
  };
  if (process.platform !== "linux") refuse("they need Linux");
  if (process.getuid?.() !== 0) refuse("they need root, to make network, mount and process namespaces");
  const { failed, stderr, shortMessage } = await execa(
    "unshare",
    ["--net", "--mount", "--pid", "--fork", "--mount-proc", "true"],
    { reject: false },
  );
  if (failed) refuse(`this machine does not let root make namespaces (${stderr || shortMessage})`);
}

export async function findPrograms(): Promise<Programs> {
  if (!existsSync(PREFIX)) await unpack();
  const within = (...folders: string[]): string[] => folders.map((folder) => path.join(PREFIX, folder));
  const architectures = (await readdir(path.join(PREFIX, "usr/lib"))).filter((name) => name.includes("-linux-"));
  const libraries = architectures.flatMap((name) => within(`usr/lib/${name}`, `lib/${name}`));
  const own = within("bin", "usr/bin", "usr/sbin");
  return {
    busybox: which.sync("busybox", { path: own.join(":") }),
    env: {
      PATH: [path.join(import.meta.dirname, "machine"), ...own, "/usr/sbin:/usr/bin:/sbin:/bin"].join(":"),
      LD_LIBRARY_PATH: libraries.join(":"),
      XTABLES_LIBDIR: libraries.map((folder) => `${folder}/xtables`).join(":"),
      PROGRAMS: PREFIX,
    },
  };
}

/** Installing the packages would start containerd on this machine. Even apt's lists are kept apart from its own. */
async function unpack(): Promise<void> {
  if (!which.sync("apt-get", { nothrow: true }))
    throw new SluiceError("not-found", "Real nodes take their programs from Debian or Ubuntu, and apt-get is absent.");
  console.error(`Unpacking ${PACKAGES.join(", ")} into ${PREFIX}`);
  await mkdir(path.dirname(PREFIX), { recursive: true });
  const cwd = await mkdtemp(`${PREFIX}-`);
  const root = path.join(cwd, "root");
  const apt = async (...args: string[]): Promise<string> => {
    const apart = ["-o", `Dir::State::lists=${cwd}/lists`, "-o", `Dir::Cache=${cwd}`];
    const { failed, stdout, stderr } = await execa("apt-get", [...apart, ...args], { cwd, reject: false });
    if (failed) throw new SluiceError("unreachable", `apt-get could not fetch the programs of a node: ${stderr}`);
    return stdout;
  };
  try {
    await mkdir(path.join(cwd, "lists/partial"), { recursive: true });
    await apt("update");
    const plan = await apt("install", "--simulate", "--no-install-recommends", ...PACKAGES);
    await apt("download", ...new Set([...PACKAGES, ...(plan.match(/(?<=^Inst )\S+/gm) ?? [])]));
    for (const file of (await readdir(cwd)).filter((name) => name.endsWith(".deb")))
      await execa("dpkg-deb", ["--extract", file, root], { cwd });
    for (const name of ["iptables", "iptables-save", "iptables-restore"])
      await symlink("xtables-nft-multi", path.join(root, "usr/sbin", name));
    await rename(root, PREFIX).catch((error: unknown) => {
      // Another cluster has started at the same time.
      if (!existsSync(PREFIX)) throw error;
    });
  } finally {
    await rm(cwd, { recursive: true, force: true });
  }
}

import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "./run.js";

/** The build copies libraries into the package, so their licences have to go with it. */
export function writeLicences(path) {
  const { packages } = JSON.parse(readFileSync(join(root, "package-lock.json"), "utf8"));
  const sections = Object.entries(packages)
    .filter(([folder, { dev, optional }]) => folder && !dev && !optional && existsSync(join(root, folder)))
    .map(([folder, { version, license = "see below" }]) => {
      const texts = readdirSync(join(root, folder), { withFileTypes: true })
        .filter((entry) => entry.isFile() && /^(licen[sc]e|copying|notice)/i.test(entry.name))
        .map(({ name }) => readFileSync(join(root, folder, name), "utf8").trim());
      return [`${folder.split("node_modules/").at(-1)} ${version} (${license})`, ...texts].join("\n\n");
    });
  writeFileSync(join(root, path), `${sections.join(`\n\n${"-".repeat(80)}\n\n`)}\n`);
}

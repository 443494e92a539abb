import { ensureInstalled } from "./install.js";
import { ensureBuilt, PART_NAMES } from "./parts.js";

const names = process.argv.slice(2);
if (!names.every((name) => PART_NAMES.includes(name))) {
  console.error(`Usage: npm run build [-- ${PART_NAMES.join("|")}]`);
  process.exit(1);
}
// As `prepare`, this runs inside an install, and must not begin another.
if (process.env.npm_lifecycle_event !== "prepare") ensureInstalled();
await ensureBuilt(names.length ? names : PART_NAMES);

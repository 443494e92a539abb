import { ensureInstalled } from "./install.js";
import { ensureBuilt } from "./parts.js";

ensureInstalled();
await ensureBuilt();
const { register } = await import("tsx/esm/api");
register();
await import("../sandbox/main.ts");

import { ensureInstalled } from "./install.js";
import { ensureBuilt } from "./parts.js";

ensureInstalled();
await ensureBuilt();
await import("../bin/sluice.js");

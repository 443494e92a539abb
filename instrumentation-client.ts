/** Next runs this in the browser before any other module. It fits two libraries to the content security policy. */
import { z } from "zod";

// Otherwise zod probes for `eval`, which the browser reports as a violation.
z.config({ jitless: true });

// Radix's dialogs lock scrolling with a style element, and look for its nonce under this name.
Object.assign(globalThis, { __webpack_nonce__: document.querySelector<HTMLElement>("script[nonce]")?.nonce });

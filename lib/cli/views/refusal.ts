import { acceptFlags } from "@/lib/api/acceptance";
import type { Finding } from "@/lib/api/preview";
import { bold, styled, type Line } from "../terminal/text";

/** What was not accepted, and the flags that would accept it. */
export const refusalLines = (unaccepted: readonly Finding[], followsPlan: boolean): Line[] => [
  bold(followsPlan ? "New since the plan was made:" : "Not accepted:"),
  ...unaccepted.map(({ code, title }) => `  + ${title} (${code})`),
  ["To accept just that, add: ", styled("cyan", acceptFlags(unaccepted))],
  "",
];

import { getSystemErrorMap } from "node:util";

/** For encoding-sniffer: UTF-8, unless a byte-order mark says UTF-16, as in what PowerShell's `>` writes. */
export const UNICODE = { transportLayerEncodingLabel: "utf-8" };

/** Completes "The file …". */
export const fileProblem = ({ errno = 0, message }: NodeJS.ErrnoException): string =>
  `cannot be read (${getSystemErrorMap().get(errno)?.[1] ?? message})`;

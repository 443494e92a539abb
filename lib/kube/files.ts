import { getSystemErrorMap } from "node:util";

/** Completes "The file …". */
export const fileProblem = ({ errno = 0, message }: NodeJS.ErrnoException): string =>
  `cannot be read (${getSystemErrorMap().get(errno)?.[1] ?? message})`;

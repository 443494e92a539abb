import { withParams } from "./http";

export const nodePath = (name: string): string => `/nodes/${encodeURIComponent(name)}`;

export const runPath = (id: string): string => `/drains/${encodeURIComponent(id)}`;

export const previewPath = (
  nodes: readonly string[],
  kind: { roll?: true; lose?: true; deadlineSeconds?: number } = {},
): string => withParams("/preview", { nodes: nodes.join(","), ...kind });

import type { Preview } from "./preview";

/** In order. A roll has one batch away at a time; a drain has a single batch. */
export const batchesOf = (preview: Preview): string[][] =>
  preview.roll?.steps.map((step) => step.nodes) ?? [preview.nodes];

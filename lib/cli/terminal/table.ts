import { dim, render, type Line, type Span } from "./text";

const GAP = 2;

/** Columns as kubectl prints them. The last one is not padded, so a long note pushes nothing aside. */
export function table(head: string[], rows: Span[][]): Line[] {
  const all = head.length ? [head.map((title) => dim(title.toUpperCase())), ...rows] : rows;
  const measured = all.map((row) => row.map((cell) => ({ cell, width: render(cell).length })));
  const widths: number[] = [];
  for (const row of measured)
    row.forEach(({ width }, column) => (widths[column] = Math.max(widths[column] ?? 0, width)));
  return measured.map((row) =>
    row.flatMap(({ cell, width }, column) =>
      column === row.length - 1 ? [cell] : [cell, " ".repeat((widths[column] ?? 0) - width + GAP)],
    ),
  );
}

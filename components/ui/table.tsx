import clsx from "clsx";
import type { ReactNode } from "react";
import { VirtualList } from "./virtual-list";

export interface Column<Row> {
  name: string;
  /** In place of the name. */
  header?: ReactNode;
  sorted?: "ascending" | "descending";
  /** Its width, and the screens that show it. */
  className: string;
  /** On a phone it takes a line of its own, below the other cells. */
  wraps?: boolean;
  cell: (row: Row, index: number) => ReactNode;
}

interface Props<Row> {
  label: string;
  columns: Column<Row>[];
  rows: readonly Row[];
  keyOf: (row: Row) => string;
  rowHeight?: number;
  rowClassName?: (row: Row) => string | false;
}

const ROW = "flex items-center gap-x-4 px-4 max-md:flex-wrap max-md:gap-x-3 max-md:px-3";

export function Table<Row>({ label, columns, rows, keyOf, rowHeight = 40, rowClassName }: Props<Row>): ReactNode {
  return (
    <div role="table" aria-label={label} aria-rowcount={rows.length + 1} className="card overflow-clip">
      <div role="row" aria-rowindex={1} className={clsx(ROW, "text-muted relative h-9 text-xs font-medium")}>
        {columns.map(({ name, header = name, sorted, className, wraps }) => (
          <div
            key={name}
            role="columnheader"
            aria-sort={sorted}
            className={clsx("min-w-0 shrink-0 whitespace-nowrap", className, wraps && "max-md:sr-only")}
          >
            {wraps ? (
              <>
                {/* A header that is out of sight must not hold a control for Tab to land on. */}
                <div className="contents max-md:hidden">{header}</div>
                <span className="md:hidden">{name}</span>
              </>
            ) : (
              header
            )}
          </div>
        ))}
      </div>
      <VirtualList role="rowgroup" items={rows} keyOf={keyOf} height={rowHeight} itemClassName="border-t">
        {(row, index) => (
          <div
            role="row"
            aria-rowindex={index + 2}
            className={clsx(ROW, "relative gap-y-1 py-1.5 max-md:py-2.5", rowClassName?.(row))}
            style={{ minHeight: rowHeight - 1 }}
          >
            {columns.map(({ name, cell, className, wraps }) => (
              <div
                key={name}
                role="cell"
                className={clsx(
                  "min-w-0 shrink-0",
                  className,
                  wraps && "max-md:order-1 max-md:basis-full max-md:empty:hidden",
                )}
              >
                {cell(row, index)}
              </div>
            ))}
          </div>
        )}
      </VirtualList>
    </div>
  );
}

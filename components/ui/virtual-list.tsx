import { useWindowVirtualizer } from "@tanstack/react-virtual";
import clsx from "clsx";
import { memo, type ReactNode } from "react";
import { useBox } from "./use-box";

/** Up to this many are all drawn, so that the browser's find and a screen reader see them. */
const SHORT_LIST = 60;
const OVERSCAN_PIXELS = 320;

interface Props<Item> {
  items: readonly Item[];
  keyOf: (item: Item) => string;
  /** A first guess: each item is measured once drawn. */
  height: number;
  role?: "rowgroup";
  itemClassName?: string;
  children: (item: Item, index: number) => ReactNode;
}

function Draw<Item>({ item, index, draw }: { item: Item; index: number; draw: Props<Item>["children"] }): ReactNode {
  return draw(item, index);
}

/** Scrolling then renders only the items that come into view. */
const Content = memo(Draw) as typeof Draw;

/** A list that scrolls with the page and draws only what is near the screen. */
export function VirtualList<Item>({ items, keyOf, height, role, itemClassName, children }: Props<Item>): ReactNode {
  const [ref, { top }] = useBox();
  const virtualizer = useWindowVirtualizer({
    count: items.length,
    estimateSize: () => height,
    overscan: items.length <= SHORT_LIST ? SHORT_LIST : Math.ceil(OVERSCAN_PIXELS / height),
    scrollMargin: top,
    useFlushSync: false,
  });
  const drawn = virtualizer.getVirtualItems();
  const paddingTop = (drawn[0]?.start ?? top) - top;
  const paddingBottom = virtualizer.getTotalSize() - ((drawn.at(-1)?.end ?? top) - top);
  return (
    <div ref={ref} role={role} className="[overflow-anchor:none]" style={{ paddingTop, paddingBottom }}>
      {drawn.map(({ index }) => {
        const item = items[index] as Item;
        return (
          <div
            key={keyOf(item)}
            ref={virtualizer.measureElement}
            data-index={index}
            className={clsx("contain-content", itemClassName)}
          >
            <Content item={item} index={index} draw={children} />
          </div>
        );
      })}
    </div>
  );
}

import { type RefCallback, useCallback, useState } from "react";

interface Box {
  /** From the top of the document. */
  top: number;
  width: number;
}

/** Follows an element's place and width as the page around it changes. */
export function useBox(): [RefCallback<HTMLElement>, Box] {
  const [top, setTop] = useState(0);
  const [width, setWidth] = useState(0);
  const ref = useCallback((element: HTMLElement) => {
    const measure = (): void => {
      setTop(Math.round(element.getBoundingClientRect().top + window.scrollY));
      setWidth(element.clientWidth);
    };
    const observer = new ResizeObserver(measure);
    observer.observe(document.body);
    measure();
    return () => observer.disconnect();
  }, []);
  return [ref, { top, width }];
}

/** The change that a dialog made reaches the page within this time. */
const WATCH_MS = 10_000;

/**
 * Returns the way to put the focus back on a button. Where the button goes, now or once its change shows, the
 * nearest control that remains gets the focus.
 */
export function focusReturn(button: HTMLElement): () => void {
  const ancestors: HTMLElement[] = [];
  for (let element = button.parentElement; element?.closest("main"); element = element.parentElement)
    ancestors.push(element);
  const restore = (): void => {
    if (document.activeElement !== document.body) return;
    const controls = ancestors.flatMap((each) => each.querySelector<HTMLElement>("button, a[href]") ?? []);
    [button, ...controls].find((control) => control.isConnected)?.focus({ preventScroll: true });
  };
  return () => {
    const observer = new MutationObserver(() => button.isConnected || restore());
    observer.observe(document.body, { childList: true, subtree: true });
    const over = AbortSignal.timeout(WATCH_MS);
    over.addEventListener("abort", () => observer.disconnect());
    for (const input of ["pointerdown", "keydown"])
      document.addEventListener(input, () => observer.disconnect(), { signal: over, once: true });
    restore();
  };
}

/** How long a list may take to lose the row that a dialog deleted. */
const WATCH_MS = 5000;

/** Where the focus is, then each element around that. A menu stands for its button. */
export function focusTrail(): HTMLElement[] {
  const focused = document.activeElement;
  const menuButton = focused?.closest('[role=menu]')?.getAttribute('aria-labelledby');
  const trail: HTMLElement[] = [];
  let element = menuButton ? document.getElementById(menuButton) : focused;
  while (element instanceof HTMLElement && element.closest('main, aside, [role=dialog]')) {
    trail.push(element);
    element = element.parentElement;
  }
  return trail;
}

/** Gives a lost focus to the first of the trail that is left, and again if that goes soon after. */
export function returnFocus(trail: readonly HTMLElement[]): void {
  const isLost = (): boolean => document.activeElement === document.body;
  const refocus = (): void => {
    for (const element of trail) {
      if (!isLost()) return;
      if (element.tabIndex < 0) element.tabIndex = -1;
      element.focus({ preventScroll: true });
    }
  };
  refocus();

  const observer = new MutationObserver(refocus);
  observer.observe(document.body, { childList: true, subtree: true });
  const stop = (): void => observer.disconnect();
  addEventListener('pointerdown', stop, { once: true });
  setTimeout(stop, WATCH_MS);
}

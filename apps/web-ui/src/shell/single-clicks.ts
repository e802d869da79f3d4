/** What does something when it is clicked. `data-repeats` marks what is meant to be clicked in quick succession. */
const ACTS = [
  '.mantine-Button-root',
  '.mantine-ActionIcon-root:not([data-repeats])',
  'button.row-lead',
  '[role=menuitem]',
].join();

/**
 * Makes a double click on a button, or Enter held down, act once. The second click is dropped wherever it
 * lands, since the first may have put another button, or a dialog's backdrop, under the pointer.
 */
export function actOncePerGesture(): void {
  let hasActed = false;
  const drop = (event: Event): void => {
    event.preventDefault();
    event.stopPropagation();
  };
  const onMouse = (event: MouseEvent): void => {
    if (event.detail > 1 && hasActed) drop(event);
    else if (event.detail === 1 && event.type !== 'dblclick')
      hasActed = event.target instanceof Element && event.target.closest(ACTS) !== null;
  };
  for (const type of ['mousedown', 'click', 'dblclick'] as const)
    addEventListener(type, onMouse, { capture: true });

  addEventListener(
    'keydown',
    (event) => {
      const { key, repeat, target } = event;
      const acts = target instanceof Element && target.matches(`input, ${ACTS}`);
      if (key === 'Enter' && repeat && acts) drop(event);
    },
    { capture: true },
  );
}

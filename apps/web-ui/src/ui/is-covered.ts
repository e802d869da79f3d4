/** Whether a dialog or a menu lies over the editor, whose shortcuts listen on the whole document. */
export function isCovered(): boolean {
  return document.querySelector('[aria-modal="true"], [role="menu"]') !== null;
}

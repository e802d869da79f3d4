import purify from 'dompurify';
import { withoutRequests } from './css.js';
import { unshield } from './shield.js';

const HELD_IMAGE = /^(data:image\/|blob:)/i;
const LINK = /^(https?:\/\/|mailto:|tel:|\/(?![/\\]))/i;
const ADDRESSES = new Set(['src', 'href', 'xlink:href']);

const OPTIONS = {
  RETURN_DOM_FRAGMENT: true,
  // Keeps a leading <style>.
  FORCE_BODY: true,
  ADD_TAGS: ['link-act', 'mat-icon', 'mat-progress-bar'],
  // Whatever loads something, asks for input, or rises above the tile.
  FORBID_TAGS:
    'form input textarea select audio video source track dialog template area math'.split(' '),
  FORBID_ATTR:
    'srcset poster background autofocus popover popovertarget command commandfor download'.split(
      ' ',
    ),
  // The hook has checked each address by then.
  ALLOWED_URI_REGEXP: /^/,
} satisfies Parameters<typeof purify.sanitize>[1];

// A device's text is checked as what it will be in the end.
purify.addHook('uponSanitizeAttribute', (element, attribute) => {
  const value = unshield(attribute.attrValue).trim();
  if (!ADDRESSES.has(attribute.attrName)) attribute.attrValue = withoutRequests(value);
  else if ((element.localName === 'a' ? LINK : HELD_IMAGE).test(value)) attribute.attrValue = value;
  else if (!value.startsWith('#') || attribute.attrName === 'src') attribute.keepAttr = false;
});

/** An owner's HTML, without anything that runs or loads. Its `<style>`s come apart, as one text. */
export function sanitize(html: string): { content: DocumentFragment; css: string } {
  const content = purify.sanitize(html, OPTIONS) ?? new DocumentFragment();
  const styles = [...content.querySelectorAll('style')];
  for (const style of styles) style.remove();
  const texts = document.createTreeWalker(content, NodeFilter.SHOW_TEXT);
  while (texts.nextNode())
    texts.currentNode.nodeValue = unshield(texts.currentNode.nodeValue ?? '');
  for (const link of content.querySelectorAll('a[href]')) {
    link.setAttribute('target', '_blank');
    link.setAttribute('rel', 'noopener noreferrer');
  }
  replaceThingsBoardElements(content);
  return { content, css: styles.map(({ textContent }) => textContent).join('\n') };
}

function replaceThingsBoardElements(content: DocumentFragment): void {
  for (const link of content.querySelectorAll('link-act')) {
    const button = document.createElement('button');
    button.dataset.action = link.getAttribute('name') ?? '';
    button.append(...link.childNodes);
    link.replaceWith(button);
  }
  for (const bar of content.querySelectorAll('mat-progress-bar')) {
    const progress = document.createElement('progress');
    progress.value = (Number(bar.getAttribute('value')) || 0) / 100;
    bar.replaceWith(progress);
  }
  // Without its font, such an icon would show as its name.
  for (const icon of content.querySelectorAll('mat-icon, .material-icons'))
    if (icon.childElementCount === 0) icon.remove();
}

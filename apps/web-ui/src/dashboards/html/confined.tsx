import { useQueries } from '@tanstack/react-query';
import markdownIt from 'markdown-it';
import { type MouseEvent, type ReactNode, useLayoutEffect, useRef } from 'react';
import { imageUrl } from '../../images/image-url.js';
import { useScheme } from '../../ui/scheme.js';
import baseCss from './confined.css?inline';
import { withoutRequests } from './css.js';
import { keepLegible } from './keep-legible.js';
import { sanitize } from './sanitize.js';
import { unshield } from './shield.js';
import { shrinkToFit } from './shrink-to-fit.js';

/** In quotes, a file's name may hold spaces. */
const IMAGE_LINK =
  /(?<=["'])(?:tb-image;)?\/api\/images\/[^"'<>\n]+|(?:tb-image;)?\/api\/images\/(?:[^\s"'()<>]|\(\d+\))+/g;
const MAX_IMAGES = 100;
const MAX_LENGTH = 5_000_000;

const markdown = markdownIt({ html: true });
const baseSheet = sheetOf(baseCss);

export interface ConfinedProps {
  text: string;
  markup?: 'markdown' | 'html' | undefined;
  css?: string | undefined;
  /** It is drawn smaller if that makes it fit its height. */
  shrinks?: boolean;
  /** Gets the `id`s and `data-action`s around a click, and says whether it has acted on one. */
  onElement?: ((names: string[]) => boolean) | undefined;
}

function sheetOf(css: string): CSSStyleSheet {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(css);
  return sheet;
}

/**
 * An owner's HTML and CSS. The shadow root keeps its rules from the page, and the outer element, which
 * those rules cannot reach, keeps its boxes inside.
 */
export default function Confined({
  text,
  markup = 'html',
  css = '',
  shrinks,
  onElement,
}: ConfinedProps): ReactNode {
  const host = useRef<HTMLDivElement>(null);
  const scheme = useScheme();
  if (text.length + css.length > MAX_LENGTH) throw new Error('Its text is too long.');
  const links = [...new Set(`${text} ${css}`.match(IMAGE_LINK))].slice(0, MAX_IMAGES);
  const urls = useQueries({
    queries: links.map((link) => ({
      queryKey: ['image in HTML', link],
      queryFn: async () => (await imageUrl(link)) ?? '',
      staleTime: 60_000,
    })),
  });
  const withImages = (source: string): string =>
    source.replace(IMAGE_LINK, (link) => urls[links.indexOf(link)]?.data ?? '');
  const html = withImages(markup === 'markdown' ? markdown.render(text) : text);
  const rules = withImages(css);

  useLayoutEffect(() => {
    if (!host.current) return;
    const root = host.current.shadowRoot ?? host.current.attachShadow({ mode: 'open' });
    const { content, css: inner } = sanitize(html);
    const own = `${rules}\n${inner}`.trim();
    root.adoptedStyleSheets = own
      ? [baseSheet, sheetOf(withoutRequests(unshield(own)))]
      : [baseSheet];
    root.replaceChildren(content);
    if (/color|background|border|svg/i.test(html + own)) keepLegible(root, scheme);
  }, [html, rules, scheme]);
  useLayoutEffect(() => {
    const element = host.current;
    if (!shrinks || !element?.parentElement) return;
    const observer = new ResizeObserver(() => shrinkToFit(element));
    observer.observe(element.parentElement, { box: 'border-box' });
    return () => observer.disconnect();
  }, [shrinks, html, rules]);

  const onClick = (event: MouseEvent): void => {
    const path = event.nativeEvent.composedPath();
    const names = path
      .slice(0, path.indexOf(event.currentTarget))
      .flatMap((part) =>
        part instanceof Element ? [part.getAttribute('data-action'), part.id] : [],
      )
      .filter((name) => name !== null && name !== '');
    const isLink = path.some((part) => part instanceof HTMLAnchorElement && part.href !== '');
    if (onElement?.(names as string[]) || isLink) event.stopPropagation();
  };
  return (
    <div className="confined" onClick={onClick}>
      <div ref={host} data-markup={markup} />
    </div>
  );
}

import { legible, type Scheme, schemeOn } from '../../ui/colors.js';

const MAX_RECOLORED = 2000;
/** Outlines a black icon, and hardly shows around a picture. */
const HALO = 'drop-shadow(0 0 0.6px white) drop-shadow(0 0 0.6px white)';

type Changes = Record<string, string | undefined | false>;

/** An owner saw their HTML on one background. Here, black text may stand on a dark tile, or ours on a white box. */
export function keepLegible(root: ShadowRoot, ofTile: Scheme): void {
  const schemes = new Map<Element | null, Scheme | undefined>([[null, ofTile]]);
  // All is read before anything is written, so that styles are worked out once.
  const all = [...root.querySelectorAll<HTMLElement>('*')]
    .slice(0, MAX_RECOLORED)
    .map((element) => {
      const style = getComputedStyle(element);
      const under = schemes.get(element.parentElement);
      // Nothing is known of a picture's colours.
      const scheme =
        style.backgroundImage === 'none'
          ? (schemeOn(style.backgroundColor, under ?? ofTile) ?? under)
          : undefined;
      schemes.set(element, scheme);
      return {
        element,
        changes: scheme ? changesFor(element, style, scheme) : { color: style.color },
      };
    });
  for (const { element, changes } of all)
    for (const [name, value] of Object.entries(changes))
      if (value) element.style.setProperty(name, value);
}

function isBlackIcon(url: string): boolean {
  const paints = url.startsWith('data:image/svg') ? url.match(/(fill|stroke)=["'][^"']+/g) : null;
  return paints?.every((paint) => /["'](none|black|#000|#000000)$/.test(paint)) ?? false;
}

function changesFor(element: Element, style: CSSStyleDeclaration, scheme: Scheme): Changes {
  const color = legible(style.color, scheme, 'text');
  if (scheme === 'light') return { color };
  const isPaleGrey = /^rgb\((2\d\d), \1, \1\)$/.test(style.borderTopColor);
  return {
    color,
    fill:
      element instanceof SVGGeometryElement &&
      style.fill.startsWith('rgb') &&
      legible(style.fill, scheme),
    filter:
      element instanceof HTMLImageElement &&
      style.filter === 'none' &&
      (isBlackIcon(element.src) ? 'invert(0.9)' : HALO),
    'border-color': isPaleGrey && 'var(--line)',
  };
}

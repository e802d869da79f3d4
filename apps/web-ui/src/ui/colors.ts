export type Scheme = 'light' | 'dark';
type Rgba = readonly [red: number, green: number, blue: number, alpha: number];

// Told apart with the common kinds of colour blindness, on both themes.
const PALETTE = [
  '#14a08b',
  '#e8890c',
  '#4c7ff0',
  '#d6569b',
  '#8f6be8',
  '#86a317',
  '#25a9d4',
  '#d9534a',
];

const MAX_REMEMBERED = 2000;
const parsed = new Map<string, Rgba | undefined>();
let pixel: OffscreenCanvasRenderingContext2D | null | undefined;

export function paletteColor(index: number): string {
  return PALETTE[index % PALETTE.length] ?? '';
}

/** Undefined for what is no colour. The browser reads it, so every spelling of CSS works. */
function rgbaOf(color: unknown): Rgba | undefined {
  if (typeof color !== 'string') return undefined;
  if (parsed.has(color)) return parsed.get(color);
  if (parsed.size > MAX_REMEMBERED) parsed.clear();
  pixel ??= new OffscreenCanvas(1, 1).getContext('2d', { willReadFrequently: true });
  let rgba: Rgba | undefined;
  if (pixel && CSS.supports('color', color)) {
    pixel.clearRect(0, 0, 1, 1);
    pixel.fillStyle = 'transparent';
    pixel.fillStyle = color;
    pixel.fillRect(0, 0, 1, 1);
    const [red = 0, green = 0, blue = 0, alpha = 0] = pixel.getImageData(0, 0, 1, 1).data;
    if (alpha > 0) rgba = [red, green, blue, alpha / 255];
  }
  parsed.set(color, rgba);
  return rgba;
}

function textOf([red, green, blue, alpha]: Rgba): string {
  return `rgba(${[red, green, blue].map(Math.round).join()},${alpha.toFixed(3)})`;
}

/** From 0 to 1, roughly as the eye sees it. */
function lightnessOf([red, green, blue]: Rgba): number {
  return (0.299 * red + 0.587 * green + 0.114 * blue) / 255;
}

/** A user's text as a colour, which can then be nothing else, such as a URL. */
export function cssColor(color: unknown, opacity = 1): string | undefined {
  const rgba = rgbaOf(color);
  return rgba && textOf([rgba[0], rgba[1], rgba[2], rgba[3] * opacity]);
}

/** The scheme of what stands on a background, through which `under` may show. Undefined without one. */
export function schemeOn(background: unknown, under: Scheme): Scheme | undefined {
  const rgba = rgbaOf(background);
  if (!rgba) return undefined;
  const lightness = rgba[3] * lightnessOf(rgba) + (1 - rgba[3]) * (under === 'dark' ? 0.11 : 1);
  return lightness < 0.56 ? 'dark' : 'light';
}

/**
 * The colour, made lighter or darker only as far as it takes to see it. Text needs more than a shape.
 * Owners choose colours on one theme, and viewers may use the other.
 */
export function legible(
  color: unknown,
  scheme: Scheme,
  use: 'text' | 'shape' = 'shape',
): string | undefined {
  const rgba = rgbaOf(color);
  if (!rgba) return undefined;
  const pole = scheme === 'dark' ? 255 : 0;
  const contrast = scheme === 'dark' ? lightnessOf(rgba) : 1 - lightnessOf(rgba);
  const least = { text: { dark: 0.5, light: 0.38 }, shape: { dark: 0.32, light: 0.18 } }[use][
    scheme
  ];
  if (contrast >= least) return textOf(rgba);
  // Black on white becomes white on black, and not grey.
  const share = (Math.max(least, 0.9 - 4 * contrast) - contrast) / (1 - contrast);
  const mixed = (channel: number): number => channel + (pole - channel) * share;
  return textOf([mixed(rgba[0]), mixed(rgba[1]), mixed(rgba[2]), rgba[3]]);
}

// Which colours mean something. The rest are left out, so that a tile follows the theme.
import { type Members, membersOf } from '../json.js';
import type { Widget } from '../widget.js';
import type { Context } from './context.js';
import type { Report } from './report.js';
import { bodyOf } from './functions.js';
import { at, ifAny, list, number, objects, text } from './read.js';

export type Coloring = Pick<Widget<'value'>, 'color' | 'colorRanges' | 'colorFunction'>;
type ColorRanges = Coloring['colorRanges'];
type Channels = [red: number, green: number, blue: number, alpha: number];

/** What the stock cards, gauges, controls and markers come with. */
const STOCK_LOOK = new Set(
  `#ff5722 #babab2 #2196f3 #e65100 #e64a19 #388e3c #ef6c00 #f57c00 #7cb342
   #5469ff #3f52dd #305680 #7a8bff #fe7569 #307fe5 #1976d3`.split(/\s+/),
);

function channelsOf(color: string): Channels | undefined {
  const plain = color.trim().toLowerCase();
  if (plain === 'transparent') return [0, 0, 0, 0];
  if (plain === 'black') return [0, 0, 0, 1];
  if (plain === 'white') return [255, 255, 255, 1];
  if (/^#[\da-f]{3,8}$/.test(plain)) {
    const digits = plain.length <= 5 ? plain.slice(1).replace(/./g, '$&$&') : plain.slice(1);
    const [red = 0, green = 0, blue = 0, alpha = 255] = (digits.match(/../g) ?? []).map((pair) =>
      parseInt(pair, 16),
    );
    return [red, green, blue, alpha / 255];
  }
  if (!plain.startsWith('rgb')) return undefined;
  const [red = 0, green = 0, blue = 0, alpha = 1] = (plain.match(/[\d.]+/g) ?? []).map(Number);
  return [red, green, blue, alpha];
}

/** Any colour but the transparent, near-white and near-black ones. */
export function hue(json: unknown): string | undefined {
  const color = text(json);
  const channels = color && channelsOf(color);
  if (!channels) return color;
  const [red, green, blue, alpha] = channels;
  const [least, most] = [Math.min(red, green, blue), Math.max(red, green, blue)];
  const isPlain = most - least <= 16 && (most <= 90 || least >= 220);
  return alpha < 0.05 || isPlain ? undefined : color;
}

/** A hue that the owner has picked. */
export function chosen(json: unknown): string | undefined {
  const color = hue(json);
  return color && !STOCK_LOOK.has(color.toLowerCase()) ? color : undefined;
}

export function tileColors({
  config,
  settings,
}: Context): Pick<Widget, 'background' | 'textColor'> {
  const own = at(settings, 'background');
  const background =
    (own.type === 'color' ? chosen(own.color) : undefined) ?? chosen(config.backgroundColor);
  // Black or white text suits a background only if the theme's does not shine through.
  const isOpaque = background !== undefined && (channelsOf(background)?.[3] ?? 1) >= 0.5;
  const read = isOpaque ? text : hue;
  const ofValue = at(settings, 'valueColor');
  const valueColor = isOpaque && ofValue.type === 'constant' ? text(ofValue.color) : undefined;
  return { background, textColor: valueColor ?? read(config.color) };
}

/** A number, or an object that holds one unless it names a key to take it from. */
export function constantOf(json: unknown): number | undefined {
  const { type, valueSource, value } = membersOf(json);
  const origin = type ?? valueSource;
  if (origin === undefined) return number(json);
  return origin === 'constant' || origin === 'predefinedValue' ? number(value) : undefined;
}

export function rangesOf(json: unknown, omit: Report): ColorRanges {
  const ranges = objects(json).flatMap((range) => {
    const color = hue(range.color);
    if (followsKey(range.from) || followsKey(range.to)) {
      omit('A colour range whose ends follow a key is left out.');
      return [];
    }
    const [from, to] = [constantOf(range.from), constantOf(range.to)];
    // In ThingsBoard, a range with equal ends holds that one value.
    const end = from !== undefined && from === to ? justAbove(from) : to;
    return color ? [{ from, to: end, color }] : [];
  });
  return ifAny(ranges);
}

function followsKey(end: unknown): boolean {
  const { type, valueSource } = membersOf(end);
  return type === 'latestKey' || type === 'entity' || valueSource === 'entityAttribute';
}

function justAbove(value: number): number | undefined {
  return number(value + Math.max(1, Math.abs(value)) * 1e-9);
}

/** A gradient becomes a band of equal width for each of its colours. */
export function bandsOf(colors: unknown, min: number, max: number): ColorRanges {
  const hues = list(colors).flatMap((each) => hue(each) ?? []);
  const edge = (index: number): number | undefined =>
    index > 0 && index < hues.length
      ? number(min + ((max - min) * index) / hues.length)
      : undefined;
  return ifAny(hues.map((color, index) => ({ from: edge(index), to: edge(index + 1), color })));
}

/** Of a colour setting, which is a constant, ranges, a gradient or a function. */
export function coloringOf(json: unknown, omit: Report): Coloring {
  const setting = membersOf(json);
  const color = chosen(text(json) ?? setting.color);
  switch (setting.type) {
    case 'range': {
      const { advancedMode, rangeAdvanced, range = setting.rangeList } = at(setting, 'rangeList');
      return { color, colorRanges: rangesOf(advancedMode === true ? rangeAdvanced : range, omit) };
    }
    case 'gradient':
      return { color, colorRanges: gradientOf(at(setting, 'gradient'), omit) };
    case 'function':
      return { color, colorFunction: bodyOf(setting.colorFunction, omit) };
    default:
      return { color };
  }
}

function gradientOf(gradient: Members, omit: Report): ColorRanges {
  if (gradient.advancedMode !== true)
    return bandsOf(
      gradient.gradient,
      number(gradient.minValue) ?? 0,
      number(gradient.maxValue) ?? 100,
    );
  const stops = objects(gradient.gradientAdvanced);
  const ranges = stops.map(({ source, color }, index) => ({
    from: index > 0 ? source : undefined,
    to: stops[index + 1]?.source,
    color,
  }));
  return rangesOf(ranges, omit);
}

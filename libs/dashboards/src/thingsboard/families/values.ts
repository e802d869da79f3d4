// Cards that show a value.
import { coloringOf } from '../colors.js';
import type { Context, Draft } from '../context.js';
import { at, ifTrue, objects } from '../read.js';
import { dataSources, joined, keyOf, sourceOf } from '../sources.js';
import { labelsOf } from '../titles.js';
import { words } from '../words.js';

export function valueCard(context: Context): Draft {
  const { settings, omit } = context;
  const sources = dataSources(context);
  const label = settings.showLabel === false ? undefined : words(settings.label);
  return {
    type: 'value',
    ...sources,
    ...coloringOf(settings.valueColor, omit),
    caption: label ?? labelsOf(sources),
  };
}

export function chartCard(context: Context): Draft {
  const { config, settings, omit } = context;
  const [stored = {}] = objects(config.datasources);
  const source = sourceOf(stored, context);
  // The figures around the chart are keys of their own, each with a position.
  const figures = objects(stored.latestDataKeys);
  const main = figures.find((key) => (at(key, 'settings').position ?? 'center') === 'center');
  if (source && figures.some((key) => key !== main))
    omit('The smaller figures beside the value are left out.');
  const figure = main && keyOf(main, omit);
  const keys = source?.keys.slice(0, 1).map((key) => ({
    ...key,
    unit: figure?.unit ?? key.unit,
    decimals: figure?.decimals ?? key.decimals,
    aggregation: figure?.aggregation,
    transform: figure?.transform ?? key.transform,
  }));
  return {
    type: 'value',
    ...joined([source && keys && { ...source, keys }]),
    ...coloringOf(settings.valueColor ?? at(main, 'settings').color, omit),
    trend: ifTrue(settings.showChart !== false),
  };
}

export function valueList(context: Context): Draft {
  // The keys of a GPIO panel are labelled with their pins' numbers.
  const pins = new Map(objects(context.settings.gpioList).map(({ pin, label }) => [pin, label]));
  return {
    type: 'value-list',
    ...dataSources(context, (key) => ({
      ...key,
      label: words(pins.get(Number(key.label ?? key.name))) ?? key.label,
    })),
  };
}

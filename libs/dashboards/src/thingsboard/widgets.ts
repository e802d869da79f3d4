// What the widgets of all families have.
import type { Members } from '../json.js';
import type { TimeWindow } from '../time-window.js';
import type { Widget } from '../widget.js';
import { actionsOf } from './actions.js';
import type { Aliases } from './aliases.js';
import { tileColors } from './colors.js';
import type { Context, Draft } from './context.js';
import type { Report } from './report.js';
import { isStockImage } from './images.js';
import { at, ifAny, text } from './read.js';
import { decimalsOf, unitOf } from './sources.js';
import { timeWindowOf } from './time-windows.js';
import { titleOf } from './titles.js';
import { familyOf, typeNameOf } from './widget-types.js';

type Unplaced<Each = Widget> = Each extends unknown ? Omit<Each, 'id' | 'place'> : never;

export function widgetOf(
  stored: Members,
  aliases: Aliases,
  omitAt: (where: string) => Report,
): Unplaced {
  const config = at(stored, 'config');
  const settings = at(config, 'settings');
  // They wait for the title, which is known last.
  const omissions = new Set<string>();
  const omit: Report = (what) => omissions.add(what);
  const context = { typeName: typeNameOf(stored), config, settings, aliases, omit };

  const draft = familyOf(context.typeName)(context);
  const { caption, ...own } = draft;
  const widget = {
    ...tileColors(context),
    ...own,
    ...titleOf(context, draft),
    ...(config.useDashboardTimewindow === false && ownTimeWindow(context, draft)),
    keys: own.keys ?? [],
    unit: own.unit ?? unitOf(config.units, omit),
    decimals: own.decimals ?? decimalsOf(config.decimals),
    actions: ifAny([...(own.actions ?? []), ...actionsOf(config.actions, omit)]),
  };
  if (text(config.widgetCss)) omit('The widget’s own CSS is left out.');
  const background = at(settings, 'background');
  const image = text(background.imageUrl) ?? text(background.imageBase64);
  if (background.type === 'image' && image && !isStockImage(image))
    omit('The background image is left out.');

  aliases.nameNewDevices(widget.title);
  omissions.forEach(omitAt(widget.title));
  return widget;
}

/** ThingsBoard stores a time window with widgets that have no use for one, too. */
function ownTimeWindow({ config, omit }: Context, draft: Draft): TimeWindow | false {
  const isUsed =
    ['line', 'bar', 'series-table', 'alarms'].includes(draft.type) ||
    (draft.type === 'value' && draft.trend === true) ||
    (draft.type === 'map' && draft.routes === true) ||
    [draft, ...(draft.moreSources ?? [])].some(({ keys }) => keys?.some((key) => key.aggregation));
  return isUsed && timeWindowOf(config.timewindow, omit);
}

// From a ThingsBoard dashboard's `configuration` to our model. Any JSON is taken.
import type { Omission, Translation } from '../dashboard.js';
import type { Members } from '../json.js';
import { MAX_ROWS, MAX_WIDGETS, type Widget } from '../widget.js';
import { Aliases } from './aliases.js';
import type { Report } from './report.js';
import { filtersOf } from './filters.js';
import { at, entries, text } from './read.js';
import { statesOf } from './states.js';
import { timeWindowOf } from './time-windows.js';
import { widgetOf } from './widgets.js';

export function isThingsBoard(configuration: Members): boolean {
  return ['widgets', 'states', 'entityAliases'].some((member) => member in configuration);
}

export function translate(configuration: Members): Translation {
  const omissions = new Map<string, Omission>();
  const omitAt =
    (where: string): Report =>
    (what) =>
      omissions.set(`${where}\n${what}`, { where, what });
  const omit = omitAt('');

  const timeWindow = timeWindowOf(configuration.timewindow, omit);
  if (text(at(configuration, 'settings').dashboardCss))
    omit('The dashboard’s own CSS is left out.');
  const aliases = new Aliases(configuration.entityAliases, omitAt);
  const filters = filtersOf(configuration.filters);
  const stored = storedWidgets(configuration.widgets);
  const pages = statesOf(configuration, stored, omitAt);

  const translated = new Map<string, ReturnType<typeof widgetOf>>();
  const widgets = new Map<string, Widget>();
  for (const { state, spots } of pages)
    for (const { widgetId, place, phone } of spots) {
      if (place.y > MAX_ROWS || widgets.size === MAX_WIDGETS) {
        omitAt(state.name || state.id)('Some widgets are left out, because there is no more room.');
        continue;
      }
      const widget =
        translated.get(widgetId) ?? widgetOf(stored.get(widgetId) ?? {}, aliases, omitAt);
      translated.set(widgetId, widget);
      let id = widgetId;
      while (widgets.has(id)) id += `@${state.id}`;
      widgets.set(id, { ...widget, id, state: state.id, place, phone });
    }

  return {
    dashboard: {
      ...timeWindow,
      aliases: aliases.all,
      filters,
      states: pages.map(({ state }) => state),
      widgets: [...widgets.values()],
    },
    omissions: [...omissions.values()],
  };
}

/** By id. Old versions store a list. */
function storedWidgets(json: unknown): Map<string, Members> {
  const isList = Array.isArray(json);
  return new Map(entries(json).map(([key, each]) => [(isList && text(each.id)) || key, each]));
}

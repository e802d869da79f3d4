// Small dashboards in ThingsBoard's format.
import { readConfiguration } from '../../configuration.js';

export const key = (name, more = {}) => ({ name, type: 'timeseries', label: name, ...more });

export const source = (...dataKeys) => ({ type: 'entity', entityAliasId: 'pumps', dataKeys });

export const stock = (type, config = {}) => ({ typeFullFqn: `system.${type}`, config });

export const layout = (places, gridSettings = {}) => ({
  gridSettings,
  widgets: Object.fromEntries(
    Object.entries(places).map(([id, [col, row, sizeX, sizeY, more]]) => [
      id,
      { col, row, sizeX, sizeY, ...more },
    ]),
  ),
});

/** As the console reads it, so that a widget that breaks its schema fails the test. */
export function open(configuration) {
  const { cause, dashboard, omissions } = readConfiguration({ widgets: {}, ...configuration });
  expect(cause).toBeUndefined();
  expect(dashboard.widgets.flatMap(({ malformed }) => malformed?.cause ?? [])).toEqual([]);
  return { ...dashboard, omissions, omitted: omissions.map(({ what }) => what) };
}

export function openWidget(type, config, rest = {}) {
  const { widgets, omitted } = open({ widgets: { a: stock(type, config) }, ...rest });
  return { ...widgets[0], omitted };
}

import { configurationOf, readConfiguration } from './configuration.js';

const place = { x: 0, y: 0, w: 3, h: 2 };
const good = { id: 'a', type: 'value', title: 'Flow', entityType: 'DEVICE', keys: ['flow'], place };
const read = (...widgets) => readConfiguration({ format: 'thornbill/1', widgets }).dashboard;

test.each([
  [null, 'Its type must'],
  ['text', 'Its type must'],
  [{ ...good, type: 'constructor' }, 'Its type must'],
  [{ ...good, title: {} }, 'title:'],
  [{ ...good, keys: 'flow' }, 'keys:'],
  [{ ...good, keys: [{ name: 'flow', decimals: -1 }] }, 'keys.0.decimals:'],
  [{ ...good, entityType: 'PLANET' }, 'entityType:'],
])('the widget %j gets a stand-in that says %s, and is saved as it was', (bad, cause) => {
  const dashboard = read(good, bad);
  expect(dashboard.widgets[1].malformed.cause).toContain(cause);
  expect(configurationOf(dashboard).widgets).toEqual([good, bad]);
});

test('what the first release stored is saved again the same, with members that we do not know', () => {
  const entity = { entityType: 'DEVICE', id: '1' };
  const widgets = [
    { ...good, type: 'line', entity, range: '24h', aggregation: 'AUTO', unit: 'l/s', mine: [1] },
    { ...good, id: 'b', type: 'gauge', entity, min: 0, max: 10, decimals: 2 },
    { ...good, id: 'c', type: 'entities', profile: 'Pumps', profileId: '2' },
    { ...good, id: 'd', type: 'alarms', severities: ['MAJOR'] },
    { ...good, id: 'e', type: 'switch', entity, method: 'setValue', twoWay: true },
  ];
  const stored = { format: 'thornbill/1', widgets, madeBy: 'a script' };
  expect(configurationOf(readConfiguration(stored).dashboard)).toEqual(stored);
  expect(read({ ...good, entity: null, decimals: null }).widgets[0].malformed).toBeUndefined();
});

test('a widget without a place or an id of its own gets them', () => {
  const { widgets } = read(good, { ...good, place: { ...place, h: 1e9 } }, { type: 'alarms' });
  expect(new Set(widgets.map(({ id }) => id)).size).toBe(3);
  expect(widgets.map((widget) => [widget.place.x, widget.malformed])).toEqual([
    [0, undefined],
    [3, undefined],
    [7, undefined],
  ]);
});

test('an empty configuration has no widgets', () => {
  for (const empty of [null, {}]) expect(readConfiguration(empty).dashboard.widgets).toEqual([]);
});

test.each([
  [{ panels: [] }, 'neither ours'],
  [{ format: 'thornbill/2', widgets: [] }, 'neither ours'],
  [{ format: 'thornbill/1', widgets: {} }, 'must be a list'],
  [{ format: 'thornbill/1', widgets: [], range: 'soon' }, 'range:'],
  [{ format: 'thornbill/1', widgets: Array(2001).fill(null) }, 'more than 2000'],
])('an unreadable configuration says why (%#)', (configuration, cause) =>
  expect(readConfiguration(configuration).cause).toContain(cause),
);

test('300 widgets can stand one below the other', () => {
  const tall = Array.from({ length: 300 }, (_, at) => ({
    ...good,
    place: { x: 0, y: 5 * at, w: 12, h: 5 },
  }));
  expect(read(...tall).widgets.map(({ place, malformed }) => malformed ?? place)).toEqual(
    tall.map(({ place }) => place),
  );
});

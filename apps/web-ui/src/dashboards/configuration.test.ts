import { configurationOf, widgetsOf } from './configuration.js';

const place = { x: 0, y: 0, w: 3, h: 2 };
const good = { id: 'a', type: 'value', title: 'Flow', entityType: 'DEVICE', keys: ['flow'], place };
const read = (...widgets) => widgetsOf({ format: 'thornbill/1', widgets });

test.each([
  [null, 'type'],
  ['text', 'type'],
  [{ ...good, type: 'constructor' }, 'type'],
  [{ ...good, title: {} }, 'title'],
  [{ ...good, keys: 'flow' }, 'keys'],
  [{ ...good, entityType: null }, 'entityType'],
])('the widget %j gets a stand-in that names its %s, and is saved as it was', (bad, member) => {
  const widgets = read(good, bad);
  expect(widgets[0]).toEqual(good);
  expect(widgets[1].malformed.cause).toContain(`Its ${member} must`);
  expect(configurationOf(widgets).widgets).toEqual([good, bad]);
});

test('a widget without a place or an id of its own gets them', () => {
  const widgets = read(good, { ...good, place: { ...place, h: 1e9 } }, { type: 'alarms' });
  expect(new Set(widgets.map(({ id }) => id)).size).toBe(3);
  expect(widgets.map((widget) => [widget.place.x, widget.malformed])).toEqual([
    [0, undefined],
    [3, undefined],
    [7, undefined],
  ]);
});

test('an empty configuration has no widgets, and any other is not ours', () => {
  expect([null, {}].map(widgetsOf)).toEqual([[], []]);
  expect(widgetsOf({ widgets: [] })).toBeUndefined();
  expect(widgetsOf({ format: 'thornbill/1', widgets: {} })).toBeUndefined();
});

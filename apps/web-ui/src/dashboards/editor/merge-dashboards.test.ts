import { mergeDashboards } from './merge-dashboards.js';

const widget = (id, more = {}) => ({ id, type: 'value', title: id, keys: [], ...more });
const [a, b, c, d] = ['a', 'b', 'c', 'd'].map((id) => widget(id));
const of = (widgets, more = {}) => ({ widgets, aliases: [], filters: [], states: [], ...more });

test('widgets that two people add, edit and remove are all as they left them', () => {
  const edited = widget('a', { unit: 'kg' });
  expect(mergeDashboards(of([a, b]), of([a, c]), of([edited, b, d]))).toEqual({
    dashboard: of([edited, d, c]),
    clashes: [],
  });
});

test('so are aliases, states and the time window', () => {
  const [first, second] = ['9', '1'].map((id) => ({ id, name: id }));
  const mine = of([], { states: [first, second], range: '7d' });
  const theirs = of([], { states: [first], aliases: [first] });
  expect(mergeDashboards(of([], { states: [first] }), mine, theirs).dashboard).toEqual({
    ...mine,
    aliases: [first],
  });
});

test('where both changed one setting, mine counts and the widget is named', () => {
  const [mine, theirs] = ['kg', 't'].map((unit) => of([widget('a', { title: 'Load', unit })]));
  expect(mergeDashboards(of([a]), mine, theirs)).toEqual({
    dashboard: mine,
    clashes: [['Load', 'unit']],
  });
});

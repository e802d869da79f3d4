import { mergeWidgets } from './merge-widgets.js';

const widget = (id, more = {}) => ({ id, type: 'value', title: id, keys: [], ...more });
const [a, b, c, d] = ['a', 'b', 'c', 'd'].map((id) => widget(id));

test('widgets that two people add, edit and remove are all as they left them', () => {
  const edited = widget('a', { unit: 'kg' });
  expect(mergeWidgets([a, b], [a, c], [edited, b, d])).toEqual({
    widgets: [edited, d, c],
    clashes: [],
  });
});

test('where both changed one setting, mine counts and the widget is named', () => {
  const [mine, theirs] = ['kg', 't'].map((unit) => widget('a', { title: 'Load', unit }));
  expect(mergeWidgets([a], [mine], [theirs])).toEqual({
    widgets: [mine],
    clashes: [['Load', 'unit']],
  });
});

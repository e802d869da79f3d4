import { inRunningOrder, sqlMigration } from './schema.js';

const named = (name, ...after) => sqlMigration(name, '', { after });
const orderOf = (...lists) => inRunningOrder(lists).map(({ name }) => name);

test('migrations run as listed, whatever times their names hold', () => {
  expect(orderOf([named('B2'), named('A1')], [named('C0')])).toEqual(['B2', 'A1', 'C0']);
});

test('one that another needs is brought forward, with those listed before it', () => {
  const later = [named('b1'), named('b2'), named('b3')];
  expect(orderOf([named('a1'), named('a2', later[1])], later)).toEqual([
    'a1',
    'b1',
    'b2',
    'a2',
    'b3',
  ]);
});

test('a name used twice, or a needed migration that nobody lists, is refused', () => {
  expect(() => orderOf([named('a')], [named('a')])).toThrow('Two migrations are named a');
  expect(() => orderOf([named('a', named('b'))])).toThrow('b is in no list');
});

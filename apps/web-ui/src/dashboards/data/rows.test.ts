import { hasMarkup, unshield } from '../html/shield.js';
import { argumentOf, dataOf, filled, inOrder, textWithUnit, withResult } from './rows.js';

const cell = (name, text, key = {}) => ({ key: { name, ...key }, ts: 1, text });
const row = (...cells) => ({ id: '1', source: 0, name: '<b>Pump', label: 'North', cells });

test.each([
  ['1250.5', {}, '1,250.5 V'],
  ['1250.55', { decimals: 0 }, '1,251 V'],
  ['1.10', {}, '1.10 V'],
  ['9007199254740993', { decimals: 2 }, '9007199254740993 V'],
  ['true', { decimals: 2 }, 'true'],
  ['idle', {}, 'idle'],
  [undefined, {}, undefined],
])('%s with %j is shown as %s', (text, key, shown) =>
  expect(textWithUnit(cell('a', text, { unit: 'V', ...key }))).toBe(shown),
);

test('a template finds values by label, name and place, and each stays text', () => {
  const values = row(cell('t', '1234.567', { label: 'Heat' }), cell('note', '<i>*x* ${t}'));
  const text = filled('${entityName} ${Heat:1} ${t} ${#1} ${missing}.', values);
  expect(hasMarkup(text)).toBe(false);
  expect(unshield(text)).toBe('<b>Pump 1234.6 1234.567 <i>*x* ${t} .');
});

test('a template keeps the digits of a 64-bit integer', () =>
  expect(filled('${id:0}', row(cell('id', '9007199254740993')))).toBe('9007199254740993'));

test('a page follows its live numbers', () => {
  const rows = ['9', '10', undefined, '11'].map((text) => row(cell('t', text)));
  const sorted = inOrder(rows, ({ name }) => name === 't', 'DESC');
  expect(sorted.map(({ cells }) => cells[0].text)).toEqual(['11', '10', undefined, '9']);
});

test("only a function's own markup is HTML", () => {
  const given = cell('note', '<i>');
  const value = argumentOf(given.text);
  expect(withResult(given, `${value}!`)).toEqual({ ...given, text: '<i>!' });
  expect(withResult(given, `<b>${value}</b>`)).toMatchObject({
    text: '<i>',
    html: `<b>${value}</b>`,
  });
  expect(hasMarkup(dataOf(row(given)).entityName)).toBe(false);
});

test('a function gets numbers as numbers, and the rest as text', () => {
  expect(['2.5', 'true', 'on', undefined].map(argumentOf)).toEqual([2.5, 'true', 'on', '']);
});

import { formatExact, isPrintedNumber } from './format.js';

test.each([
  [52.520053, '52.520053'],
  [0.00001234567, '0.00001234567'],
  [2 ** 53 + 2, '≈9,007,199,254,740,994'],
])('%d is shown with all its digits', (value, shown) => {
  expect(formatExact(value)).toBe(shown);
});

test('text that only looks like a number is told from one', () => {
  const texts = ['25', '25.0', '-1.5', '4.0E-4', '007', '1.10', '+1', ' 1'];
  expect(texts.filter(isPrintedNumber)).toEqual(['25', '25.0', '-1.5', '4.0E-4']);
});

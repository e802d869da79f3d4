import { formatExact } from './format.js';

const plain = (text) => text.replace(/[^\d≈]/g, '');

test.each([
  [52.520053, '52520053'],
  [0.00001234567, '000001234567'],
  [2 ** 53 + 2, '≈9007199254740994'],
])('%d is shown with all its digits', (value, digits) => {
  expect(plain(formatExact(value))).toBe(digits);
});

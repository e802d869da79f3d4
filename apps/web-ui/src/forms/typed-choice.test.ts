import { meantBy } from './typed-choice.js';

test.each([
  ['Pump ', ['Pump']],
  ['PUMP', ['pump', 'Pump']],
  ['big', ['Big pump']],
  ['um', ['Big pump', 'pump', 'Pump']],
  ['Twin', ['Twin', 'Twin']],
  ['valve', []],
])('“%s” means %j', (typed, meant) =>
  expect(meantBy(typed, ['Big pump', 'pump', 'Pump', 'Twin', 'Twin'], String)).toEqual(meant),
);

import { describeProblems, problemAt } from './field-problems.js';

const zone = {
  path: ['profileData', 'alarms', 0, 'createRules', 'MAJOR', 'schedule', 'timezone'],
  message: 'Unknown time zone',
};
const brand = { path: ['jsonValue', 'name'], message: 'Too long' };
const queue = { path: ['profileData', 'queueConfiguration', 1, 'name'], message: 'Blank' };

test('a problem with no field on screen names its place in words', () => {
  expect(describeProblems([zone, brand, { path: [], message: 'No' }]).split('\n')).toEqual([
    'Alarms 1 › Create rules › Major › Schedule › Timezone: Unknown time zone',
    'Name: Too long',
    'No',
  ]);
});

test('a problem belongs to its own field, and not to another of that name', () => {
  expect(problemAt([queue, zone], zone.path)).toBe(zone);
  expect(problemAt([queue, brand], ['name'])).toBe(brand);
  expect(problemAt([queue], ['name'])).toBeUndefined();
  expect(problemAt([queue], [])).toBeUndefined();
});

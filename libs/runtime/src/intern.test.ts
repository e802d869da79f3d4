import { intern } from './intern.js';

test.each(['', 'default', '__proto__', 'constructor', '007', '7', '-0', 'Zähler \ud800'])(
  'interning leaves %j as it is',
  (text) => expect(intern(text)).toBe(text),
);

import fc from 'fast-check';
import { withoutRequests } from './css.js';
import { hasMarkup, shield, shieldMarkup, unshield } from './shield.js';

test.each([
  'a { background: url(//elsewhere/x) }',
  'a { background: URL( "https://elsewhere/x" ) }',
  String.raw`a { background: \75 r\l(//elsewhere/x) }`,
  String.raw`a { background: u\000072l(//elsewhere/x) }`,
  'a { --x: "//elsewhere/x"; background: -webkit-image-set(var(--x) 1x) }',
  '@import "//elsewhere/x";',
  String.raw`@\69mport "//elsewhere/x";`,
])('%s loads nothing', (css) => expect(withoutRequests(css)).toMatch(/blocked/));

test('an escape cannot grow into a letter of url', () => {
  expect(withoutRequests(String.raw`ur\6\63(//elsewhere/x)`)).toBe(
    String.raw`ur\000006 c(//elsewhere/x)`,
  );
});

test.each([
  'a { background: url("data:image/png;base64,AA==") }',
  'a { fill: url(#fade); background-image: linear-gradient(red, blue) }',
])('%s stays as it is', (css) => expect(withoutRequests(css)).toBe(css));

test('a shielded text has no markup, and comes back as it was', () => {
  const text = fc.string({ unit: fc.constantFrom(...'<>&;#"\'[]()*_`$\\{}!b \n') });
  fc.assert(
    fc.property(text, (given) => {
      expect(shield(given)).toMatch(/^[b \uf700-\uf77e]*$/);
      expect(hasMarkup(shieldMarkup(given))).toBe(false);
      expect([unshield(shield(given)), unshield(shieldMarkup(given))]).toEqual([given, given]);
    }),
    { seed: 1 },
  );
});

test('a function can still parse shielded JSON, and finds no tag in it', () => {
  const { note } = JSON.parse(shieldMarkup(String.raw`{"note":["<b>","\u003ci>"]}`));
  expect([note.some(hasMarkup), note.map(unshield)]).toEqual([false, ['<b>', '<i>']]);
});

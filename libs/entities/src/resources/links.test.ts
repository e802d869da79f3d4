import { linksIn } from './links.js';

const AT = '/api/images/tenant/';

test.each([
  [`tb-image;${AT}Bob's plan (old) 100%.png`, ["Bob's plan (old) 100%.png"]],
  [`${AT}a.png/preview`, ['a.png']],
  [`![A](${AT}a_(1).png) and ![B](tb-image;${AT}b%20c.png "B")`, ['a_(1).png', 'b c.png']],
  [`<img src="${AT}a b.png?v=2"><i style="background: url(${AT}c.png)">`, ['a b.png', 'c.png']],
  [`return on ? 'tb-image;${AT}on.svg' : \`${AT}off.svg\`;`, ['on.svg', 'off.svg']],
  [`see ${AT}%00.png, ${AT}${'x'.repeat(300)} or /api/images/public/abc`, []],
])('%s links to %j', (text, keys) => {
  expect([...linksIn({ deep: [{ text }] })]).toEqual(keys.map((key) => AT + key));
});

test('too many links are refused', () => {
  expect(() => linksIn(`see ${AT}a.png `.repeat(10_001))).toThrow('at most 10000 links');
});

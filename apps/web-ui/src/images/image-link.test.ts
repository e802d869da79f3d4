import { sourceOf } from './image-link.js';

const DATA = 'data:image/png;base64,AAAA';

test.each([DATA, `tb-image;${DATA}`, `tb-image:YQ==:Yg==;${DATA}`])('%s is a data URL', (link) => {
  expect(sourceOf(link)).toEqual({ dataUrl: DATA });
});

test.each([
  ['tb-image;/api/images/tenant/a b?#.png', ['tenant/a%20b%3F%23.png']],
  ['/api/images/system/100%.png/preview', ['system/100%25.png/preview']],
  ['/api/images/tenant/a%20b.png', ['tenant/a%20b.png', 'tenant/a%2520b.png']],
  ['/api/images/tenant/..', []],
])('%s is asked for at %j', (link, paths) => {
  expect(sourceOf(link)).toEqual({ paths: paths.map((path) => `/api/images/${path}`) });
});

test.each([
  'https://example.com/api/images/tenant/a.png',
  'tb-image;//example.com/a.png',
  '/api/images/tenant/../../auth/user',
  '/api/images/tenant/a.png/export',
  'data:text/html,<b>',
  '',
])('%s is not an image of ours', (link) => {
  expect(sourceOf(link)).toBeUndefined();
});

import { imageSources } from './image-sources.js';

test.each([
  [undefined, []],
  ['https://tiles.example.com/{z}/{x}/{y}.png', ['https://tiles.example.com/']],
  ['http://127.0.0.1:81/v1/t{z}/{x}/{y}?key=a/b', ['http://127.0.0.1:81/v1/']],
  ['https://example.com/map/get?to=/a/&x={x}&y={y}&z={z}', ['https://example.com/map/']],
  ['https://example.com/a;img-src,*/{z}/{x}/{y}', ['https://example.com/a%3Bimg-src%2C*/']],
  ['https://t{s}.example.com/{z}/{x}/{y}', [...'abc'].map((s) => `https://t${s}.example.com/`)],
])('with the tiles %s, images come only from us and from %j', (template, folders) => {
  expect(imageSources(template)).toEqual(["'self'", 'data:', 'blob:', ...folders]);
});

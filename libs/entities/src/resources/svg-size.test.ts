import { svgSize } from './svg-size.js';

test.each([
  ['<svg width="40px" stroke-width="3" height=\'30\'/>', { width: 40, height: 30 }],
  [
    '\ufeff<?xml version="1.0"?>\n<!-- <svg> --><svg width="1in" height="254mm">',
    { width: 96, height: 960 },
  ],
  [
    '<!DOCTYPE svg [<!ENTITY a "b">]><svg width="100%" viewBox="0,0 80 60.2">',
    { width: 80, height: 60 },
  ],
  ['<svg>', { width: 300, height: 150 }],
  ['<html><svg></svg></html>', undefined],
  ['<svgs>', undefined],
])('%s is an SVG of the size %j', (text, size) => {
  expect(svgSize(Buffer.from(text))).toEqual(size);
});

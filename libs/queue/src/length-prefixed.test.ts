import { joinedSize, readRecords, writeRecords } from './length-prefixed.js';

const records = ['ab', '', 'c'].map((text) => Buffer.from(text));
const stored = Buffer.from('000000026162' + '00000000' + '0000000163', 'hex');

test('records are written in the stored format, and read back', () => {
  const target = Buffer.alloc(2 + joinedSize(records));
  expect(writeRecords(records, target, 2)).toBe(target.length);
  expect(target.subarray(2)).toEqual(stored);
  expect(readRecords(stored)).toEqual(records);
});

test('a cut buffer, or one of too many records, is not read', () => {
  expect(readRecords(stored.subarray(0, -1))).toBeUndefined();
  expect(readRecords(stored.subarray(0, 8))).toBeUndefined();
  expect(readRecords(stored, 2)).toBeUndefined();
});

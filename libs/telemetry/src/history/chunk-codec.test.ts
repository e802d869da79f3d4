import { JsonText } from '@thornbill/model';
import fc from 'fast-check';
import { decodeChunk, encodeChunk, MAX_SPAN_MS } from './chunk-codec.js';

const anyValue = fc.oneof(
  fc.boolean(),
  fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n),
  fc.bigInt(-1000n, 1000n),
  fc.double(),
  fc.tuple(fc.maxSafeInteger(), fc.nat(12)).map(([digits, places]) => digits / 10 ** places),
  fc.tuple(fc.integer(), fc.nat(9)).map(([digits, places]) => digits / 10 ** places),
  fc.constantFrom(-0, 0.1 + 0.2, 2 ** 49, -(2 ** 49), 2n ** 49n, 2n ** 53n + 1n, '\ud800'),
  fc.string({ unit: 'binary' }),
  fc.json().map((text) => new JsonText(text)),
);

test('any points come back exactly', () => {
  const point = fc.record({
    step: fc.oneof(
      fc.integer({ min: 1, max: 100 }),
      fc.integer({ min: 1, max: Math.floor(MAX_SPAN_MS / 200) }),
    ),
    value: anyValue,
    receivedUs: fc.maxSafeNat(),
    ttlSeconds: fc.oneof(fc.constant(0), fc.nat()),
  });
  const firstTs = fc.integer({ min: Number.MIN_SAFE_INTEGER, max: 2 ** 53 - MAX_SPAN_MS });
  fc.assert(
    fc.property(
      firstTs,
      fc.array(point, { minLength: 1, maxLength: 200, size: 'max' }),
      (ts, drafts) => {
        const points = drafts.map(({ step, ...rest }) => ({ ts: (ts += step), ...rest }));
        expect(decodeChunk(encodeChunk(points))).toEqual(points);
      },
    ),
    { seed: 11, numRuns: 200 },
  );
});

test('a live sensor with its own clock takes under 4 bytes a point', () => {
  const noise = fc.sample(fc.noBias(fc.nat(100)), { seed: 3, numRuns: 2048 });
  let hundredths = 2000;
  const points = Array.from({ length: 512 }, (_, index) => {
    const [jitter, step, delay, order] = noise.slice(4 * index);
    const ts = 1.8e12 + index * 10_000 + jitter;
    hundredths += (step >> 1) - 25;
    const value = hundredths % 100 ? hundredths / 100 : BigInt(hundredths / 100);
    return { ts, value, receivedUs: (ts + delay) * 1000 + (order % 8), ttlSeconds: 0 };
  });
  expect(encodeChunk(points).length / points.length).toBeLessThan(4);
});

const EVERY_KIND = [
  false,
  true,
  20n,
  20.25,
  2n ** 62n,
  Math.PI,
  Math.PI,
  'on',
  new JsonText('[1]'),
].map((value, index) => ({
  ts: 1.8e12 + 1000 * index,
  value,
  receivedUs: 1.8e15 + 1_000_007 * index,
  ttlSeconds: 60 * (index % 2),
}));

test('a stored chunk of format 1 still opens', () => {
  const stored =
    'AQAAAMWFMXpCEgQEBAACzw/QDwACsLDiheNo0A8AAg0OAAAADAAP8AAP8AACAQMG27YVAwLuHjIAAAAAAAAAAEAYLURU+yEJQItWys9T0lGKNoxVigUA';
  expect(decodeChunk(Buffer.from(stored, 'base64'))).toEqual(EVERY_KIND);
});

test('a chunk of a later format is refused, not misread', () => {
  const chunk = encodeChunk(EVERY_KIND);
  chunk[0] = 2;
  expect(() => decodeChunk(chunk)).toThrow('format 2');
});

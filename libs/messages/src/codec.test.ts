import { codecOf, same } from './codec.js';
import { thornbill } from './generated/proto.js';

const codec = codecOf(thornbill.RuleMessage, same, same);

test.each(['plain', 'Grüße 🌡', '\uFEFFmarked', 'lost \uFFFD sign', 'long '.repeat(99)])(
  'the text %j comes back as it was, from a Buffer or not',
  (data) => {
    const bytes = codec.encode({ data });
    expect([codec.decode(bytes).data, codec.decode(Uint8Array.from(bytes)).data]).toEqual([
      data,
      data,
    ]);
  },
);

test('a record whose text is not UTF-8 is refused', () => {
  const bytes = codec.encode({ data: 'abc' });
  bytes[bytes.length - 2] = 0xff;
  expect(() => codec.decode(bytes)).toThrow('not valid');
});

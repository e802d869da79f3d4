import { compileSchemas } from './profile-schemas.js';
import { sampleTelemetry } from './sample-telemetry.js';

test.each([
  ['message M { repeated int32 a = 1; optional double heat = 2; }', { heat: 25 }],
  ['enum E { OFF = 0; ON = 1; } message M { E mode = 1; }', { mode: 1 }],
  [
    'message V { bool open = 1; } message M { optional int64 ts = 1; V values = 2; }',
    { ts: 1000, values: { open: true } },
  ],
  ['message M { M next = 1; }', { next: expect.anything() }],
])('%s has the sample %j', (messages, expected) => {
  const schema = `syntax = "proto3"; ${messages}`;
  const schemas = { telemetry: schema, attributes: schema, rpcRequest: '', rpcResponse: '' };
  const root = compileSchemas(schemas).telemetry;
  const sample = root.decode(sampleTelemetry(root, 1000));
  expect(root.toObject(sample, { longs: Number })).toEqual(expected);
});

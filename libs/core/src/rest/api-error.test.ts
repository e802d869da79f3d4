import { toApiError } from './api-error.js';

test('a lost database is 503, and an unknown fault tells the caller nothing', () => {
  const refused = Object.assign(new Error('connect ECONNREFUSED'), { code: 'ECONNREFUSED' });
  expect(toApiError(refused)).toMatchObject({ status: 503, errorCode: 46 });
  const unknown = toApiError(new Error('secret detail'));
  expect([unknown.status, unknown.message]).toEqual([500, 'Internal server error']);
});

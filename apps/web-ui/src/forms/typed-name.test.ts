import { withPlainName } from './typed-name.js';

test.each(['Süd 1\u00A0', ' Süd\u202F1', 'Süd 1 \u200B', 'Su\u0308d 1'])(
  '%j is saved as it looks',
  (typed) => {
    expect(withPlainName({ name: typed }, {})).toEqual({ name: 'Süd 1' });
    expect(withPlainName({ title: typed }, { title: 'Old' })).toEqual({ title: 'Süd 1' });
  },
);

test('a stored name stays while other fields are edited', () => {
  const edited = { name: 'Pump\u00A0', label: 'Roof' };
  expect(withPlainName(edited, { name: 'Pump\u00A0' })).toEqual(edited);
});

import { profileAlarm } from './alarm-rules.js';
import { checkRules } from './profile-rules.js';

const alarmWith = (schedule) => ({
  alarmType: 'Hot',
  createRules: { MAJOR: { condition: { condition: [] }, schedule } },
});

test.each([
  [{ type: 'SPECIFIC_TIME', daysOfWeek: [] }, 'daysOfWeek'],
  [{ type: 'SPECIFIC_TIME' }, 'daysOfWeek'],
  [{ type: 'CUSTOM', items: [{ dayOfWeek: 1, enabled: false }] }, 'items'],
])('a schedule with no day is refused, and a stored one is still read (%#)', (schedule, member) => {
  const path = ['profileData', 'alarms', 0, 'createRules', 'MAJOR', 'schedule', member];
  expect(() => checkRules({ alarms: [alarmWith(schedule)] })).toThrow(
    expect.objectContaining({ fields: [{ path, message: 'Choose at least one day' }] }),
  );
  expect(profileAlarm.safeParse(alarmWith(schedule)).success).toBe(true);
});

test('an attribute may supply the days', () => {
  const dynamicValue = { sourceType: 'CURRENT_DEVICE', sourceAttribute: 'hours' };
  expect(() =>
    checkRules({ alarms: [alarmWith({ type: 'SPECIFIC_TIME', dynamicValue })] }),
  ).not.toThrow();
});

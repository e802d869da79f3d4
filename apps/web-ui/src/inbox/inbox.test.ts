import { entityOf, trailOf } from '../dashboards/view/trail.js';
import { actionLinkOf } from './action-link.js';
import { foldUnread, NEWEST } from './unread.js';
import { isWanted, withWish } from './wishes.js';

const hrefOf = (button, info = null) =>
  actionLinkOf({ additionalConfig: { actionButtonConfig: { enabled: true, ...button } }, info })
    ?.href;

test.each(['/alarms/1?x=2', '/', 'https://example.com/a', 'HTTP://example.com'])(
  'a button opens %s',
  (link) => expect(hrefOf({ link })).toBe(link),
);

test.each([
  'javascript:alert(1)',
  ' javascript:alert(1)',
  'data:text/html,x',
  '//example.com',
  '/\\example.com',
  '/\t/example.com',
  'alarms',
  '',
])('there is no button for %j', (link) => expect(hrefOf({ link })).toBeUndefined());

test("a button opens its dashboard, or else the alarm's, unless it is off", () => {
  const info = { dashboardId: { id: 'b' } };
  expect(hrefOf({ linkType: 'DASHBOARD', dashboardId: 'a' }, info)).toBe('/dashboards/a');
  expect(hrefOf({ linkType: 'DASHBOARD', dashboardId: '' }, info)).toBe('/dashboards/b');
  expect(hrefOf({ linkType: 'DASHBOARD', link: '/alarms' })).toBeUndefined();
  expect(hrefOf({ enabled: false, link: '/alarms' })).toBeUndefined();
});

test("a button opens a dashboard's state with the alarm's device", () => {
  const stateEntityId = { entityType: 'DEVICE', id: 'd' };
  const button = {
    linkType: 'DASHBOARD',
    dashboardId: 'a',
    dashboardState: 'détail',
    setEntityIdInState: true,
  };
  const [step] = trailOf(
    new URL(hrefOf(button, { stateEntityId }), 'http://console').searchParams.get('state'),
  );
  expect([step.id, entityOf(step)]).toEqual(['détail', stateEntityId]);
});

test('the bell follows updates, counts and whole lists', () => {
  const notice = (id, digestCount?) => ({ id: { id }, digestCount });
  const frame = (totalUnreadCount, more = {}) => ({
    totalUnreadCount,
    notifications: null,
    update: null,
    ...more,
  });
  let state = foldUnread(undefined, frame(0, { notifications: [] }));
  for (let id = 1; id <= 20; id++) state = foldUnread(state, frame(id, { update: notice(id) }));
  state = foldUnread(state, frame(19));
  expect([state.count, state.newest.length, state.newest[0]]).toEqual([19, NEWEST, notice(20)]);
  const notifications = [notice(20, 7)];
  expect(foldUnread(state, frame(1, { notifications }))).toEqual({
    count: 1,
    newest: notifications,
  });
});

test('ticking one method of a type that was off leaves the others off, and keeps mobile push', () => {
  const off = {
    enabled: false,
    enabledDeliveryMethods: { WEB: true, EMAIL: true, MOBILE_APP: false },
  };
  const wish = withWish(off, 'SMS', true);
  expect(['WEB', 'EMAIL', 'SMS'].map((method) => isWanted(wish, method))).toEqual([
    false,
    false,
    true,
  ]);
  expect(wish.enabledDeliveryMethods.MOBILE_APP).toBe(false);
});

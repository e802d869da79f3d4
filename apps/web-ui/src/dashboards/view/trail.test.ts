import { encodeTrail } from '@thornbill/dashboards/link';
import { entityOf, follow, lastOf, trailOf } from './trail.js';

const [site, pump] = ['ASSET', 'DEVICE'].map((entityType) => ({ entityType, id: entityType }));
const go = (trail, action, entity?) =>
  trailOf(encodeTrail(follow(trail, { passesEntity: true, ...action }, entity, 'list')));
const ids = (trail) => trail.map(({ id }) => id ?? 'list');

test('a drill-down keeps the entities of the steps before it', () => {
  const atSite = go(trailOf(null), { state: 'Anlage ü', parameter: 'site' }, site);
  const atPump = go(atSite, { state: 'pump' }, pump);
  expect(ids(atPump)).toEqual(['list', 'Anlage ü', 'pump']);
  expect([entityOf(lastOf(atPump)), entityOf(lastOf(atPump), 'site')]).toEqual([pump, site]);
  expect(entityOf(lastOf(atSite))).toBeUndefined();

  expect(ids(go(atPump, { state: 'list' }))).toEqual(['list']);
  expect(ids(go(atPump, { state: 'other', replaces: true }))).toEqual([
    'list',
    'Anlage ü',
    'other',
  ]);
  const chosen = go(atPump, {}, site);
  expect([ids(chosen), entityOf(lastOf(chosen))]).toEqual([ids(atPump), site]);
});

test("ThingsBoard's link, a bare id and nonsense all lead somewhere", () => {
  const link = btoa(JSON.stringify([{ id: 'chart', params: { entityId: pump, entityName: 'P' } }]));
  expect(entityOf(lastOf(trailOf(link)))).toEqual(pump);
  expect(ids(trailOf('chart'))).toEqual(['chart']);
  for (const json of ['[]', '[null]', '[{"params":{"entityId":5}}]', '7'])
    expect(entityOf(lastOf(trailOf(btoa(json))))).toBeUndefined();
});

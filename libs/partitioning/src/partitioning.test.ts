import fc from 'fast-check';
import { assignOwners } from './assign-owners.js';
import { hashOf, partitionOfHash } from './partition-of.js';

test.each([
  ['00000000-0000-0000-0000-000000000000', 2108233942, 2],
  ['13814000-1dd2-11b2-8080-808080808080', 753439043, 3],
  ['ffffffff-ffff-ffff-ffff-ffffffffffff', -1550170394, 4],
  ['00000000-0000-0001-0000-000000000002', -460722170, 0],
  ['784f394c-42b6-435a-983c-b7beff2784f9', -1365553268, 8],
  ['a1b2c3d4-e5f6-11ee-8c90-0242ac120002', 657423094, 4],
  ['0f8fad5b-d9cb-469f-a165-70867728950e', -786453159, 9],
  ['123e4567-e89b-12d3-a456-426614174000', -1941563177, 7],
])("%s falls in ThingsBoard's partition", (id, hash, partition) => {
  expect(hashOf(id, 'murmur3_128')).toBe(hash);
  expect(partitionOfHash(hash, 10)).toBe(partition);
});

const engine = (serviceId, tenantId?) => ({
  serviceId,
  roles: ['tb-rule-engine'],
  transports: [],
  tenantId,
});
const queue = (partitions, tenantId?) => ({
  role: 'tb-rule-engine',
  topic: 'main',
  partitions,
  tenantId,
});

test('every partition has an owner, none has more than an even share, and order plays no part', () => {
  fc.assert(
    fc.property(
      fc.uniqueArray(fc.string(), { minLength: 1, maxLength: 12 }),
      fc.integer({ min: 1, max: 40 }),
      (ids, partitions) => {
        const members = ids.map((id) => engine(id));
        const owners = assignOwners(queue(partitions), members);
        expect(owners.filter((owner) => ids.includes(owner))).toHaveLength(partitions);
        for (const id of ids) {
          expect(owners.filter((owner) => owner === id).length).toBeLessThanOrEqual(
            Math.ceil(partitions / ids.length),
          );
        }
        expect(assignOwners(queue(partitions), members.toReversed())).toEqual(owners);
      },
    ),
    { seed: 3 },
  );
});

test('a fifth service moves about a fifth of the partitions, where modulo would move four fifths', () => {
  const members = [0, 1, 2, 3, 4].map((n) => engine(`engine-${n}`));
  const [before, after] = [4, 5].map((count) => assignOwners(queue(100), members.slice(0, count)));
  expect(after.filter((owner, partition) => owner !== before[partition]).length).toBeLessThan(30);
});

test("a dedicated engine takes its tenant's queues and no others", () => {
  const members = [
    engine('general'),
    engine('dedicated', 'a'),
    { ...engine('core'), roles: ['tb-core'] },
  ];
  expect(assignOwners(queue(2, 'a'), members)).toEqual(['dedicated', 'dedicated']);
  expect(assignOwners(queue(2, 'b'), members)).toEqual(['general', 'general']);
  expect(assignOwners(queue(2), members)).toEqual(['general', 'general']);
  expect(assignOwners(queue(2), members.slice(1))).toEqual([undefined, undefined]);
});

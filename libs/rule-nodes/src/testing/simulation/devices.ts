// What the simulated devices send, and a plain model of what must come of it.
import { deriveId } from '@thornbill/model';

const READINGS = 14;

/**
 * `ways` are how a device's readings may travel. `direct` and `ordered` keep their order, and the
 * model then knows every crossing and alarm. The others scramble it, and the model knows the sums.
 */
function device(kind, ways, random, startTs, next) {
  const readings = [];
  for (let n = 0; n < READINGS; n++) {
    const earlier = readings.length > 0 && random.pick(readings);
    const isLate = n > 2 && random.chance(0.2);
    // A late reading lies between two earlier ones, at a time of its own.
    const ts = isLate ? startTs + random.below(n - 1) * 1000 + n : startTs + n * 1000;
    readings.push(
      earlier && kind !== 'amount' && random.chance(0.15)
        ? earlier
        : { ts, body: next(ts, isLate) },
    );
  }
  return { id: deriveId(kind, ...ways), kind, ways, readings };
}

export function devicesOf(random, startTs) {
  const scrambled = ['direct', 'queued', 'delayed'];
  const everyWay = [['direct'], ['ordered'], scrambled];
  const make = (kind, ways, next) => ways.map((each) => device(kind, each, random, startTs, next));
  const level = () => random.pick([10, 90, 90]);
  return [
    ...make('amount', everyWay, () => ({ n: 1 + random.below(1000) })),
    ...make('counter', everyWay, (ts) => ({ counter: ts - startTs })),
    ...make('position', everyWay, () => ({ lat: random.pick([1, 5]), lon: 1 })),
    ...make('climate', everyWay, (_, isLate) =>
      isLate ? { t: 10, h: 10 } : { t: level(), h: level() },
    ),
  ];
}

/** The readings that are newer than all before them. */
function newestSoFar(readings) {
  let newest = -Infinity;
  return readings.filter(({ ts }) => ts > newest && (newest = ts));
}

const sumOf = (numbers) => numbers.reduce((sum, each) => sum + each, 0);

/** How often a flag that starts as `first` turns on, and off. */
function turnsOf(flags, first) {
  const changes = flags.filter((flag, at) => flag !== (at === 0 ? first : flags[at - 1]));
  return { on: changes.filter(Boolean).length, off: changes.filter((flag) => !flag).length };
}

export function expectedOf(devices) {
  const ofKind = (kind) => devices.filter((each) => each.kind === kind);
  const consumed = ({ readings }) =>
    Math.max(...readings.map(({ body }) => body.counter)) - readings[0].body.counter;
  return {
    total:
      9 * sumOf(ofKind('amount').flatMap(({ readings }) => readings.map(({ body }) => body.n))),
    consumption: sumOf(ofKind('counter').map(consumed)),
    storedDeltas: ofKind('counter').map(consumed),
    positions: ofKind('position').map(({ readings, ways }) => {
      const inside = newestSoFar(readings).map(({ body }) => body.lat === 1);
      // The first position outside counts as leaving.
      const balance = Number(inside.at(-1)) - Number(inside[0]) + (inside[0] ? 1 : -1);
      const { on, off } = turnsOf(inside, undefined);
      return ways.length === 1 ? { balance, entries: on, exits: off } : { balance };
    }),
    climates: ofKind('climate').map(({ readings, ways }) => ({
      hotReadings: readings.filter(({ body }) => body.t > 50).length,
      storedReadings: new Set(readings.map(({ ts }) => ts)).size,
      untoldChanges: 0,
      ...(ways.length === 1 ? alarmsOf(readings) : {}),
    })),
  };
}

function alarmsOf(readings) {
  const fresh = newestSoFar(readings);
  // Three wet readings in a row by their own time, among those that have arrived. Only a new dry one clears.
  const distinct = [...new Set(readings)];
  let isWet = false;
  const wet = distinct.map((reading, at) => {
    if (reading.body.h <= 50) return (isWet &&= !fresh.includes(reading));
    const arrived = distinct.slice(0, at + 1).sort((a, b) => a.ts - b.ts);
    return (isWet ||= at >= 2 && arrived.slice(-3).every(({ body }) => body.h > 50));
  });
  // To the alarm nodes, a hot reading that is sent again is one more, and a normal one clears unless a hot one was newer.
  let [newest, isActive] = [-Infinity, false];
  const byNodes = readings.map(({ ts, body }) => {
    isActive = body.t > 50 || (isActive && ts < newest);
    if (body.t > 50) newest = Math.max(newest, ts);
    return isActive;
  });
  return {
    Hot: turnsOf(
      fresh.map(({ body }) => body.t > 50),
      false,
    ),
    Wet: turnsOf(wet, false),
    Node: turnsOf(byNodes, false),
  };
}

export function actualOf(devices, storage, tenantId) {
  const ofKind = (kind) => devices.filter((each) => each.kind === kind);
  const number = (id, key) => Number(storage.attribute(id, key) ?? 0);
  return {
    total: number(tenantId, 'total'),
    consumption: number(tenantId, 'consumption'),
    storedDeltas: ofKind('counter').map(({ id }) =>
      sumOf(storage.points(id, 'delta').map(({ value }) => Number(value))),
    ),
    positions: ofKind('position').map(({ id, ways }) => {
      const [entries, exits] = [number(id, 'entries'), number(id, 'exits')];
      return { balance: entries - exits, ...(ways.length === 1 ? { entries, exits } : {}) };
    }),
    climates: ofKind('climate').map(({ id, ways }) => {
      const [Hot, Wet, Node] = ['Hot', 'Wet', 'Node'].map((type) => {
        const alarms = storage.alarmsOf(id, type);
        return { on: alarms.length, off: alarms.filter(({ cleared }) => cleared).length };
      });
      const told = {
        toldCreated: Hot.on + Wet.on,
        toldCleared: Hot.off + Wet.off,
        created: Node.on,
        cleared: Node.off,
      };
      return {
        hotReadings: number(id, 'created') + number(id, 'updated'),
        storedReadings: storage.points(id, 't').length,
        untoldChanges: sumOf(
          Object.entries(told).map(([key, count]) => Math.abs(count - number(id, key))),
        ),
        ...(ways.length === 1 ? { Hot, Wet, Node } : {}),
      };
    }),
  };
}

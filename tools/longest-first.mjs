// Jest knows how long a file takes only from an earlier run. Without one, a long file that starts
// last would run on alone, with the other workers idle.
import Sequencer from '@jest/test-sequencer';

const LONGEST = [
  'cluster/faults',
  'console/journeys',
  'operations/upgrade',
  'cluster/rules',
  'operations/release',
  'cluster/devices',
  'console/shell',
  'operations/package',
  'operations/databases',
  'cluster/shapes',
  'operations/compose',
  'kafka/kafka-queue',
];

export default class LongestFirst extends Sequencer {
  sort(tests) {
    const rankOf = ({ path }) => {
      const rank = LONGEST.findIndex((name) => path.endsWith(`/${name}.servers.test.ts`));
      return rank < 0 ? LONGEST.length : rank;
    };
    return super.sort(tests).sort((a, b) => rankOf(a) - rankOf(b));
  }
}

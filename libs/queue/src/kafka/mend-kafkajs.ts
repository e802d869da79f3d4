import { stopIdleTimerLoop } from './idle-timer-fix.js';
import { isolateTopicFaults } from './topic-faults-fix.js';

let isMended = false;

/** Works round the faults of kafkajs, which is no longer maintained. Call it before making a client. */
export function mendKafkajs(): void {
  if (isMended) return;
  isMended = true;
  stopIdleTimerLoop();
  isolateTopicFaults();
}

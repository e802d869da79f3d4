import type { TopicId } from './topic-ids.js';

/** A queue offset means something only in the very topic that it was read from. */
export interface TopicPosition {
  readonly topicId: TopicId;
  readonly offset: number;
}

/**
 * Where a reader stands. When its topic is made anew, Kafka's offsets start again. Those that the
 * sink sees go on rising, so that a record of the old topic, settled late, commits nothing in the new.
 */
export class Cursor {
  topicId: TopicId;
  /** The queue offset to read next. Undefined until the last commit has been looked up. */
  next: number | undefined;
  /** What the sink's offsets are ahead of the topic's. */
  shift = 0;

  constructor(start?: TopicPosition) {
    this.topicId = start?.topicId;
    this.next = start?.offset;
  }

  /** For a topic that does not hold what was read so far. */
  restart(topicId: TopicId): void {
    this.shift += this.next ?? 0;
    this.topicId = topicId;
    this.next = undefined;
  }

  /** What to commit for an offset of the sink's. Nothing, if it is of an earlier topic. */
  positionOf(sinkOffset: number): TopicPosition | undefined {
    const offset = sinkOffset - this.shift;
    return offset > 0 ? { topicId: this.topicId, offset } : undefined;
  }
}

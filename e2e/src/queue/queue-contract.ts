import { type Call, type Codec, MAX_MESSAGE_BYTES } from '@thornbill/messages';
import { TooLargeError } from '@thornbill/model';
import {
  type Queue,
  QueueClient,
  type QueueRecord,
  QueueServer,
  rawCodec,
  type Topic,
} from '@thornbill/queue';
import { whenDone } from '@thornbill/runtime';
import { eventually } from '@thornbill/runtime/testing/waiting';
import { throwError } from 'rxjs';

export const MAX_BACKLOG = 5000;
export const MAX_BACKLOG_BYTES = 2_000_000;
/** An implementation that keeps its backlog in memory keeps this much. */
export const MEMORY_BYTES = 64 * 1024;

const text: Codec<string> = {
  encode: (message) => Buffer.from(message),
  decode: (bytes) => new TextDecoder('utf-8', { fatal: true }).decode(bytes),
};

let topics = 0;
const newTopic = (kind: Topic<string>['kind'] = 'partition'): Topic<string> => ({
  name: `contract.${topics++}`,
  kind,
  codec: text,
});
const numbered = (count: number, padding = 0) =>
  Array.from({ length: count }, (_, n) => `${n}`.padEnd(padding));

/** `open` returns a new queue, already open, over the same storage each time. */
export function queueContract(open: () => Promise<Queue>) {
  let queue: Queue;
  beforeEach(async () => {
    queue = await open();
  });
  afterEach(() => queue.close());

  const reopen = async () => {
    await queue.close();
    queue = await open();
  };
  const send = <Message>(topic: Topic<Message>, messages: Message[]) =>
    Promise.all(messages.map((message) => whenDone((done) => queue.send(topic, message, done))));
  const read = async (topic: Topic<string>, gate?: Promise<void>) => {
    const records: QueueRecord<string>[] = [];
    let calls = 0;
    const reader = await queue.read(topic, async (batch) => {
      calls++;
      await gate;
      for (const record of batch) records.push(record);
    });
    expect(calls).toBe(0);
    return {
      records,
      calls: () => calls,
      close: () => reader.close(),
      commitThrough: (index: number) => reader.commit(records.at(index)!.offset + 1),
      received: async (count: number) => {
        await eventually(() => expect(records.length).toBeGreaterThanOrEqual(count));
        return records.map(({ message }) => message);
      },
    };
  };
  const backlogOf = async ({ name }: Topic<string>) => (await queue.backlog([name])).get(name);

  describe('a partition', () => {
    it('delivers in the order sent, under rising offsets, apart from other partitions', async () => {
      const [first, second] = [newTopic(), newTopic()];
      const [reader, other] = [await read(first), await read(second)];
      await Promise.all([send(first, numbered(3000)), send(second, ['', 'other'])]);
      await send(first, ['last']);

      expect(await reader.received(3001)).toEqual([...numbered(3000), 'last']);
      expect(await other.received(2)).toEqual(['', 'other']);
      const offsets = reader.records.map(({ offset }) => offset);
      expect(offsets).toEqual([...new Set(offsets)].sort((a, b) => a - b));
    });

    it('keeps what was sent before a close, even without waiting for it', async () => {
      const topic = newTopic();
      const sent = send(topic, numbered(100));
      await reopen();
      await sent;

      expect(await (await read(topic)).received(100)).toEqual(numbered(100));
    });

    it('resumes exactly at the commit, with the same offsets', async () => {
      const topic = newTopic();
      await send(topic, numbered(10));
      const before = await read(topic);
      await before.received(10);
      await before.commitThrough(3);
      await before.close();
      await reopen();

      const after = await read(topic);
      expect(await after.received(6)).toEqual(numbered(10).slice(4));
      expect(after.records).toEqual(before.records.slice(4));
    });

    it('counts the uncommitted messages', async () => {
      const topic = newTopic();
      expect(await backlogOf(topic)).toBe(0);
      await send(topic, numbered(10));
      await send(topic, numbered(5));
      expect(await backlogOf(topic)).toBe(15);

      const reader = await read(topic);
      await reader.received(15);
      await reader.commitThrough(3);
      expect(await backlogOf(topic)).toBe(11);
      await reader.commitThrough(-1);
      expect(await backlogOf(topic)).toBe(0);
    });

    it('tells when all that it held at an earlier time is committed', async () => {
      const topic = newTopic();
      const offsets = async () => (await queue.offsets([topic.name])).get(topic.name)!;
      expect(await offsets()).toEqual({ committed: 0, end: 0 });
      await send(topic, numbered(10));
      const { end } = await offsets();
      await send(topic, numbered(5));
      const reader = await read(topic);
      await reader.received(15);

      await reader.commitThrough(8);
      expect((await offsets()).committed).toBeLessThan(end);
      await reader.commitThrough(9);
      expect((await offsets()).committed).toBeGreaterThanOrEqual(end);
      await reader.commitThrough(-1);
      await reopen();
      const drained = await offsets();
      expect(drained.end).toBeGreaterThan(end);
      expect(drained.committed).toBe(drained.end);
    });

    it('holds a backlog beyond memory for a stalled sink, and serves others meanwhile', async () => {
      const [stalled, lively] = [newTopic(), newTopic()];
      let release!: () => void;
      const slow = await read(stalled, new Promise((resolve) => (release = resolve)));
      const quick = await read(lively);
      const messages = numbered(3000, 1000);
      await send(stalled, messages);
      await eventually(() => expect(slow.calls()).toBe(1));
      await send(lively, ['through']);

      expect(await quick.received(1)).toEqual(['through']);
      expect(slow.calls()).toBe(1);
      release();
      expect(await slow.received(3000)).toEqual(messages);
    });

    it('offers nothing to a closed reader', async () => {
      const topic = newTopic();
      const closed = await read(topic);
      await send(topic, ['first']);
      await closed.received(1);
      await closed.close();
      await send(topic, ['second']);

      expect(await (await read(topic)).received(2)).toEqual(['first', 'second']);
      expect(closed.records).toHaveLength(1);
    });

    it('has no room at its bound, still takes sends, and has room again after a commit', async () => {
      const topic = newTopic();
      expect(queue.hasRoom(topic.name)).toBe(true);
      await send(topic, numbered(MAX_BACKLOG));
      await eventually(() => expect(queue.hasRoom(topic.name)).toBe(false));
      let hasRoom = false;
      const room = queue.whenRoom(topic.name).then(() => (hasRoom = true));
      await send(topic, ['admitted earlier']);
      const reader = await read(topic);
      await reader.received(MAX_BACKLOG + 1);
      expect(hasRoom).toBe(false);

      await reader.commitThrough(-1);
      await room;
      expect(queue.hasRoom(topic.name)).toBe(true);
    });

    it('has no room at its bound of bytes, also after a restart, until enough is committed', async () => {
      const topic = newTopic();
      const large = 'x'.repeat(MAX_BACKLOG_BYTES / 4);
      for (let count = 0; count < 5; count++) await send(topic, [large]);
      await eventually(() => expect(queue.hasRoom(topic.name)).toBe(false));
      await reopen();
      await send(topic, ['small']);
      await eventually(() => expect(queue.hasRoom(topic.name)).toBe(false));

      const reader = await read(topic);
      await reader.received(6);
      await reader.commitThrough(1);
      await queue.whenRoom(topic.name);
    });

    it('takes the largest message, and refuses a larger one alone', async () => {
      const topic = newTopic();
      const largest = 'x'.repeat(MAX_MESSAGE_BYTES);
      const taken = send(topic, [...numbered(400, 1000), largest, 'after']);
      await expect(send(topic, [`${largest}x`])).rejects.toBeInstanceOf(TooLargeError);
      await taken;

      const received = await (await read(topic)).received(402);
      expect(received.slice(400).map((each) => each?.length)).toEqual([MAX_MESSAGE_BYTES, 5]);
    });

    it('hands over an undecodable record with its bytes, between its neighbours', async () => {
      const topic = newTopic();
      const broken = Buffer.from([0xff, 0xfe]);
      const reader = await read(topic);
      await send(topic, ['a']);
      await send({ ...topic, codec: rawCodec }, [broken, Buffer.from('b')]);

      expect(await reader.received(3)).toEqual(['a', undefined, 'b']);
      expect(Buffer.from(reader.records[1]!.undecodable!.bytes)).toEqual(broken);
    });

    it('starts empty after its removal', async () => {
      const topic = newTopic();
      await send(topic, numbered(10));
      const before = await read(topic);
      await before.received(10);
      await before.commitThrough(4);
      await before.close();
      await queue.remove([topic.name, newTopic().name]);
      await eventually(async () => expect(await backlogOf(topic)).toBe(0));

      await send(topic, ['anew']);
      expect(await (await read(topic)).received(1)).toEqual(['anew']);
    });
  });

  describe('an inbox', () => {
    it('gets, in order, what is sent from the moment that it listens', async () => {
      const inbox = newTopic('inbox');
      await send(inbox, ['for nobody']);
      const heard: string[] = [];
      await queue.listen(inbox, (message) => heard.push(message));
      await send(inbox, numbered(50));

      await eventually(() => expect(heard).toEqual(numbered(50)));
    });
  });

  describe('a request', () => {
    const shout: Call<string, string> = { pattern: 'shout', input: text, output: text };
    const serve = async (api: string) => {
      const server = new QueueServer(queue, api, [shout], () => undefined);
      server.addHandler(shout.pattern, async (input: string) =>
        input === 'fail' ? throwError(() => ({ message: 'It failed' })) : input.toUpperCase(),
      );
      await whenDone((done) => server.listen((error) => done(error as Error | undefined)));
    };
    const clientOf = (api: string, serviceId: string, timeoutMs = 20_000) =>
      new QueueClient(queue, { api, serviceId, timeoutMs, maxPending: 1000 });

    it('is answered to the client that made it', async () => {
      const api = newTopic().name;
      await serve(api);
      const clients = [clientOf(api, 'one'), clientOf(api, 'two')];
      const inputs = numbered(100).map((n) => `call ${n}`);

      const answers = await Promise.all(inputs.map((each, n) => clients[n % 2]!.call(shout, each)));
      expect(answers).toEqual(inputs.map((each) => each.toUpperCase()));
    });

    it("fails with its handler's reason, or for want of a handler", async () => {
      const api = newTopic().name;
      await serve(api);
      const client = clientOf(api, 'one');

      await expect(client.call(shout, 'fail')).rejects.toThrow('It failed');
      await expect(client.call({ ...shout, pattern: 'other' }, '')).rejects.toThrow(
        'Nothing handles other',
      );
    });

    it('times out when nobody serves it', async () => {
      const client = clientOf(newTopic().name, 'one', 200);

      await expect(client.call(shout, 'anyone?')).rejects.toThrow('No answer');
    });
  });
}
